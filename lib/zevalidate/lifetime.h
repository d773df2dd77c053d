/* The checks on destroying an object, and on using one that is destroyed. */
#pragma once

#include "zevalidate/object.h"

/* `recorded` is the command that names it, if the call only submits that. Returns whether to refuse the call. */
bool zev_report_use_after_destroy(const struct zev_call *call, const struct zev_object *object,
                                  const struct zev_origin *recorded);

/* Returns whether to refuse the call. */
bool zev_report_double_destroy(const struct zev_call *call, const struct zev_object *object);

/* Reports if the device may still need the object, which the call is about to reset. */
void zev_check_idle(const struct zev_call *call, struct zev_object *object);

/* Before the driver's part: checks, and marks the object dead, since another thread may get its address at once.
 * Returns the object, held by the call, or NULL if it is unknown or dead. `must_be_idle` is false if the driver will
 * wait for it. */
void *zev_destroy_begin(struct zev_call *call, enum zev_type type, const void *handle, bool must_be_idle);

/* After the driver's part. `object` may be NULL. Returns `result`. */
ze_result_t zev_destroy_end(struct zev_object *object, ze_result_t result);
