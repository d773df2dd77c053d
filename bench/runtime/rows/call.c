/* The cost of API calls. The kernel adds 1 to a counter, so the result shows that every launch ran. */
#include "opencl.h"

#include <CL/cl_ext.h>
#include <err.h>
#include <pthread.h>
#include <stdlib.h>

enum { CHAIN = 10000, STAGES = 250, FAN = 4, THREADS = 4, THREAD_LAUNCHES = 500, RECORDED = 100, MARK = 7 };

static void launch_chain(struct session *session) {
    for (int i = 0; i < CHAIN; i++)
        session_enqueue(session, 0, NULL, NULL);
    CHECK(clFinish(session->queue));
}

static void launch_and_wait(struct session *session) {
    cl_event event = NULL;
    CHECK(clSetKernelArg(session->kernel, 0, sizeof(cl_mem), &session->memory[0]));
    session_enqueue(session, 0, NULL, &event);
    CHECK(clWaitForEvents(1, &event));
    CHECK(clReleaseEvent(event));
}

/* Each stage is a few independent launches that wait for all those of the stage before. */
static void launch_graph(struct session *session) {
    static cl_event events[STAGES][FAN];
    for (int stage = 0; stage < STAGES; stage++)
        for (int i = 0; i < FAN; i++)
            session_enqueue(session, stage ? FAN : 0, stage ? events[stage - 1] : NULL, &events[stage][i]);
    CHECK(clFinish(session->queue));
    for (int i = 0; i < STAGES * FAN; i++)
        CHECK(clReleaseEvent(events[i / FAN][i % FAN]));
}

static void *launch_on_own_queue(void *shared) {
    struct session own = *(const struct session *)shared;
    own.queue = session_new_queue(&own);
    own.kernel = session_new_kernel(&own);
    for (int i = 0; i < THREAD_LAUNCHES; i++) {
        session_enqueue(&own, 0, NULL, NULL);
        CHECK(clFinish(own.queue));
    }
    CHECK(clReleaseKernel(own.kernel));
    CHECK(clReleaseCommandQueue(own.queue));
    return NULL;
}

static void launch_from_threads(struct session *session) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, launch_on_own_queue, session) != 0)
            errx(EXIT_FAILURE, "cannot start a thread");
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static struct {
    clEnqueueCommandBufferKHR_fn enqueue;
    clReleaseCommandBufferKHR_fn release;
} command_buffers;

#define EXTENSION(session, name) \
    ((name##_fn)clGetExtensionFunctionAddressForPlatform((session)->device->platform, #name))

static void release_recording(void *recording) {
    CHECK(command_buffers.release(recording));
}

static void record(struct session *session) {
    command_buffers.enqueue = EXTENSION(session, clEnqueueCommandBufferKHR);
    command_buffers.release = EXTENSION(session, clReleaseCommandBufferKHR);
    cl_int status = CL_SUCCESS;
    session->state = EXTENSION(session, clCreateCommandBufferKHR)(1, &session->queue, NULL, &status);
    check_status(status, "clCreateCommandBufferKHR");
    session->release_state = release_recording;
    for (int i = 0; i < RECORDED; i++)
        CHECK(EXTENSION(session, clCommandNDRangeKernelKHR)(session->state, NULL, NULL, session->kernel, 1, NULL,
                                                            session->row->global, NULL, 0, NULL, NULL, NULL));
    CHECK(EXTENSION(session, clFinalizeCommandBufferKHR)(session->state));
}

static void replay(struct session *session) {
    if (!session->state)
        record(session);
    CHECK(command_buffers.enqueue(0, NULL, session->state, 0, NULL, NULL));
    CHECK(clFinish(session->queue));
}

static void read_word(struct session *session) {
    cl_int word = 0;
    CHECK(clEnqueueReadBuffer(session->queue, session->memory[0], CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL));
    if (word != MARK)
        errx(EXIT_FAILURE, "read %d, not %d", word, MARK);
}

static void write_word(struct session *session) {
    cl_int word = MARK;
    CHECK(clEnqueueWriteBuffer(session->queue, session->memory[0], CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL));
}

static void map_word(struct session *session) {
    cl_int status = CL_SUCCESS;
    cl_int *word = clEnqueueMapBuffer(session->queue, session->memory[0], CL_TRUE, CL_MAP_WRITE, 0, sizeof *word, 0,
                                      NULL, NULL, &status);
    check_status(status, "clEnqueueMapBuffer");
    *word = MARK;
    CHECK(clEnqueueUnmapMemObject(session->queue, session->memory[0], word, 0, NULL, NULL));
    CHECK(clFinish(session->queue));
}

static void create_and_release(struct session *session) {
    CHECK(clReleaseMemObject(clCreateBuffer(session->device->context, CL_MEM_READ_WRITE, 4096, NULL, NULL)));
}

/* The second argument says what the first should become. */
static void expect_second_argument(const union value *arg) {
    arg[0].i32[0] = arg[1].i;
}

#define LAUNCHES(count)                                                                 \
    "increment", .global = {1}, .args = {ZEROED(I32, 1), INT(count)}, .steps = (count), \
        .reference = expect_second_argument
#define WORD_FROM(first) "", .args = {INOUT(I32, 1, first, first), INT(MARK)}, .reference = expect_second_argument

static const struct row rows[] = {
    {"launch_and_finish", LAUNCHES(1)},
    {"launch_with_event", LAUNCHES(1), .operation = launch_and_wait},
    {"launch_in_chain", LAUNCHES(CHAIN), .operation = launch_chain},
    {"launch_thread_local", LAUNCHES(1), .queue_properties = CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL},
    {"launch_in_graph", LAUNCHES(STAGES * FAN), .operation = launch_graph,
     .queue_properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE},
    {"launch_from_threads", LAUNCHES(THREADS * THREAD_LAUNCHES), .operation = launch_from_threads},
    {"launch_replayed", LAUNCHES(RECORDED), .needs = "cl_khr_command_buffer", .operation = replay},
    {"read_word", WORD_FROM(MARK), .operation = read_word},
    {"write_word", WORD_FROM(0), .operation = write_word},
    {"map_and_unmap", WORD_FROM(0), .operation = map_word},
    {"create_and_release", WORD_FROM(MARK), .operation = create_and_release},
};
DEFINE_CLASS(call, HOST_CLASS);
