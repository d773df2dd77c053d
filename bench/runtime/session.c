#include "session.h"

#include "il.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void check_status(cl_int status, const char *what) {
    if (status != CL_SUCCESS)
        errx(EXIT_FAILURE, "%s failed with %d", what, status);
}

void device_open(struct device *device) {
    cl_int status = CL_SUCCESS;
    CHECK(clGetPlatformIDs(1, &device->platform, NULL));
    CHECK(clGetDeviceIDs(device->platform, CL_DEVICE_TYPE_ALL, 1, &device->id, NULL));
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

static const char *kernel_name(const struct row *row) {
    return row->kernel ? row->kernel : row->name;
}

static char *read_source(const struct row_class *class, const struct row *row) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s/%s.cl", KERNEL_DIRECTORY, class->name, kernel_name(row));
    char *source = NULL;
    size_t capacity = 0;
    FILE *file = fopen(path, "re");
    if (!file || getdelim(&source, &capacity, '\0', file) < 0)
        err(EXIT_FAILURE, "%s", path);
    fclose(file);
    return source;
}

static cl_mem create_memory(const struct device *device, const struct arg *arg, void *contents) {
    cl_mem_flags flags = CL_MEM_COPY_HOST_PTR | (arg->role == ARG_INPUT ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE);
    cl_int status = CL_SUCCESS;
    cl_mem memory = NULL;
    if (arg->image_width) {
        cl_image_format format = {arg->count == arg->image_width * arg->image_height ? CL_R : CL_RGBA,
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

bool session_open(struct session *session, const struct device *device, const struct row_class *class,
                  const struct row *row, int data_file) {
    *session = (struct session){.device = device, .class = class, .row = row};
    if (row->needs && !device_has(device, row->needs))
        return false;
    session->queue = session_new_queue(session);
    if (!session->queue)
        return false;
    data_map(&session->data, row, data_file);
    for (int i = 0; i < MAX_ARGS; i++)
        if (row->args[i].role == ARG_INPUT || row->args[i].role == ARG_OUTPUT)
            session->memory[i] = create_memory(device, &row->args[i], session->data.initial[i].bytes);
    if (*kernel_name(row))
        session->source = read_source(class, row);
    if (!session->source || row->builds_itself || session_build(session))
        return true;
    session_close(session);
    return false;
}

static void release_program(const struct session *session) {
    if (session->program) {
        CHECK(clReleaseKernel(session->kernel));
        CHECK(clReleaseProgram(session->program));
    }
}

void session_close(struct session *session) {
    if (session->release_state)
        session->release_state(session->state);
    release_program(session);
    for (int i = 0; i < MAX_ARGS; i++)
        if (session->memory[i])
            CHECK(clReleaseMemObject(session->memory[i]));
    CHECK(clReleaseCommandQueue(session->queue));
    data_unmap(&session->data);
    free(session->source);
}

cl_kernel session_new_kernel(const struct session *session) {
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(session->program, kernel_name(session->row), &status);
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

/* NULL if the command fails. */
static cl_program create_program(const struct session *session, const char *source) {
    const char *command = session->class->kind == HOST_CLASS ? NULL : getenv(IL_COMMAND_VARIABLE);
    cl_int status = CL_SUCCESS;
    cl_program program = NULL;
    if (command) {
        size_t size = 0;
        void *il = il_compile(command, session->class, session->row, source, &size);
        program = il ? clCreateProgramWithIL(session->device->context, il, size, &status) : NULL;
        free(il);
    } else {
        program = clCreateProgramWithSource(session->device->context, 1, &source, NULL, &status);
    }
    check_status(status, "creating the program");
    return program;
}

bool session_build(struct session *session) {
    static int builds;
    const struct row *row = session->row;
    release_program(session);
    char *source = NULL;
    if (asprintf(&source, "#define SALT %d\n%s%s", ++builds, row->defines ? row->defines : "\n", session->source) < 0)
        err(EXIT_FAILURE, "asprintf");
    session->program = create_program(session, source);
    free(source);
    if (!session->program)
        return false;
    cl_int status = clBuildProgram(session->program, 0, NULL, row->options, NULL, NULL);
    if (status != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(session->program, session->device->id, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        errx(EXIT_FAILURE, "building %s failed with %d\n%s", row->name, status, log);
    }
    session->kernel = session_new_kernel(session);
    return true;
}

void session_enqueue(const struct session *session, cl_uint wait_count, const cl_event *waits, cl_event *event) {
    const struct row *row = session->row;
    size_t global[3];
    cl_uint dims = 0;
    for (; dims < 3 && row->global[dims]; dims++)
        global[dims] =
            row->local[0] ? hk_div_up(row->global[dims], row->local[dims]) * row->local[dims] : row->global[dims];
    CHECK(clEnqueueNDRangeKernel(session->queue, session->kernel, dims, NULL, global, row->local[0] ? row->local : NULL,
                                 wait_count, waits, event));
}

void session_operate(struct session *session) {
    if (session->row->operation) {
        session->row->operation(session);
        return;
    }
    session_enqueue(session, 0, NULL, NULL);
    CHECK(clFinish(session->queue));
}

static const size_t image_origin[3] = {0};

void session_reset_outputs(const struct session *session) {
    for (int i = 0; i < MAX_ARGS; i++) {
        const struct arg *arg = &session->row->args[i];
        const void *contents = session->data.initial[i].bytes;
        size_t region[3] = {arg->image_width, arg->image_height, 1};
        if (arg->role == ARG_OUTPUT && arg->image_width)
            CHECK(clEnqueueWriteImage(session->queue, session->memory[i], CL_TRUE, image_origin, region, 0, 0, contents,
                                      0, NULL, NULL));
        else if (arg->role == ARG_OUTPUT)
            CHECK(clEnqueueWriteBuffer(session->queue, session->memory[i], CL_TRUE, 0, arg_bytes(arg), contents, 0,
                                       NULL, NULL));
    }
    CHECK(clFinish(session->queue));
}

static bool output_matches(const struct session *session, int number) {
    const struct arg *arg = &session->row->args[number];
    void *actual = malloc(arg_bytes(arg));
    if (!actual)
        err(EXIT_FAILURE, "malloc");
    size_t region[3] = {arg->image_width, arg->image_height, 1};
    if (arg->image_width)
        CHECK(clEnqueueReadImage(session->queue, session->memory[number], CL_TRUE, image_origin, region, 0, 0, actual,
                                 0, NULL, NULL));
    else
        CHECK(clEnqueueReadBuffer(session->queue, session->memory[number], CL_TRUE, 0, arg_bytes(arg), actual, 0, NULL,
                                  NULL));
    bool matches = data_matches(&session->data, number, (union value){.bytes = actual});
    free(actual);
    return matches;
}

bool session_outputs_match(const struct session *session) {
    for (int i = 0; i < MAX_ARGS; i++)
        if (session->row->args[i].role == ARG_OUTPUT && !output_matches(session, i))
            return false;
    return true;
}
