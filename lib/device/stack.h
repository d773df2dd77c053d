/* The application's stack may be nearly spent. */
#pragma once

#include "core/stack.h"

#include <stdint.h>

/* For paths and the dynamic linker. The compiler has a stack of its own. */
enum { DEV_BUILD_STACK_BYTES = 256 << 10 };

/* Calls `function` here if that leaves it `bytes` of stack, and else on a spare stack. Returns 0 or -ENOMEM. */
static inline int dev_call_with_stack(size_t bytes, void (*function)(void *), void *argument) {
    enum { SPARE_STACK_BYTES = 16 << 20 };
    size_t remaining = hk_stack_remaining();
    if (remaining < bytes || remaining == SIZE_MAX)
        return hk_stack_call(SPARE_STACK_BYTES, function, argument);
    function(argument);
    return 0;
}
