/* Events and fences, which are one thing here: a flag, and the steps that are parked until it is set.
 *
 * An ordinary event may be reset by any queue, so a wait looks at it only when its turn comes. A counter-based event
 * stands for the latest signal that was submitted, so a wait binds to that signal's step at once. A fence is a
 * counter-based event that starts clear, and that the host may clear again. */
#pragma once

#include "zert/context.h"
#include "zert/step.h"

struct zert_event {
    struct hk_object base; /* The parent is its pool or its context. */
    struct zert_context *context;
    bool counter_based;
    bool timed;
    uint32_t counter_based_flags;
    ze_event_scope_flags_t signal_scope;
    ze_event_scope_flags_t wait_scope;

    pthread_mutex_t lock;
    atomic_bool signaled;
    /* A step that will signal it: the latest for a counter-based event, and else the first, which a waiter can help. */
    struct zert_step *signaler;
    struct zert_step *waiters;
    ze_kernel_timestamp_data_t times;
};

extern struct hk_type zert_event_type;

/* `type` is that of events or of fences. NULL if there is no memory. */
struct zert_event *zert_event_create(struct hk_type *type, struct hk_object *parent, struct zert_context *context,
                                     const void *site);

static inline bool zert_event_is_signaled(const struct zert_event *event) {
    return atomic_load_explicit(&event->signaled, memory_order_acquire);
}

/* Says that a step, which is about to be submitted, will signal the event. */
void zert_event_expect(struct zert_event *event, struct zert_step *signaler);

/* `signaler` is the step that was expected, or NULL for a signal that did not have to wait its turn. */
void zert_event_signal(struct zert_event *event, const struct zert_step *signaler, ze_kernel_timestamp_data_t times);

void zert_event_reset(struct zert_event *event);

/* The step that a counter-based event stands for, with a reference. NULL if that is over, and for an ordinary event. */
struct zert_step *zert_event_bind(struct zert_event *event);

/* Has the next signal finish the step. False, with nothing done, if the event is signaled now. */
bool zert_event_park(struct zert_event *event, struct zert_step *waiter);

/* The whole of zeEventHostSynchronize and zeFenceHostSynchronize, once the handle is checked. */
ze_result_t zert_event_wait(struct zert_event *event, uint64_t timeout_ns);

ze_kernel_timestamp_result_t zert_event_timestamp(struct zert_event *event);

/* Refuses an event whose pool did not ask for timestamps. */
ze_result_t zert_event_check_timed(const struct zert_event *event);

/* Refuses a counter-based event, which only a command's signal can change. */
ze_result_t zert_event_check_ordinary(const struct zert_event *event);
