/* What the application wants called when an event reaches a status. */
#include "clrt/event.h"

#include <stdlib.h>

struct clrt_callback {
    struct hk_task task;
    struct clrt_callback *next;
    struct clrt_event *event; /* Holds a reference. */
    cl_int trigger;
    void(CL_CALLBACK *notify)(cl_event event, cl_int status, void *user_data);
    void *user_data;
};

static struct clrt_callback closed;
static thread_local bool in_callback;

static void run_callback(struct hk_task *task) {
    struct clrt_callback *callback = HK_CONTAINER_OF(task, struct clrt_callback, task);
    const cl_int status = clrt_event_status(callback->event);
    const bool nested = in_callback;
    in_callback = true;
    callback->notify((cl_event)callback->event, status < 0 ? status : callback->trigger, callback->user_data);
    in_callback = nested;
    hk_object_unref(&callback->event->base);
    free(callback);
}

/* They go to the pool since the thread that ends a command may be the application's, waiting with its own locks held.
 */
void clrt_callbacks_fire(clrt_callbacks *callbacks) {
    struct clrt_callback *callback = atomic_exchange(callbacks, &closed);
    while (callback && callback != &closed) {
        struct clrt_callback *next = callback->next;
        hk_pool_submit(&callback->task);
        callback = next;
    }
}

/* Fails if the moment has passed. */
static bool defer_callback(struct clrt_event *event, struct clrt_callback *callback) {
    if (clrt_event_status(event) <= callback->trigger)
        return false;
    clrt_callbacks *callbacks = callback->trigger == CL_COMPLETE ? &event->on_end : &event->on_start;
    callback->next = atomic_load(callbacks);
    while (callback->next != &closed)
        if (atomic_compare_exchange_weak(callbacks, &callback->next, callback))
            return true;
    return false;
}

cl_int clrt_SetEventCallback(cl_event handle, cl_int trigger, void (*notify)(cl_event, cl_int, void *),
                             void *user_data) {
    struct clrt_event *event = clrt_event_from_handle(handle);
    if (!event)
        return clrt_bad_handle(NULL, &clrt_event_type, "event", handle);
    if (!notify)
        return clrt_fail(event->context, CL_INVALID_VALUE, "pfn_notify is NULL");
    if (trigger != CL_SUBMITTED && trigger != CL_RUNNING && trigger != CL_COMPLETE)
        return clrt_fail(event->context, CL_INVALID_VALUE, "command_exec_callback_type %d is not a status to wait for",
                         trigger);
    struct clrt_callback *callback = malloc(sizeof *callback);
    if (!callback)
        return clrt_no_memory(event->context);
    *callback = (struct clrt_callback){
        .task.run = run_callback, .event = event, .trigger = trigger, .notify = notify, .user_data = user_data};
    hk_object_ref(&event->base);
    if (defer_callback(event, callback))
        return CL_SUCCESS;
    /* A callback that enqueues a command with the next callback would otherwise recurse without end. */
    if (in_callback)
        hk_pool_submit(&callback->task);
    else
        run_callback(&callback->task);
    return CL_SUCCESS;
}
