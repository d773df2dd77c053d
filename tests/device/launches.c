/* Ranges, and the conditions in which kernels run. */
#include "support.h"

#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char ranges[] = "kernel void count(global int *out) { out[get_global_linear_id()] += 1; }\n"
                             "kernel void place(global int *out) {\n"
                             "    int right = 1;\n"
                             "    for (int dim = 0; dim < 3; dim++)\n"
                             "        right &= get_global_offset(dim) + get_local_id(dim) +\n"
                             "            get_group_id(dim) * get_enqueued_local_size(dim) == get_global_id(dim);\n"
                             "    out[get_global_linear_id()] += right;\n"
                             "}\n"
                             "kernel void measure(global int *out) { out[0] = get_enqueued_local_size(0); }\n"
                             "kernel __attribute__((reqd_work_group_size(6, 1, 1))) void six(global int *out) {\n"
                             "    out[0] = get_local_size(0);\n"
                             "}\n";

enum { MAX_ITEMS = 1 << 17 };

struct range {
    cl_uint dims;
    const size_t *offset;
    const size_t *global;
    const size_t *local;
};

/* Gives the kernel a zeroed buffer, and returns what it holds afterwards. */
static const cl_int *run(const struct cl_test *cl, cl_command_queue queue, cl_kernel kernel, struct range range) {
    static cl_int results[MAX_ITEMS + 1];
    memset(results, 0, sizeof results);
    cl_mem buffer = CL_CREATE(clCreateBuffer, cl->context, CL_MEM_USE_HOST_PTR, sizeof results, results);
    assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    assert_cl(
        clEnqueueNDRangeKernel(queue, kernel, range.dims, range.offset, range.global, range.local, 0, NULL, NULL));
    assert_cl(clFinish(queue) | clReleaseMemObject(buffer));
    return results;
}

static void check_random_range(const struct cl_test *cl, cl_command_queue queue, cl_kernel kernel, unsigned *seed) {
    size_t offset[3];
    size_t global[3];
    size_t local[3];
    size_t items = 1;
    cl_uint dims = 1 + (rand_r(seed) % 3);
    for (cl_uint dim = 0; dim < dims; dim++) {
        int bits = 1 + (rand_r(seed) % (17 / dims));
        items *= global[dim] = 1 + (rand_r(seed) % (1 << bits));
        local[dim] = 1 + (rand_r(seed) % 16);
        offset[dim] = (size_t)(rand_r(seed) % 5) << (rand_r(seed) % 8 ? 0 : 31);
    }
    const cl_int *results =
        run(cl, queue, kernel, (struct range){dims, offset, global, rand_r(seed) % 2 ? local : NULL});
    for (size_t i = 0; i <= items; i++)
        assert_int_equal(results[i], i < items);
}

TEST(every_work_item_runs_once) {
    const struct cl_test *cl = *state;
    cl_command_queue local_queue = cl_test_queue(cl, CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL);
    unsigned seed = 1;
    for (int sees_group = 0; sees_group < 2; sees_group++) {
        cl_kernel kernel = cl_test_kernel(cl, ranges, "-cl-std=CL3.0", sees_group ? "place" : "count");
        for (int round = 0; round < 300; round++)
            check_random_range(cl, round % 3 ? cl->queue : local_queue, kernel, &seed);
        assert_cl(clReleaseKernel(kernel));
    }
    assert_cl(clReleaseCommandQueue(local_queue));
}

TEST(a_bad_range_gets_its_error) {
    const struct cl_test *cl = *state;
    cl_kernel kernel = cl_test_kernel(cl, "kernel void nothing(void) {}", NULL, "nothing");
    const size_t *big = (size_t[]){8192, 8192, 1};
    const struct {
        struct range range;
        cl_int code;
    } cases[] = {
        {{0, NULL, big, NULL}, CL_INVALID_WORK_DIMENSION},
        {{4, NULL, big, NULL}, CL_INVALID_WORK_DIMENSION},
        {{1, (size_t[]){SIZE_MAX - 8}, big, NULL}, CL_INVALID_GLOBAL_OFFSET},
        {{2, NULL, (size_t[]){SIZE_MAX, 2}, NULL}, CL_INVALID_GLOBAL_WORK_SIZE},
        {{1, NULL, big, big}, CL_INVALID_WORK_ITEM_SIZE},
        {{2, NULL, big, (size_t[]){128, 128}}, CL_INVALID_WORK_GROUP_SIZE},
        {{1, NULL, big, (size_t[]){0}}, CL_INVALID_WORK_GROUP_SIZE},
        {{1, NULL, big, (size_t[]){3}}, CL_INVALID_WORK_GROUP_SIZE},
        {{2, NULL, (size_t[]){5, 0}, NULL}, CL_SUCCESS},
        {{1, NULL, NULL, NULL}, CL_SUCCESS},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct range range = cases[i].range;
        assert_cl_error(clEnqueueNDRangeKernel(cl->queue, kernel, range.dims, range.offset, range.global, range.local,
                                               0, NULL, NULL),
                        cases[i].code);
    }
    assert_cl(clReleaseKernel(kernel));
}

TEST(an_absent_local_size_is_the_suggested_or_required_one) {
    const struct cl_test *cl = *state;
    const size_t global = 6000;
    for (int required = 0; required < 2; required++) {
        cl_kernel kernel = cl_test_kernel(cl, ranges, "-cl-std=CL3.0", required ? "six" : "measure");
        size_t suggested = 0;
        assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
        assert_cl(
            CL_EXTENSION(cl, clGetKernelSuggestedLocalWorkSizeKHR)(cl->queue, kernel, 1, NULL, &global, &suggested));
        if (required) {
            assert_int_equal(suggested, 6);
            assert_cl_error(clEnqueueTask(cl->queue, kernel, 0, NULL, NULL), CL_INVALID_WORK_GROUP_SIZE);
        }
        assert_int_equal(run(cl, cl->queue, kernel, (struct range){.dims = 1, .global = &global})[0], suggested);
        assert_cl(clReleaseKernel(kernel));
    }
}

static const struct range single = {.dims = 1, .global = (const size_t[]){1}};

TEST(the_callers_rounding_mode_changes_nothing_and_is_kept) {
    const struct cl_test *cl = *state;
    const char *source = "kernel void add(global float *x) { x[0] = (x[1] + 1) + (x[2] + 0x1p-30f); }";
    cl_kernel kernel = cl_test_kernel(cl, source, NULL, "add");
    cl_command_queue queue = cl_test_queue(cl, CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL);
    run(cl, queue, kernel, single);

    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    cl_int bits = run(cl, queue, kernel, single)[0];
    int flags = fetestexcept(FE_ALL_EXCEPT);
    volatile float one = 1;
    volatile float sum = one + 0x1p-30F;
    fesetround(FE_TONEAREST);
    assert_int_equal(bits, 0x3f800000);
    assert_int_equal(flags, 0);
    assert_true(sum > 1);
    assert_cl(clReleaseKernel(kernel) | clReleaseCommandQueue(queue));
}

TEST(denormals_are_flushed_only_for_a_program_that_asks) {
    const struct cl_test *cl = *state;
    const char *source = "kernel void halve(global float *x) { x[0] = (x[1] + FLT_MIN) * (x[2] + 0.5f); }";
    cl_kernel flushing = cl_test_kernel(cl, source, "-cl-denorms-are-zero", "halve");
    cl_kernel keeping = cl_test_kernel(cl, source, NULL, "halve");
    cl_command_queue queue = cl_test_queue(cl, CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL);
    assert_int_equal(run(cl, queue, flushing, single)[0], 0);
    assert_int_equal(run(cl, queue, keeping, single)[0], 0x400000);
    volatile float least_normal = 0x1p-126F;
    assert_true(least_normal / 2 > 0);
    assert_cl(clReleaseKernel(flushing) | clReleaseKernel(keeping) | clReleaseCommandQueue(queue));
}

static const char hoarder[] = "kernel void hoard(global int *out) {\n"
                              "    int pile[WORDS];\n"
                              "    int last = WORDS - 1 - out[100];\n"
                              "    pile[last] = get_global_id(0) + 1;\n"
                              "    barrier(CLK_GLOBAL_MEM_FENCE);\n"
                              "    out[get_global_id(0)] = pile[last + out[101]];\n"
                              "}\n";

TEST(huge_private_arrays_work_or_are_refused) {
    const struct cl_test *cl = *state;
    cl_kernel kernel = cl_test_kernel(cl, hoarder, "-DWORDS=2000000", "hoard");
    const cl_int *results = run(cl, cl->queue, kernel, (struct range){1, NULL, (size_t[]){16}, (size_t[]){8}});
    for (int i = 0; i < 16; i++)
        assert_int_equal(results[i], i + 1);
    assert_cl(clReleaseKernel(kernel));

    const size_t group = 4096;
    kernel = cl_test_kernel(cl, hoarder, "-DWORDS=500000000", "hoard");
    assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
    assert_cl_error(clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, &group, &group, 0, NULL, NULL),
                    CL_OUT_OF_RESOURCES);
    assert_non_null(strstr(cl->reason, "private memory"));
    assert_cl(clReleaseKernel(kernel));
}

struct errand {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_int status;
};

static void *run_errand(void *data) {
    struct errand *errand = data;
    const size_t items = 64;
    errand->status = clEnqueueNDRangeKernel(errand->queue, errand->kernel, 1, NULL, &items, &items, 0, NULL, NULL);
    return NULL;
}

TEST(threads_with_small_stacks_share_a_kernel) {
    const struct cl_test *cl = *state;
    cl_kernel kernel = cl_test_kernel(cl, hoarder, "-DWORDS=100000", "hoard");
    cl_command_queue queue = cl_test_queue(cl, CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL);
    cl_int results[128] = {0};
    assert_cl(clSetKernelArgSVMPointer(kernel, 0, results));
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 192 << 10);
    pthread_t threads[4];
    struct errand errands[4];
    for (int i = 0; i < 4; i++) {
        errands[i] = (struct errand){queue, kernel, 1};
        assert_int_equal(pthread_create(&threads[i], &attributes, run_errand, &errands[i]), 0);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        assert_cl(errands[i].status);
    }
    assert_int_equal(results[63], 64);
    pthread_attr_destroy(&attributes);
    assert_cl(clReleaseKernel(kernel) | clReleaseCommandQueue(queue));
}

TEST(a_group_may_wait_for_the_one_before) {
    const struct cl_test *cl = *state;
    const char *source = "kernel void chain(volatile global int *sums) {\n"
                         "    size_t group = get_group_id(0);\n"
                         "    int before = 0;\n"
                         "    while (group && !(before = atomic_add(&sums[group - 1], 0))) {}\n"
                         "    atomic_xchg(&sums[group], before + 2);\n"
                         "}\n";
    cl_kernel kernel = cl_test_kernel(cl, source, NULL, "chain");
    assert_int_equal(run(cl, cl->queue, kernel, (struct range){1, NULL, (size_t[]){50}, (size_t[]){1}})[49], 100);
    assert_cl(clReleaseKernel(kernel));
}

TEST(printf_output_is_out_when_the_launch_is_complete) {
    const struct cl_test *cl = *state;
    const char *source =
        "kernel void say(global int *out) {\n"
        "    if (get_global_id(0) == 37)\n"
        "        *out = printf(\"%s %v2hld %.1f\\n\", \"item\", (int2)(get_global_id(0), -1), 0.5f) + 1;\n"
        "}\n";
    cl_kernel kernel = cl_test_kernel(cl, source, NULL, "say");
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    fflush(stdout);
    int saved = dup(STDOUT_FILENO);
    if (saved < 0)
        abort();
    dup2(ends[1], STDOUT_FILENO);
    cl_int result = run(cl, cl->queue, kernel, (struct range){.dims = 1, .global = (size_t[]){100}})[0];
    dup2(saved, STDOUT_FILENO);
    close(saved);
    close(ends[1]);
    char text[64] = "";
    assert_true(read(ends[0], text, sizeof text - 1) > 0);
    close(ends[0]);
    assert_string_equal(text, "item 37,-1 0.5\n");
    assert_int_equal(result, 1);
    assert_cl(clReleaseKernel(kernel));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_work_item_runs_once),
        cmocka_unit_test(a_bad_range_gets_its_error),
        cmocka_unit_test(an_absent_local_size_is_the_suggested_or_required_one),
        cmocka_unit_test(denormals_are_flushed_only_for_a_program_that_asks),
        cmocka_unit_test(the_callers_rounding_mode_changes_nothing_and_is_kept),
        cmocka_unit_test(huge_private_arrays_work_or_are_refused),
        cmocka_unit_test(threads_with_small_stacks_share_a_kernel),
        cmocka_unit_test(a_group_may_wait_for_the_one_before),
        cmocka_unit_test(printf_output_is_out_when_the_launch_is_complete),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
