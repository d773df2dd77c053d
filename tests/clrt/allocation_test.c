/* What the calls allocate, and how they fare when that fails. This program's malloc stands in for the C library's. */
#include "steps.h"

#include "clrt/command_buffer_api.h"
#include "core/util.h"

#include <malloc.h>
#include <stdlib.h>

#define INTERPOSED __attribute__((visibility("default")))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

/* Volatile, or the compiler would assume that no call of ours can reach them. */
static thread_local volatile long allocations;
static thread_local volatile long doomed = -1; /* The number of the one that fails. */

INTERPOSED void *malloc(size_t size) {
    return allocations++ == doomed ? NULL : __libc_malloc(size);
}

INTERPOSED void *calloc(size_t nmemb, size_t size) {
    return allocations++ == doomed ? NULL : __libc_calloc(nmemb, size);
}

INTERPOSED void *realloc(void *ptr, size_t size) {
    return allocations++ == doomed ? NULL : __libc_realloc(ptr, size);
}

TEST(small_commands_allocate_nothing) {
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

static void CL_CALLBACK ignore_death(cl_mem memory, void *user_data) {
    (void)memory;
    (void)user_data;
}

static void CL_CALLBACK count_death(cl_context context, void *deaths) {
    (void)context;
    ++*(atomic_int *)deaths;
}

static int refusals;

static bool was_refused(cl_int status) {
    const bool refused = status == CL_OUT_OF_HOST_MEMORY || status == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    refusals += refused;
    assert_cl(refused ? CL_SUCCESS : status);
    return refused;
}

/* Repeats a call that was refused for want of memory: only one allocation fails, so the second try must succeed. */
#define RETRY(call)            \
    do {                       \
        if (was_refused(call)) \
            assert_cl(call);   \
    } while (0)

/* The same for a function whose last argument is errcode_ret. */
#define RETRY_CREATE(function, ...)                                              \
    ({                                                                           \
        cl_int create_status = CL_SUCCESS;                                       \
        typeof(function(__VA_ARGS__, NULL)) created = NULL;                      \
        RETRY((created = function(__VA_ARGS__, &create_status), create_status)); \
        created;                                                                 \
    })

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

static void use_memory(const struct cl_test *cl) {
    cl_command_queue queue = cl->queue;
    static const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    static const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 4, .image_height = 4};
    cl_mem buffer = RETRY_CREATE(clCreateBuffer, cl->context, 0, 1 << 16, NULL);
    cl_mem part =
        RETRY_CREATE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){.size = 8});
    cl_mem image = RETRY_CREATE(clCreateImage, cl->context, 0, &format, &shape, NULL);
    void *mapped = RETRY_CREATE(clEnqueueMapBuffer, queue, part, CL_TRUE, CL_MAP_READ, 0, 8, 0, NULL, NULL);
    RETRY(clEnqueueUnmapMemObject(queue, part, mapped, 0, NULL, NULL));
    RETRY(clSetMemObjectDestructorCallback(image, ignore_death, NULL));
    void *shared = RETRY_CREATE(CL_EXTENSION(cl, clSharedMemAllocINTEL), cl->context, NULL, NULL, 64, 0);
    RETRY(CL_EXTENSION(cl, clMemBlockingFreeINTEL)(cl->context, shared));
    void *virtual = NULL;
    RETRY((virtual = clSVMAlloc(cl->context, 0, 64, 0)) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
    RETRY(clEnqueueSVMFree(queue, 1, &virtual, NULL, NULL, 0, NULL, NULL));
    assert_cl(clReleaseMemObject(image));
    assert_cl(clReleaseMemObject(part));
    assert_cl(clReleaseMemObject(buffer));
}

static cl_program compile_and_link(const struct cl_test *cl) {
    const char *texts[] = {"#define STEP 2",
                           "#include \"h\"\nglobal int sum = 1; kernel void k(global int *p) { *p = sum += STEP; }"};
    cl_program header = RETRY_CREATE(clCreateProgramWithSource, cl->context, 1, &texts[0], NULL);
    cl_program unit = RETRY_CREATE(clCreateProgramWithSource, cl->context, 1, &texts[1], NULL);
    RETRY(clCompileProgram(unit, 0, NULL, "-cl-std=CL3.0", 1, &header, (const char *[]){"h"}, NULL, NULL));
    cl_program linked = RETRY_CREATE(clLinkProgram, cl->context, 0, NULL, NULL, 1, &unit, NULL, NULL);
    assert_cl(clReleaseProgram(header));
    assert_cl(clReleaseProgram(unit));
    return linked;
}

static cl_program reload(const struct cl_test *cl, cl_program original) {
    static unsigned char bytes[1 << 16];
    const unsigned char *binary = bytes;
    size_t size = 0;
    RETRY(clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    RETRY(clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL));
    assert_cl(clReleaseProgram(original));
    cl_program program = RETRY_CREATE(clCreateProgramWithBinary, cl->context, 1, &cl->device, &size, &binary, NULL);
    RETRY(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

static void use_a_program(const struct cl_test *cl) {
    cl_program program = reload(cl, compile_and_link(cl));
    cl_kernel first = NULL;
    RETRY(clCreateKernelsInProgram(program, 1, &first, NULL));
    cl_int result = 0;
    assert_cl(clSetKernelArgSVMPointer(first, 0, &result));
    cl_kernel clone = RETRY_CREATE(clCloneKernel, first);
    RETRY(clEnqueueTask(cl->queue, clone, 0, NULL, NULL));
    assert_int_equal(result, 3);
    struct step step = {};
    RETRY(step_enqueue(cl->queue, &step, 0, NULL, NULL));
    assert_true(step.started);
    assert_cl(clReleaseKernel(clone));
    assert_cl(clReleaseKernel(first));
    assert_cl(clReleaseProgram(program));
}

/* A thread-local queue keeps every allocation on this thread. Programs come from the cache, unless reading it fails. */
static void use_memory_and_programs(const struct cl_test *cl, atomic_int *deaths) {
    struct cl_test own = *cl;
    own.context = RETRY_CREATE(clCreateContext, NULL, 1, &cl->device, NULL, NULL);
    RETRY(clSetContextDestructorCallback(own.context, count_death, deaths));
    own.queue = RETRY_CREATE(clCreateCommandQueue, own.context, cl->device, CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL);
    use_memory(&own);
    use_a_program(&own);
    assert_cl(clReleaseCommandQueue(own.queue));
    assert_cl(clReleaseContext(own.context));
}

typedef void scenario_fn(const struct cl_test *cl, atomic_int *deaths);

/* Returns whether the heap grew. Every object holds its context, so that dies only if all of them do. */
static bool run_with_failure(const struct cl_test *cl, scenario_fn *scenario, long number) {
    atomic_int deaths = 0;
    const size_t before = mallinfo2().uordblks;
    allocations = 0;
    doomed = number;
    scenario(cl, &deaths);
    doomed = -1;
    await(&deaths, 1);
    return mallinfo2().uordblks > before;
}

/* The heap also grows when something is used for the first time, but only a leak makes it grow each time. */
static void fail_each_allocation(const struct cl_test *cl, scenario_fn *scenario, int least_refusals) {
    enum { TRIES = 8 };
    run_with_failure(cl, scenario, -1); /* Fills the cache and starts the pool: LLVM and hwloc are not ours to fail. */
    run_with_failure(cl, scenario, -1);
    refusals = 0;
    for (long number = 0, count = allocations; number < count; number++)
        for (int try = 1; run_with_failure(cl, scenario, number); try++)
            if (try == TRIES)
                fail_msg("memory leaks when allocation %ld fails", number);
    assert_true(refusals >= least_refusals);
}

TEST(each_failing_allocation_is_an_error_that_leaves_nothing_behind) {
    fail_each_allocation(*state, use_a_context, 10);
    fail_each_allocation(*state, use_memory_and_programs, 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_commands_allocate_nothing),
        cmocka_unit_test(each_failing_allocation_is_an_error_that_leaves_nothing_behind),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
