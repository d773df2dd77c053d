/* Events. A command that does not run at once lives in its event, whether or not the application asked for one. */
#pragma once

#include "clrt/command.h"
#include "core/dag.h"

/* A stack of callbacks that is closed, and emptied, when its moment comes. */
typedef _Atomic(struct clrt_callback *) clrt_callbacks;

struct clrt_event {
    struct hk_object base; /* The parent is the queue, or the context of a user event. */
    struct clrt_context *context;
    struct clrt_queue *queue;
    cl_command_type type;
    _Atomic cl_int status;
    clrt_callbacks on_start;
    clrt_callbacks on_end;
    struct hk_node node; /* Unused if the event was born complete. */

    bool profiled;
    cl_ulong queued_ns;
    cl_ulong start_ns;
    cl_ulong end_ns;

    /* Among the queue's unfinished commands, under its lock. */
    struct clrt_event *older;
    struct clrt_event *newer;
    bool follows_all; /* It cannot end before any older one. */

    bool alone; /* On a thread-local queue. */
    struct clrt_work work;
    alignas(max_align_t) char room[256]; /* Spares most payloads an allocation. */
};

CLRT_DECLARE_TYPE(clrt_event)

/* Checks that each is a live event, else giving `invalid`, and that it belongs to `context`. */
cl_int clrt_events_check(const struct clrt_context *context, cl_uint count, const cl_event *list, cl_int invalid);

static inline cl_int clrt_event_status(const struct clrt_event *event) {
    return atomic_load_explicit(&event->status, memory_order_acquire);
}

/* Returns the final status. */
cl_int clrt_event_wait(struct clrt_event *event);

/* Closes the stack and hands what it held to the pool. */
void clrt_callbacks_fire(clrt_callbacks *callbacks);
