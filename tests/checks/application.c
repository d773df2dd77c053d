/* An OpenCL application with the fault that its argument names, for clcheck to find. */
#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    const char *fault = argc > 1 ? argv[1] : "";
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    if (!context)
        return EXIT_FAILURE;
    cl_mem buffer = clCreateBuffer(context, 0, 100, NULL, NULL); /* leak */
    if (strcmp(fault, "api-error") == 0)
        clCreateBuffer(context, 0, 0, NULL, NULL); /* api-error */
    if (strcmp(fault, "leak") != 0)
        clReleaseMemObject(buffer);
    clReleaseContext(context);
    return strcmp(fault, "failure") == 0 ? 7 : EXIT_SUCCESS;
}
