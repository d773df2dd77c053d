/* What a new process finds in the cache. Each start is a child, since the compiler is loaded for good. */
#include "compiler/compiler.h"
#include "scratch.h"
#include "support.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COMPILED = 64 }; /* In a child's exit status, beside the kernel's result. */

static const char source[] = "#include \"value.h\"\n"
                             "kernel void get(global int *out) { *out = VALUE + EXTRA; }\n";

static int is_compiler(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size, (void)data;
    return strstr(info->dlpi_name, KC_MODULE_FILE) != NULL;
}

static cl_program load_binary(const struct cl_test *cl) {
    static unsigned char bytes[1 << 16];
    FILE *file = fopen("binary", "r");
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    assert_true(file && !fclose(file));
    const unsigned char *binary = bytes;
    cl_program program = CL_CREATE(clCreateProgramWithBinary, cl->context, 1, &cl->device, &size, &binary, NULL);
    assert_cl(clBuildProgram(program, 0, NULL, "-DIGNORED", NULL, NULL));
    return program;
}

static void save_binary(cl_program program) {
    size_t size = CL_INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    unsigned char *binary = malloc(size);
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    scratch_write("binary", binary, size);
    free(binary);
}

/* Without options, builds from the binary that the last start saved. */
static int child(const char *options) {
    void *state;
    cl_test_setup(&state);
    const struct cl_test *cl = state;
    cl_program program = options ? cl_test_program(cl, source, options) : load_binary(cl);
    save_binary(program);
    cl_int result;
    cl_mem buffer = cl_test_buffer(cl, sizeof result, NULL);
    cl_test_run(cl, CL_CREATE(clCreateKernel, program, "get"), &buffer, 1, 1, 0);
    cl_test_read(cl, buffer, sizeof result, &result);
    return result + (dl_iterate_phdr(is_compiler, NULL) ? COMPILED : 0);
}

static int start(const char *options) {
    pid_t pid = fork();
    if (!pid) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        _exit(child(options));
    }
    int status = 0;
    assert_int_equal(waitpid(pid, &status, 0), pid);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void write_header(const char *directory, int value) {
    char text[32];
    mkdir(directory, S_IRWXU);
    assert_int_equal(chdir(directory), 0);
    scratch_write("value.h", text, snprintf(text, sizeof text, "#define VALUE %d\n", value));
    assert_int_equal(chdir(".."), 0);
}

TEST(a_warm_start_never_loads_the_compiler) {
    write_header("a", 1);
    assert_int_equal(start("-Ia -DEXTRA=10"), 11 + COMPILED);
    assert_int_equal(start("-Ia -DEXTRA=10"), 11);
    assert_int_equal(start(NULL), 11);
    assert_int_equal(start("-Ia -DEXTRA=20"), 21 + COMPILED);
    assert_int_equal(start("-Ia -DEXTRA=10"), 11);
}

TEST(a_header_that_changes_or_is_shadowed_is_noticed) {
    const char *options = "-Ia -Ib -DEXTRA=0";
    write_header("b", 1);
    assert_int_equal(start(options), 1 + COMPILED);
    write_header("b", 2);
    assert_int_equal(start(options), 2 + COMPILED);
    write_header("b", 2);
    assert_int_equal(start(options), 2);
    write_header("a", 3);
    assert_int_equal(start(options), 3 + COMPILED);
    assert_int_equal(unlink("a/value.h"), 0);
    assert_int_equal(start(options), 2 + COMPILED);
    write_header("a", 4);
    assert_int_equal(start(options), 4 + COMPILED);
}

TEST(a_damaged_cache_only_costs_a_compile) {
    write_header("a", 5);
    assert_int_equal(start("-Ia -DEXTRA=0"), 5 + COMPILED);
    scratch_visit_cache(scratch_flip_last_byte);
    assert_int_equal(start("-Ia -DEXTRA=0"), 5 + COMPILED);
    assert_int_equal(start("-Ia -DEXTRA=0"), 5);
}

TEST(a_source_that_reads_the_clock_is_always_compiled) {
    write_header("a", 0);
    assert_int_equal(start("-Ia -DEXTRA=sizeof(__TIME__)"), 9 + COMPILED);
    assert_int_equal(start("-Ia -DEXTRA=sizeof(__TIME__)"), 9 + COMPILED);
}

TEST(hk_build_options_reach_every_build) {
    write_header("a", 1);
    setenv("HK_BUILD_OPTIONS", "-hk-hot -DEXTRA=30", 1);
    int from_source = start("-Ia");
    setenv("HK_BUILD_OPTIONS", "-hk-quick -DEXTRA=40", 1);
    int from_binary = start(NULL);
    unsetenv("HK_BUILD_OPTIONS");
    assert_int_equal(from_source, 31 + COMPILED);
    assert_int_equal(from_binary, 31 + COMPILED); /* Only the hot variant was in the cache. */
}

static void copy_file(const char *from, const char *to) {
    int input = open(from, O_RDONLY);
    int output = open(to, O_WRONLY | O_CREAT, S_IRWXU);
    ssize_t count = 1;
    while (input >= 0 && output >= 0 && count > 0)
        count = sendfile(output, input, NULL, 1 << 30);
    assert_int_equal(count, 0);
    close(input);
    close(output);
}

static void change_build_id(const char *path) {
    static const char note[] = {NT_GNU_BUILD_ID, 0, 0, 0, 'G', 'N', 'U', 0};
    char head[4096];
    int file = open(path, O_RDWR);
    assert_int_equal(pread(file, head, sizeof head, 0), sizeof head);
    char *found = memmem(head, sizeof head, note, sizeof note);
    assert_non_null(found);
    found[sizeof note] ^= 1;
    assert_int_equal(pwrite(file, head, sizeof head, 0), sizeof head);
    close(file);
}

/* Selects another runtime for good, so it comes last. */
TEST(an_installed_compiler_of_another_build_shares_binaries_but_no_entries) {
    write_header("a", 7);
    assert_int_equal(start("-Ia -DEXTRA=0"), 7 + COMPILED);

    assert_false(mkdir("lib", S_IRWXU) || mkdir("lib/hetkit", S_IRWXU));
    copy_file(RUNTIME_PATH, "lib/libclrt.so");
    copy_file(COMPILER_PATH, "lib/hetkit/" KC_MODULE_FILE);
    scratch_write("lib/clrt.icd", "lib/libclrt.so", strlen("lib/libclrt.so"));
    setenv("OCL_ICD_VENDORS", "./lib", 1);
    assert_int_equal(start("-Ia -DEXTRA=0"), 7);

    change_build_id("lib/hetkit/" KC_MODULE_FILE);
    assert_int_equal(start(NULL), 7 + COMPILED);
    assert_int_equal(start("-Ia -DEXTRA=0"), 7 + COMPILED);
    assert_int_equal(start("-Ia -DEXTRA=0"), 7);
}

TEST(hk_cache_0_writes_nothing) {
    write_header("a", 6);
    setenv("HK_CACHE", "0", 1);
    int status = start("-Ia -DEXTRA=0");
    unsetenv("HK_CACHE");
    assert_int_equal(status, 6 + COMPILED);
    assert_int_equal(scratch_visit_cache(NULL), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_warm_start_never_loads_the_compiler),
        IN_SCRATCH(a_header_that_changes_or_is_shadowed_is_noticed),
        IN_SCRATCH(a_damaged_cache_only_costs_a_compile),
        IN_SCRATCH(a_source_that_reads_the_clock_is_always_compiled),
        IN_SCRATCH(hk_build_options_reach_every_build),
        IN_SCRATCH(hk_cache_0_writes_nothing),
        IN_SCRATCH(an_installed_compiler_of_another_build_shares_binaries_but_no_entries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
