#include "arguments.h"

#include "expect.h"
#include "generate.h"
#include "image.h"
#include "layout.h"
#include "memory.h"
#include "parameter.h"

#include <inttypes.h>
#include <stdlib.h>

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

static bool is_named(const struct sim_argument *argument, struct sim_token word) {
    char index[SIM_MAX_VALUE_TEXT];
    snprintf(index, sizeof index, "%u", argument->index);
    return sim_token_is(word, argument->name) || sim_token_is(word, index);
}

static bool find_same(struct sim_argument *first, struct sim_argument *argument) {
    const struct sim_token word = argument->header->words[SIM_SAME];
    for (struct sim_argument *other = first; other < argument; other++) {
        if (!is_named(other, word) || !other->array.type || other->kind == SIM_BY_VALUE)
            continue;
        argument->same = other;
        if (other->kind == SIM_IMAGE && other->access != argument->access)
            other->access = CL_MEM_READ_WRITE;
        return true;
    }
    return SIM_FAIL(word.place, "same=%.*s names no earlier argument with a buffer or image of its own",
                    SIM_QUOTE(word));
}

static bool check_size(const struct sim_argument *argument, cl_ulong limit, const char *limited) {
    return argument->array.size <= limit ||
           SIM_FAIL(argument->header->place, "%zu bytes are more than the %" PRIu64 " that %s", argument->array.size,
                    limit, limited);
}

/* `room` is the global memory that earlier arguments have left. */
static bool take_room(const struct sim_session *session, const struct sim_argument *argument, cl_ulong *room) {
    if (argument->kind == SIM_LOCAL)
        return check_size(argument, sim_session_limit(session, CL_DEVICE_LOCAL_MEM_SIZE),
                          "the device has of local memory");
    const uint64_t constant_bytes = session->options->shared.constant_bytes;
    if (argument->kind == SIM_CONSTANT && constant_bytes &&
        !check_size(argument, constant_bytes, "--constant-mem-size allows"))
        return false;
    if (!check_size(argument, sim_session_limit(session, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                    "the device allows an argument"))
        return false;
    if (argument->kind == SIM_BY_VALUE)
        return true;
    if (!check_size(argument, *room, "the earlier arguments leave of global memory"))
        return false;
    *room -= argument->array.size;
    return true;
}

static bool plan(const struct sim_session *session, struct sim_argument *first, struct sim_argument *argument,
                 cl_ulong *room) {
    const struct sim_header *header = argument->header;
    if (!sim_header_check(header, argument->kind, argument->name))
        return false;
    if (sim_header_has(header, SIM_SAME))
        return find_same(first, argument);
    if (sim_header_has(header, SIM_READ_ONLY))
        argument->access = CL_MEM_READ_ONLY;
    if (sim_header_has(header, SIM_WRITE_ONLY))
        argument->access = CL_MEM_WRITE_ONLY;
    return sim_header_has(header, SIM_NULL) || argument->kind == SIM_SAMPLER ||
           (sim_lay_out(argument) && take_room(session, argument, room));
}

static bool set(struct sim_session *session, cl_kernel kernel, const struct sim_argument *argument, size_t size,
                const void *value) {
    const cl_int status = session->cl->clSetKernelArg(kernel, argument->index, size, value);
    char *action = hk_format("set argument '%s' of type %s", argument->name, argument->declared_type);
    const bool is_set = sim_session_check(session, status, argument->header->place, action);
    free(action);
    return is_set;
}

/* The first call has the runtime judge the size, before anything is generated for it. */
static bool set_value(struct sim_session *session, cl_kernel kernel, const struct sim_argument *argument) {
    const size_t size = argument->array.size;
    char *value = hk_allocated(calloc(size, 1));
    const bool is_set = set(session, kernel, argument, size, value) &&
                        sim_generate(argument->header, sim_notation_of(argument), size, value) &&
                        set(session, kernel, argument, size, value);
    free(value);
    return is_set;
}

static bool bind(struct sim_session *session, cl_kernel kernel, struct sim_argument *argument) {
    switch (argument->kind) {
    case SIM_LOCAL:
        return set(session, kernel, argument, argument->array.size, NULL);
    case SIM_BY_VALUE:
        return set_value(session, kernel, argument);
    case SIM_SAMPLER:
        return sim_sampler_create(session, argument) &&
               set(session, kernel, argument, sizeof(cl_sampler), (const void *)&argument->sampler);
    default:
        const struct sim_argument *owner = argument->same ? argument->same : argument;
        return (!argument->array.size || sim_memory_create(session, argument)) &&
               set(session, kernel, argument, sizeof(cl_mem), (const void *)&owner->memory);
    }
}

bool sim_arguments_bind(struct sim_arguments *arguments, struct sim_session *session, const struct sim_file *file,
                        cl_kernel kernel) {
    cl_uint count = 0;
    session->cl->clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    struct sim_argument *items = hk_allocated(calloc(count + 1, sizeof *items));
    *arguments = (struct sim_arguments){items, count};
    for (cl_uint i = 0; i < count; i++) {
        items[i].index = i;
        if (!sim_parameter_describe(session, kernel, &items[i]))
            return false;
    }
    if (!check_count(arguments, file))
        return false;

    /* Every size is checked before any memory is spent. */
    cl_ulong room = sim_session_limit(session, CL_DEVICE_GLOBAL_MEM_SIZE);
    if (session->options->shared.global_bytes)
        room = HK_MIN(room, session->options->shared.global_bytes);
    for (cl_uint i = 0; i < count; i++) {
        items[i].header = &file->headers[i];
        if (!plan(session, items, &items[i], &room))
            return false;
    }
    for (cl_uint i = 0; i < count; i++)
        if (!bind(session, kernel, &items[i]) || (items[i].header->expectation && !sim_expectation_read(&items[i])))
            return false;
    return true;
}

void sim_arguments_free(struct sim_arguments *arguments, const struct sim_session *session) {
    for (struct sim_argument *argument = arguments->items; argument < arguments->items + arguments->count; argument++) {
        free(argument->name);
        free(argument->declared_type);
        free(argument->expected);
        if (argument->memory)
            session->cl->clReleaseMemObject(argument->memory);
        if (argument->image.buffer)
            session->cl->clReleaseMemObject(argument->image.buffer);
        if (argument->sampler)
            session->cl->clReleaseSampler(argument->sampler);
    }
    free(arguments->items);
}
