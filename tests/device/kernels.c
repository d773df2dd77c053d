/* Kernel objects, their arguments and their queries. */
#include "support.h"

#include <string.h>

static const char source[] =
    "typedef struct { char tag; long2 pair; } record;\n"
    "kernel void mix(global long *restrict out, constant int *table, local volatile short *small, local int *large,\n"
    "                char bias, record value) {\n"
    "    local int fixed[10];\n"
    "    size_t i = get_local_id(0);\n"
    "    fixed[i] = 1, small[i] = 20, large[i] = 300;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    out[i] = fixed[1 - i] + small[1 - i] + large[1 - i] + (table ? *table : 0) + bias + value.pair.y;\n"
    "}\n"
    "kernel __attribute__((reqd_work_group_size(2, 3, 1))) void shaped(void) {}\n";

struct record {
    cl_char tag;
    cl_long2 pair;
};

/* Leaves `out` unset. Its launches yield 321, plus the bias, plus 50000. */
static cl_kernel mix_kernel(const struct cl_test *cl, cl_char bias) {
    cl_kernel kernel = cl_test_kernel(cl, source, NULL, "mix");
    assert_cl(clSetKernelArg(kernel, 1, sizeof(cl_mem), NULL));
    assert_cl(clSetKernelArg(kernel, 3, 1000, NULL));
    assert_cl(clSetKernelArg(kernel, 2, 6, NULL));
    assert_cl(clSetKernelArg(kernel, 4, sizeof bias, &bias));
    assert_cl(clSetKernelArg(kernel, 5, sizeof(struct record), &(struct record){.pair = {{1, 50000}}}));
    return kernel;
}

static cl_int enqueue_mix(const struct cl_test *cl, cl_kernel kernel, const cl_event *gate) {
    const size_t two = 2;
    return clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, &two, &two, gate ? 1 : 0, gate, NULL);
}

static cl_long first_result(const struct cl_test *cl, cl_mem out) {
    cl_long result;
    cl_test_read(cl, out, sizeof result, &result);
    return result;
}

TEST(queries_describe_the_kernel) {
    const struct cl_test *cl = *state;
    cl_kernel kernel = mix_kernel(cl, 0);
    char text[64];
    assert_int_equal(CL_INFO(cl_uint, clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS), 6);
    assert_int_equal(CL_INFO(cl_ulong, clGetKernelWorkGroupInfo, kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE),
                     40 + 6 + 1000);
    assert_int_equal(CL_INFO(cl_uint, clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
                     CL_KERNEL_ARG_ADDRESS_CONSTANT);
    assert_int_equal(CL_INFO(cl_ulong, clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
                     CL_KERNEL_ARG_TYPE_RESTRICT);
    assert_cl(clGetKernelArgInfo(kernel, 2, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
    assert_string_equal(text, "short*");
    assert_cl(clGetKernelArgInfo(kernel, 5, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
    assert_string_equal(text, "value");
    assert_cl_error(clGetKernelArgInfo(kernel, 6, CL_KERNEL_ARG_NAME, 0, NULL, NULL), CL_INVALID_ARG_INDEX);

    cl_program program = CL_INFO(cl_program, clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
    cl_kernel all[2];
    size_t required[3];
    assert_cl_refused(CL_INVALID_KERNEL_NAME, clCreateKernel, program, "absent");
    assert_cl_error(clCreateKernelsInProgram(program, 1, all, NULL), CL_INVALID_VALUE);
    assert_cl(clCreateKernelsInProgram(program, 2, all, NULL));
    assert_cl(clGetKernelInfo(all[1], CL_KERNEL_ATTRIBUTES, sizeof text, text, NULL));
    assert_string_equal(text, "reqd_work_group_size(2,3,1)");
    assert_cl(
        clGetKernelWorkGroupInfo(all[1], NULL, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, NULL));
    assert_memory_equal(required, ((size_t[]){2, 3, 1}), sizeof required);
    assert_cl(clReleaseKernel(all[0]) | clReleaseKernel(all[1]) | clReleaseKernel(kernel));
}

TEST(a_refused_argument_is_named_and_keeps_its_value) {
    const struct cl_test *cl = *state;
    cl_kernel kernel = mix_kernel(cl, 4);
    assert_cl_error(enqueue_mix(cl, kernel, NULL), CL_INVALID_KERNEL_ARGS);
    assert_non_null(strstr(cl->reason, "argument 0 of kernel 'mix'"));
    cl_mem out = cl_test_buffer(cl, 2 * sizeof(cl_long), NULL);
    assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out));

    const cl_int number = 1;
    assert_cl_error(clSetKernelArg(kernel, 6, sizeof number, &number), CL_INVALID_ARG_INDEX);
    assert_cl_error(clSetKernelArg(kernel, 4, sizeof number, &number), CL_INVALID_ARG_SIZE);
    assert_cl_error(clSetKernelArg(kernel, 4, 1, NULL), CL_INVALID_ARG_VALUE);
    assert_cl_error(clSetKernelArg(kernel, 3, sizeof number, &number), CL_INVALID_ARG_VALUE);
    assert_cl_error(clSetKernelArg(kernel, 3, 0, NULL), CL_INVALID_ARG_SIZE);
    assert_cl_error(clSetKernelArg(kernel, 0, sizeof(cl_mem), &cl->queue), CL_INVALID_MEM_OBJECT);
    assert_cl_error(clSetKernelArgSVMPointer(kernel, 4, &number), CL_INVALID_ARG_VALUE);
    assert_cl(enqueue_mix(cl, kernel, NULL));
    assert_int_equal(first_result(cl, out), 50325);

    assert_cl(clSetKernelArg(kernel, 3, SIZE_MAX, NULL));
    assert_cl_error(enqueue_mix(cl, kernel, NULL), CL_OUT_OF_RESOURCES);
    assert_cl(clReleaseMemObject(out) | clReleaseKernel(kernel));
}

TEST(a_released_buffer_is_not_launched_on) {
    const struct cl_test *cl = *state;
    cl_kernel kernel = mix_kernel(cl, 0);
    cl_mem out = cl_test_buffer(cl, 2 * sizeof(cl_long), NULL);
    assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out));
    assert_cl(clReleaseMemObject(out));
    assert_cl_error(enqueue_mix(cl, kernel, NULL), CL_INVALID_KERNEL_ARGS);
    assert_cl(clReleaseKernel(kernel));
}

static void CL_CALLBACK poison(cl_mem buffer, void *table) {
    (void)buffer;
    *(cl_int *)table = -1;
}

TEST(a_waiting_launch_keeps_its_arguments_and_buffers) {
    const struct cl_test *cl = *state;
    cl_kernel kernel = mix_kernel(cl, 1);
    static cl_int table_value = 4000;
    cl_mem table = CL_CREATE(clCreateBuffer, cl->context, CL_MEM_USE_HOST_PTR, sizeof table_value, &table_value);
    cl_mem out = cl_test_buffer(cl, 2 * sizeof(cl_long), NULL);
    cl_event gate = CL_CREATE(clCreateUserEvent, cl->context);
    assert_cl(clSetMemObjectDestructorCallback(table, poison, &table_value));
    assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out));
    assert_cl(clSetKernelArg(kernel, 1, sizeof(cl_mem), &table));
    assert_cl(enqueue_mix(cl, kernel, &gate));

    assert_cl(clSetKernelArg(kernel, 4, 1, &(cl_char){2}));
    assert_cl(clReleaseMemObject(table) | clReleaseKernel(kernel));
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(first_result(cl, out), 54322);
    assert_cl(clReleaseMemObject(out) | clReleaseEvent(gate));
}

TEST(a_clone_starts_with_the_same_arguments_and_then_has_its_own) {
    const struct cl_test *cl = *state;
    cl_kernel kernel = mix_kernel(cl, 5);
    cl_long results[2] = {0};
    assert_cl(clSetKernelArgSVMPointer(kernel, 0, results));
    cl_kernel clone = CL_CREATE(clCloneKernel, kernel);
    assert_cl(clSetKernelArg(kernel, 4, 1, &(cl_char){6}));
    assert_cl(enqueue_mix(cl, clone, NULL) | clFinish(cl->queue));
    assert_int_equal(results[1], 50326);
    assert_cl(enqueue_mix(cl, kernel, NULL) | clFinish(cl->queue));
    assert_int_equal(results[1], 50327);
    assert_cl(clReleaseKernel(kernel) | clReleaseKernel(clone));
}

TEST(images_and_samplers_are_checked_and_may_change_between_launches) {
    const struct cl_test *cl = *state;
    const char *reader = "kernel void pick(global uint *out, read_only image2d_t image, sampler_t sampler) {\n"
                         "    *out = read_imageui(image, sampler, (int2)(5, 0)).x;\n"
                         "}\n";
    cl_kernel kernel = cl_test_kernel(cl, reader, NULL, "pick");
    cl_mem out = cl_test_buffer(cl, sizeof(cl_uint), NULL);
    assert_cl_error(clSetKernelArg(kernel, 1, sizeof(cl_mem), &out), CL_INVALID_MEM_OBJECT);
    assert_cl_error(clSetKernelArg(kernel, 2, sizeof(cl_sampler), NULL), CL_INVALID_SAMPLER);

    /* More combinations than there may be variants. */
    static const cl_channel_type types[] = {CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32};
    static const cl_uint first_channels[] = {0x01, 0x0201, 0x04030201};
    cl_uint pixel[4] = {0x04030201};
    for (int i = 0; i < 12; i++) {
        const cl_image_format format = {i < 6 ? CL_RGBA : CL_R, types[i % 3]};
        bool to_edge = i % 2;
        cl_mem image = CL_CREATE(clCreateImage2D, cl->context, CL_MEM_COPY_HOST_PTR, &format, 1, 1, 0, pixel);
        cl_sampler sampler = CL_CREATE(clCreateSampler, cl->context, CL_FALSE,
                                       to_edge ? CL_ADDRESS_CLAMP_TO_EDGE : CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
        assert_cl(clSetKernelArg(kernel, 2, sizeof(cl_sampler), &sampler));
        cl_test_run(cl, kernel, (cl_mem[]){out, image}, 2, 1, 0);
        cl_uint result;
        cl_test_read(cl, out, sizeof result, &result);
        assert_int_equal(result, to_edge ? first_channels[i % 3] : 0);
        assert_cl(clReleaseSampler(sampler) | clReleaseMemObject(image));
    }
    assert_cl(clReleaseMemObject(out) | clReleaseKernel(kernel));
}

TEST(an_argument_suits_its_parameter_and_shares_its_context) {
    const struct cl_test *cl = *state;
    cl_kernel kernel =
        cl_test_kernel(cl, "kernel void k(global int *a, write_only image2d_t b, image2d_depth_t c, sampler_t d) {}",
                       "-cl-std=CL3.0", "k");
    const cl_image_format plain = {CL_R, CL_FLOAT};
    const cl_image_format srgb = {CL_sRGBA, CL_UNORM_INT8};
    cl_context other = CL_CREATE(clCreateContext, NULL, 1, &cl->device, NULL, NULL);
    const struct {
        cl_uint index;
        cl_int error;
        cl_mem mem;
    } cases[] = {
        {0, CL_INVALID_CONTEXT, CL_CREATE(clCreateBuffer, other, 0, 4, NULL)},
        {1, CL_INVALID_CONTEXT, CL_CREATE(clCreateImage2D, other, 0, &plain, 1, 1, 0, NULL)},
        {1, CL_INVALID_MEM_OBJECT, CL_CREATE(clCreateImage2D, cl->context, 0, &srgb, 1, 1, 0, NULL)},
        {2, CL_INVALID_MEM_OBJECT, CL_CREATE(clCreateImage2D, cl->context, 0, &plain, 1, 1, 0, NULL)},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_cl_error(clSetKernelArg(kernel, cases[i].index, sizeof(cl_mem), &cases[i].mem), cases[i].error);
        assert_cl(clReleaseMemObject(cases[i].mem));
    }
    assert_cl_error(clSetKernelArg(kernel, 1, sizeof(cl_mem), NULL), CL_INVALID_MEM_OBJECT);
    cl_sampler sampler = CL_CREATE(clCreateSamplerWithProperties, other, NULL);
    assert_cl_error(clSetKernelArg(kernel, 3, sizeof(cl_sampler), &sampler), CL_INVALID_CONTEXT);
    assert_cl(clReleaseSampler(sampler) | clReleaseContext(other) | clReleaseKernel(kernel));
}

struct native_args {
    cl_long value;
    void *buffer;
};

static void CL_CALLBACK store_value(void *data) {
    const struct native_args *args = data;
    *(cl_long *)args->buffer = args->value;
}

TEST(a_native_kernel_gets_a_copy_of_its_arguments) {
    const struct cl_test *cl = *state;
    cl_mem out = cl_test_buffer(cl, sizeof(cl_long), NULL);
    cl_event gate = CL_CREATE(clCreateUserEvent, cl->context);
    struct native_args args = {77, out};
    const void *place = &args.buffer;
    assert_cl(clEnqueueNativeKernel(cl->queue, store_value, &args, sizeof args, 1, &out, &place, 1, &gate, NULL));
    assert_ptr_equal(args.buffer, out);
    args.value = 0;
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(first_result(cl, out), 77);

    place = &args + 1;
    assert_cl_error(clEnqueueNativeKernel(cl->queue, store_value, &args, sizeof args, 1, &out, &place, 0, NULL, NULL),
                    CL_INVALID_VALUE);
    assert_cl(clReleaseMemObject(out) | clReleaseEvent(gate));
}

static void CL_CALLBACK report_buffer(void *data) {
    void **words = data;
    *(void **)words[0] = words[1];
}

TEST(a_native_kernel_may_get_a_null_buffer) {
    const struct cl_test *cl = *state;
    void *seen = &seen;
    void *words[] = {&seen, &seen};
    const void *place = &words[1];
    assert_cl(
        clEnqueueNativeKernel(cl->queue, report_buffer, words, sizeof words, 1, &(cl_mem){}, &place, 0, NULL, NULL));
    assert_cl(clFinish(cl->queue));
    assert_null(seen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queries_describe_the_kernel),
        cmocka_unit_test(a_refused_argument_is_named_and_keeps_its_value),
        cmocka_unit_test(a_released_buffer_is_not_launched_on),
        cmocka_unit_test(a_waiting_launch_keeps_its_arguments_and_buffers),
        cmocka_unit_test(a_clone_starts_with_the_same_arguments_and_then_has_its_own),
        cmocka_unit_test(images_and_samplers_are_checked_and_may_change_between_launches),
        cmocka_unit_test(a_native_kernel_gets_a_copy_of_its_arguments),
        cmocka_unit_test(an_argument_suits_its_parameter_and_shares_its_context),
        cmocka_unit_test(a_native_kernel_may_get_a_null_buffer),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
