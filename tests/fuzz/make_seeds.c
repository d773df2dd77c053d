/* Builds a program, and keeps what the device stores of it. The arguments are those of enum argument. */
#include "compiler/cpu.h"
#include "device/binary.h"
#include "device/build.h"
#include "device/file.h"
#include "fuzz.h"

#include <glob.h>
#include <unistd.h>

enum argument { SOURCE = 1, BINARY, PROGRAM_ENTRY, KERNEL_ENTRY, KERNEL, VARIABLES, DEBUG_KERNEL, ARGUMENT_COUNT };

static void save(const char *path, struct kc_blob contents) {
    FUZZ_REQUIRE(dev_file_replace(path, contents) == 0);
}

/* Takes the only entry out of the cache. */
static void save_entry(const char *path) {
    char *pattern;
    glob_t found;
    struct kc_blob entry;
    FUZZ_REQUIRE(asprintf(&pattern, "%s/hetkit/*/*", fuzz_folder()) >= 0);
    FUZZ_REQUIRE(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    FUZZ_REQUIRE(dev_file_read(found.gl_pathv[0], SIZE_MAX, &entry) == 0 && unlink(found.gl_pathv[0]) == 0);
    save(path, entry);
    free(entry.data);
    globfree(&found);
    free(pattern);
}

static struct dev_program *build(const char *path) {
    struct kc_blob text;
    char *options;
    FUZZ_REQUIRE(dev_file_read(path, SIZE_MAX, &text) == 0);
    FUZZ_REQUIRE(asprintf(&options, "-cl-std=CL3.0 -gline-tables-only -I %s", fuzz_folder()) >= 0);
    fuzz_file("empty.h", "", 0);
    const struct kc_source source = {text.data, text.size, options, .executable = true};
    struct dev_program *program;
    char *log;
    const enum dev_status status = dev_program_compile(&source, &program, &log);
    fputs(log ? log : "", stderr);
    FUZZ_REQUIRE(status == DEV_OK);
    free(log);
    free(options);
    free(text.data);
    return program;
}

static void save_binary(const struct dev_program *program, const char *path) {
    const struct kc_blob binary = {malloc(dev_binary_size(program)), dev_binary_size(program)};
    dev_binary_write(program, binary.data);
    save(path, binary);
    free(binary.data);
}

static void save_object(const struct dev_program *program, const char *kernel, uint32_t flags, const char *path) {
    const struct dev_code_request request = {.codegen = {program->ir, kernel, {.flags = flags}, kc_cpu_features()}};
    struct kc_output output;
    FUZZ_REQUIRE(dev_build_code(&request, &output, &(uint64_t){}) == DEV_OK);
    save(path, output.object);
    dev_compiler_free_output(&output);
}

int main(int argc, char **argv) {
    FUZZ_REQUIRE(argc == ARGUMENT_COUNT && setenv("XDG_CACHE_HOME", fuzz_folder(), true) == 0);
    struct dev_program *program = build(argv[SOURCE]);
    save_binary(program, argv[BINARY]);
    save_entry(argv[PROGRAM_ENTRY]);
    save_object(program, "say", 0, argv[KERNEL]);
    save_entry(argv[KERNEL_ENTRY]);
    save_object(program, NULL, 0, argv[VARIABLES]);
    save_object(program, "say", KC_DEBUG, argv[DEBUG_KERNEL]);
    dev_program_unref(program);
    return EXIT_SUCCESS;
}
