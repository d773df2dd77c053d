#pragma once

#include "clrt/device.h"

typedef void(CL_CALLBACK *clrt_notify_fn)(const char *reason, const void *private_info, size_t size, void *user_data);

struct clrt_context {
    struct hk_object base;
    cl_uint device_count;
    struct clrt_device **devices; /* Distinct. */
    struct clrt_properties properties;
    clrt_notify_fn notify;
    void *user_data;
    struct clrt_destructors destructors;
};

CLRT_DECLARE_TYPE(clrt_context)

/* The index of `handle` among the context's devices, or -1. Any pointer may be passed. */
int clrt_context_device_index(const struct clrt_context *context, const void *handle);
