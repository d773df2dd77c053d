/* Runs each stream as far as its waits allow. */
#include "zevalidate/hang.h"
#include "zevalidate/model.h"

#include <pthread.h>
#include <stdlib.h>

struct zev_streams zev_streams;
static struct zev_streams spare;
static struct zev_streams runnable;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

uint64_t zev_streams_new_visit(void) {
    static uint64_t last;
    return ++last;
}

struct zev_stream *zev_stream_open(const struct zev_object *context, const void *device) {
    static uint32_t created;
    struct zev_stream *stream = LIST_FIRST(&spare);
    if (stream) {
        LIST_REMOVE(stream, all);
    } else {
        stream = hk_allocated(calloc(1, sizeof *stream));
        stream->timeline.number = created++;
    }
    stream->context = context;
    stream->device = device;
    stream->process = zev_process;
    stream->has_owner = true;
    LIST_INSERT_HEAD(&zev_streams, stream, all);
    return stream;
}

static void recycle_if_done(struct zev_stream *stream) {
    if (stream->has_owner || stream->head)
        return;
    zev_stream_retire(stream, stream->submitted);
    zev_clock_release(&stream->timeline.clock);
    zev_fifo_trim(&stream->nodes);
    LIST_REMOVE(stream, all);
    LIST_INSERT_HEAD(&spare, stream, all);
}

void zev_stream_close(struct zev_stream *stream) {
    stream->has_owner = false;
    stream->context = NULL;
    recycle_if_done(stream);
}

void zev_stream_retire(struct zev_stream *stream, uint64_t position) {
    zev_retire(&stream->timeline, HK_MIN(position, stream->passed), stream->timeline.clock);
}

static void complete(const struct zev_stamp *stamp, enum zev_effect effect, struct zev_event *target, bool is_exposed) {
    struct zev_stream *stream = zev_stream_of(stamp);
    stream->passed = stamp->position;
    if (effect == ZEV_SIGNALS)
        zev_event_signal(target, stamp);
    else if (effect == ZEV_RESETS)
        zev_event_reset(target, stamp);
    if (is_exposed || (target && target->exposed))
        zev_stream_retire(stream, stamp->position);
}

static struct zev_node **ring_of(const struct zev_node *node) {
    return node->effect == ZEV_SIGNALS ? &node->target->signals : &node->target->resets;
}

static void enter_ring(struct zev_node *node) {
    struct zev_node **oldest = ring_of(node);
    if (!*oldest)
        *oldest = node->earlier_effect = node;
    node->later_effect = *oldest;
    node->earlier_effect = (*oldest)->earlier_effect;
    node->earlier_effect->later_effect = node;
    (*oldest)->earlier_effect = node;
}

static void leave_ring(struct zev_node *node) {
    struct zev_node **oldest = ring_of(node);
    node->earlier_effect->later_effect = node->later_effect;
    node->later_effect->earlier_effect = node->earlier_effect;
    if (*oldest == node)
        *oldest = node->later_effect == node ? NULL : node->later_effect;
}

static void park(struct zev_stream *stream) {
    struct zev_wait *wait = zev_stream_obstacle(stream);
    /* A later wait of the same command might be what orders it after the reset. */
    if (stream->head->waits_passed + 1 == stream->head->wait_count)
        zev_event_missed(wait->event, &stream->head->stamp);
    LIST_INSERT_HEAD(&wait->event->parked, stream, waiting);
    stream->is_parked = true;
    zev_graph_park(wait);
}

static void wake(struct zev_stream *stream) {
    LIST_REMOVE(stream, waiting);
    LIST_INSERT_HEAD(&runnable, stream, waiting);
    stream->is_parked = false;
}

/* Passes the first wait that is left, if it can. */
static bool pass_obstacle(struct zev_stream *stream) {
    struct zev_wait *wait = zev_stream_obstacle(stream);
    struct zev_event *event = wait->event;
    if (zev_event_lets_pass(event)) {
        zev_event_pass(event, &wait->node->stamp);
    } else if (wait->node->stamp.position <= stream->forced) {
        event->uncertain = true;
        zev_hang_dismiss(event);
    } else {
        return false;
    }
    LIST_REMOVE(wait, of_event);
    zev_graph_forget(wait);
    wait->event = NULL;
    wait->node->waits_passed++;
    zev_unref(&event->object);
    return true;
}

/* The waits are passed at once, so that a reset that runs next finds them. */
void zev_streams_wake(struct zev_event *event) {
    while (!LIST_EMPTY(&event->parked)) {
        struct zev_stream *stream = LIST_FIRST(&event->parked);
        wake(stream);
        pass_obstacle(stream);
    }
}

static void advance(struct zev_stream *stream) {
    for (struct zev_node *node; (node = stream->head);) {
        while (node->waits_passed < node->wait_count) {
            if (!pass_obstacle(stream)) {
                park(stream);
                return;
            }
        }
        stream->head = node->next;
        zev_graph_remove(node);
        if (node->target)
            leave_ring(node);
        complete(&node->stamp, node->effect, node->target, node->is_exposed);
        zev_unref((struct zev_object *)node->target);
        zev_fifo_pop(&stream->nodes);
    }
    recycle_if_done(stream);
}

static void run_runnable(void) {
    while (!LIST_EMPTY(&runnable)) {
        struct zev_stream *stream = LIST_FIRST(&runnable);
        LIST_REMOVE(stream, waiting);
        advance(stream);
    }
}

void zev_model_lock(void) {
    pthread_mutex_lock(&lock);
}

void zev_model_unlock(void) {
    run_runnable();
    zev_graph_judge();
    pthread_mutex_unlock(&lock);
}

void zev_stream_force(struct zev_stream *stream, uint64_t position) {
    if (position > stream->passed && stream->is_parked) {
        stream->forced = position;
        wake(stream);
        run_runnable();
    }
    zev_stream_retire(stream, position);
}

static void defer(const struct zev_stamp *stamp, const struct zev_command *command, struct zev_object *const *events,
                  uint32_t wait_count) {
    struct zev_stream *stream = zev_stream_of(stamp);
    struct zev_node *node = zev_fifo_push(&stream->nodes, sizeof *node + (wait_count * sizeof *node->waits));
    node->stamp = *stamp;
    node->next = NULL;
    node->target = NULL;
    node->effect = command->effect;
    node->is_exposed = command->is_exposed;
    node->wait_count = wait_count;
    node->waits_passed = 0;
    for (uint32_t i = 0; i < wait_count; i++) {
        struct zev_event *event = zev_ref(&zev_event_current((struct zev_event *)events[i])->object);
        node->waits[i] = (struct zev_wait){node, event, .linked_period = event->period};
        LIST_INSERT_HEAD(&event->waits, &node->waits[i], of_event);
    }
    if (command->target) {
        const bool signals = command->effect == ZEV_SIGNALS;
        node->target = zev_ref(&(signals ? zev_event_for_signal(command->target, false) : command->target)->object);
        enter_ring(node);
        if (signals)
            zev_hang_dismiss(node->target);
    }
    struct zev_node *previous = stream->head ? stream->tail : NULL;
    *(previous ? &previous->next : &stream->head) = stream->tail = node;
    zev_graph_add(node, previous);
    if (!previous)
        park(stream);
}

struct zev_stamp zev_stream_push(struct zev_stream *stream, const struct zev_origin *origin,
                                 const struct zev_command *command, struct zev_object *const *objects) {
    const struct zev_stamp stamp = {&stream->timeline, ++stream->submitted, *origin};
    for (uint32_t i = command->wait_count; i < command->wait_count + command->use_count; i++)
        if (objects[i]->type != ZEV_EVENT) /* An event's uses are its waiters. */
            zev_uses_add(&objects[i]->uses, &stamp);
    if (command->is_busy)
        stream->last_busy = stamp;

    uint32_t passed = 0;
    for (; !stream->head && passed < command->wait_count; passed++) {
        struct zev_event *event = zev_event_current((struct zev_event *)objects[passed]);
        if (!zev_event_lets_pass(event))
            break;
        zev_event_pass(event, &stamp);
    }
    if (stream->head || passed < command->wait_count) {
        defer(&stamp, command, objects + passed, command->wait_count - passed);
    } else {
        const bool signals = command->effect == ZEV_SIGNALS;
        complete(&stamp, command->effect, signals ? zev_event_for_signal(command->target, true) : command->target,
                 command->is_exposed);
        run_runnable();
    }
    return stamp;
}
