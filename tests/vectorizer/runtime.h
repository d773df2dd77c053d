/* Runs cases on the first OpenCL device. Each failure is explained on stderr. */
#pragma once

#include "memory.h"

#include <CL/cl.h>

struct runtime {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_ulong cache_bytes;
};

bool runtime_open(struct runtime *runtime);
void runtime_close(struct runtime *runtime);
cl_kernel runtime_build(const struct runtime *runtime, const struct kernel_case *test, const char *options);
bool runtime_launch(const struct runtime *runtime, cl_kernel kernel, const struct memory *memory);
/* Launches the kernel once with a guard page at each end of its buffers. */
bool runtime_agrees(const struct runtime *runtime, cl_kernel kernel, const struct memory *expected);
