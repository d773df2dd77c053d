/* What the calls allocate, and how they fare when that fails. This program's malloc stands in for the C library's. */
#include "steps.h"

#include "clrt/command_buffer_api.h"
#include "core/util.h"

#include <stdlib.h>

#define INTERPOSED __attribute__((visibility("default")))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);

/* Volatile, or the compiler would assume that no call of ours can reach them. */
static thread_local volatile long allocations;
static thread_local volatile long doomed = -1; /* The number of the one that fails. */

INTERPOSED void *malloc(size_t size) {
    return allocations++ == doomed ? NULL : __libc_malloc(size);
}

INTERPOSED void *calloc(size_t nmemb, size_t size) {
    return allocations++ == doomed ? NULL : __libc_calloc(nmemb, size);
}

static void small_commands_allocate_nothing(void **state) {
    const struct cl_test *cl = *state;
    cl_mem buffer = cl_test_buffer(cl, sizeof(cl_int), &(cl_int){0});
    cl_kernel kernel = cl_test_kernel(cl, "kernel void bump(global int *p) { ++*p; }", NULL, "bump");
    cl_test_run(cl, kernel, &buffer, 1, 1, 1);
    const long before = allocations;
    cl_int count = 0;
    for (int i = 0; i < 10; i++) {
        cl_test_run(cl, kernel, &buffer, 1, 1, 1);
        assert_cl(clEnqueueReadBuffer(cl->queue, buffer, CL_FALSE, 0, sizeof count, &count, 0, NULL, NULL));
        assert_cl(clFinish(cl->queue));
    }
    assert_int_equal(allocations, before);
    assert_int_equal(count, 11);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(buffer));
}

static void CL_CALLBACK ignore_event(cl_event event, cl_int status, void *user_data) {
    (void)event;
    (void)status;
    (void)user_data;
}

static void CL_CALLBACK count_death(cl_context context, void *deaths) {
    (void)context;
    ++*(atomic_int *)deaths;
}

/* Repeats a call that was refused for want of memory: only one allocation fails, so the second try must succeed. */
#define RETRY(call)                                                               \
    do {                                                                          \
        const cl_int first_status = (call);                                       \
        if (first_status == CL_OUT_OF_HOST_MEMORY)                                \
            refusals++;                                                           \
        assert_cl(first_status == CL_OUT_OF_HOST_MEMORY ? (call) : first_status); \
    } while (0)

static int refusals;

static void gate_and_replay(const struct cl_test *cl, cl_command_queue queue, cl_event gate) {
    cl_int status = CL_SUCCESS;
    cl_int value = 0;
    cl_command_buffer_khr commands = NULL;
    clrt_CommandSVMMemFillKHR_fn *fill = cl_test_extension(cl, "clCommandSVMMemFillKHR");
    RETRY((commands = CL_EXTENSION(cl, clCreateCommandBufferKHR)(1, &queue, NULL, &status), status));
    RETRY(fill(commands, NULL, NULL, &value, &(cl_int){5}, sizeof value, sizeof value, 0, NULL, NULL, NULL));
    RETRY(CL_EXTENSION(cl, clFinalizeCommandBufferKHR)(commands));
    const cl_event gates[] = {gate, gate, gate, gate};
    RETRY(CL_EXTENSION(cl, clEnqueueCommandBufferKHR)(0, NULL, commands, HK_COUNT(gates), gates, NULL));
    RETRY(clEnqueueMarkerWithWaitList(queue, HK_COUNT(gates), gates, NULL));
    RETRY(clSetEventCallback(gate, CL_COMPLETE, ignore_event, NULL));
    assert_cl(CL_EXTENSION(cl, clReleaseCommandBufferKHR)(commands));
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    RETRY(clFinish(queue));
    assert_int_equal(value, 5);
}

static void use_a_context(const struct cl_test *cl, atomic_int *deaths) {
    static const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    cl_int status = CL_SUCCESS;
    cl_device_id parts[2];
    cl_context context = NULL;
    cl_command_queue queue = NULL;
    cl_event gate = NULL;
    RETRY(clCreateSubDevices(cl->device, halves, 2, parts, NULL));
    RETRY((context = clCreateContext(NULL, 2, parts, NULL, NULL, &status), status));
    RETRY(clSetContextDestructorCallback(context, count_death, deaths));
    RETRY((queue = clCreateCommandQueue(context, parts[0], CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status), status));
    RETRY((gate = clCreateUserEvent(context, &status), status));
    gate_and_replay(cl, queue, gate);
    assert_cl(clReleaseEvent(gate));
    assert_cl(clReleaseCommandQueue(queue));
    assert_cl(clReleaseContext(context));
    assert_cl(clReleaseDevice(parts[0]));
    assert_cl(clReleaseDevice(parts[1]));
}

static void each_failing_allocation_is_an_error_that_leaves_nothing_behind(void **state) {
    atomic_int deaths = 0;
    use_a_context(*state, &deaths); /* Starts the pool, since hwloc's allocations are not ours to fail. */
    int rounds = 1;
    do {
        allocations = 0;
        doomed = rounds - 1;
        use_a_context(*state, &deaths);
        await(&deaths, ++rounds);
    } while (allocations > doomed);
    doomed = -1;
    assert_true(refusals >= 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_commands_allocate_nothing),
        cmocka_unit_test(each_failing_allocation_is_an_error_that_leaves_nothing_behind),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
