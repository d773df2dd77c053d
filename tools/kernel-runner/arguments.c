#include "arguments.h"

#include "clrt/private_queries.h"
#include "generate.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* One parameter of a kernel. */
struct parameter {
    struct sim_session *session;
    cl_kernel kernel;
    cl_uint index;
};

/* NULL if the runtime has no answer. */
static char *query_text(struct parameter parameter, cl_kernel_arg_info name) {
    const cl_icd_dispatch *cl = parameter.session->cl;
    size_t size;
    if (cl->clGetKernelArgInfo(parameter.kernel, parameter.index, name, 0, NULL, &size) != CL_SUCCESS)
        return NULL;
    char *text = sim_allocated(calloc(size + 1, 1));
    cl->clGetKernelArgInfo(parameter.kernel, parameter.index, name, size, text, NULL);
    return text;
}

static cl_uint query_number(struct parameter parameter, cl_kernel_arg_info name) {
    cl_uint number = 0;
    parameter.session->cl->clGetKernelArgInfo(parameter.kernel, parameter.index, name, sizeof number, &number, NULL);
    return number;
}

static enum sim_argument_kind kind_of(struct parameter parameter) {
    switch (query_number(parameter, CL_KERNEL_ARG_ADDRESS_QUALIFIER)) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
        return SIM_GLOBAL;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
        return SIM_CONSTANT;
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
        return SIM_LOCAL;
    default:
        return SIM_BY_VALUE;
    }
}

static bool describe(struct parameter parameter, struct sim_argument *argument) {
    argument->kind = kind_of(parameter);
    argument->name = query_text(parameter, CL_KERNEL_ARG_NAME);
    if (argument->name && !*argument->name) { /* A compiled program need not keep the names. */
        free(argument->name);
        argument->name = sim_format("arg%u", parameter.index);
    }
    argument->declared_type = query_text(parameter, CL_KERNEL_ARG_BASE_TYPE_NAME_HK);
    if (!argument->declared_type)
        argument->declared_type = query_text(parameter, CL_KERNEL_ARG_TYPE_NAME);
    return (argument->name && argument->declared_type) ||
           SIM_FAIL(SIM_NOWHERE, "the runtime does not describe the kernel's argument %u", parameter.index);
}

static bool choose_notation(struct sim_argument *argument) {
    const struct sim_header *header = argument->header;
    const struct sim_type *type = sim_header_has(header, SIM_TYPE) ? sim_type_named(header->words[SIM_TYPE])
                                                                   : sim_type_within(argument->declared_type);
    if (!type)
        return SIM_FAIL(header->place,
                        "argument '%s' has the type %s, so its header needs a type word such as int or uchar",
                        argument->name, argument->declared_type);
    if (header->size % type->size)
        return SIM_FAIL(header->place, "size=%zu is not a multiple of %u, the size in bytes of %s", header->size,
                        type->size, type->name);
    argument->notation = (struct sim_notation){type, sim_header_has(header, SIM_HEX)};
    return !argument->notation.hex || type->kind != SIM_FLOATING ||
           SIM_FAIL(header->place, "'hex' does not apply to %s; for bit patterns, add the type word %s", type->name,
                    type->size == sizeof(float) ? "uint" : "ulong");
}

static bool check_size(const struct sim_argument *argument, cl_ulong limit, const char *limited) {
    return argument->header->size <= limit ||
           SIM_FAIL(argument->header->place, "size=%zu is more than the %" PRIu64 " bytes that the device %s",
                    argument->header->size, limit, limited);
}

/* `room` is the global memory that earlier arguments have left. */
static bool check_argument(struct parameter parameter, struct sim_argument *argument, cl_ulong *room) {
    const struct sim_header *header = argument->header;
    if (query_number(parameter, CL_KERNEL_ARG_ACCESS_QUALIFIER) != CL_KERNEL_ARG_ACCESS_NONE ||
        strcmp(argument->declared_type, "sampler_t") == 0)
        return SIM_FAIL(header->place, "argument '%s' has the type %s, which a .sim file cannot describe",
                        argument->name, argument->declared_type);
    if (!sim_header_check(header, argument->kind, argument->name))
        return false;
    if (argument->kind == SIM_LOCAL)
        return check_size(argument, sim_session_limit(parameter.session, CL_DEVICE_LOCAL_MEM_SIZE),
                          "has of local memory");
    if (sim_header_has(header, SIM_NULL))
        return true;
    if (!check_size(argument, sim_session_limit(parameter.session, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                    "allows an argument") ||
        !check_size(argument, *room, "has left after the earlier arguments"))
        return false;
    *room -= header->size;
    return choose_notation(argument);
}

static bool set(struct parameter parameter, const struct sim_argument *argument, size_t size, const void *value) {
    const cl_int status = parameter.session->cl->clSetKernelArg(parameter.kernel, parameter.index, size, value);
    char *action = sim_format("set argument '%s' of type %s", argument->name, argument->declared_type);
    const bool is_set = sim_session_check(parameter.session, status, argument->header->place, action);
    free(action);
    return is_set;
}

/* The first call has the runtime judge the size, before anything is generated for it. */
static bool set_value(struct parameter parameter, const struct sim_argument *argument) {
    const size_t size = argument->header->size;
    char *value = sim_allocated(calloc(size, 1));
    const bool is_set = set(parameter, argument, size, value) &&
                        sim_generate(argument->header, argument->notation, value) &&
                        set(parameter, argument, size, value);
    free(value);
    return is_set;
}

static bool create_buffer(struct sim_session *session, struct sim_argument *argument) {
    const struct sim_header *header = argument->header;
    cl_mem_flags flags = CL_MEM_READ_WRITE;
    if (sim_header_has(header, SIM_READ_ONLY))
        flags = CL_MEM_READ_ONLY;
    if (sim_header_has(header, SIM_WRITE_ONLY))
        flags = CL_MEM_WRITE_ONLY;
    cl_int status;
    argument->buffer = session->cl->clCreateBuffer(session->context, flags, header->size, NULL, &status);
    if (!sim_session_check(session, status, header->place, "create the buffer"))
        return false;
    char *data =
        sim_session_map(session, argument->buffer, header->size, CL_MAP_WRITE_INVALIDATE_REGION, header->place);
    if (!data)
        return false;
    const bool generated = sim_generate(header, argument->notation, data);
    return sim_session_unmap(session, argument->buffer, data, header->place) && generated;
}

static bool bind(struct parameter parameter, struct sim_argument *argument) {
    if (argument->kind == SIM_LOCAL)
        return set(parameter, argument, argument->header->size, NULL);
    if (argument->kind == SIM_BY_VALUE)
        return set_value(parameter, argument);
    return (sim_header_has(argument->header, SIM_NULL) || create_buffer(parameter.session, argument)) &&
           set(parameter, argument, sizeof(cl_mem), (const void *)&argument->buffer);
}

static bool check_count(const struct sim_arguments *arguments, const struct sim_file *file) {
    const size_t given = file->header_count;
    if (given > arguments->count)
        return SIM_FAIL(file->headers[arguments->count].place, "too many arguments: kernel '%s' takes %zu",
                        file->kernel.text, arguments->count);
    return given == arguments->count ||
           SIM_FAIL(given ? file->headers[given - 1].place : file->local.place,
                    "too few arguments: kernel '%s' takes %zu, and the file ends before '%s'", file->kernel.text,
                    arguments->count, arguments->items[given].name);
}

bool sim_arguments_bind(struct sim_arguments *arguments, struct sim_session *session, const struct sim_file *file,
                        cl_kernel kernel) {
    cl_uint count = 0;
    session->cl->clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    *arguments = (struct sim_arguments){sim_allocated(calloc(count + 1, sizeof *arguments->items)), count};
    for (cl_uint i = 0; i < count; i++)
        if (!describe((struct parameter){session, kernel, i}, &arguments->items[i]))
            return false;
    if (!check_count(arguments, file))
        return false;

    /* Every size is checked before any memory is spent. */
    cl_ulong room = sim_session_limit(session, CL_DEVICE_GLOBAL_MEM_SIZE);
    for (cl_uint i = 0; i < count; i++) {
        arguments->items[i].header = &file->headers[i];
        if (!check_argument((struct parameter){session, kernel, i}, &arguments->items[i], &room))
            return false;
    }
    for (cl_uint i = 0; i < count; i++)
        if (!bind((struct parameter){session, kernel, i}, &arguments->items[i]))
            return false;
    return true;
}

void sim_arguments_free(struct sim_arguments *arguments, const struct sim_session *session) {
    for (size_t i = 0; i < arguments->count; i++) {
        free(arguments->items[i].name);
        free(arguments->items[i].declared_type);
        if (arguments->items[i].buffer)
            session->cl->clReleaseMemObject(arguments->items[i].buffer);
    }
    free(arguments->items);
}
