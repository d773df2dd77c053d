/* Allocations, found by any pointer into them. */
#pragma once

#include "zevalidate/object.h"

/* Like zev_call_find, for any pointer into an allocation. Freed memory is reported, but the call is not refused. */
struct zev_object *zev_call_find_memory(struct zev_call *call, const void *pointer);

/* Gives the driver what has been held back of a context that is about to go. */
void zev_memory_flush(ze_context_handle_t context);

/* For fork. */
void zev_memory_lock(void);
void zev_memory_unlock(void);
