#include "steps.h"

#include "clrt/command_buffer_api.h"
#include "core/util.h"

#define RECORDER(cl, name) ((clrt_##name##_fn *)cl_test_extension(cl, "cl" #name))

static cl_command_buffer_khr create(const struct cl_test *cl, cl_command_queue queue) {
    return CL_CREATE(CL_EXTENSION(cl, clCreateCommandBufferKHR), 1, &queue, NULL);
}

static cl_int finalize(const struct cl_test *cl, cl_command_buffer_khr commands) {
    return CL_EXTENSION(cl, clFinalizeCommandBufferKHR)(commands);
}

static cl_int replay(const struct cl_test *cl, cl_command_buffer_khr commands, cl_command_queue queue, cl_event wait) {
    return CL_EXTENSION(cl, clEnqueueCommandBufferKHR)(queue ? 1 : 0, queue ? &queue : NULL, commands, wait ? 1 : 0,
                                                       wait ? &wait : NULL, NULL);
}

static cl_int release(const struct cl_test *cl, cl_command_buffer_khr commands) {
    return CL_EXTENSION(cl, clReleaseCommandBufferKHR)(commands);
}

static cl_int read_int(const struct cl_test *cl, cl_mem buffer) {
    cl_int value = 0;
    cl_test_read(cl, buffer, sizeof value, &value);
    return value;
}

TEST(a_replay_uses_what_was_recorded_and_keeps_it_alive) {
    const struct cl_test *cl = *state;
    cl_command_queue queue = cl_test_queue(cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_command_buffer_khr commands = create(cl, queue);
    cl_kernel kernel = cl_test_kernel(
        cl, "kernel void add(global int *sum, global int *term, int factor) { *sum += *term * factor; }", NULL, "add");
    cl_int pattern = 7;
    cl_mem buffers[] = {cl_test_buffer(cl, sizeof(cl_int), &(cl_int){0}), cl_test_buffer(cl, sizeof(cl_int), NULL)};
    for (cl_uint i = 0; i < 2; i++)
        assert_cl(clSetKernelArg(kernel, i, sizeof(cl_mem), (const void *)&buffers[i]));
    assert_cl(clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){10}));
    cl_sync_point_khr filled = 0;
    assert_cl(RECORDER(cl, CommandFillBufferKHR)(commands, NULL, NULL, buffers[1], &pattern, sizeof pattern, 0,
                                                 sizeof pattern, 0, NULL, &filled, NULL));
    assert_cl(RECORDER(cl, CommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL, &(size_t){1}, NULL, 1,
                                                    &filled, NULL, NULL));
    assert_cl(finalize(cl, commands));
    assert_int_equal(read_int(cl, buffers[0]), 0);

    pattern = 0;
    assert_cl(clSetKernelArg(kernel, 2, sizeof pattern, &pattern));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(buffers[1]));
    assert_cl(replay(cl, commands, NULL, NULL));
    assert_cl(clFinish(queue));
    assert_cl(clReleaseCommandQueue(queue));

    cl_event gate = user_event(cl);
    assert_cl(replay(cl, commands, cl->queue, NULL));
    assert_cl(replay(cl, commands, cl->queue, gate));
    assert_cl(release(cl, commands));
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(read_int(cl, buffers[0]), 3 * 7 * 10);
    assert_cl(clReleaseEvent(gate));
    assert_cl(clReleaseMemObject(buffers[0]));
}

TEST(every_kind_of_transfer_is_recorded) {
    const struct cl_test *cl = *state;
    const size_t origin[3] = {0};
    const size_t pixel[3] = {1, 1, 1};
    const size_t word[3] = {4, 1, 1};
    const cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_mem images[2];
    cl_mem buffers[3];
    for (size_t i = 0; i < HK_COUNT(images); i++)
        images[i] = CL_CREATE(clCreateImage2D, cl->context, 0, &format, 1, 1, 0, NULL);
    for (size_t i = 0; i < HK_COUNT(buffers); i++)
        buffers[i] = cl_test_buffer(cl, sizeof(cl_int), &(cl_int){0});
    cl_int shared[2] = {0};

    cl_command_buffer_khr commands = create(cl, cl->queue);
#define RECORD(name, ...) \
    assert_cl(RECORDER(cl, Command##name##KHR)(commands, NULL, NULL, __VA_ARGS__, 0, NULL, NULL, NULL))
    RECORD(FillImage, images[0], (cl_int[4]){42}, origin, pixel);
    RECORD(CopyImageToBuffer, images[0], buffers[0], origin, pixel, 0);
    RECORD(CopyBuffer, buffers[0], buffers[1], 0, 0, sizeof(cl_int));
    RECORD(CopyBufferRect, buffers[1], buffers[2], origin, origin, word, 0, 0, 0, 0);
    RECORD(FillImage, images[0], (cl_int[4]){0}, origin, pixel);
    RECORD(CopyBufferToImage, buffers[2], images[0], 0, origin, pixel);
    RECORD(CopyImage, images[0], images[1], origin, origin, pixel);
    RECORD(SVMMemFill, &shared[0], &(cl_int){43}, sizeof(cl_int), sizeof(cl_int));
    RECORD(SVMMemcpy, &shared[1], &shared[0], sizeof(cl_int));
    assert_cl(finalize(cl, commands));
    assert_cl(replay(cl, commands, NULL, NULL));
    cl_int value = 0;
    assert_cl(clEnqueueReadImage(cl->queue, images[1], CL_TRUE, origin, pixel, 0, 0, &value, 0, NULL, NULL));
    assert_int_equal(value, 42);
    assert_int_equal(shared[1], 43);

    assert_cl(release(cl, commands));
    for (size_t i = 0; i < HK_COUNT(images); i++)
        assert_cl(clReleaseMemObject(images[i]));
    for (size_t i = 0; i < HK_COUNT(buffers); i++)
        assert_cl(clReleaseMemObject(buffers[i]));
}

TEST(misuse_is_refused) {
    const struct cl_test *cl = *state;
    clrt_CommandBarrierWithWaitListKHR_fn *barrier = RECORDER(cl, CommandBarrierWithWaitListKHR);
    cl_command_buffer_khr commands = create(cl, cl->queue);
    cl_mutable_command_khr handle = NULL;
    assert_cl_error(barrier(commands, cl->queue, NULL, 0, NULL, NULL, NULL), CL_INVALID_COMMAND_QUEUE);
    assert_cl_error(barrier(commands, NULL, (cl_properties[]){1, 1, 0}, 0, NULL, NULL, NULL), CL_INVALID_VALUE);
    assert_cl_error(barrier(commands, NULL, NULL, 0, NULL, NULL, &handle), CL_INVALID_VALUE);
    assert_cl_error(barrier(commands, NULL, NULL, 1, &(cl_sync_point_khr){1}, NULL, NULL),
                    CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
    assert_cl_error(RECORDER(cl, CommandCopyBufferKHR)(commands, NULL, NULL, NULL, NULL, 0, 0, 1, 0, NULL, NULL, NULL),
                    CL_INVALID_MEM_OBJECT);
    assert_cl_error(replay(cl, commands, NULL, NULL), CL_INVALID_OPERATION);
    assert_cl(finalize(cl, commands));
    assert_int_equal(CL_INFO(cl_command_buffer_state_khr, CL_EXTENSION(cl, clGetCommandBufferInfoKHR), commands,
                             CL_COMMAND_BUFFER_STATE_KHR),
                     CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);
    assert_cl_error(finalize(cl, commands), CL_INVALID_OPERATION);
    assert_cl_error(barrier(commands, NULL, NULL, 0, NULL, NULL, NULL), CL_INVALID_OPERATION);
    assert_cl(release(cl, commands));
    assert_cl_error(release(cl, commands), CL_INVALID_COMMAND_BUFFER_KHR);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replay_uses_what_was_recorded_and_keeps_it_alive),
        cmocka_unit_test(every_kind_of_transfer_is_recorded),
        cmocka_unit_test(misuse_is_refused),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
