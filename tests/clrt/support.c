#include "support.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void CL_CALLBACK remember_reason(const char *reason, const void *private_info, size_t size, void *user_data) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct cl_test *cl = user_data;
    (void)private_info;
    (void)size;
    pthread_mutex_lock(&lock);
    (void)snprintf(cl->reason, sizeof cl->reason, "%s", reason);
    pthread_mutex_unlock(&lock);
}

int cl_test_setup(void **state) {
    struct cl_test *cl = calloc(1, sizeof *cl);
    if (!cl)
        return -1;
    *state = cl;
    assert_cl(clGetPlatformIDs(1, &cl->platform, NULL));
    assert_cl(clGetDeviceIDs(cl->platform, CL_DEVICE_TYPE_ALL, 1, &cl->device, NULL));
    cl->context = CL_CREATE(clCreateContext, NULL, 1, &cl->device, remember_reason, cl);
    cl->queue = cl_test_queue(cl, 0);
    return 0;
}

int cl_test_teardown(void **state) {
    struct cl_test *cl = *state;
    assert_cl(clFinish(cl->queue));
    assert_cl(clReleaseCommandQueue(cl->queue));
    assert_cl(clReleaseContext(cl->context));
    free(cl);
    return 0;
}

void *cl_test_extension(const struct cl_test *cl, const char *name) {
    void *function = clGetExtensionFunctionAddressForPlatform(cl->platform, name);
    if (!function)
        fail_msg("the platform lacks %s", name);
    return function;
}

cl_command_queue cl_test_queue(const struct cl_test *cl, cl_command_queue_properties properties) {
    return CL_CREATE(clCreateCommandQueue, cl->context, cl->device, properties);
}

static void print_build_log(const struct cl_test *cl, cl_program program) {
    size_t size = 0;
    assert_cl(clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
    char *log = malloc(size);
    if (log && clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, size, log, NULL) == CL_SUCCESS)
        (void)fprintf(stderr, "%s\n", log);
    free(log);
}

cl_program cl_test_program(const struct cl_test *cl, const char *source, const char *options) {
    cl_program program = CL_CREATE(clCreateProgramWithSource, cl->context, 1, &source, NULL);
    const cl_int status = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    if (status != CL_SUCCESS)
        print_build_log(cl, program);
    assert_cl(status);
    return program;
}

cl_kernel cl_test_kernel(const struct cl_test *cl, const char *source, const char *options, const char *name) {
    cl_program program = cl_test_program(cl, source, options);
    cl_kernel kernel = CL_CREATE(clCreateKernel, program, name);
    assert_cl(clReleaseProgram(program));
    return kernel;
}

cl_mem cl_test_buffer(const struct cl_test *cl, size_t size, const void *contents) {
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0);
    return CL_CREATE(clCreateBuffer, cl->context, flags, size, (void *)contents);
}

void cl_test_read(const struct cl_test *cl, cl_mem buffer, size_t size, void *out) {
    assert_cl(clEnqueueReadBuffer(cl->queue, buffer, CL_TRUE, 0, size, out, 0, NULL, NULL));
}

void cl_test_run(const struct cl_test *cl, cl_kernel kernel, const cl_mem *buffers, cl_uint count, size_t global,
                 size_t local) {
    for (cl_uint i = 0; i < count; i++)
        assert_cl(clSetKernelArg(kernel, i, sizeof(cl_mem), (const void *)&buffers[i]));
    cl_event done = NULL;
    assert_cl(clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL, &done));
    assert_cl(clWaitForEvents(1, &done));
    assert_cl(clReleaseEvent(done));
}

cl_int cl_test_status(cl_event event) {
    return CL_INFO(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}
