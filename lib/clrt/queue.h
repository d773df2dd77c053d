#pragma once

#include "clrt/context.h"
#include "core/trace.h"

#include <pthread.h>

#define CLRT_QUEUE_FLAGS \
    (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL)

CLRT_DECLARE_TYPE(clrt_queue)

struct clrt_queue {
    struct hk_object base;
    struct clrt_context *context; /* The parent. */
    struct clrt_device *device;
    _Atomic cl_command_queue_properties flags;
    struct clrt_command_buffer *recording; /* Set in a command buffer's hidden queue, which records and never runs. */

    /* The commands that have not ended. Each holds a reference to the queue and takes itself off; see command.c. */
    pthread_mutex_t lock;
    struct clrt_event *newest;
    struct clrt_event *fence; /* The one among them that every new command follows. */
    uint64_t serial;

    struct hk_trace_track track; /* Has a kind only under HK_TRACE. */
    struct clrt_properties properties;
    struct clrt_queue *prev; /* Among those of the context. */
    struct clrt_queue *next;
};

/* An in-order queue with one user reference; NULL if memory ran out. */
struct clrt_queue *clrt_queue_create(struct clrt_context *context, struct clrt_device *device, const void *site);

static inline cl_command_queue_properties clrt_queue_flags(const struct clrt_queue *queue) {
    return atomic_load_explicit(&queue->flags, memory_order_relaxed);
}
