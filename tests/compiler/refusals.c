/* What cannot run fails the build, with a reason; linking included. */
#include "compiler/bounds.h"
#include "core/util.h"
#include "module.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TEST(faults_are_found_at_build_time) {
    static const char *const cases[][2] = {
        {"kernel void k(global int *p) { *p = q; }", "<source>:1:37: error: use of undeclared identifier 'q'"},
        {"int f(int); kernel void k(global int *p) { *p = f(1); }", "in function 'k': undefined function 'f'"},
        {"double root(float) __asm__(\"_Z4cbrtf\"); kernel void k(global double *p) { *p = root(*p); }",
         "'cbrt' is declared with the wrong types"},
        {"int root(float) __asm__(\"_Z4sqrtf\"); kernel void k(global int *p) { *p = root(*p); }",
         "'sqrt' is declared with the wrong types"},
        {"extern constant int c; kernel void k(global int *p) { *p = c; }", "undefined variable 'c'"},
        {"int g(int); int f(int x) { return g(x); } int g(int x) { return x ? f(x - 1) : 0; }"
         "kernel void k(global int *p) { *p = f(*p); }",
         "in function 'g': recursive call to 'f'"},
        {"kernel void k(void) { __asm__(\"nop\"); }", "inline assembly"},
        {"__asm__(\"nop\");", "inline assembly"},
        {"kernel void k(global int *p) { *p = *(int *)__builtin_alloca(*p); }", "allocated at run time"},
        {"kernel void k(global long *p) { *p = (long)__builtin_return_address(0); }", "not available in a kernel"},
        {"kernel void k(global int *p) { *p *= __builtin_readcyclecounter(); }", "invalid IR"},
        {"kernel void k(read_only pipe int p) {}", "no pipes"},
        {"#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable\nkernel void k(void) { void (*f)(void); }",
         "pointers to functions"},
    };
    for (size_t i = 0; i < HK_COUNT(cases); i++)
        expect_refusal(cases[i][0], "-cl-std=CL2.0", KC_BAD_PROGRAM, cases[i][1]);
}

TEST(one_build_reports_every_fault) {
    struct result result =
        build("void f(void), g(void);\nkernel void a(void) { f(); }\nkernel void b(void) { g(); }", "-g");
    expect_in_log(result, "in function 'a', line 2: undefined function 'f'");
    expect_in_log(result, "in function 'b', line 3: undefined function 'g'");
    discard(result);
}

TEST(unreachable_code_is_not_judged) {
    expect_clean_build("void f(void); void unused(void) { f(); unused(); } kernel void k(void) {}", NULL);
}

/* Each "%1$d" of `middle` is the number of the repetition, and each "%2$d" that of the next. */
static char *repeat(const char *head, const char *middle, int count, const char *tail) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_non_null(stream);
    fputs(head, stream);
    for (int i = 0; i < count; i++)
        fprintf(stream, middle, i, i + 1);
    fputs(tail, stream);
    assert_int_equal(fclose(stream), 0);
    return text;
}

static void expect_refusal_of(char *text, enum kc_status status, const char *reason) {
    expect_refusal(text, NULL, status, reason);
    free(text);
}

TEST(oversized_programs_are_refused) {
    const char *statement = "kernel void k(global int *p, int x) { *p = ";
    expect_refusal_of(repeat(statement, "x + ", KC_MAX_STATEMENT_OPERATORS, "x; }"), KC_BAD_PROGRAM, "operators");
    expect_refusal_of(repeat(statement, "~", 100000, "x; }"), KC_BAD_PROGRAM, "nested too deeply");
    expect_refusal_of(repeat(statement, "(", 100000, "x; }"), KC_BAD_PROGRAM, "nesting level");
    expect_refusal_of(
        repeat("void f0(void) {}", "void f%2$d(void) { f%1$d(); f%1$d(); }", 80, "kernel void k(void) { f80(); }"),
        KC_TOO_LARGE, "once its calls are inlined");
    expect_refusal_of(
        repeat("void f0(void) {}", "void f%2$d(void) { f%1$d(); }", 2000, "kernel void k(void) { f2000(); }"),
        KC_TOO_LARGE, "calls nest");
    expect_refusal("global char a[1 << 30], b[1];", "-cl-std=CL3.0", KC_TOO_LARGE, "with 'b', the program's variables");
    expect_refusal("kernel void k(void) { char a[1L << 41]; }", NULL, KC_TOO_LARGE, "private memory");

    struct kc_source huge = {.text = calloc(KC_MAX_FILE_BYTES + 1, 1), .size = KC_MAX_FILE_BYTES + 1};
    struct result result = compile_source(huge);
    expect_status(result, KC_TOO_LARGE);
    discard(result);
    free((char *)huge.text);
}

TEST(runaway_macros_are_stopped) {
    expect_refusal_of(repeat("#define M0\n", "#define M%2$d M%1$d M%1$d\n", 60, "M60"), KC_BAD_PROGRAM,
                      "expands more than");
    char *closing = repeat("1", ")", 40, "};");
    expect_refusal_of(repeat("#define TWICE(x) x, x\nconstant int a[] = {", "TWICE(", 40, closing), KC_BAD_PROGRAM,
                      "expands to more than");
    free(closing);
}

TEST(long_but_sane_programs_build) {
    char *table = repeat("constant int table[] = {", "-%1$d,", KC_MAX_STATEMENT_OPERATORS, "};");
    char *sum = repeat("kernel void k(global int *p, int x) { *p = ", "x + ", 20000, "x; }");
    expect_clean_build(table, NULL);
    expect_clean_build(sum, NULL);
    free(table);
    free(sum);
}

static struct result link_blobs(struct kc_blob first, struct kc_blob second, const char *options) {
    const struct kc_blob units[] = {first, second};
    bool library = options && strstr(options, "-create-library");
    struct result result;
    result.status = compiler()->link(&(struct kc_link){units, second.size ? 2 : 1, options, !library}, &result.out);
    return result;
}

static struct result link_texts(const char *first, const char *second, const char *options) {
    struct result a = compile_source((struct kc_source){.text = first});
    struct result b = compile_source((struct kc_source){.text = second});
    expect_status(a, KC_OK);
    expect_status(b, KC_OK);
    struct result result = link_blobs(a.out.ir, b.out.ir, options);
    discard(a);
    discard(b);
    return result;
}

TEST(libraries_resolve_symbols_later) {
#define SHARED_HEADER "inline int one(void) { return 1; } static int two(void) { return 2; }"
    struct result library =
        link_texts(SHARED_HEADER "int f(void); kernel void k(global int *p) { *p = f() + one() + two(); }",
                   SHARED_HEADER "int g(void); int f(void) { return g() + one() + two(); }",
                   "-create-library -enable-link-options");
    expect_status(library, KC_OK);
    struct result incomplete = link_blobs(library.out.ir, (struct kc_blob){0}, NULL);
    expect_in_log(incomplete, "undefined function 'g'");
    struct result unit = compile_source((struct kc_source){.text = "int g(void) { return 3; }"});
    struct result program = link_blobs(unit.out.ir, library.out.ir, "-cl-fast-relaxed-math");
    assert_int_equal(kernel_named(program, "k")->arg_count, 1);
    struct result again = link_blobs(program.out.ir, (struct kc_blob){0}, NULL);
    assert_int_equal(again.out.info.size, program.out.info.size);
    assert_memory_equal(again.out.info.data, program.out.info.data, program.out.info.size);
    const struct result results[] = {library, incomplete, unit, program, again};
    for (size_t i = 0; i < HK_COUNT(results); i++)
        discard(results[i]);
}

TEST(link_faults_are_named) {
    static const struct {
        const char *first, *second, *options;
        enum kc_status status;
        const char *reason;
    } cases[] = {
        {"void f(void) {}", "void f(void) {}", NULL, KC_BAD_PROGRAM, "'f': symbol multiply defined"},
        {"void f(float x) {}", "void f(int); kernel void k(void) { f(1); }", NULL, KC_BAD_PROGRAM, "another type"},
        {"", "", "-DA", KC_BAD_OPTIONS, "'-DA' is not a link option"},
        {"", "", "-enable-link-options", KC_BAD_OPTIONS, "needs -create-library"},
    };
    for (size_t i = 0; i < HK_COUNT(cases); i++) {
        struct result result = link_texts(cases[i].first, cases[i].second, cases[i].options);
        expect_status(result, cases[i].status);
        expect_in_log(result, cases[i].reason);
        discard(result);
    }
}

TEST(other_bytes_are_not_ir) {
    char text[] = "kernel void k(void) {}";
    struct result linked = link_blobs((struct kc_blob){text, sizeof text}, (struct kc_blob){0}, NULL);
    expect_status(linked, KC_BAD_IR);
    discard(linked);
    struct result code;
    code.status = compiler()->codegen(&(struct kc_codegen){.ir = {text, sizeof text}, .kernel = "k"}, &code.out);
    expect_status(code, KC_BAD_IR);
    discard(code);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_are_found_at_build_time),  cmocka_unit_test(one_build_reports_every_fault),
        cmocka_unit_test(unreachable_code_is_not_judged),  cmocka_unit_test(oversized_programs_are_refused),
        cmocka_unit_test(runaway_macros_are_stopped),      cmocka_unit_test(long_but_sane_programs_build),
        cmocka_unit_test(libraries_resolve_symbols_later), cmocka_unit_test(link_faults_are_named),
        cmocka_unit_test(other_bytes_are_not_ir),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
