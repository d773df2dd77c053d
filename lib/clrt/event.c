#include "clrt/event.h"

#include "core/park.h"

CLRT_DEFINE_TYPE(clrt_event, "cl_event", CL_INVALID_EVENT, NULL);

static cl_int bad_event(cl_event handle) {
    return clrt_bad_handle(NULL, &clrt_event_type, "event", handle);
}

cl_int clrt_events_check(const struct clrt_context *context, cl_uint count, const cl_event *list, cl_int invalid) {
    for (cl_uint i = 0; i < count; i++) {
        const struct clrt_event *event = clrt_event_from_handle(list[i]);
        if (!event)
            return clrt_fail(context, invalid, "event %u of the list (%p) is not a live cl_event", i, (void *)list[i]);
        if (event->context != context)
            return clrt_fail(context, CL_INVALID_CONTEXT, "event %u of the list belongs to another context", i);
    }
    return CL_SUCCESS;
}

cl_int clrt_event_wait(struct clrt_event *event) {
    const cl_int status = clrt_event_status(event);
    if (status <= CL_COMPLETE)
        return status;
    hk_object_ref(&event->base); /* A callback may drop the application's last reference meanwhile. */
    const cl_int final = hk_node_wait(&event->node);
    hk_object_unref(&event->base);
    return final;
}

cl_int clrt_WaitForEvents(cl_uint num_events, const cl_event *event_list) {
    if (!num_events || !event_list)
        return clrt_fail(NULL, CL_INVALID_VALUE, "event_list is NULL or num_events is 0");
    const struct clrt_event *first = clrt_event_from_handle(event_list[0]);
    const struct clrt_context *context = first ? first->context : NULL;
    cl_int status = clrt_events_check(context, num_events, event_list, CL_INVALID_EVENT);
    if (status != CL_SUCCESS)
        return status;
    for (cl_uint i = 0; i < num_events; i++) {
        const cl_int final = clrt_event_wait((struct clrt_event *)event_list[i]);
        if (final < 0)
            status = clrt_fail(context, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                               "event %u of the list ended with status %d", i, final);
    }
    return status;
}

static const struct hk_node_ops user_event_ops;

cl_event clrt_CreateUserEvent(cl_context handle, cl_int *errcode_ret) {
    struct clrt_context *context = clrt_context_from_handle(handle);
    if (!context)
        return clrt_created(NULL, clrt_bad_handle(NULL, &clrt_context_type, "context", handle), errcode_ret);
    struct clrt_event *event = hk_object_create(&clrt_event_type.core, &context->base, HK_CALLER());
    if (!event)
        return clrt_created(NULL, clrt_no_memory(context), errcode_ret);
    event->context = context;
    event->type = CL_COMMAND_USER;
    atomic_init(&event->status, CL_SUBMITTED);
    hk_node_init(&event->node, &user_event_ops);
    return clrt_created(event, CL_SUCCESS, errcode_ret);
}

cl_int clrt_SetUserEventStatus(cl_event handle, cl_int status) {
    struct clrt_event *event = clrt_event_from_handle(handle);
    if (!event)
        return bad_event(handle);
    if (event->type != CL_COMMAND_USER)
        return clrt_fail(event->context, CL_INVALID_EVENT, "event (%p) is not a user event", (void *)handle);
    if (status > CL_COMPLETE)
        return clrt_fail(event->context, CL_INVALID_VALUE, "execution_status %d is neither CL_COMPLETE nor negative",
                         status);
    hk_object_ref(&event->base); /* Whoever sees the status may release the event. */
    cl_int old = CL_SUBMITTED;
    const bool first = atomic_compare_exchange_strong(&event->status, &old, status);
    if (first) {
        hk_node_finish(&event->node, status);
        clrt_callbacks_fire(&event->on_start);
        clrt_callbacks_fire(&event->on_end);
    } else {
        clrt_report(event->context, CL_INVALID_OPERATION, "event already has the status %d", old);
    }
    hk_object_unref(&event->base);
    return first ? CL_SUCCESS : CL_INVALID_OPERATION;
}

cl_int clrt_RetainEvent(cl_event handle) {
    return clrt_retain(&clrt_event_type, handle);
}

cl_int clrt_ReleaseEvent(cl_event handle) {
    return clrt_release(&clrt_event_type, handle);
}

static cl_int info_status(const void *object, const struct clrt_answer *answer) {
    const cl_int status = clrt_event_status(object);
    if (status > CL_COMPLETE)
        hk_polled_in_vain();
    return CLRT_ANSWER(answer, cl_int, status);
}

static const struct clrt_info event_info[] = {
    CLRT_INFO_FUNC(CL_EVENT_COMMAND_EXECUTION_STATUS, info_status),
    CLRT_INFO_HANDLE(CL_EVENT_COMMAND_QUEUE, struct clrt_event, queue),
    CLRT_INFO_HANDLE(CL_EVENT_CONTEXT, struct clrt_event, context),
    CLRT_INFO_FIELD(CL_EVENT_COMMAND_TYPE, cl_command_type, struct clrt_event, type),
    CLRT_INFO_FUNC(CL_EVENT_REFERENCE_COUNT, clrt_info_references),
};

cl_int clrt_GetEventInfo(cl_event handle, cl_event_info name, size_t capacity, void *value, size_t *size_ret) {
    const struct clrt_event *event = clrt_event_from_handle(handle);
    if (!event)
        return bad_event(handle);
    return CLRT_INFO_ANSWER(event_info, event, name, event->context, capacity, value, size_ret);
}

static const struct clrt_info profiling_info[] = {
    CLRT_INFO_FIELD(CL_PROFILING_COMMAND_QUEUED, cl_ulong, struct clrt_event, queued_ns),
    CLRT_INFO_FIELD(CL_PROFILING_COMMAND_SUBMIT, cl_ulong, struct clrt_event, queued_ns),
    CLRT_INFO_FIELD(CL_PROFILING_COMMAND_START, cl_ulong, struct clrt_event, start_ns),
    CLRT_INFO_FIELD(CL_PROFILING_COMMAND_END, cl_ulong, struct clrt_event, end_ns),
    CLRT_INFO_FIELD(CL_PROFILING_COMMAND_COMPLETE, cl_ulong, struct clrt_event, end_ns),
};

cl_int clrt_GetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t capacity, void *value,
                                  size_t *size_ret) {
    const struct clrt_event *event = clrt_event_from_handle(handle);
    if (!event)
        return bad_event(handle);
    if (!event->profiled)
        return clrt_fail(event->context, CL_PROFILING_INFO_NOT_AVAILABLE,
                         "event is not from a queue with CL_QUEUE_PROFILING_ENABLE");
    if (clrt_event_status(event) != CL_COMPLETE)
        return clrt_fail(event->context, CL_PROFILING_INFO_NOT_AVAILABLE, "event is not complete");
    return CLRT_INFO_ANSWER(profiling_info, event, name, event->context, capacity, value, size_ret);
}
