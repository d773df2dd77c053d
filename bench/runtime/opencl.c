#include "opencl.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

void check_status(cl_int status, const char *what) {
    if (status != CL_SUCCESS)
        errx(EXIT_FAILURE, "%s failed with %d", what, status);
}

static void open_device(struct device *device) {
    cl_int status = CL_SUCCESS;
    CHECK(clGetPlatformIDs(1, &device->platform, NULL));
    CHECK(clGetDeviceIDs(device->platform, CL_DEVICE_TYPE_ALL, 1, &device->id, NULL));
    CHECK(clGetPlatformInfo(device->platform, CL_PLATFORM_NAME, sizeof device->name, device->name, NULL));
    device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &status);
    check_status(status, "clCreateContext");
}

static bool device_has(const struct device *device, const char *name) {
    static const cl_device_info lists[] = {CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_OPENCL_C_FEATURES};
    for (size_t list = 0; list < HK_COUNT(lists); list++) {
        cl_name_version entries[256];
        size_t bytes = 0;
        CHECK(clGetDeviceInfo(device->id, lists[list], sizeof entries, entries, &bytes));
        for (size_t i = 0; i < bytes / sizeof entries[0]; i++)
            if (strcmp(entries[i].name, name) == 0)
                return true;
    }
    return false;
}

static cl_mem create_memory(const struct device *device, const struct arg *arg, void *contents) {
    cl_mem_flags flags = CL_MEM_COPY_HOST_PTR | (arg->role == ARG_INPUT ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE);
    cl_int status = CL_SUCCESS;
    cl_mem memory = NULL;
    if (arg->image_width) {
        cl_image_format format = {image_has_one_channel(arg) ? CL_R : CL_RGBA,
                                  arg->type == U8 ? CL_UNORM_INT8 : CL_FLOAT};
        cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, arg->image_width, .image_height = arg->image_height};
        memory = clCreateImage(device->context, flags, &format, &shape, contents, &status);
    } else {
        memory = clCreateBuffer(device->context, flags, arg_bytes(arg), contents, &status);
    }
    check_status(status, "creating a buffer or image");
    return memory;
}

cl_command_queue session_new_queue(const struct session *session) {
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, session->row->queue_properties, 0};
    return clCreateCommandQueueWithProperties(session->device->context, session->device->id, properties, NULL);
}

static bool begin(struct session *session) {
    const struct row *row = session->row;
    if (row->needs && !device_has(session->device, row->needs))
        return false;
    session->queue = session_new_queue(session);
    return session->queue;
}

static void add_memory(struct session *session, int number) {
    session->memory[number] =
        create_memory(session->device, &session->row->args[number], session->data.initial[number].bytes);
}

static void release_program(const struct session *session) {
    if (session->program) {
        CHECK(clReleaseKernel(session->kernel));
        CHECK(clReleaseProgram(session->program));
    }
}

static void end(struct session *session) {
    release_program(session);
    for (int i = 0; i < MAX_ARGS; i++)
        if (session->memory[i])
            CHECK(clReleaseMemObject(session->memory[i]));
    CHECK(clReleaseCommandQueue(session->queue));
}

cl_kernel session_new_kernel(const struct session *session) {
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(session->program, row_kernel_name(session->row), &status);
    check_status(status, "clCreateKernel");
    for (int i = 0; i < MAX_ARGS; i++) {
        const struct arg *arg = &session->row->args[i];
        if (session->memory[i])
            CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &session->memory[i]));
        else if (arg->role == ARG_LOCAL)
            CHECK(clSetKernelArg(kernel, i, arg_bytes(arg), NULL));
        else if (arg->role != ARG_NONE)
            CHECK(clSetKernelArg(kernel, i, sizeof(cl_int), &session->data.initial[i]));
    }
    return kernel;
}

static void build(struct session *session, const struct program_text *text) {
    release_program(session);
    cl_context context = session->device->context;
    cl_int status = CL_SUCCESS;
    session->program = text->is_spirv
                           ? clCreateProgramWithIL(context, text->bytes, text->size, &status)
                           : clCreateProgramWithSource(context, 1, &(const char *){text->bytes}, NULL, &status);
    check_status(status, "creating the program");
    status = clBuildProgram(session->program, 0, NULL, session->row->options, NULL, NULL);
    if (status != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(session->program, session->device->id, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        errx(EXIT_FAILURE, "building %s failed with %d\n%s", session->row->name, status, log);
    }
    session->kernel = session_new_kernel(session);
}

void session_enqueue(const struct session *session, cl_uint wait_count, const cl_event *waits, cl_event *event) {
    const struct row *row = session->row;
    size_t global[3];
    cl_uint dims = 0;
    for (; dims < 3 && row->global[dims]; dims++)
        global[dims] = row_global_size(row, dims);
    CHECK(clEnqueueNDRangeKernel(session->queue, session->kernel, dims, NULL, global, row->local[0] ? row->local : NULL,
                                 wait_count, waits, event));
}

static void operate(struct session *session) {
    if (session->row->operation) {
        session->row->operation(session);
        return;
    }
    session_enqueue(session, 0, NULL, NULL);
    CHECK(clFinish(session->queue));
}

static const size_t image_origin[3] = {0};

static void write_memory(const struct session *session, int number, const void *from) {
    const struct arg *arg = &session->row->args[number];
    cl_mem memory = session->memory[number];
    size_t region[3] = {arg->image_width, arg->image_height, 1};
    if (arg->image_width)
        CHECK(clEnqueueWriteImage(session->queue, memory, CL_TRUE, image_origin, region, 0, 0, from, 0, NULL, NULL));
    else
        CHECK(clEnqueueWriteBuffer(session->queue, memory, CL_TRUE, 0, arg_bytes(arg), from, 0, NULL, NULL));
    CHECK(clFinish(session->queue));
}

static void read_memory(const struct session *session, int number, void *to) {
    const struct arg *arg = &session->row->args[number];
    cl_mem memory = session->memory[number];
    size_t region[3] = {arg->image_width, arg->image_height, 1};
    if (arg->image_width)
        CHECK(clEnqueueReadImage(session->queue, memory, CL_TRUE, image_origin, region, 0, 0, to, 0, NULL, NULL));
    else
        CHECK(clEnqueueReadBuffer(session->queue, memory, CL_TRUE, 0, arg_bytes(arg), to, 0, NULL, NULL));
}

const struct api opencl_api = {open_device, begin, add_memory, build, operate, write_memory, read_memory, end};
