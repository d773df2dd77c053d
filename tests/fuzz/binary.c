/* Program binaries, but for the bitcode in them, which is LLVM's to read. */
#include "device/binary.h"

#include "device/bundle.h"
#include "stored.h"

#include <string.h>

enum { COMPILER_SECTION = 2, SECTION_COUNT = 4 };

/* Only the build of the compiler that made a binary reads all of it. */
static void make_ours(struct kc_blob binary) {
    struct kc_blob sections[SECTION_COUNT];
    fuzz_seal(binary);
    if (!dev_bundle_unpack(&(struct dev_bundle_format){"HKPROG", 1, SECTION_COUNT}, binary, sections))
        memset(sections[COMPILER_SECTION].data, 0, sections[COMPILER_SECTION].size);
    fuzz_seal(binary);
}

static struct dev_program *read_binary(struct kc_blob binary) {
    struct dev_program *program = NULL;
    char *reason = NULL;
    const enum dev_status status = dev_binary_read(binary.data, binary.size, &program, &reason);
    FUZZ_REQUIRE(status ? status == DEV_BAD_BINARY && reason : program != NULL);
    free(reason);
    return program;
}

static void require_round_trip(const struct dev_program *program) {
    const struct kc_blob binary = {malloc(dev_binary_size(program)), dev_binary_size(program)};
    dev_binary_write(program, binary.data);
    struct dev_program *again = read_binary(binary);
    FUZZ_REQUIRE(again && again->kind == program->kind && dev_hash_equal(again->ir_hash, program->ir_hash) &&
                 again->info_size == program->info_size);
    dev_program_unref(again);
    free(binary.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct kc_blob binary = {fuzz_copy(data, size), size};
    make_ours(binary);
    struct dev_program *program = read_binary(binary);
    free(binary.data);
    if (program) {
        fuzz_use_program(program);
        require_round_trip(program);
    }
    dev_program_unref(program);
    return 0;
}
