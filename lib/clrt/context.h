#pragma once

#include "clrt/device.h"
#include "device/memory/allocations.h"

typedef void(CL_CALLBACK *clrt_notify_fn)(const char *reason, const void *private_info, size_t size, void *user_data);

struct clrt_context {
    struct hk_object base;
    cl_uint device_count;
    struct clrt_device **devices; /* Distinct. */
    struct clrt_properties properties;
    clrt_notify_fn notify;
    void *user_data;
    struct clrt_destructors destructors;
    struct dev_allocations allocations; /* SVM and USM. */
    pthread_mutex_t queues_lock;
    struct clrt_queue *queues; /* Holds no references: a queue takes itself off. */
};

CLRT_DECLARE_TYPE(clrt_context)

/* The index of `handle` among the context's devices, or -1. Any pointer may be passed. */
int clrt_context_device_index(const struct clrt_context *context, const void *handle);

/* Waits for all that has been enqueued so far on any of its queues. */
cl_int clrt_context_finish(struct clrt_context *context);
