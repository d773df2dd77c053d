/* clGetKernelSubGroupInfo, and the sizes that a kernel may require. */
#include "support.h"

#include <string.h>

#define ASK(kernel, name, ...)                                                                    \
    CL_INFO(size_t, clGetKernelSubGroupInfo, kernel, NULL, name, sizeof((size_t[]){__VA_ARGS__}), \
            (size_t[]){__VA_ARGS__})

TEST(the_host_and_the_kernel_agree_on_the_default_size) {
    const struct cl_test *cl = *state;
    cl_kernel kernel = cl_test_kernel(cl,
                                      "kernel void run(global uint2 *out) {\n"
                                      "    *out = (uint2)(get_max_sub_group_size(), get_enqueued_num_sub_groups());\n"
                                      "}",
                                      "-cl-std=CL2.0", "run");
    cl_uint seen[2];
    cl_mem buffer = cl_test_buffer(cl, sizeof seen, NULL);
    cl_test_run(cl, kernel, &buffer, 1, 51, 50);
    cl_test_read(cl, buffer, sizeof seen, seen);
    assert_int_equal(ASK(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 50), seen[0]);
    assert_int_equal(ASK(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 5, 2, 5), seen[1]);
    assert_int_equal(ASK(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 3), 3 * seen[0]);
    assert_int_equal(ASK(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, SIZE_MAX), 0);
    assert_int_equal(ASK(kernel, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0), 0);

    size_t answer[4] = {1, 1, 1, 1};
    assert_cl_error(clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizeof answer, answer,
                                            sizeof *answer, answer, NULL),
                    CL_INVALID_VALUE);
    assert_non_null(strstr(cl->reason, "input_value"));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

TEST(answers_follow_the_kernels_attributes) {
    cl_kernel kernel = cl_test_kernel(
        *state, "__attribute__((intel_reqd_sub_group_size(32), reqd_work_group_size(16, 4, 1))) kernel void run() {}",
        "", "run");
    assert_int_equal(ASK(kernel, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0), 32);
    assert_int_equal(ASK(kernel, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0), 2);
    for (size_t count = 1; count <= 3; count++) {
        size_t local[2];
        assert_cl(clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizeof count, &count,
                                          sizeof local, local, NULL));
        assert_int_equal(local[0], count == 2 ? 16 : 0);
        assert_int_equal(local[1], count == 2 ? 4 : 0);
    }
    assert_int_equal(ASK(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 2), 0);
    assert_cl(clReleaseKernel(kernel));
}

TEST(another_size_is_a_build_error) {
    const struct cl_test *cl = *state;
    const char *source = "__attribute__((intel_reqd_sub_group_size(12))) kernel void run() {}";
    cl_program program = CL_CREATE(clCreateProgramWithSource, cl->context, 1, &source, NULL);
    assert_cl_error(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    char log[512];
    assert_cl(clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    assert_non_null(strstr(log, "size of 12; the sizes are 4, 8, 16, 32, 64"));
    assert_cl(clReleaseProgram(program));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_host_and_the_kernel_agree_on_the_default_size),
        cmocka_unit_test(answers_follow_the_kernels_attributes),
        cmocka_unit_test(another_size_is_a_build_error),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
