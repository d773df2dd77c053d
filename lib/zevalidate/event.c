/* The states of an event, and the races between its signals, resets and waits. */
#include "zevalidate/hang.h"
#include "zevalidate/model.h"
#include "zevalidate/settings.h"

static void destroy_event(struct hk_object *object) {
    struct zev_event *event = (struct zev_event *)object;
    zev_clock_release(&event->signal.clock);
    zev_clock_release(&event->reset.clock);
    zev_unref((struct zev_object *)event->successor);
}

[[gnu::constructor]] static void extend_types(void) {
    zev_type_extend(ZEV_EVENT, sizeof(struct zev_event), destroy_event);
    zev_type_extend(ZEV_FENCE, sizeof(struct zev_event), destroy_event);
}

/* Two calls that should be ordered the other way round, or have a third between them. */
struct clash {
    const char *summary;
    const char *first_role, *second_role;
    bool is_note;
};

static const struct clash second_signal = {"is signaled again without a reset", "signaled again by",
                                           "signaled before by", false};
static const struct clash early_signal = {"can be signaled before it is reset", "signaled by",
                                          "nothing orders that after the reset by", false};
static const struct clash early_reset = {"can be reset before a waiter has seen its signal", "reset by",
                                         "nothing orders that after the wait of", false};
static const struct clash lost_signal = {"can be reset before or after its signal", "reset by",
                                         "nothing orders that after the signal of", false};
static const struct clash stale_signal = {"may still have an earlier signal when it is awaited", "awaited by",
                                          "nothing orders that after the reset by", true};

static void report(const struct clash *clash, const struct zev_event *event, const struct zev_stamp *first,
                   const struct zev_stamp *second) {
    if (!zev_settings.events || event->object.type == ZEV_FENCE || event->counter_based || event->exposed ||
        event->uncertain || event->explained)
        return;
    struct hk_finding *finding;
    if (clash->is_note ? !zev_note_begin(&finding, first->origin.site)
                       : !zev_fault_begin(&finding, ZEV_EVENT_REUSE, first->origin.site, second->origin.site))
        return;
    hk_finding_line(finding, NULL, "%s %s", zev_name(&event->object).text, clash->summary);
    zev_describe_origin(finding, clash->first_role, &first->origin);
    zev_describe_origin(finding, clash->second_role, &second->origin);
    zev_describe_object(finding, &event->object);
    hk_finding_end(finding);
}

static bool races_with_reset(const struct zev_event *event, const struct zev_stamp *stamp) {
    return event->reset_ended_signal && !zev_precedes(&event->reset.stamp, stamp->timeline);
}

struct zev_event *zev_event_for_signal(struct zev_event *event, bool runs_now) {
    struct zev_event *current = zev_event_current(event);
    if (!event->counter_based || (runs_now && current->signaled && LIST_EMPTY(&current->waits)))
        return current;
    struct zev_event *twin = zev_object_twin(&event->object);
    twin->counter_based = true;
    twin->exposed = current->exposed;
    zev_unref((struct zev_object *)event->successor);
    return event->successor = twin;
}

void zev_event_pass(struct zev_event *event, const struct zev_stamp *waiter) {
    /* Such a wait was recorded for a signal that is submitted after it, and a driver may bind the two. */
    if (event->counter_based && !event->signal.stamp.origin.hook && waiter->origin.submitted_at)
        event->exposed = true;
    if (zev_settings.potential && races_with_reset(event, waiter) && LIST_EMPTY(&event->waits))
        report(&stale_signal, event, waiter, &event->reset.stamp);
    zev_timeline_join(waiter->timeline, &event->signal);
    zev_uses_add(&event->object.uses, waiter);
}

void zev_event_missed(struct zev_event *event, const struct zev_stamp *waiter) {
    if (races_with_reset(event, waiter))
        report(&early_reset, event, &event->reset.stamp, waiter);
}

static void change_state(struct zev_event *event, bool signaled) {
    event->signaled = signaled;
    event->period++;
    if (signaled) {
        zev_hang_dismiss(event);
        zev_streams_wake(event);
    }
    zev_graph_event_changed(event);
}

void zev_event_signal(struct zev_event *event, const struct zev_stamp *signaler) {
    if (event->deadlock)
        zev_deadlock_end(event, signaler->timeline);
    if (event->signaled)
        report(&second_signal, event, signaler, &event->signal.stamp);
    else if (!zev_precedes(&event->reset.stamp, signaler->timeline))
        report(&early_signal, event, signaler, &event->reset.stamp);
    zev_mark_set(&event->signal, signaler);
    change_state(event, true);
}

/* A waiter behind some other obstacle may be meant for a later signal. It is not if the host ends a signal that no
 * command has used, with no other on its way. */
static const struct zev_stamp *overtaken_waiter(const struct zev_event *event, const struct zev_stamp *resetter) {
    if (event->object.uses.first.timeline)
        return zev_uses_unordered(&event->object.uses, resetter->timeline);
    if (!resetter->timeline && !event->signals && !LIST_EMPTY(&event->waits))
        return &LIST_FIRST(&event->waits)->node->stamp;
    return NULL;
}

void zev_event_reset(struct zev_event *event, const struct zev_stamp *resetter) {
    if (event->counter_based)
        return;
    const struct zev_stamp *waiter = event->signaled ? overtaken_waiter(event, resetter) : NULL;
    if (waiter)
        report(&early_reset, event, resetter, waiter);
    else if (event->signaled && resetter->timeline && !zev_precedes(&event->signal.stamp, resetter->timeline))
        report(&lost_signal, event, resetter, &event->signal.stamp);
    event->reset_ended_signal = event->signaled && !event->uncertain;
    event->uncertain = event->explained = false;
    if (event->object.type == ZEV_EVENT)
        zev_uses_clear(&event->object.uses);
    zev_mark_set(&event->reset, resetter);
    change_state(event, false);
}

void zev_event_expose(struct zev_event *event) {
    event = zev_event_current(event);
    event->exposed = true;
    zev_retire(event->signal.stamp.timeline, event->signal.stamp.position, event->signal.clock);
    zev_hang_dismiss(event);
    zev_streams_wake(event);
    zev_graph_event_changed(event);
}

void zev_event_observe(struct zev_event *event) {
    if (event->signals) {
        zev_stream_force(zev_stream_of(&event->signals->stamp), event->signals->stamp.position);
    } else {
        event->uncertain = true;
        change_state(event, true);
    }
}

const struct zev_stamp *zev_event_user(const struct zev_event *event) {
    if (event->counter_based || event->exposed)
        return NULL;
    if (!LIST_EMPTY(&event->waits))
        return &LIST_FIRST(&event->waits)->node->stamp;
    if (event->signals || event->resets)
        return event->signals ? &event->signals->stamp : &event->resets->stamp;
    if (!zev_is_retired(&event->reset.stamp))
        return &event->reset.stamp;
    if (!zev_is_retired(&event->signal.stamp))
        return &event->signal.stamp;
    return zev_uses_unordered(&event->object.uses, NULL);
}
