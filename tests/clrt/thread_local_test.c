/* cl_intel_thread_local_exec. Only the last test uses an ordinary queue, so until then no runtime thread may exist. */
#include "steps.h"

#include "core/util.h"

#include <alloca.h>
#include <stdlib.h>
#include <string.h>

#define LOCAL CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL
#define OUT_OF_ORDER CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE

static const char copy_source[] = "kernel void copy(global const float *src, global float *dst) {"
                                  "    dst[get_global_id(0)] = src[get_global_id(0)];"
                                  "}";

/* The specification says that both kinds behave alike for one thread. */
static const cl_command_queue_properties both_orders[] = {LOCAL, LOCAL | OUT_OF_ORDER};

TEST(the_device_advertises_it_under_both_names) {
    const struct cl_test *cl = *state;
    char extensions[8192];
    assert_cl(clGetDeviceInfo(cl->device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
    assert_non_null(strstr(extensions, "cl_intel_thread_local_exec"));
    assert_non_null(strstr(extensions, "cl_intel_exec_by_local_thread"));
    assert_true(CL_INFO(cl_command_queue_properties, clGetDeviceInfo, cl->device, CL_DEVICE_QUEUE_PROPERTIES) & LOCAL);
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, LOCAL, 0};
    cl_command_queue queue = CL_CREATE(clCreateCommandQueueWithProperties, cl->context, cl->device, properties);
    assert_int_equal(CL_INFO(cl_command_queue_properties, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES), LOCAL);
    assert_cl(clReleaseCommandQueue(queue));
}

/* The calls of the specification's sample, on enough data that an ordinary queue would spread it over the pool. */
TEST(the_sample_copies_without_a_runtime_thread) {
    enum { COUNT = 1 << 21 };
    static cl_float src[COUNT];
    static cl_float dst[COUNT];
    const int threads = thread_count();
    struct cl_test cl = {.platform = ((struct cl_test *)*state)->platform};
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)cl.platform, 0};
    assert_cl(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_CPU, 1, &cl.device, NULL));
    cl.context = CL_CREATE(clCreateContext, properties, 1, &cl.device, NULL, NULL);
    cl_kernel kernel = cl_test_kernel(&cl, copy_source, NULL, "copy");
    for (int i = 0; i < COUNT; i++)
        src[i] = (cl_float)i;

    cl.queue = cl_test_queue(&cl, LOCAL);
    cl_mem from = CL_CREATE(clCreateBuffer, cl.context, CL_MEM_READ_ONLY, sizeof src, NULL);
    cl_mem to = CL_CREATE(clCreateBuffer, cl.context, CL_MEM_READ_WRITE, sizeof dst, NULL);
    assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&from));
    assert_cl(clSetKernelArg(kernel, 1, sizeof(cl_mem), (const void *)&to));
    assert_cl(clEnqueueWriteBuffer(cl.queue, from, CL_FALSE, 0, sizeof src, src, 0, NULL, NULL));
    assert_cl(clEnqueueWriteBuffer(cl.queue, to, CL_FALSE, 0, sizeof dst, dst, 0, NULL, NULL));
    cl_event event = NULL;
    assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){COUNT}, &(size_t){64}, 0, NULL, &event));
    assert_int_equal(cl_test_status(event), CL_COMPLETE);
    cl_test_read(&cl, to, sizeof dst, dst);
    assert_memory_equal(dst, src, sizeof src);
    assert_int_equal(thread_count(), threads);

    assert_cl(clReleaseEvent(event));
    assert_cl(clReleaseMemObject(from));
    assert_cl(clReleaseMemObject(to));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseCommandQueue(cl.queue));
    assert_cl(clReleaseContext(cl.context));
}

static void CL_CALLBACK note_thread(cl_event event, cl_int status, void *thread) {
    (void)event;
    (void)status;
    *(pthread_t *)thread = pthread_self();
}

TEST(a_command_runs_on_the_caller_and_its_event_is_complete) {
    const struct cl_test *cl = *state;
    for (size_t i = 0; i < HK_COUNT(both_orders); i++) {
        cl_command_queue queue = cl_test_queue(cl, both_orders[i] | CL_QUEUE_PROFILING_ENABLE);
        struct step step = {0};
        cl_event event = NULL;
        cl_ulong before = 0;
        assert_cl(clGetHostTimer(cl->device, &before));
        assert_cl(step_enqueue(queue, &step, 0, NULL, &event));
        assert_true(pthread_equal(step.thread, pthread_self()));
        assert_int_equal(cl_test_status(event), CL_COMPLETE);
        expect_times_after(event, before);
        pthread_t callback_thread = 0;
        assert_cl(clSetEventCallback(event, CL_COMPLETE, note_thread, &callback_thread));
        assert_true(pthread_equal(callback_thread, pthread_self()));
        assert_cl(clReleaseEvent(event));
        assert_cl(clReleaseCommandQueue(queue));
    }
}

TEST(calls_that_need_not_block_have_taken_effect_on_return) {
    const struct cl_test *cl = *state;
    enum { HALF = 8 << 20 };
    const int threads = thread_count();
    cl_command_queue queue = cl_test_queue(cl, LOCAL | OUT_OF_ORDER);
    cl_mem buffer = cl_test_buffer(cl, 2 * HALF, NULL);
    cl_kernel task = cl_test_kernel(cl, "kernel void bump(global char *p) { p[0] += p[1]; }", NULL, "bump");
    assert_cl(clSetKernelArg(task, 0, sizeof(cl_mem), (const void *)&buffer));
    assert_cl(clEnqueueFillBuffer(queue, buffer, &(char){3}, 1, 0, HALF, 0, NULL, NULL));
    char *mapped = CL_CREATE(clEnqueueMapBuffer, queue, buffer, CL_FALSE, CL_MAP_WRITE, 0, HALF, 0, NULL, NULL);
    mapped[1] = 4;
    assert_cl(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
    assert_cl(clEnqueueTask(queue, task, 0, NULL, NULL));
    assert_cl(clEnqueueCopyBuffer(queue, buffer, buffer, 0, HALF, HALF, 0, NULL, NULL));
    static char seen[HALF];
    assert_cl(clEnqueueReadBuffer(queue, buffer, CL_FALSE, HALF, HALF, seen, 0, NULL, NULL));
    assert_int_equal(seen[0], 7);
    assert_int_equal(seen[HALF - 1], 3);
    assert_int_equal(thread_count(), threads);
    assert_cl(clReleaseKernel(task));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseCommandQueue(queue));
}

TEST(flush_finish_barrier_and_marker_are_valid) {
    for (size_t i = 0; i < HK_COUNT(both_orders); i++) {
        cl_command_queue queue = cl_test_queue(*state, both_orders[i]);
        cl_event marker = NULL;
        assert_cl(clEnqueueBarrier(queue));
        assert_cl(clEnqueueMarker(queue, &marker));
        assert_int_equal(cl_test_status(marker), CL_COMPLETE);
        assert_cl(clFlush(queue));
        assert_cl(clFinish(queue));
        assert_cl(clReleaseEvent(marker));
        assert_cl(clReleaseCommandQueue(queue));
    }
}

/* A thread of the application that enqueues one step. */
struct caller {
    cl_command_queue queue;
    cl_event wait;
    struct step step;
    pthread_t thread;
    cl_int status;
    atomic_int returned;
};

static void *call(void *argument) {
    struct caller *caller = argument;
    caller->status =
        step_enqueue(caller->queue, &caller->step, caller->wait ? 1 : 0, caller->wait ? &caller->wait : NULL, NULL);
    caller->returned = 1;
    return NULL;
}

static void start(struct caller *caller) {
    assert_int_equal(pthread_create(&caller->thread, NULL, call, caller), 0);
}

static void join(struct caller *caller, cl_int status) {
    assert_int_equal(pthread_join(caller->thread, NULL), 0);
    assert_cl_error(caller->status, status);
    assert_int_equal(caller->step.started, status == CL_SUCCESS);
    assert_true(status != CL_SUCCESS || pthread_equal(caller->step.thread, caller->thread));
}

TEST(a_wait_list_blocks_the_caller_and_passes_on_a_failure) {
    for (size_t i = 0; i < 2 * HK_COUNT(both_orders); i++) {
        const bool fails = i % 2;
        struct caller caller = {.queue = cl_test_queue(*state, both_orders[i / 2]), .wait = user_event(*state)};
        start(&caller);
        pause_briefly();
        assert_int_equal(caller.returned + caller.step.started, 0);
        assert_cl(clSetUserEventStatus(caller.wait, fails ? -1 : CL_COMPLETE));
        join(&caller, fails ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS);
        assert_cl(clReleaseEvent(caller.wait));
        assert_cl(clReleaseCommandQueue(caller.queue));
    }
}

TEST(only_an_in_order_queue_makes_one_thread_wait_for_another) {
    for (size_t i = 0; i < HK_COUNT(both_orders); i++) {
        const bool in_order = !(both_orders[i] & OUT_OF_ORDER);
        cl_command_queue queue = cl_test_queue(*state, both_orders[i]);
        atomic_int clock = 0;
        atomic_int go = 0;
        struct caller first = {.queue = queue, .step = {.clock = &clock, .hold = &go}};
        struct caller second = {.queue = queue, .step = {.clock = &clock}};
        start(&first);
        await(&first.step.started, 1);
        start(&second);
        if (in_order)
            pause_briefly();
        else
            await(&second.returned, 1);
        go = 1;
        join(&first, CL_SUCCESS);
        join(&second, CL_SUCCESS);
        assert_int_equal(first.step.position, in_order ? 1 : 2);
        assert_cl(clReleaseCommandQueue(queue));
    }
}

struct squeeze {
    cl_command_queue queue;
    cl_kernel kernel;
    size_t stack_left;
    cl_int status;
};

static void *launch_with_little_stack(void *argument) {
    struct squeeze *squeeze = argument;
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t size = 0;
    assert_int_equal(pthread_getattr_np(pthread_self(), &attributes), 0);
    assert_int_equal(pthread_attr_getstack(&attributes, &lowest, &size), 0);
    pthread_attr_destroy(&attributes);
    volatile char *ballast = alloca((uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest - squeeze->stack_left);
    ballast[0] = 0;
    squeeze->status = clEnqueueTask(squeeze->queue, squeeze->kernel, 0, NULL, NULL);
    ballast[0] = 1;
    return NULL;
}

TEST(too_little_stack_is_an_error_and_enough_fits_any_kernel) {
    const struct cl_test *cl = *state;
    static const char source[] = "kernel void big(global int *count) {"
                                 "    volatile int private_megabyte[1 << 18];"
                                 "    private_megabyte[*count] = 1;"
                                 "    *count += private_megabyte[*count];"
                                 "}";
    cl_mem counter = cl_test_buffer(cl, sizeof(cl_int), &(cl_int){0});
    struct squeeze squeeze = {.queue = cl_test_queue(cl, LOCAL), .kernel = cl_test_kernel(cl, source, NULL, "big")};
    assert_cl(clSetKernelArg(squeeze.kernel, 0, sizeof(cl_mem), (const void *)&counter));
    cl_int runs = 0;
    for (size_t kib = 8; kib <= 64; kib += 4) { /* Rising, so that the kernel compiles with the least stack. */
        pthread_t thread;
        squeeze.stack_left = kib << 10;
        assert_int_equal(pthread_create(&thread, NULL, launch_with_little_stack, &squeeze), 0);
        assert_int_equal(pthread_join(thread, NULL), 0);
        runs += squeeze.status == CL_SUCCESS;
        assert_cl_error(squeeze.status, runs ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
    }
    assert_in_range(runs, 7, 9); /* From 32 KiB on, less what the call itself takes. */
    cl_int counted = 0;
    assert_cl(clEnqueueReadBuffer(squeeze.queue, counter, CL_FALSE, 0, sizeof counted, &counted, 0, NULL, NULL));
    assert_int_equal(counted, runs);
    assert_cl(clReleaseKernel(squeeze.kernel));
    assert_cl(clReleaseMemObject(counter));
    assert_cl(clReleaseCommandQueue(squeeze.queue));
}

TEST(events_cross_between_local_and_ordinary_queues) {
    const struct cl_test *cl = *state;
    cl_command_queue queue = cl_test_queue(cl, LOCAL);
    atomic_int clock = 0;
    struct step steps[3] = {{.clock = &clock}, {.clock = &clock}, {.clock = &clock}};
    cl_event events[2];
    assert_cl(step_enqueue(cl->queue, &steps[0], 0, NULL, &events[0]));
    assert_cl(step_enqueue(queue, &steps[1], 1, &events[0], &events[1]));
    assert_cl(step_enqueue(cl->queue, &steps[2], 1, &events[1], NULL));
    assert_cl(clFinish(cl->queue));
    for (int i = 0; i < 3; i++)
        assert_int_equal(steps[i].position, i + 1);
    assert_true(pthread_equal(steps[1].thread, pthread_self()));
    release_events(events, HK_COUNT(events));
    assert_cl(clReleaseCommandQueue(queue));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_advertises_it_under_both_names),
        cmocka_unit_test(the_sample_copies_without_a_runtime_thread),
        cmocka_unit_test(a_command_runs_on_the_caller_and_its_event_is_complete),
        cmocka_unit_test(calls_that_need_not_block_have_taken_effect_on_return),
        cmocka_unit_test(flush_finish_barrier_and_marker_are_valid),
        cmocka_unit_test(a_wait_list_blocks_the_caller_and_passes_on_a_failure),
        cmocka_unit_test(only_an_in_order_queue_makes_one_thread_wait_for_another),
        cmocka_unit_test(too_little_stack_is_an_error_and_enough_fits_any_kernel),
        cmocka_unit_test(events_cross_between_local_and_ordinary_queues),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
