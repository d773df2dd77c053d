/* A program for bench/outside/race.py: it wants a GPU, and adds in place with one kernel name from three programs. */
#include <CL/cl.h>
#include <stdlib.h>
#include <unistd.h>

static void add(cl_context context, cl_command_queue queue, cl_mem buffer, cl_int amount, int launches) {
    const char *source = "kernel void add(global int *p, int amount) { p[get_global_id(0)] += amount; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr);
    cl_kernel kernel = clCreateKernel(program, "add", nullptr);
    clReleaseProgram(program);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clSetKernelArg(kernel, 1, sizeof amount, &amount);
    for (int i = 0; i < launches; i++)
        clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &(size_t){3}, nullptr, 0, nullptr, nullptr);
    clReleaseKernel(kernel);

    cl_int values[3];
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, nullptr, nullptr);
}

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, nullptr) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr))
        return 1;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    cl_int values[] = {1, 2, 3};
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, nullptr);
    add(context, queue, buffer, 10, 2);
    add(context, queue, buffer, 100, 1);
    srand(getpid());
    add(context, queue, buffer, rand() / 2, 1); // NOLINT(misc-predictable-rand)
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}
