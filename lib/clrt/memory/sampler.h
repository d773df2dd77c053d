#pragma once

#include "clrt/context.h"

struct clrt_sampler {
    struct hk_object base;
    struct clrt_context *context; /* The parent. */
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    uint64_t bits; /* The kernel argument: enum kc_sampler_bits. */
    struct clrt_properties properties;
};

CLRT_DECLARE_TYPE(clrt_sampler)
