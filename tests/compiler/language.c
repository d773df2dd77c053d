/* Corners of the language that lowering must keep working. Each kernel runs as one work-item and stores 42. */
#include "core/util.h"
#include "support.h"

#define KERNEL(body) "kernel void k(global int *out) { " body " }"

/* Runs 256 steps of a bijection and then of its inverse, in one block that is its own successor. */
#define LONG_LOOP_BODY                                                                                               \
    "#define X4(s) s s s s\n#define X256(s) X4(X4(X4(X4(s))))\n" KERNEL(                                             \
        "uint a = *out + 40, b = *out + 7; int n = *out;"                                                            \
        "do { X256(a += b ^ 5; b += a >> 1;) X256(b -= (a + *out) >> 1; a -= b ^ 5;) a++; } while (++n < *out + 2);" \
        "*out = a;")

static const struct language_case {
    const char *name;
    const char *options;
    const char *source;
} cases[] = {
    {"inline_needs_no_other_definition", NULL,
     "inline int f(int x) { return x + 20; } inline __attribute__((noinline)) int g(int x) { return x + 22; }" KERNEL(
         "*out = g(f(*out));")},
    {"cold_functions_may_use_work_item_functions", "-cl-opt-disable -g",
     "__attribute__((cold, noinline, optnone)) int f(void) { barrier(CLK_LOCAL_MEM_FENCE); return get_global_size(0); "
     "}" KERNEL("*out = 41 + f();")},
    {"names_of_the_c_library_are_free", NULL,
     "int memcpy(int x) { return x + 40; } constant int memset = 1; typedef struct { int a[500]; } big;" KERNEL(
         "big b = {{0}}; b.a[*out] = 1; big c = b; *out = memcpy(c.a[*out]) + memset;")},
    {"pointer_types_may_be_mixed", "-w", KERNEL("*out = 1; global float *f = out; *f = as_float(41); *out += 1;")},
    {"kernels_call_kernels", NULL,
     "kernel void add(global int *p, int n) { *p += n; }" KERNEL("add(out, 40); add(out, 2);")},
    {"aliases_are_their_targets", NULL,
     "int f(int x) { return x + 42; } int g(int) __attribute__((alias(\"f\")));" KERNEL("*out = g(*out);")},
    {"used_and_placed_symbols_are_ordinary", NULL,
     "__attribute__((used, section(\"mine\"))) constant int t[2] = {42, 1};"
     "__attribute__((used, section(\"code\"))) int f(int i) { return t[i]; }" KERNEL("*out = f(*out);")},
    {"variables_point_to_each_other", "-cl-std=CL3.0",
     "global int a = 20; constant int c[2] = {1, 22}; global int *constant pa = &a; constant int *global pc = c + "
     "1;" KERNEL("static global int calls; *out = *pa + *pc + calls++ + (pc != &c[*out + 1]);")},
    {"blocks_are_called_directly", "-cl-std=CL2.0",
     "int (^const twice)(int) = ^(int x) { return 2 * x; };" KERNEL(
         "int n = *out + 1; int (^add)(int) = ^(int x) { return x + n; }; *out = twice(add(20));")},
    {"events_live_in_arrays", NULL,
     KERNEL("local int a[2]; a[1] = 42; event_t e[2]; e[0] = async_work_group_copy(a, out, 1, 0);"
            "barrier(CLK_LOCAL_MEM_FENCE); e[1] = async_work_group_copy(out, a + 1, 1, 0); wait_group_events(2, e);")},
    {"structures_pass_and_return_by_value", NULL,
     "typedef struct { char c; float3 v; } s; s bump(s x) { x.v.z += 20; return x; }" KERNEL(
         "s a = {*out, (float3)1}; s b = bump(bump(a)); *out = a.v.z + b.v.z;")},
    {"built_ins_may_be_hidden", NULL,
     "int early(int x) { return min(x, 1); } constant int length = 2; typedef int step;"
     "int min(int a, int b) { return a + b; }" KERNEL("step max = early(5); *out = min(39, length) + max;")},
    {"long_blocks_survive_cutting", "-hk-quick", LONG_LOOP_BODY},
    {"long_hot_blocks_survive_cutting", "-hk-hot", LONG_LOOP_BODY},
    {"wide_and_complex_arithmetic_needs_no_library", NULL,
     KERNEL("long long big = (*out + 12LL) << 70; _Complex float c = *out + 7;"
            "*out = big / ((*out + 2LL) << 70) * __real__(c * c / c);")},
    {"constants_saturate_when_cast", "-w -hk-hot", KERNEL("int least = FLT_MAX; *out = min(least, 42) + (uint)-7.0f;")},
    {"a_cast_out_of_range_has_one_value", "-hk-hot",
     KERNEL("float f = 1e30f; int i = f; if (i & 1) *out = 43 - (i & 1); else *out = 42 + (i & 1);")},
    {"null_is_null_in_every_space", "-cl-std=CL3.0",
     KERNEL("local int *l = NULL; int *g = *out ? (int *)out : (int *)l; *out = g ? 1 : 42;")},
};

static void stores_42(void **state) {
    const struct language_case *test = *state;
    void *fixture;
    assert_int_equal(cl_test_setup(&fixture), 0);
    cl_int value = 0;
    cl_mem out = cl_test_buffer(fixture, sizeof value, &value);
    cl_kernel kernel = cl_test_kernel(fixture, test->source, test->options, "k");
    cl_test_run(fixture, kernel, &out, 1, 1, 1);
    cl_test_read(fixture, out, sizeof value, &value);
    assert_int_equal(value, 42);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(out));
    assert_int_equal(cl_test_teardown(&fixture), 0);
}

int main(void) {
    struct CMUnitTest tests[HK_COUNT(cases)];
    for (size_t i = 0; i < HK_COUNT(cases); i++)
        tests[i] =
            (struct CMUnitTest){.name = cases[i].name, .test_func = stores_42, .initial_state = (void *)&cases[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
