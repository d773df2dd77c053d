/* A context: the owner of memory, and the parent of every other object. */
#pragma once

#include "device/memory/allocations.h"
#include "zert/driver.h"
#include "zert/virtual.h"

struct zert_context {
    struct hk_object base;
    struct dev_allocations allocations;
    _Atomic uint64_t frees; /* While it stays the same, so does the extent of a pointer into an allocation. */
    struct zert_reservations reservations;
    /* A command failed after its call had returned. Later ones still run, so that nothing waits for ever. */
    atomic_bool lost;
};

extern struct hk_type zert_context_type;

/* What a call that has waited for commands returns. */
static inline ze_result_t zert_context_status(const struct zert_context *context) {
    if (atomic_load_explicit(&context->lost, memory_order_relaxed))
        return zert_fail(ZE_RESULT_ERROR_DEVICE_LOST, "a command of this context has failed");
    return ZE_RESULT_SUCCESS;
}

/* Refuses NULL, and bytes that run past the end of the allocation in which they start. */
ze_result_t zert_context_check_range(struct zert_context *context, const char *name, const void *pointer, size_t size);
