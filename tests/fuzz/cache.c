/* Cache entries. The input is found under every key: first that of a program, and then that of machine code. */
#include "device/build.h"
#include "device/file.h"
#include "device/loader.h"
#include "stored.h"

#include <string.h>

enum { HALF_KEY_DIGITS = 16 };

static struct kc_blob input;

static uint64_t half_of_key(const char *digits) {
    char half[HALF_KEY_DIGITS + 1] = "";
    return strtoull(memcpy(half, digits, HALF_KEY_DIGITS), NULL, 16);
}

/* The linker sends the device's calls here, so no file is read. Every header is empty, as that of the seed is. */
// NOLINTBEGIN(misc-use-internal-linkage)
typeof(dev_file_read) __wrap_dev_file_read;

int __wrap_dev_file_read(const char *path, [[maybe_unused]] size_t limit, struct kc_blob *out) {
    if (!strstr(path, fuzz_folder())) {
        *out = (struct kc_blob){};
        return 0;
    }
    const char *name = strrchr(path, '/') + 1;
    const struct dev_hash key = {.high = half_of_key(name), .low = half_of_key(name + HALF_KEY_DIGITS)};
    *out = (struct kc_blob){fuzz_copy(input.data, input.size), input.size};
    if (out->size >= sizeof key)
        memcpy((char *)out->data + out->size - sizeof key, &key, sizeof key);
    fuzz_seal(*out);
    return 0;
}
// NOLINTEND(misc-use-internal-linkage)

static void read_as_program(void) {
    struct dev_program *program = NULL;
    char *log;
    const enum dev_status status =
        dev_program_compile(&(struct kc_source){.text = "", .executable = true}, &program, &log);
    FUZZ_REQUIRE(status ? status == DEV_BAD_PROGRAM : program->info && program->ir.size);
    if (program)
        fuzz_use_program(program);
    dev_program_unref(program);
    free(log);
}

static void read_as_code(void) {
    struct kc_output output;
    struct dev_object *object = NULL;
    char *reason = NULL;
    if (dev_build_code(&(struct dev_code_request){}, &output, &(uint64_t){}) == DEV_OK)
        dev_object_load(output.object, NULL, &object, &reason);
    dev_object_destroy(object);
    dev_compiler_free_output(&output);
    free(reason);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    setenv("XDG_CACHE_HOME", fuzz_folder(), true);
    input = (struct kc_blob){(void *)data, size};
    read_as_program();
    read_as_code();
    return 0;
}
