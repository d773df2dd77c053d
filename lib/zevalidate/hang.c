/* A blocked wait is followed from stream to stream, to an event that nothing signals or round a cycle. The host may
 * still signal it, so that is only a suspicion: printed once the wait has stalled or the event is gone, and withdrawn
 * if the signal comes. A thread of ours keeps the time for waits that are inside the driver. */
#include "zevalidate/hang.h"

#include "zevalidate/settings.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum : uint64_t {
    MILLISECOND = 1000000,
    TICK = 100 * MILLISECOND,
    SUSPECT_AFTER = 200 * MILLISECOND, /* From then on the launcher can explain a process that is killed. */
    LONG_TIMEOUT = 500 * MILLISECOND,  /* A shorter one is usually a poll. */
    LONGEST_GAP = 500 * MILLISECOND,   /* Between polls that count as one wait. */
};

static LIST_HEAD(, zev_host_wait) blocked_waits;
static unsigned hopeful_waits; /* Those that will end. Their threads may go on to signal something. */
static bool has_watchdog;

struct cause {
    struct zev_event *event;       /* NULL: nothing is blocked. */
    const struct zev_wait *waiter; /* The last on the way there, or NULL. */
    struct zev_stream *in_cycle;
};

static struct cause find_cause(struct zev_event *event, const struct zev_wait *waiter) {
    const uint64_t visit = zev_streams_new_visit();
    while (event->signals && !event->explained) {
        struct zev_stream *stream = zev_stream_of(&event->signals->stamp);
        waiter = zev_stream_obstacle(stream);
        event = waiter->event;
        if (stream->visit == visit)
            return (struct cause){event, waiter, stream};
        stream->visit = visit;
    }
    return (struct cause){event, waiter, NULL};
}

static struct cause cause_of_stream(const struct zev_stream *stream) {
    if (!stream->head)
        return (struct cause){};
    return find_cause(zev_stream_obstacle(stream)->event, zev_stream_obstacle(stream));
}

static struct cause cause_of_wait(const struct zev_host_wait *wait) {
    if (wait->event)
        return zev_event_lets_pass(wait->event) ? (struct cause){} : find_cause(wait->event, NULL);
    if (wait->stream)
        return wait->stream->passed < wait->submitted ? cause_of_stream(wait->stream) : (struct cause){};
    for (const struct zev_stream *stream = LIST_FIRST(&zev_streams); stream; stream = LIST_NEXT(stream, all))
        if (stream->head && stream->device == wait->device)
            return cause_of_stream(stream);
    return (struct cause){};
}

static struct zev_stream *stream_behind(const struct zev_stream *stream) {
    return zev_stream_of(&zev_stream_obstacle(stream)->event->signals->stamp);
}

/* Wherever a cycle is entered, its suspicion rests on the same event. */
static struct cause settle_on_one(struct cause cause) {
    const struct zev_stream *stream = cause.in_cycle;
    while (stream) {
        struct zev_event *event = zev_stream_obstacle(stream)->event;
        if (event->object.serial < cause.event->object.serial)
            cause.event = event;
        stream = stream_behind(stream) == cause.in_cycle ? NULL : stream_behind(stream);
    }
    return cause;
}

static struct hk_finding *suspect_cycle(const struct zev_stream *first, const struct zev_event *event) {
    struct zev_cycle cycle = {};
    const struct zev_stream *stream = first;
    do {
        struct zev_wait *wait = zev_stream_obstacle(stream);
        zev_cycle_add(&cycle, wait, wait->event->signals);
        stream = stream_behind(stream);
    } while (stream != first);
    struct hk_finding *finding = zev_cycle_report(&cycle, event);
    free(cycle.hops);
    return finding;
}

static struct hk_finding *suspect_event(struct cause cause, const char *role, const struct zev_origin *occasion) {
    const struct zev_event *event = cause.event;
    const struct zev_origin *waiter = cause.waiter ? &cause.waiter->node->stamp.origin : occasion;
    struct hk_finding *finding;
    /* Each event's suspicion is withdrawn by itself, so none may stand for another. */
    const struct hk_finding_key key = {{waiter->site, event->object.foreign.object.site, event}};
    if (!hk_finding_begin(&finding, HK_SUSPICION, zev_kind_name(ZEV_NEVER_SIGNALED), key))
        return finding;
    hk_finding_line(finding, NULL, "nothing that was submitted signals %s", zev_name(&event->object).text);
    zev_describe_origin(finding, "awaited by", waiter);
    if (cause.waiter && occasion)
        zev_describe_origin(finding, role, occasion);
    if (event->reset.stamp.origin.hook)
        zev_describe_origin(finding, "last reset by", &event->reset.stamp.origin);
    zev_describe_object(finding, &event->object);
    hk_finding_end(finding);
    return finding;
}

static void suspect(struct cause cause, const char *role, const struct zev_origin *occasion) {
    cause.event->is_missed = true;
    if (zev_settings.events && !cause.event->suspicion && !cause.event->explained && !cause.event->uncertain)
        cause.event->suspicion =
            cause.in_cycle ? suspect_cycle(cause.in_cycle, cause.event) : suspect_event(cause, role, occasion);
}

void zev_hang_confirm(struct zev_event *event) {
    if (event->suspicion) {
        hk_finding_show(event->suspicion);
        event->explained = true;
    }
    if (event->object.dead) /* Nothing can withdraw it now. */
        event->suspicion = NULL;
}

void zev_hang_withdraw(struct zev_event *event) {
    event->is_missed = false;
    event->awaited_since = 0;
    if (!event->suspicion)
        return;
    char *reason = hk_format("%s has been signaled after all", zev_name(&event->object).text);
    hk_finding_withdraw(event->suspicion, reason);
    free(reason);
    event->suspicion = NULL;
    event->explained = false;
}

bool zev_hang_examine(struct zev_stream *stream, const struct zev_origin *occasion) {
    const struct cause cause = settle_on_one(cause_of_stream(stream));
    if (!cause.event)
        return false;
    suspect(cause, "still so at", occasion);
    return cause.event->explained;
}

/* The host is still waiting, or has just given up. The time counts for the cause, since another thread may be removing
 * one cause after another. */
static void keep_time(const struct zev_host_wait *wait, bool timed_out) {
    const struct cause cause = settle_on_one(cause_of_wait(wait));
    struct zev_event *event = cause.event;
    if (!event)
        return;
    const uint64_t now = hk_now_ns();
    if (!event->awaited_since || now - event->awaited_last > LONGEST_GAP)
        event->awaited_since = now;
    event->awaited_last = now;
    event->is_missed = true;
    const uint64_t waited = now - event->awaited_since;
    const bool stalled = waited >= zev_settings.stall_ns;
    /* Asking whether an event is set, which no command waits for, is how a flag is read. */
    const bool may_be_flag = !wait->timeout_ns && !cause.waiter;
    if (timed_out || stalled || (waited >= SUSPECT_AFTER && !may_be_flag))
        suspect(cause, "which holds up", &wait->origin);
    if (!hopeful_waits && (stalled || (timed_out && wait->timeout_ns >= LONG_TIMEOUT && waited >= SUSPECT_AFTER)))
        zev_hang_confirm(event);
}

/* Ends when nobody is waiting. */
static void *watch(void *) {
    for (bool needed = true; needed;) {
        usleep(TICK / 1000);
        zev_model_lock();
        needed = has_watchdog = zev_settings.model && !LIST_EMPTY(&blocked_waits);
        for (struct zev_host_wait *wait = LIST_FIRST(&blocked_waits); needed && wait; wait = LIST_NEXT(wait, siblings))
            keep_time(wait, false);
        zev_model_unlock();
    }
    return NULL;
}

static void start_watchdog(void) {
    pthread_attr_t attributes;
    sigset_t all;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setsigmask_np(&attributes, &all);
    pthread_t thread;
    has_watchdog = pthread_create(&thread, &attributes, watch, NULL) == 0;
    pthread_attr_destroy(&attributes);
}

void zev_hang_after_fork(void) {
    LIST_INIT(&blocked_waits);
    hopeful_waits = 0;
    has_watchdog = false;
}

void zev_host_wait_begin(struct zev_host_wait *wait, const struct zev_call *call) {
    wait->is_active = zev_settings.model && (wait->event || wait->stream || wait->device);
    if (!wait->is_active)
        return;
    wait->origin = zev_origin_of(call);
    zev_model_lock();
    if (wait->event) {
        wait->event = zev_ref(&zev_event_current(wait->event)->object);
        /* While a reset may be on its way, finding the event signaled is no surprise. */
        wait->period = wait->event->period - !zev_is_retired(&wait->event->reset.stamp);
        if (wait->timeout_ns && !wait->event->signaled && !wait->event->signals)
            zev_event_missed(wait->event, &(struct zev_stamp){.origin = wait->origin});
    } else if (wait->stream) {
        wait->submitted = wait->stream->submitted;
        wait->accepted = wait->stream->accepted;
    }
    wait->is_blocked = wait->timeout_ns && cause_of_wait(wait).event;
    if (wait->is_blocked) {
        LIST_INSERT_HEAD(&blocked_waits, wait, siblings);
        if (!has_watchdog && zev_settings.events)
            start_watchdog();
    } else if (wait->timeout_ns) {
        hopeful_waits++;
    }
    zev_model_unlock();
}

static void learn_from_success(const struct zev_host_wait *wait) {
    struct zev_event *event = wait->event;
    if (event) {
        if (!zev_event_lets_pass(event) && event->period == wait->period)
            zev_event_observe(event);
        zev_retire(event->signal.stamp.timeline, event->signal.stamp.position, event->signal.clock);
    } else if (wait->stream) {
        zev_stream_force(wait->stream, wait->accepted);
        zev_stream_retire(wait->stream, wait->submitted);
    } else {
        /* Those of its sub-devices are not told apart. */
        for (struct zev_stream *stream = LIST_FIRST(&zev_streams); stream; stream = LIST_NEXT(stream, all))
            zev_stream_retire(stream, stream->submitted);
    }
}

static void learn_from_not_ready(const struct zev_host_wait *wait) {
    const struct zev_event *event = wait->event;
    /* An event that was signaled and no longer is has been reset. */
    if (event && event->reset_ended_signal && !event->signaled && zev_is_retired(&event->signal.stamp))
        zev_retire(event->reset.stamp.timeline, event->reset.stamp.position, event->reset.clock);
    keep_time(wait, wait->timeout_ns != 0);
}

ze_result_t zev_host_wait_end(struct zev_host_wait *wait, ze_result_t result) {
    if (!wait->is_active)
        return result;
    zev_model_lock();
    if (wait->is_blocked)
        LIST_REMOVE(wait, siblings);
    else if (wait->timeout_ns)
        hopeful_waits--;
    if (result == ZE_RESULT_NOT_READY)
        learn_from_not_ready(wait);
    else if (result == ZE_RESULT_SUCCESS)
        learn_from_success(wait);
    zev_model_unlock();
    zev_unref((struct zev_object *)wait->event);
    return result;
}
