/* The graph of blocked commands. An edge leads from each to the next in its stream, and from an event's next signal to
 * the waits for it. The core's order refuses the edge that closes a cycle.
 *
 * A cycle is not yet a deadlock, because the host may still signal one of its events: a ring of queues that pass a
 * token is started that way. It is a deadlock if the ring's own signal would then come second, with no chance of a
 * reset in between. Any other cycle is judged again when the reason for doubt changes, and by hang.c if the host
 * waits for it. */
#include "zevalidate/model.h"
#include "zevalidate/settings.h"

#include <stdlib.h>

static struct hk_order order;
static struct zev_waits due; /* Those whose edge was refused. */

[[gnu::constructor]] static void set_up_order(void) {
    hk_order_init(&order);
}

static void take_off_list(struct zev_wait *wait) {
    if (wait->to_link.le_prev)
        LIST_REMOVE(wait, to_link);
    wait->to_link.le_prev = NULL;
}

void zev_graph_forget(struct zev_wait *wait) {
    take_off_list(wait);
    hk_order_unlink(&wait->from_signal);
}

static void move_to(struct zev_waits *list, struct zev_wait *wait) {
    take_off_list(wait);
    LIST_INSERT_HEAD(list, wait, to_link);
}

static bool awaits_pending_signal(const struct zev_event *event) {
    return !zev_event_lets_pass(event) && event->signals;
}

/* Adds the edge from the next signal of the wait's event, if there is one. Returns false if that is refused. */
static bool link_wait(struct zev_wait *wait) {
    struct zev_event *event = wait->event;
    wait->linked_period = event->period;
    if (!awaits_pending_signal(event)) {
        move_to(&event->unlinked, wait);
        return true;
    }
    take_off_list(wait);
    struct zev_node *signal = event->signals;
    const struct zev_stamp *waiter = &wait->node->stamp;
    return (signal->stamp.timeline == waiter->timeline && signal->stamp.position < waiter->position) ||
           hk_order_link(&order, &wait->from_signal, &signal->vertex, &wait->node->vertex);
}

/* A cycle is not judged until the whole submission is known. Once a stream is in one, its other waits may each close
 * another, at the cost of a search. So they get their edges only when they come to the head. */
static void place(struct zev_wait *wait) {
    struct zev_stream *stream = zev_stream_of(&wait->node->stamp);
    if (stream->refused_at == stream->head->stamp.position && wait->node != stream->head) {
        take_off_list(wait);
        wait->linked_period = wait->event->period - 1;
    } else if (!link_wait(wait)) {
        stream->refused_at = stream->head->stamp.position;
        move_to(&due, wait);
    }
}

static void place_unlinked(struct zev_event *event) {
    while (awaits_pending_signal(event) && !LIST_EMPTY(&event->unlinked))
        place(LIST_FIRST(&event->unlinked));
}

static void reopen_doubts(struct zev_event *event) {
    while (!LIST_EMPTY(&event->doubts))
        move_to(&due, LIST_FIRST(&event->doubts));
}

void zev_graph_add(struct zev_node *node, struct zev_node *previous) {
    hk_order_add(&order, &node->vertex);
    node->from_previous = (struct hk_arc){};
    if (previous)
        hk_order_link(&order, &node->from_previous, &previous->vertex, &node->vertex);
    for (uint32_t i = 0; i < node->wait_count; i++)
        place(&node->waits[i]);
    if (node->effect == ZEV_SIGNALS)
        zev_graph_event_changed(node->target);
}

void zev_graph_remove(struct zev_node *node) {
    hk_order_remove(&node->vertex);
}

void zev_graph_park(struct zev_wait *wait) {
    if (wait->linked_period != wait->event->period)
        place(wait);
}

void zev_graph_event_changed(struct zev_event *event) {
    reopen_doubts(event);
    place_unlinked(event);
}

static struct zev_node *next_on_path(const struct zev_node *node) {
    return (struct zev_node *)hk_order_path_next(&node->vertex);
}

static struct zev_wait *wait_for(struct zev_node *node, const struct zev_event *event) {
    struct zev_wait *wait = node->waits;
    while (wait->event != event)
        wait++;
    return wait;
}

/* The refused edge's path runs with the signals, and a cycle's steps against them. */
static void trace(struct zev_cycle *cycle, struct zev_wait *closing) {
    for (struct zev_node *node = closing->node, *next; (next = next_on_path(node)); node = next)
        if (next->stamp.timeline != node->stamp.timeline)
            zev_cycle_add(cycle, wait_for(next, node->target), node);
    zev_cycle_add(cycle, closing, closing->event->signals);
    for (size_t low = 0, high = cycle->count - 1; low < high; low++, high--) {
        const struct zev_hop hop = cycle->hops[low];
        cycle->hops[low] = cycle->hops[high];
        cycle->hops[high] = hop;
    }
}

/* The streams of the cycle bear `visit`, and the stretch of each that it runs through. */
struct trial {
    uint64_t visit;
    bool is_single;         /* The cycle lies in one stream. */
    bool reaches_further;   /* It also waits for commands beyond those stretches. */
    struct zev_event *gate; /* What holds up the first stream before the cycle, if anything. */
};

static void mark_stretch(const struct trial *trial, const struct zev_stamp *stamp) {
    struct zev_stream *stream = zev_stream_of(stamp);
    if (stream->visit != trial->visit)
        stream->cycle_entry = stream->cycle_exit = stamp->position;
    stream->visit = trial->visit;
    stream->cycle_entry = HK_MIN(stream->cycle_entry, stamp->position);
    stream->cycle_exit = HK_MAX(stream->cycle_exit, stamp->position);
}

/* Whether a node cannot run until the cycle does. */
static bool is_held_by_cycle(struct trial *trial, const struct zev_node *node) {
    const uint64_t walk = zev_streams_new_visit();
    while (node) {
        struct zev_stream *stream = zev_stream_of(&node->stamp);
        if (stream->visit == trial->visit) {
            trial->reaches_further |= node->stamp.position > stream->cycle_exit;
            return node->stamp.position >= stream->cycle_entry;
        }
        if (stream->visit == walk)
            break;
        stream->visit = walk;
        trial->reaches_further = true;
        node = zev_stream_obstacle(stream)->event->signals;
    }
    return false;
}

/* An event outside the cycle can hold up one part of it while the host lets another run, watches, and resets.
 * One gate before all of its parts cannot. */
static struct zev_event *outside_obstacle(struct trial *trial, const struct zev_stream *stream, bool is_first) {
    struct zev_event *gate = NULL;
    for (const struct zev_node *node = stream->head; node && node->stamp.position <= stream->cycle_exit;
         node = node->next) {
        const bool is_before = node->stamp.position < stream->cycle_entry;
        for (uint32_t i = node->waits_passed; i < node->wait_count && !(is_before && trial->is_single); i++) {
            struct zev_event *event = node->waits[i].event;
            if (zev_event_lets_pass(event) || event == gate || is_held_by_cycle(trial, event->signals))
                continue;
            if (!is_before || gate)
                return event;
            gate = event;
        }
    }
    if (is_first)
        trial->gate = gate;
    if (gate == trial->gate)
        return NULL;
    return gate ? gate : trial->gate;
}

/* Whether something other than the cycle can signal the event, or a reset can come before the cycle's own signal. */
static bool has_way_out(struct trial *trial, const struct zev_event *event) {
    for (const struct zev_node *reset = event->resets; reset;) {
        const struct zev_stream *stream = zev_stream_of(&reset->stamp);
        if (trial->reaches_further || (stream->visit == trial->visit && reset->stamp.position <= stream->cycle_exit))
            return true;
        reset = reset->later_effect == event->resets ? NULL : reset->later_effect;
    }
    for (const struct zev_node *signal = event->signals; signal;) {
        if (!is_held_by_cycle(trial, signal))
            return true;
        signal = signal->later_effect == event->signals ? NULL : signal->later_effect;
    }
    return false;
}

/* The event whose next change may make the cycle a deadlock, or NULL if it is one now. */
static struct zev_event *reason_for_doubt(const struct zev_cycle *cycle) {
    struct trial trial = {.visit = zev_streams_new_visit(), .is_single = cycle->count == 1};
    for (size_t i = 0; i < cycle->count; i++) {
        struct zev_event *event = cycle->hops[i].wait->event;
        if (zev_event_lets_pass(event) || event->uncertain || event->explained)
            return event;
        mark_stretch(&trial, &cycle->hops[i].wait->node->stamp);
        mark_stretch(&trial, &cycle->hops[i].signal->stamp);
    }
    for (size_t i = 0; i < cycle->count; i++) {
        const struct zev_stamp *waiter = &cycle->hops[i].wait->node->stamp;
        if (waiter->position != zev_stream_of(waiter)->cycle_entry)
            continue;
        struct zev_event *obstacle = outside_obstacle(&trial, zev_stream_of(waiter), i == 0);
        if (obstacle)
            return obstacle;
    }
    for (size_t i = 0; i < cycle->count; i++)
        if (has_way_out(&trial, cycle->hops[i].wait->event))
            return cycle->hops[i].wait->event;
    return NULL;
}

static void judge(struct zev_wait *closing) {
    struct zev_cycle cycle = {};
    trace(&cycle, closing);
    struct zev_event *doubt = reason_for_doubt(&cycle);
    if (doubt)
        move_to(&doubt->doubts, closing);
    else
        zev_deadlock_report(&cycle);
    free(cycle.hops);
}

void zev_graph_judge(void) {
    while (!LIST_EMPTY(&due)) {
        struct zev_wait *wait = LIST_FIRST(&due);
        if (!link_wait(wait) && zev_settings.events)
            judge(wait);
    }
}
