/* Creating programs. */
#include "clrt/program/program.h"

#include "device/binary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void destroy_program(struct hk_object *object) {
    struct clrt_program *program = (struct clrt_program *)object;
    for (cl_uint i = 0; i < program->build_count; i++) {
        struct clrt_build *build = &program->builds[i];
        free(build->options);
        free(build->log);
        dev_program_unref(build->binary);
        dev_il_destroy(build->portable_binary);
        dev_program_unref(build->result);
    }
    free(program->builds);
    free(program->source);
    dev_il_destroy(program->il);
    pthread_mutex_destroy(&program->lock);
}

CLRT_DEFINE_TYPE(clrt_program, "cl_program", CL_INVALID_PROGRAM, destroy_program);

struct clrt_program *clrt_program_create(struct clrt_context *context, cl_uint device_count,
                                         const cl_device_id *devices, const void *site) {
    struct clrt_program *program = hk_object_create(&clrt_program_type.core, &context->base, site);
    if (!program)
        return NULL;
    program->context = context;
    pthread_mutex_init(&program->lock, NULL);
    cl_uint count = devices ? device_count : context->device_count;
    program->builds = calloc(count, sizeof *program->builds);
    if (!program->builds) {
        hk_object_release(&program->base);
        return NULL;
    }
    program->build_count = count;
    for (cl_uint i = 0; i < count; i++) {
        program->builds[i].device = devices ? (struct clrt_device *)devices[i] : context->devices[i];
        program->builds[i].status = CL_BUILD_NONE;
    }
    return program;
}

cl_int clrt_program_check_devices(const struct clrt_context *context, cl_uint count, const cl_device_id *devices) {
    if (!count != !devices)
        return clrt_fail(context, CL_INVALID_VALUE, "num_devices is %u, but device_list is %p", count, (void *)devices);
    for (cl_uint i = 0; i < count; i++)
        if (clrt_context_device_index(context, devices[i]) < 0)
            return clrt_fail(context, CL_INVALID_DEVICE, "device_list[%u] is not a device of the context", i);
    return CL_SUCCESS;
}

struct clrt_build *clrt_program_build_for(const struct clrt_program *program, const void *device) {
    for (cl_uint i = 0; i < program->build_count; i++)
        if (program->builds[i].device == device)
            return &program->builds[i];
    return NULL;
}

const struct clrt_build *clrt_program_build_serving(const struct clrt_program *program, const void *device) {
    const struct clrt_build *own = clrt_program_build_for(program, device);
    if (own && (own->status != CL_BUILD_NONE || own->binary || own->portable_binary))
        return own;
    const struct clrt_device *part = clrt_device_from_handle(device);
    const struct clrt_build *above = part ? clrt_program_build_serving(program, part->base.parent) : NULL;
    return above && (!own || above->status != CL_BUILD_NONE) ? above : own;
}

const struct clrt_build *clrt_program_find_serving(struct clrt_program *program, const void *device) {
    pthread_mutex_lock(&program->lock);
    const struct clrt_build *build = clrt_program_build_serving(program, device);
    pthread_mutex_unlock(&program->lock);
    return build;
}

struct dev_program *clrt_program_executable(const struct clrt_program *program) {
    struct dev_program *executable = NULL;
    for (cl_uint i = 0; i < program->build_count && !executable; i++)
        executable = clrt_build_executable(&program->builds[i]);
    return executable;
}

cl_int clrt_program_take_executable(struct clrt_program *program, struct dev_program **out) {
    pthread_mutex_lock(&program->lock);
    *out = dev_program_ref(clrt_program_executable(program));
    pthread_mutex_unlock(&program->lock);
    if (!*out)
        return clrt_fail(program->context, CL_INVALID_PROGRAM_EXECUTABLE, "program has not been built for any device");
    return CL_SUCCESS;
}

struct dev_program *clrt_program_take_binary(struct clrt_program *program, const struct clrt_build *build) {
    pthread_mutex_lock(&program->lock);
    struct dev_program *binary = dev_program_ref(build->result ? build->result : build->binary);
    pthread_mutex_unlock(&program->lock);
    return binary;
}

/* Applications often count the terminator in a length. */
static size_t piece_length(const char **strings, const size_t *lengths, cl_uint index) {
    return lengths && lengths[index] ? strnlen(strings[index], lengths[index]) : strlen(strings[index]);
}

static cl_int join_source(struct clrt_program *program, cl_uint count, const char **strings, const size_t *lengths) {
    if (!count || !strings)
        return clrt_fail(program->context, CL_INVALID_VALUE, "count is 0 or strings is NULL");
    size_t size = 1;
    for (cl_uint i = 0; i < count; i++) {
        if (!strings[i])
            return clrt_fail(program->context, CL_INVALID_VALUE, "strings[%u] is NULL", i);
        size += piece_length(strings, lengths, i);
    }
    char *end = program->source = malloc(size);
    if (!end)
        return clrt_no_memory(program->context);
    for (cl_uint i = 0; i < count; i++)
        end = mempcpy(end, strings[i], piece_length(strings, lengths, i));
    *end = '\0';
    return CL_SUCCESS;
}

cl_program CL_API_CALL clrt_CreateProgramWithSource(cl_context handle, cl_uint count, const char **strings,
                                                    const size_t *lengths, cl_int *errcode_ret) {
    struct clrt_context *context = clrt_context_from_handle(handle);
    if (!context)
        return clrt_created(NULL, clrt_bad_handle(NULL, &clrt_context_type, "context", handle), errcode_ret);
    struct clrt_program *program = clrt_program_create(context, 0, NULL, HK_CALLER());
    cl_int status = program ? join_source(program, count, strings, lengths) : clrt_no_memory(context);
    return clrt_created(program, status, errcode_ret);
}

/* Frees the reason. */
static cl_int report_reading(const struct clrt_program *program, enum dev_status status, cl_int refusal,
                             const char *what, char *reason) {
    cl_int code = CL_SUCCESS;
    if (status == DEV_BAD_BINARY)
        code = clrt_fail(program->context, refusal, "%s is refused: %s", what, reason ? reason : "");
    else if (status)
        code = clrt_no_memory(program->context);
    free(reason);
    return code;
}

static cl_int read_binary(struct clrt_program *program, cl_uint index, const unsigned char *binary, size_t length) {
    char what[sizeof "binaries[4294967295]"];
    snprintf(what, sizeof what, "binaries[%u]", index);
    if (!binary || !length)
        return clrt_fail(program->context, CL_INVALID_VALUE, "%s is NULL or its length is 0", what);
    struct clrt_build *build = &program->builds[index];
    char *reason = NULL;
    enum dev_status status = dev_il_format(binary, length)
                                 ? dev_il_create(binary, length, &build->portable_binary, &reason)
                                 : dev_binary_read(binary, length, &build->binary, &reason);
    return report_reading(program, status, CL_INVALID_BINARY, what, reason);
}

static cl_int read_binaries(struct clrt_program *program, const size_t *lengths, const unsigned char **binaries,
                            cl_int *binary_status) {
    if (!lengths || !binaries)
        return clrt_fail(program->context, CL_INVALID_VALUE, "lengths or binaries is NULL");
    cl_int first_error = CL_SUCCESS;
    for (cl_uint i = 0; i < program->build_count; i++) {
        cl_int status = read_binary(program, i, binaries[i], lengths[i]);
        if (binary_status)
            binary_status[i] = status;
        if (first_error == CL_SUCCESS)
            first_error = status;
    }
    return first_error;
}

static cl_int check_context_and_devices(cl_context handle, cl_uint num_devices, const cl_device_id *device_list) {
    const struct clrt_context *context = clrt_context_from_handle(handle);
    if (!context)
        return clrt_bad_handle(NULL, &clrt_context_type, "context", handle);
    if (!device_list)
        return clrt_fail(context, CL_INVALID_VALUE, "device_list is NULL");
    return clrt_program_check_devices(context, num_devices, device_list);
}

cl_program CL_API_CALL clrt_CreateProgramWithBinary(cl_context handle, cl_uint num_devices,
                                                    const cl_device_id *device_list, const size_t *lengths,
                                                    const unsigned char **binaries, cl_int *binary_status,
                                                    cl_int *errcode_ret) {
    cl_int status = check_context_and_devices(handle, num_devices, device_list);
    if (status != CL_SUCCESS)
        return clrt_created(NULL, status, errcode_ret);
    struct clrt_context *context = (struct clrt_context *)handle;
    struct clrt_program *program = clrt_program_create(context, num_devices, device_list, HK_CALLER());
    status = program ? read_binaries(program, lengths, binaries, binary_status) : clrt_no_memory(context);
    return clrt_created(program, status, errcode_ret);
}

cl_program CL_API_CALL clrt_CreateProgramWithBuiltInKernels(cl_context handle, cl_uint num_devices,
                                                            const cl_device_id *device_list, const char *kernel_names,
                                                            cl_int *errcode_ret) {
    (void)kernel_names;
    cl_int status = check_context_and_devices(handle, num_devices, device_list);
    if (status == CL_SUCCESS)
        status = clrt_fail((struct clrt_context *)handle, CL_INVALID_VALUE,
                           "kernel_names cannot be right, since the device has no built-in kernels");
    return clrt_created(NULL, status, errcode_ret);
}

static cl_int read_il(struct clrt_program *program, const void *il, size_t length) {
    if (!il || dev_il_format(il, length) != KC_IL_SPIRV)
        return clrt_fail(program->context, CL_INVALID_VALUE, "il is NULL, or does not start as SPIR-V does");
    char *reason = NULL;
    enum dev_status status = dev_il_create(il, length, &program->il, &reason);
    return report_reading(program, status, CL_INVALID_VALUE, "il", reason);
}

cl_program CL_API_CALL clrt_CreateProgramWithIL(cl_context handle, const void *il, size_t length, cl_int *errcode_ret) {
    struct clrt_context *context = clrt_context_from_handle(handle);
    if (!context)
        return clrt_created(NULL, clrt_bad_handle(NULL, &clrt_context_type, "context", handle), errcode_ret);
    struct clrt_program *program = clrt_program_create(context, 0, NULL, HK_CALLER());
    return clrt_created(program, program ? read_il(program, il, length) : clrt_no_memory(context), errcode_ret);
}

CLRT_ALIAS(CreateProgramWithILKHR, CreateProgramWithIL);

cl_int CL_API_CALL clrt_RetainProgram(cl_program handle) {
    return clrt_retain(&clrt_program_type, handle);
}

cl_int CL_API_CALL clrt_ReleaseProgram(cl_program handle) {
    return clrt_release(&clrt_program_type, handle);
}

cl_int CL_API_CALL clrt_SetProgramReleaseCallback(cl_program handle, void(CL_CALLBACK *notify)(cl_program, void *),
                                                  void *user_data) {
    (void)notify, (void)user_data;
    const struct clrt_program *program = clrt_program_from_handle(handle);
    if (!program)
        return clrt_bad_handle(NULL, &clrt_program_type, "program", handle);
    return clrt_fail(program->context, CL_INVALID_OPERATION, "the device has no destructors for program variables");
}

cl_int CL_API_CALL clrt_SetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size,
                                                         const void *value) {
    struct clrt_program *program = clrt_program_from_handle(handle);
    if (!program)
        return clrt_bad_handle(NULL, &clrt_program_type, "program", handle);
    if (!program->il)
        return clrt_fail(program->context, CL_INVALID_PROGRAM, "program was not created from SPIR-V");
    size_t wanted = dev_il_constant_size(program->il, id);
    if (!wanted)
        return clrt_fail(program->context, CL_INVALID_SPEC_ID, "the module has no constant with the SpecId %u", id);
    if (!value || size != wanted)
        return clrt_fail(program->context, CL_INVALID_VALUE, "spec_value is NULL, or spec_size is not %zu", wanted);
    pthread_mutex_lock(&program->lock);
    dev_il_set_constant(program->il, id, value);
    pthread_mutex_unlock(&program->lock);
    return CL_SUCCESS;
}
