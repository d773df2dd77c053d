#pragma once

#include "clrt/context.h"

CLRT_DECLARE_TYPE(clrt_queue)

struct clrt_queue {
    struct hk_object base;
    struct clrt_context *context; /* The parent. */
    struct clrt_device *device;
};
