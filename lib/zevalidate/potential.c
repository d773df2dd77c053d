/* A second graph, of recorded commands. Each period of an event is a vertex between its signal and its waits, so that
 * these may be recorded in either order. A recorded reset, a second signal or a reset by the host starts the next. */
#include "zevalidate/potential.h"

#include <stdlib.h>

enum { MAX_PRINTED_EVENTS = 16 };

struct edge {
    struct hk_arc arc;
    struct zev_sketch *period;
};

struct zev_sketch {
    struct hk_vertex vertex;
    /* A period: */
    struct zev_event *event;
    uint32_t references;
    bool has_signal;
    /* A command: */
    struct zev_origin origin;
    struct zev_sketch *previous; /* In its list. */
    struct hk_arc from_previous;
    uint32_t edge_count;
    struct edge edges[];
};

static struct hk_order order;

[[gnu::constructor]] static void set_up_order(void) {
    hk_order_init(&order);
}

static struct zev_sketch *add_vertex(uint32_t edges) {
    struct zev_sketch *sketch = hk_allocated(calloc(1, sizeof *sketch + (edges * sizeof *sketch->edges)));
    hk_order_add(&order, &sketch->vertex);
    return sketch;
}

/* Joins a command to the event's period, by its signal or by a wait. Returns false if that closes a cycle. */
static bool join(struct zev_sketch *command, struct zev_event *event, bool signals) {
    if (!event->sketch) {
        event->sketch = add_vertex(0);
        event->sketch->event = zev_ref(&event->object);
    }
    struct zev_sketch *period = event->sketch;
    period->references++;
    period->has_signal |= signals;
    struct edge *edge = &command->edges[command->edge_count++];
    edge->period = period;
    return signals ? hk_order_link(&order, &edge->arc, &command->vertex, &period->vertex)
                   : hk_order_link(&order, &edge->arc, &period->vertex, &command->vertex);
}

static void release_period(struct zev_sketch *period) {
    if (--period->references)
        return;
    if (period->event->sketch == period)
        zev_sketch_end_period(period->event);
    zev_unref(&period->event->object);
    hk_order_remove(&period->vertex);
    free(period);
}

static void note_cycle(const struct zev_sketch *command, const struct zev_sketch *period) {
    struct hk_finding *note;
    if (!zev_note_begin(&note, command->origin.site))
        return;
    hk_finding_line(note, NULL, "potential deadlock, if these recorded commands are submitted as they are");
    unsigned printed = 0;
    for (const struct hk_vertex *vertex = &period->vertex; vertex && printed < MAX_PRINTED_EVENTS;
         vertex = hk_order_path_next(vertex)) {
        const struct zev_event *event = ((const struct zev_sketch *)vertex)->event;
        if (!event)
            continue;
        char *role = hk_format("%s is awaited, ahead of the next signal, by", zev_name(&event->object).text);
        zev_describe_origin(note, role, &((const struct zev_sketch *)hk_order_path_next(vertex))->origin);
        free(role);
        printed++;
    }
    zev_describe_origin(note, "the cycle is closed by the signal of", &command->origin);
    hk_finding_end(note);
}

static bool takes_part(const struct zev_event *event) {
    return !event->counter_based && !event->exposed;
}

void zev_sketch_add(struct zev_list *list, const struct zev_command *command, struct zev_object *const *events) {
    if (!command->wait_count && !command->target)
        return;
    zev_model_lock();
    struct zev_sketch *sketch = add_vertex(command->wait_count + 1);
    sketch->origin =
        (struct zev_origin){command->hook, command->site, .thread = command->thread, .list = list->queue.object.number};
    if (list->sketch)
        hk_order_link(&order, &sketch->from_previous, &list->sketch->vertex, &sketch->vertex);
    sketch->previous = list->sketch;
    list->sketch = sketch;
    for (uint32_t i = 0; i < command->wait_count; i++) {
        struct zev_event *event = (struct zev_event *)events[i];
        if (takes_part(event) && !event->signaled && !event->signals)
            join(sketch, event, false);
    }
    struct zev_event *target = command->target;
    if (target && (command->effect == ZEV_RESETS || (target->sketch && target->sketch->has_signal)))
        zev_sketch_end_period(target);
    if (target && command->effect == ZEV_SIGNALS && takes_part(target) && !join(sketch, target, true))
        note_cycle(sketch, target->sketch);
    zev_model_unlock();
}

void zev_sketch_discard(struct zev_list *list) {
    while (list->sketch) {
        struct zev_sketch *sketch = list->sketch;
        list->sketch = sketch->previous;
        hk_order_remove(&sketch->vertex);
        for (uint32_t i = 0; i < sketch->edge_count; i++)
            release_period(sketch->edges[i].period);
        free(sketch);
    }
}
