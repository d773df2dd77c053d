#include "launch.h"

void launch_on(const struct cl_test *cl, const char *source, const char *options, struct range range, void *data,
               size_t size) {
    cl_kernel kernel = cl_test_kernel(cl, source, options, "run");
    cl_mem buffer = cl_test_buffer(cl, size, data);
    assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    assert_cl(clEnqueueNDRangeKernel(cl->queue, kernel, range.dimensions, range.offset, range.global, range.local, 0,
                                     NULL, NULL));
    cl_test_read(cl, buffer, size, data);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}
