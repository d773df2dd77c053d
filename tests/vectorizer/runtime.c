#include "runtime.h"

enum { LEAST_BALLAST_BYTES = 4 << 20 }; /* More than a core's own caches. */

static bool succeeded(cl_int status, const char *what) {
    if (status != CL_SUCCESS)
        fprintf(stderr, "%s failed with %d\n", what, status);
    return status == CL_SUCCESS;
}

bool runtime_open(struct runtime *runtime) {
    cl_platform_id platform = NULL;
    cl_int status = clGetPlatformIDs(1, &platform, NULL);
    if (!status)
        status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &runtime->device, NULL);
    if (!status)
        status = clGetDeviceInfo(runtime->device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof runtime->cache_bytes,
                                 &runtime->cache_bytes, NULL);
    if (!status)
        runtime->context = clCreateContext(NULL, 1, &runtime->device, NULL, NULL, &status);
    if (!status)
        runtime->queue = clCreateCommandQueueWithProperties(runtime->context, runtime->device, NULL, &status);
    return succeeded(status, "opening the device");
}

void runtime_close(struct runtime *runtime) {
    clReleaseCommandQueue(runtime->queue);
    clReleaseContext(runtime->context);
}

cl_kernel runtime_build(const struct runtime *runtime, const struct kernel_case *test, const char *options) {
    static char log[1 << 16];
    char all_options[512];
    snprintf(all_options, sizeof all_options, "-w %s %s", test->options, options);
    cl_int status = CL_SUCCESS;
    const char *source = test->source;
    cl_program program = clCreateProgramWithSource(runtime->context, 1, &source, NULL, &status);
    if (!succeeded(status, "clCreateProgramWithSource"))
        return NULL;
    cl_kernel kernel = NULL;
    status = clBuildProgram(program, 0, NULL, all_options, NULL, NULL);
    if (!status)
        kernel = clCreateKernel(program, test->name, &status);
    else if (!clGetProgramBuildInfo(program, runtime->device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL))
        fputs(log, stderr);
    clReleaseProgram(program);
    return succeeded(status, "the build") ? kernel : NULL;
}

/* An alias that no sub-buffer can start at wraps the same memory of the host. */
static cl_mem create_buffer(const struct runtime *runtime, const struct memory *memory, int number,
                            const cl_mem *buffers, cl_int *status) {
    if (memory->test->arguments[number].kind == ARGUMENT_BALLAST)
        return clCreateBuffer(runtime->context, 0, HK_MAX(runtime->cache_bytes, LEAST_BALLAST_BYTES), NULL, status);
    int whole = owner_of(memory->test, number);
    size_t origin = memory_of(memory, number) - memory_of(memory, whole);
    cl_buffer_region region = {origin, argument_bytes(&memory->test->arguments[whole]) - origin};
    if (origin && origin % SUB_BUFFER_ALIGNMENT == 0)
        return clCreateSubBuffer(buffers[whole], 0, CL_BUFFER_CREATE_TYPE_REGION, &region, status);
    return clCreateBuffer(runtime->context, CL_MEM_USE_HOST_PTR, region.size, memory_of(memory, number), status);
}

static cl_int set_argument(const struct runtime *runtime, cl_kernel kernel, const struct memory *memory, int number,
                           cl_mem *buffers) {
    const struct argument *argument = &memory->test->arguments[number];
    if (argument->kind == ARGUMENT_WORD)
        return clSetKernelArg(kernel, number, sizeof argument->value, &argument->value);
    if (argument->kind == ARGUMENT_VALUE)
        return clSetKernelArg(kernel, number, argument_bytes(argument), memory_of(memory, number));
    if (argument->kind == ARGUMENT_LOCAL)
        return clSetKernelArg(kernel, number, argument_bytes(argument), NULL);
    if (argument->kind == ARGUMENT_ALIAS && !argument->value)
        return clSetKernelArg(kernel, number, sizeof(cl_mem), (const void *)&buffers[owner_of(memory->test, number)]);
    cl_int status = CL_SUCCESS;
    buffers[number] = create_buffer(runtime, memory, number, buffers, &status);
    return status ? status : clSetKernelArg(kernel, number, sizeof(cl_mem), (const void *)&buffers[number]);
}

/* Only mapping promises that the host's memory is up to date. */
static cl_int synchronize(const struct runtime *runtime, cl_mem buffer, size_t bytes) {
    cl_int status = CL_SUCCESS;
    void *mapped = clEnqueueMapBuffer(runtime->queue, buffer, CL_TRUE, CL_MAP_READ, 0, bytes, 0, NULL, NULL, &status);
    return status ? status : clEnqueueUnmapMemObject(runtime->queue, buffer, mapped, 0, NULL, NULL);
}

static cl_int enqueue(const struct runtime *runtime, cl_kernel kernel, struct launch launch) {
    if (launch.is_padded) {
        launch.dimensions = 3;
        launch.global[2] = (runtime->cache_bytes / HK_CACHE_LINE / volume(launch.global)) + 1;
    }
    return clEnqueueNDRangeKernel(runtime->queue, kernel, launch.dimensions, launch.offset, launch.global,
                                  launch.local[0] ? launch.local : NULL, 0, NULL, NULL);
}

bool runtime_launch(const struct runtime *runtime, cl_kernel kernel, const struct memory *memory) {
    const struct kernel_case *test = memory->test;
    cl_mem buffers[MAX_ARGUMENTS] = {0};
    bool ok = true;
    for (int i = 0; ok && i < test->argument_count; i++)
        ok = succeeded(set_argument(runtime, kernel, memory, i, buffers), test->arguments[i].name);
    ok = ok && succeeded(enqueue(runtime, kernel, test->launch), "clEnqueueNDRangeKernel");
    for (int i = 0; i < test->argument_count; i++) {
        if (ok && test->arguments[i].kind == ARGUMENT_BUFFER)
            ok = succeeded(synchronize(runtime, buffers[i], argument_bytes(&test->arguments[i])), "mapping");
        if (buffers[i])
            clReleaseMemObject(buffers[i]);
    }
    return succeeded(clFinish(runtime->queue), "clFinish") && ok;
}

bool runtime_agrees(const struct runtime *runtime, cl_kernel kernel, const struct memory *expected) {
    bool agrees = true;
    for (enum guarded_end end = 0; agrees && end < GUARDED_ENDS; end++) {
        struct memory actual;
        memory_create(&actual, expected->test, end);
        agrees = runtime_launch(runtime, kernel, &actual) && memory_matches(&actual, expected);
        memory_destroy(&actual);
    }
    return agrees;
}
