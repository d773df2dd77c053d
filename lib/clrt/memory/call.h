/* One call on memory, and the argument checks that many share.
 * A check that fails reports why, sets the status and returns false, so an entry point is a chain of them:
 *
 *     if (clrt_call_on_queue(&call, queue) && clrt_check_this(&call, ...) && clrt_check_that(&call, ...))
 *         clrt_submit_copy(&call, ...);
 *     return call.status;
 */
#pragma once

#include "clrt/command.h"
#include "clrt/memory/memory.h"

struct clrt_call {
    cl_int status;
    struct clrt_context *context;
    /* For commands. */
    struct clrt_queue *queue;
    cl_command_type type;
    bool blocking;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event *event;
};

enum {
    CLRT_DEVICE_ACCESS_FLAGS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    CLRT_HOST_ACCESS_FLAGS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    CLRT_HOST_PTR_FLAGS = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
    CLRT_MEM_FLAGS = CLRT_DEVICE_ACCESS_FLAGS | CLRT_HOST_ACCESS_FLAGS | CLRT_HOST_PTR_FLAGS,
};

enum clrt_host_access { CLRT_HOST_READS = 1, CLRT_HOST_WRITES = 2 };

#define clrt_refuse(call, code, ...) ((call)->status = clrt_fail((call)->context, code, __VA_ARGS__), false)
#define clrt_refuse_no_memory(call) ((call)->status = clrt_no_memory((call)->context), false)
#define clrt_refuse_handle(call, type, name, handle) \
    ((call)->status = clrt_bad_handle((call)->context, &(type), name, handle), false)

static inline struct clrt_call clrt_command_call(cl_command_type type, cl_bool blocking, cl_uint wait_count,
                                                 const cl_event *wait_list, cl_event *event) {
    return (struct clrt_call){
        .type = type, .blocking = blocking, .wait_count = wait_count, .wait_list = wait_list, .event = event};
}

static inline bool clrt_call_on_context(struct clrt_call *call, cl_context context) {
    call->context = clrt_context_from_handle(context);
    return call->context || clrt_refuse_handle(call, clrt_context_type, "context", context);
}

static inline bool clrt_call_on_queue(struct clrt_call *call, cl_command_queue queue) {
    call->queue = clrt_queue_from_handle(queue);
    if (!call->queue)
        return clrt_refuse_handle(call, clrt_queue_type, "command_queue", queue);
    call->context = call->queue->context;
    return true;
}

static inline bool clrt_check_pointer(struct clrt_call *call, const char *name, const void *pointer) {
    return pointer || clrt_refuse(call, CL_INVALID_VALUE, "%s is NULL", name);
}

static inline bool clrt_check_not_zero(struct clrt_call *call, const char *name, size_t value) {
    return value || clrt_refuse(call, CL_INVALID_VALUE, "%s is 0", name);
}

/* True for 0 too. */
static inline bool clrt_has_one_bit_at_most(uint64_t bits) {
    return !(bits & (bits - 1));
}

/* These find an object of the call's context, or refuse and return NULL. `name` is the argument's. */
struct clrt_mem *clrt_find_mem(struct clrt_call *call, const char *name, cl_mem handle);
struct clrt_mem *clrt_find_buffer(struct clrt_call *call, const char *name, cl_mem handle);
struct clrt_mem *clrt_find_image(struct clrt_call *call, const char *name, cl_mem handle);

/* `access` is a set of enum clrt_host_access. */
bool clrt_check_host_access(struct clrt_call *call, const struct clrt_mem *mem, unsigned access);

bool clrt_check_range(struct clrt_call *call, const char *name, const struct clrt_mem *mem, size_t offset, size_t size);
bool clrt_check_mem_flags(struct clrt_call *call, cl_mem_flags flags, cl_mem_flags allowed);
bool clrt_check_map_flags(struct clrt_call *call, cl_map_flags flags);
bool clrt_check_migration_flags(struct clrt_call *call, cl_mem_migration_flags flags);
bool clrt_check_allocation_size(struct clrt_call *call, size_t size);

/* Submits `command` with the call's type, blocking mode and events. */
bool clrt_call_submit(struct clrt_call *call, struct clrt_command *command);

/* For maps, migrations and advice: with one memory for host and device, they only take their place in the order. */
bool clrt_submit_nothing(struct clrt_call *call);
