/* Enqueueing the application's own functions. */
#include "clrt/command.h"
#include "clrt/memory/memory.h"

#include <stdlib.h>
#include <string.h>

struct call {
    void(CL_CALLBACK *function)(void *args);
    void *args; /* A copy, in which addresses have replaced the buffers. */
    size_t args_size;
    const cl_mem *buffers; /* Any may be NULL. */
    cl_uint buffer_count;
};

static size_t buffers_offset(const struct call *call) {
    return hk_align_up(call->args_size, sizeof(cl_mem));
}

static cl_int run_call(const void *payload, const struct clrt_run *run) {
    (void)run;
    const struct call *call = payload;
    call->function(call->args);
    return CL_SUCCESS;
}

static void keep_call(void *payload, void *extra) {
    struct call *call = payload;
    if (call->args)
        call->args = memcpy(extra, call->args, call->args_size);
    if (call->buffer_count)
        call->buffers =
            memcpy((char *)extra + buffers_offset(call), call->buffers, call->buffer_count * sizeof(cl_mem));
    for (cl_uint i = 0; i < call->buffer_count; i++)
        if (call->buffers[i])
            hk_object_ref((struct hk_object *)call->buffers[i]);
}

static void release_call(void *payload) {
    const struct call *call = payload;
    for (cl_uint i = 0; i < call->buffer_count; i++)
        hk_object_unref((struct hk_object *)call->buffers[i]);
}

static const struct clrt_command_ops call_ops = {.run = run_call, .keep = keep_call, .release = release_call};

static cl_int copy_args(const struct clrt_context *context, struct call *call, const void *args, const void **places) {
    if (!args)
        return CL_SUCCESS;
    call->args = malloc(call->args_size);
    if (!call->args)
        return clrt_no_memory(context);
    memcpy(call->args, args, call->args_size);
    for (cl_uint i = 0; i < call->buffer_count; i++) {
        const struct clrt_mem *mem = clrt_mem_from_handle(call->buffers[i]);
        if (mem ? clrt_mem_is_image(mem) : call->buffers[i] != NULL)
            return clrt_fail(context, CL_INVALID_MEM_OBJECT, "mem_list[%u] is not a live buffer", i);
        if (mem && mem->context != context)
            return clrt_fail(context, CL_INVALID_CONTEXT, "mem_list[%u] is of another context", i);
        const void *address = mem ? mem->data : NULL;
        size_t offset = (uintptr_t)places[i] - (uintptr_t)args;
        if (offset >= call->args_size || call->args_size - offset < sizeof address)
            return clrt_fail(context, CL_INVALID_VALUE, "args_mem_loc[%u] does not point into args", i);
        memcpy((char *)call->args + offset, (const void *)&address, sizeof address);
    }
    return CL_SUCCESS;
}

cl_int CL_API_CALL clrt_EnqueueNativeKernel(cl_command_queue handle, void(CL_CALLBACK *user_func)(void *), void *args,
                                            size_t cb_args, cl_uint num_mem_objects, const cl_mem *mem_list,
                                            const void **args_mem_loc, cl_uint wait_count, const cl_event *wait_list,
                                            cl_event *event) {
    struct clrt_queue *queue = clrt_queue_from_handle(handle);
    if (!queue)
        return clrt_bad_handle(NULL, &clrt_queue_type, "command_queue", handle);
    if (!user_func)
        return clrt_fail(queue->context, CL_INVALID_VALUE, "user_func is NULL");
    if (!args != !cb_args || (!args && num_mem_objects))
        return clrt_fail(queue->context, CL_INVALID_VALUE, "args is %p, but cb_args is %zu and num_mem_objects is %u",
                         args, cb_args, num_mem_objects);
    if (!num_mem_objects != !mem_list || !num_mem_objects != !args_mem_loc)
        return clrt_fail(queue->context, CL_INVALID_VALUE, "mem_list and args_mem_loc do not fit a count of %u",
                         num_mem_objects);

    struct call call = {user_func, NULL, cb_args, mem_list, num_mem_objects};
    const struct clrt_command command = {
        .type = CL_COMMAND_NATIVE_KERNEL,
        .ops = &call_ops,
        .payload = &call,
        .payload_size = sizeof call,
        .extra_size = buffers_offset(&call) + (num_mem_objects * sizeof(cl_mem)),
    };
    cl_int status = copy_args(queue->context, &call, args, args_mem_loc);
    if (status == CL_SUCCESS)
        status = clrt_submit(queue, &command, wait_count, wait_list, event);
    free(call.args);
    return status;
}
