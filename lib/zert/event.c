/* The state of events. No step is finished or released under an event's lock, since that may run others. */
#include "zert/event.h"

#include <utlist.h>

struct hk_type zert_event_type = {.name = "event", .size = sizeof(struct zert_event)};

struct zert_event *zert_event_create(struct hk_type *type, struct hk_object *parent, struct zert_context *context,
                                     const void *site) {
    struct zert_event *event = hk_object_create(type, parent, site);
    if (event) {
        event->context = context;
        event->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    }
    return event;
}

static void unref_step(struct zert_step *step) {
    if (step)
        hk_object_unref(&step->base);
}

/* Needs the lock. Returns the former signaler, whose reference is now the caller's. */
static struct zert_step *replace_signaler(struct zert_event *event, struct zert_step *signaler) {
    struct zert_step *former = event->signaler;
    event->signaler = signaler;
    if (signaler)
        hk_object_ref(&signaler->base);
    return former;
}

void zert_event_expect(struct zert_event *event, struct zert_step *signaler) {
    pthread_mutex_lock(&event->lock);
    struct zert_step *former = event->counter_based || !event->signaler ? replace_signaler(event, signaler) : NULL;
    if (event->counter_based)
        atomic_store_explicit(&event->signaled, false, memory_order_relaxed);
    pthread_mutex_unlock(&event->lock);
    unref_step(former);
}

/* A released step may signal in turn. Its waiters then join the list, so that a chain needs no deep stack. */
static void release_waiters(struct zert_step *waiters) {
    static thread_local struct zert_step *pending;
    static thread_local bool releasing;
    LL_CONCAT2(waiters, pending, next_waiter);
    pending = waiters;
    if (releasing)
        return;
    releasing = true;
    while (pending) {
        struct zert_step *waiter = pending;
        pending = waiter->next_waiter;
        hk_node_finish(&waiter->node, 0);
    }
    releasing = false;
}

void zert_event_signal(struct zert_event *event, const struct zert_step *signaler, ze_kernel_timestamp_data_t times) {
    struct zert_step *waiters = NULL;
    pthread_mutex_lock(&event->lock);
    const bool is_latest = !signaler || signaler == event->signaler;
    struct zert_step *former = is_latest ? replace_signaler(event, NULL) : NULL;
    if (is_latest || !event->counter_based) {
        event->times = times;
        atomic_store_explicit(&event->signaled, true, memory_order_release);
        waiters = event->waiters;
        event->waiters = NULL;
        for (struct zert_step *waiter = waiters; waiter; waiter = waiter->next_waiter)
            waiter->previous_waiter = NULL;
    }
    pthread_mutex_unlock(&event->lock);
    unref_step(former);
    if (waiters)
        release_waiters(waiters);
}

void zert_event_reset(struct zert_event *event) {
    atomic_store_explicit(&event->signaled, false, memory_order_release);
}

struct zert_step *zert_event_bind(struct zert_event *event) {
    if (!event->counter_based)
        return NULL;
    pthread_mutex_lock(&event->lock);
    struct zert_step *signaler = event->signaler;
    if (signaler)
        hk_object_ref(&signaler->base);
    pthread_mutex_unlock(&event->lock);
    return signaler;
}

bool zert_event_park(struct zert_event *event, struct zert_step *waiter) {
    pthread_mutex_lock(&event->lock);
    const bool parks = !zert_event_is_signaled(event);
    if (parks && waiter->urgent)
        DL_PREPEND2(event->waiters, waiter, previous_waiter, next_waiter);
    else if (parks)
        DL_APPEND2(event->waiters, waiter, previous_waiter, next_waiter);
    pthread_mutex_unlock(&event->lock);
    return parks;
}

/* False if a signal has taken the waiter off the list, and so will finish it. */
static bool unpark(struct zert_event *event, struct zert_step *waiter) {
    pthread_mutex_lock(&event->lock);
    const bool parked = waiter->previous_waiter;
    if (parked)
        DL_DELETE2(event->waiters, waiter, previous_waiter, next_waiter);
    pthread_mutex_unlock(&event->lock);
    return parked;
}

static void help_signaler(struct zert_event *event, struct zert_step *waiter) {
    pthread_mutex_lock(&event->lock);
    if (event->signaler)
        hk_node_set_group(&waiter->node, event->signaler->scope.group, event->signaler->scope.rank, true);
    pthread_mutex_unlock(&event->lock);
}

static ze_result_t wait_for_signal(struct zert_event *event, uint64_t timeout_ns) {
    struct zert_step *waiter = zert_step_create(NULL);
    if (!waiter)
        return zert_no_memory();
    help_signaler(event, waiter);
    const bool parked = zert_event_park(event, waiter);
    const bool timed_out = parked && !zert_step_wait(waiter, timeout_ns) && unpark(event, waiter);
    if (!parked || timed_out)
        hk_node_finish(&waiter->node, 0);
    unref_step(waiter);
    return timed_out ? ZE_RESULT_NOT_READY : zert_context_status(event->context);
}

ze_result_t zert_event_wait(struct zert_event *event, uint64_t timeout_ns) {
    if (zert_event_is_signaled(event))
        return zert_context_status(event->context);
    if (!timeout_ns) {
        hk_polled_in_vain();
        return ZE_RESULT_NOT_READY;
    }
    struct zert_step *signaler = zert_event_bind(event);
    if (!signaler)
        return wait_for_signal(event, timeout_ns);
    const bool ended = zert_step_wait(signaler, timeout_ns);
    unref_step(signaler);
    return ended ? zert_context_status(event->context) : ZE_RESULT_NOT_READY;
}

ze_kernel_timestamp_result_t zert_event_timestamp(struct zert_event *event) {
    pthread_mutex_lock(&event->lock);
    const ze_kernel_timestamp_result_t result = {.global = event->times, .context = event->times};
    pthread_mutex_unlock(&event->lock);
    return result;
}

ze_result_t zert_event_check_timed(const struct zert_event *event) {
    if (!event->timed)
        return zert_fail(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT, "event %p was not created with timestamps",
                         (const void *)event);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_event_check_ordinary(const struct zert_event *event) {
    return event->counter_based ? zert_unsupported("resetting a counter-based event, or signaling it from the host,")
                                : ZE_RESULT_SUCCESS;
}
