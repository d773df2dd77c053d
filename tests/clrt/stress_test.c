/* Many threads mix thread-safe calls on shared objects. Build with -Db_sanitize=thread or address to get the most of
 * it. */
#include "steps.h"

#include "core/util.h"

#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 16, ROUNDS = 300, WORDS = 1 << 16 };

static const char source[] = "kernel void count(global int *total) { atomic_inc(total); }";

static const cl_command_queue_properties queue_kinds[] = {
    0,
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE,
    CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL,
    CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
};

static struct {
    const struct cl_test *cl;
    cl_command_queue queues[HK_COUNT(queue_kinds)];
    cl_program program;
    cl_kernel kernel; /* Its argument is set once, so any thread may enqueue it. */
    cl_mem total;
    atomic_int items;
    atomic_int callbacks_set;
    atomic_int callbacks_run;
} shared;

static void launch(cl_command_queue queue, cl_kernel kernel, size_t items, cl_event *event) {
    assert_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, event));
    shared.items += (int)items;
}

static void launch_shared_kernel(cl_command_queue queue, unsigned *seed) {
    launch(queue, shared.kernel, rand_r(seed) % 2 ? 1 : 4096, NULL);
}

static void launch_and_drop(cl_command_queue queue, cl_program program) {
    cl_kernel kernel = CL_CREATE(clCreateKernel, program, "count");
    assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&shared.total));
    launch(queue, kernel, 64, NULL);
    assert_cl(clReleaseKernel(kernel));
}

static void create_kernel_or_build(cl_command_queue queue, unsigned *seed) {
    if (rand_r(seed) % 32) {
        launch_and_drop(queue, shared.program);
        return;
    }
    char options[16]; /* Some builds meet in the cache, and some in the compiler. */
    (void)snprintf(options, sizeof options, "-DN=%d", rand_r(seed) % 8);
    cl_program program = cl_test_program(shared.cl, source, options);
    launch_and_drop(queue, program);
    assert_cl(clReleaseProgram(program));
}

static void move_data_across_queues(cl_command_queue queue, unsigned *seed) {
    const size_t size = sizeof(cl_int) * (rand_r(seed) % 2 ? 1 : WORDS);
    const cl_int word = rand_r(seed);
    cl_command_queue other = shared.queues[rand_r(seed) % HK_COUNT(shared.queues)];
    cl_mem from = cl_test_buffer(shared.cl, size, NULL);
    cl_mem to = cl_test_buffer(shared.cl, size, NULL);
    cl_event events[2];
    assert_cl(clEnqueueFillBuffer(queue, from, &word, sizeof word, 0, size, 0, NULL, &events[0]));
    assert_cl(clEnqueueCopyBuffer(other, from, to, 0, 0, size, 1, &events[0], &events[1]));
    assert_cl(clReleaseMemObject(from));
    cl_int *mapped = CL_CREATE(clEnqueueMapBuffer, queue, to, CL_TRUE, CL_MAP_READ, 0, size, 1, &events[1], NULL);
    assert_int_equal(mapped[(size / sizeof word) - 1], word);
    assert_cl(clEnqueueUnmapMemObject(queue, to, mapped, 0, NULL, NULL));
    assert_cl(clReleaseMemObject(to));
    release_events(events, HK_COUNT(events));
}

static void release_views_in_use(cl_command_queue queue, unsigned *seed) {
    static const cl_image_format format = {CL_R, CL_SIGNED_INT32};
    static const size_t origin[3];
    static const size_t region[3] = {WORDS / 2, 1, 1};
    const cl_int color[4] = {rand_r(seed)};
    cl_mem buffer = cl_test_buffer(shared.cl, WORDS * sizeof(cl_int), NULL);
    cl_mem part = CL_CREATE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                            &(cl_buffer_region){.size = region[0] * sizeof(cl_int)});
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE1D_BUFFER, region[0], .buffer = part};
    cl_mem image = CL_CREATE(clCreateImage, shared.cl->context, 0, &format, &shape, NULL);
    cl_event filled = NULL;
    assert_cl(clEnqueueFillImage(queue, image, color, origin, region, 0, NULL, &filled));
    assert_cl(clReleaseMemObject(part));
    assert_cl(clReleaseMemObject(image));
    assert_cl(clReleaseSampler(CL_CREATE(clCreateSamplerWithProperties, shared.cl->context, NULL)));
    cl_int word = 0;
    assert_cl(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof word, &word, 1, &filled, NULL));
    assert_int_equal(word, color[0]);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseEvent(filled));
}

static void fill_and_free_virtual_memory(cl_command_queue queue, unsigned *seed) {
    const size_t size = sizeof(cl_int) * (rand_r(seed) % 2 ? 1 : WORDS);
    void *memory = clSVMAlloc(shared.cl->context, 0, size, 0);
    cl_event filled = NULL;
    assert_cl(clEnqueueSVMMemFill(queue, memory, seed, sizeof *seed, size, 0, NULL, &filled));
    assert_cl(clEnqueueSVMFree(queue, 1, &memory, NULL, NULL, 1, &filled, NULL));
    assert_cl(clReleaseEvent(filled));
}

static void replay_and_drop(cl_command_queue queue, unsigned *seed) {
    const struct cl_test *cl = shared.cl;
    const size_t items = rand_r(seed) % 2 ? 1 : 4096;
    cl_command_buffer_khr commands = CL_CREATE(CL_EXTENSION(cl, clCreateCommandBufferKHR), 1, &queue, NULL);
    cl_kernel clone = CL_CREATE(clCloneKernel, shared.kernel);
    assert_cl(CL_EXTENSION(cl, clCommandNDRangeKernelKHR)(commands, NULL, NULL, clone, 1, NULL, &items, NULL, 0, NULL,
                                                          NULL, NULL));
    assert_cl(clReleaseKernel(clone));
    assert_cl(CL_EXTENSION(cl, clFinalizeCommandBufferKHR)(commands));
    assert_cl(CL_EXTENSION(cl, clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, NULL));
    assert_cl(CL_EXTENSION(cl, clReleaseCommandBufferKHR)(commands));
    shared.items += (int)items;
}

static void CL_CALLBACK enqueue_and_release(cl_event event, cl_int status, void *queue) {
    assert_cl(status);
    assert_cl(clReleaseEvent(event));
    launch(queue, shared.kernel, 1, NULL);
    shared.callbacks_run++;
}

static void launch_with_callback(cl_command_queue queue, unsigned *seed) {
    cl_event event = NULL;
    launch(queue, shared.kernel, 4096, &event);
    shared.callbacks_set++;
    assert_cl(clSetEventCallback(event, CL_COMPLETE, enqueue_and_release, shared.queues[rand_r(seed) % 2]));
}

static void gate_a_queue_of_its_own(cl_command_queue queue, unsigned *seed) {
    const bool fails = rand_r(seed) % 2;
    cl_command_queue own = cl_test_queue(shared.cl, queue_kinds[rand_r(seed) % 2]);
    cl_event events[3] = {user_event(shared.cl)};
    assert_cl(clEnqueueMarkerWithWaitList(queue, 0, NULL, &events[1]));
    assert_cl(clEnqueueBarrierWithWaitList(own, 2, events, &events[2]));
    assert_cl(clReleaseCommandQueue(own));
    assert_cl(clSetUserEventStatus(events[0], fails ? -1 : CL_COMPLETE));
    assert_cl_error(clWaitForEvents(1, &events[2]), fails ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS);
    release_events(events, HK_COUNT(events));
}

static void synchronize_and_query(cl_command_queue queue, unsigned *seed) {
    assert_cl(clRetainCommandQueue(queue));
    assert_cl(rand_r(seed) % 2 ? clFinish(queue) : clEnqueueBarrier(queue));
    assert_in_range(CL_INFO(cl_uint, clGetCommandQueueInfo, queue, CL_QUEUE_REFERENCE_COUNT), 2, THREADS + 1);
    assert_cl(clReleaseCommandQueue(queue));
}

static void *mix_calls(void *argument) {
    static void (*const actions[])(cl_command_queue, unsigned *) = {
        launch_shared_kernel, create_kernel_or_build,       move_data_across_queues,
        launch_with_callback, gate_a_queue_of_its_own,      synchronize_and_query,
        release_views_in_use, fill_and_free_virtual_memory, replay_and_drop,
    };
    unsigned seed = (uintptr_t)argument;
    for (int round = 0; round < ROUNDS; round++) {
        cl_command_queue queue = shared.queues[rand_r(&seed) % HK_COUNT(shared.queues)];
        actions[rand_r(&seed) % HK_COUNT(actions)](queue, &seed);
    }
    return NULL;
}

static void CL_CALLBACK note_death(cl_context context, void *dead) {
    (void)context;
    *(atomic_int *)dead = 1;
}

TEST(nothing_is_lost_or_leaked) {
    assert_int_equal(cl_test_setup(state), 0);
    const struct cl_test *cl = shared.cl = *state;
    for (size_t i = 0; i < HK_COUNT(queue_kinds); i++)
        shared.queues[i] = cl_test_queue(cl, queue_kinds[i]);
    shared.total = cl_test_buffer(cl, sizeof(cl_int), &(cl_int){0});
    shared.program = cl_test_program(cl, source, NULL);
    shared.kernel = CL_CREATE(clCreateKernel, shared.program, "count");
    assert_cl(clSetKernelArg(shared.kernel, 0, sizeof(cl_mem), (const void *)&shared.total));

    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, mix_calls, (void *)i), 0);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    await(&shared.callbacks_run, shared.callbacks_set);
    for (size_t i = 0; i < HK_COUNT(shared.queues); i++) {
        assert_cl(clFinish(shared.queues[i]));
        assert_cl(clReleaseCommandQueue(shared.queues[i]));
    }
    cl_int total = 0;
    cl_test_read(cl, shared.total, sizeof total, &total);
    assert_int_equal(total, shared.items);

    /* Every object holds its context, so this dies only if all of them do. */
    static atomic_int dead;
    assert_cl(clSetContextDestructorCallback(cl->context, note_death, &dead));
    assert_cl(clReleaseKernel(shared.kernel));
    assert_cl(clReleaseProgram(shared.program));
    assert_cl(clReleaseMemObject(shared.total));
    assert_int_equal(cl_test_teardown(state), 0);
    await(&dead, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_lost_or_leaked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
