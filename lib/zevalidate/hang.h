/* Waits of the host, and why one does not end. */
#pragma once

#include "zevalidate/model.h"

/* Set one of the first three, and the time-out. The rest is private. */
struct zev_host_wait {
    struct zev_event *event;
    struct zev_stream *stream;
    const void *device;
    uint64_t timeout_ns;
    struct zev_origin origin;
    uint64_t submitted, accepted;
    uint32_t period;
    bool is_active;
    bool is_blocked; /* By the model, when it began. */
    LIST_ENTRY(zev_host_wait) siblings;
};

/* Around the driver's part. They take the model's lock. The second returns `result`. */
void zev_host_wait_begin(struct zev_host_wait *wait, const struct zev_call *call);
ze_result_t zev_host_wait_end(struct zev_host_wait *wait, ze_result_t result);

/* The rest need the model's lock. */

/* If `stream` is blocked, suspects the cause. `occasion` is the call that gives up on it, or NULL at exit.
 * Returns whether the cause had been printed before. */
bool zev_hang_examine(struct zev_stream *stream, const struct zev_origin *occasion);

/* Prints what is suspected of the event, because a wait for it has stalled or it is gone. */
void zev_hang_confirm(struct zev_event *event);

void zev_hang_withdraw(struct zev_event *event);

/* The event is signaled after all, or will be. */
static inline void zev_hang_dismiss(struct zev_event *event) {
    if (event->is_missed)
        zev_hang_withdraw(event);
}

void zev_hang_after_fork(void);
