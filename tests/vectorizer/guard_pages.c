/* An inactive lane writes no memory and never traps. Each kernel runs more work-items than its buffers have elements,
 * and the buffers end at pages that fault. */
#include "reference.h"
#include "runtime.h"
#include "unit.h"

#include <dlfcn.h>
#include <signal.h>
#include <string.h>

enum { GROUP_ITEMS = 32 };

/* `in` and `out` have n elements, `i` is the global id, and `null` is a null pointer that the compiler cannot see. */
static const struct shape {
    const char *name;
    const char *type;
    const char *body;
} shapes[] = {
    {"guarded_words", "uint", "if (i < n) out[i] = in[i] + 1;"},
    {"guarded_bytes", "uchar", "if (i < n) out[i] = in[i] + 1;"},
    {"guarded_shorts", "ushort", "if (i < n) out[i] += in[i];"},
    {"guarded_doubles", "double", "if (i >= n) return; out[i] = in[i] * 2;"},
    {"guarded_vectors", "float4", "if (i < n) out[i] = in[i].wzyx;"},
    {"one_component", "uchar4", "if (i < n) out[i].y = in[i].z;"},
    {"neighbours", "uint", "if (i < n) out[i] = (i > 0 ? in[i - 1] : 0) + (i + 1 < n ? in[i + 1] : 0);"},
    {"clamped", "float", "float sum = in[min(i + 1, n - 1)] + in[max(min(i, n) - 2, 0)]; if (i < n) out[i] = sum;"},
    {"reversed", "uint", "if (i < n) out[n - 1 - i] = in[n - 1 - i];"},
    {"first_of_three", "uint", "if (3 * i < n) out[3 * i] = in[3 * i];"},
    {"last_of_two", "ushort", "if (2 * i + 1 < n) out[2 * i + 1] = in[2 * i + 1];"},
    {"halved", "uint", "if (i < 2 * n && i % 2 == 0) out[i / 2] = in[i / 2];"},
    {"xor_partner", "uint", "if ((i ^ 5) < n) out[i ^ 5] = in[i ^ 5];"},
    {"rows_known_to_be_idle", "float4",
     "int lid = get_local_id(0); if (i >= n || n < 33) return; barrier(CLK_GLOBAL_MEM_FENCE);"
     "if (lid < 8) out[i] += in[n - 8 + lid];"},
    {"data_dependent", "uint", "if (i < n && in[i] < n) out[i] = in[in[i]];"},
    {"uniform_address", "uint", "if (i > n + 1000) out[n] = in[n] + in[-1]; else if (i < n) out[i] = 7;"},
    {"uniform_loop", "uint", "if (i > n + 1000) for (int k = n; in[k]; k++) out[k] = 0; else if (i < n) out[i] = 7;"},
    {"null_pointer", "uint", "global uint *p = i < n ? out + i : null; if (p) *p = in[i];"},
    {"divergent_loop", "uint", "uint sum = 0; for (int k = i; k < n; k += 9) sum += in[k]; if (i < n) out[i] = sum;"},
    {"atomic", "uint", "if (i < n) atomic_add(&out[i], in[i]); if (i > n + 1000) atomic_inc(out + n);"},
    {"division", "int", "if (i < n && in[i] > 0) out[i] = 1000 / in[i] + 1000 % (n - i);"},
    {"condition_undefined_in_idle_rows", "uint",
     "int lid = get_local_id(0); uint v = in[min(i, n - 1)];"
     "if (lid < 16) for (uint k = v >> lid * 2; k; k >>= 3) if (i < n) out[i] += k;"
     "barrier(CLK_GLOBAL_MEM_FENCE); if (i < n) out[i] ^= 1;"},
    {"after_barrier", "uint", "if (i >= n) return; uint v = in[i]; barrier(CLK_GLOBAL_MEM_FENCE); out[i] = v + in[i];"},
};

static struct runtime runtime;
static struct kernel_case cases[COUNT(shapes)];
static void *reference;

static void describe(struct kernel_case *test, const struct shape *shape) {
    const struct type *type = type_named(shape->type);
    *test = (struct kernel_case){
        .name = shape->name,
        .options = "",
        .has_barriers = strstr(shape->body, "barrier"),
        .arguments = {{ARGUMENT_BUFFER, "out", type, 1},
                      {ARGUMENT_BUFFER, "in", type, 1},
                      {ARGUMENT_WORD, "n", type_named("int"), 1},
                      {ARGUMENT_WORD, "zero", type_named("uint"), 0}},
        .argument_count = 4,
        .launch = {.dimensions = 1, .global = {6L * GROUP_ITEMS}, .local = {GROUP_ITEMS}},
    };
    test->source = case_format(test,
                               "kernel void %s(global %s *out, global const %s *in, int n, uint zero) {\n"
                               "    int i = get_global_id(0);\n"
                               "    global uint *null = (global uint *)(size_t)zero;\n    %s\n}\n",
                               shape->name, shape->type, shape->type, shape->body);
}

static void inactive_lanes_stay_away(void **state) {
    static const char *const builds[] = {"-hk-quick -hk-lanes=8", "-hk-hot -hk-lanes=32",
                                         "-hk-hot -hk-lanes=8 -hk-rows=4", "-hk-hot"};
    static const uint32_t lengths[] = {1, 2, 7, 8, 9, 31, 33, 63, 64, 65, 94};
    struct kernel_case *test = *state;
    signal(SIGSEGV, SIG_DFL); /* If cmocka jumped out of a kernel, the next launch would hang. */
    for (int build = 0; build < COUNT(builds); build++) {
        cl_kernel kernel = runtime_build(&runtime, test, builds[build]);
        assert_non_null(kernel);
        for (int i = 0; i < COUNT(lengths); i++) {
            test->arguments[0].value = test->arguments[1].value = test->arguments[2].value = lengths[i];
            struct memory expected;
            assert_true(reference_run(reference, test, &expected));
            if (!runtime_agrees(&runtime, kernel, &expected))
                fail_msg("with %u elements and %s", lengths[i], builds[build]);
            memory_destroy(&expected);
        }
        clReleaseKernel(kernel);
    }
}

/* If the runtime worked on a copy, the guard pages would show nothing. */
TEST(kernels_use_the_hosts_memory_in_place) {
    struct kernel_case test;
    describe(&test, &(struct shape){"address", "ulong", "if (i == 0) out[0] = (size_t)out;"});
    cl_kernel kernel = runtime_build(&runtime, &test, "");
    assert_non_null(kernel);
    struct memory memory;
    memory_create(&memory, &test, GUARD_AFTER);
    assert_true(runtime_launch(&runtime, kernel, &memory));
    assert_int_equal(*(const uint64_t *)memory.buffers[0].data, (uintptr_t)memory.buffers[0].data);
    memory_destroy(&memory);
    clReleaseKernel(kernel);
    case_free(&test);
}

int main(void) {
    struct CMUnitTest tests[COUNT(shapes) + 1] = {cmocka_unit_test(kernels_use_the_hosts_memory_in_place)};
    for (int i = 0; i < COUNT(shapes); i++) {
        describe(&cases[i], &shapes[i]);
        tests[i + 1] = (struct CMUnitTest){shapes[i].name, inactive_lanes_stay_away, .initial_state = &cases[i]};
    }
    reference = reference_compile(cases, COUNT(cases));
    if (!runtime_open(&runtime))
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    runtime_close(&runtime);
    dlclose(reference);
    for (int i = 0; i < COUNT(cases); i++)
        case_free(&cases[i]);
    return failures;
}
