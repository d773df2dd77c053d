/* Options, macros, includes and the encodings of source text. */
#include "compiler/extensions.h"
#include "core/util.h"
#include "module.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define BOM "\xEF\xBB\xBF"

static void expect_true(const char *options, const char *condition) {
    char text[512];
    snprintf(text, sizeof text, "typedef char holds[(%s) ? 1 : -1];", condition);
    expect_clean_build(text, options);
}

TEST(options_are_split_and_unquoted) {
    static const char *const cases[][2] = {
        {"-DA -D B=2 -D\tC=3\r\n-DD=4 ", "A + B + C + D == 10"},
        {BOM "-DA=1", "A == 1"},
        {"-D \"A=1 + 2\" -DB=\"3 + 4\" -D'C=5 + 6' -DD=7\\ +\\ 8", "A + B + C + D == 36"},
        {"-D F(x)=#x", "sizeof F(abc) == 4"},
        {"-DADD(a,b)=((a)+(b)) -DEND=;", "ADD(1, 2) == 3"},
        {"-DS=\\\"ab\\n\\\"", "sizeof S == 4"},
        {"-DA='a' -DB=' ' -DC='\\'' -DD='\"'", "A == 97 && B == 32 && C == 39 && D == 34"},
        {"-DA=1 -UA -DA=2", "A == 2"},
        {"-cl-single-precision-constant", "sizeof 1.0 == 4"},
        {"-cl-fast-relaxed-math", "__FAST_RELAXED_MATH__ == 1"},
        {"-cl-nv-maxrregcount=32 -cl-intel-greater-than-4GB-buffer-required -O3 -fno-bin-llvmir -s a.cl", "1"},
        {"-ze-opt-level=2 -library-compilation", "1"},
        {"-cl-opt-disable -cl-mad-enable -cl-no-signed-zeros -cl-finite-math-only -cl-denorms-are-zero -g", "1"},
        {NULL, "__OPENCL_VERSION__ == 300 && __OPENCL_C_VERSION__ == 120 && __ENDIAN_LITTLE__ && sizeof(size_t) == 8"},
        {"-cl-std=CL1.0", "__OPENCL_C_VERSION__ == 100"},
        {"-cl-std=CL1.1", "__OPENCL_C_VERSION__ == 110"},
        {"-cl-std=CL1.1 -cl-std=cl2.0", "__OPENCL_C_VERSION__ == 200"},
    };
    for (size_t i = 0; i < HK_COUNT(cases); i++)
        expect_true(cases[i][0], cases[i][1]);
}

TEST(bad_options_are_named) {
    expect_refusal("", "-cl-go-faster", KC_BAD_OPTIONS, "unknown compile option '-cl-go-faster'");
    expect_refusal("", "-DA -I", KC_BAD_OPTIONS, "'-I' needs a value");
    expect_refusal("", "-D -w", KC_BAD_OPTIONS, "needs a macro's name");
    expect_refusal("", "-I\"a b", KC_BAD_OPTIONS, "closing quote");
    expect_refusal("", "-create-library", KC_BAD_OPTIONS, "not a compile option");
    expect_refusal("", "-cl-std=c99", KC_BAD_OPTIONS, "-cl-std=c99 is not supported");
    expect_refusal("", "-cl-std=CL4.0", KC_BAD_PROGRAM, "-cl-std=CL4.0 is not supported");
}

TEST(every_advertised_name_is_a_macro) {
#define REQUIRE(name, ...) "#if " #name " != 1\n#error " #name "\n#endif\n"
    expect_clean_build(KC_EXTENSIONS(REQUIRE), NULL);
    expect_clean_build(KC_EXTENSIONS(REQUIRE) KC_LANGUAGE_FEATURES(REQUIRE), "-cl-std=CL3.0");
    expect_clean_build("#if __opencl_c_pipes || __opencl_c_device_enqueue || cl_khr_gl_msaa_sharing\n#error\n#endif",
                       "-cl-std=CL3.0");
}

/* Clang knows these names from C as well, though not in OpenCL C. */
TEST(built_ins_named_as_in_c_are_declared) {
    expect_clean_build("kernel void k(global float4 *p, global int4 *n) {"
                       "    *p = tanh(sqrt(fabs(*p))) + tanh(frexp(*p, n)) + __builtin_inff(); *n = as_int4(abs(*n));"
                       "}",
                       NULL);
}

TEST(mixed_pointer_types_only_warn) {
    const char *text = "kernel void k(global int *p) { global float *q = p; *q = 1; }";
    struct result result = build(text, NULL);
    expect_status(result, KC_OK);
    expect_in_log(result, "<source>:1:46: warning: incompatible pointer types");
    discard(result);
    expect_clean_build(text, "-w");
    expect_refusal(text, "-Werror", KC_BAD_PROGRAM, "error: incompatible pointer types");
}

TEST(only_absent_extensions_are_warned_of) {
#define PRAGMA_FOR(name, ...) "#pragma OPENCL EXTENSION " #name " : enable\n"
    expect_clean_build(KC_EXTENSIONS(PRAGMA_FOR) "_Pragma(\"OPENCL EXTENSION cl_khr_subgroups : disable\")", "-Werror");
    expect_refusal(PRAGMA_FOR(cl_khr_subgroups) PRAGMA_FOR(cl_khr_mipmap_image), "-Werror", KC_BAD_PROGRAM,
                   "unsupported OpenCL extension 'cl_khr_mipmap_image'");
}

TEST(marks_and_terminators_change_nothing) {
    static const char marked[] = BOM "#define A 1 + \\\r\n 2\r\n" BOM "kernel void k(global int *p) { *p = A; }\r\n";
    struct result clean = build("#define A 1 + \\\n 2\nkernel void k(global int *p) { *p = A; }\n", NULL);
    struct result dirty = compile_source((struct kc_source){.text = marked, .size = sizeof marked, .executable = true});
    assert_string_equal(dirty.out.log, "");
    assert_int_equal(dirty.out.ir.size, clean.out.ir.size);
    assert_memory_equal(dirty.out.ir.data, clean.out.ir.data, clean.out.ir.size);
    discard(clean);
    discard(dirty);
}

TEST(only_the_clock_forbids_caching) {
    struct result plain = build("constant char s[] = __FILE__; /* __TIME__ */", NULL);
    struct result dated = build("#define JOIN(a, b) a##b\nconstant char s[] = JOIN(__TI, ME__);", NULL);
    assert_false(plain.out.uncacheable);
    assert_int_equal(plain.out.dependencies.size, 0);
    assert_true(dated.out.uncacheable);
    discard(plain);
    discard(dated);
}

static const char disk_header[] = BOM "#define WHERE 1\r\n";
static char directory[64];

static int enter_directory(void **state) {
    (void)state;
    strcpy(directory, P_tmpdir "/hetkit-include-XXXXXX");
    if (!mkdtemp(directory) || chdir(directory) || mkdir("a b", 0700) || mkdir("empty", 0700))
        return -1;
    FILE *file = fopen("a b/where.h", "w");
    return !file || (fputs(disk_header, file) < 0) | fclose(file);
}

static int leave_directory(void **state) {
    (void)state;
    return unlink("a b/where.h") || rmdir("a b") || rmdir("empty") || chdir("/") || rmdir(directory);
}

static const struct kc_dependency *dependency_on(struct result result, const char *path) {
    const char *records = result.out.dependencies.data;
    for (size_t at = 0; at < result.out.dependencies.size;) {
        const struct kc_dependency *record = (const void *)(records + at);
        if (strcmp(record->path, path) == 0)
            return record;
        at += record->record_size;
    }
    fail_msg("no record of '%s'", path);
    abort();
}

TEST(includes_and_failed_lookups_are_recorded) {
    struct result result = build("#include <where.h>\n#if WHERE != 1 || __has_include(\"optional.h\")\n#error\n#endif",
                                 "-I absent -Iempty -I\"a b\"");
    expect_status(result, KC_OK);
    const struct kc_dependency *found = dependency_on(result, "a b/where.h");
    XXH128_hash_t hash = XXH3_128bits(disk_header, strlen(disk_header));
    assert_true(found->found);
    assert_int_equal(found->content_hash[0], hash.low64);
    assert_int_equal(found->content_hash[1], hash.high64);
    assert_false(dependency_on(result, "absent")->found);
    assert_false(dependency_on(result, "empty/where.h")->found);
    assert_false(dependency_on(result, "a b/optional.h")->found);
    discard(result);
}

TEST(embedded_headers_come_first) {
    const struct kc_header headers[] = {
        {"where.h", "#define WHERE 2"},
        {"where.h", "#define WHERE 3"},
        {"lib/outer.h", "#include \"inner.h\""},
        {"lib/inner.h", BOM "#include <where.h>"},
    };
    struct result result = compile_source((struct kc_source){
        .text = "#include \"lib/outer.h\"\n#if WHERE != 2\n#error\n#endif",
        .options = "-I 'a b'",
        .headers = headers,
        .header_count = HK_COUNT(headers),
    });
    expect_status(result, KC_OK);
    discard(result);
}

TEST(only_regular_files_are_included) {
    expect_refusal("#include \"missing.h\"", NULL, KC_BAD_PROGRAM, "'missing.h' file not found");
    assert_int_equal(mkfifo("pipe.h", 0600), 0);
    struct result result = build("#include \"pipe.h\"", NULL);
    assert_int_equal(unlink("pipe.h"), 0);
    expect_in_log(result, "cannot open file");
    discard(result);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_are_split_and_unquoted),
        cmocka_unit_test(bad_options_are_named),
        cmocka_unit_test(every_advertised_name_is_a_macro),
        cmocka_unit_test(built_ins_named_as_in_c_are_declared),
        cmocka_unit_test(mixed_pointer_types_only_warn),
        cmocka_unit_test(marks_and_terminators_change_nothing),
        cmocka_unit_test(only_the_clock_forbids_caching),
        cmocka_unit_test(includes_and_failed_lookups_are_recorded),
        cmocka_unit_test(embedded_headers_come_first),
        cmocka_unit_test(only_regular_files_are_included),
        cmocka_unit_test(only_absent_extensions_are_warned_of),
    };
    return cmocka_run_group_tests(tests, enter_directory, leave_directory);
}
