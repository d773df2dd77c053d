/* The model of submitted work.
 *
 * Each queue and each immediate list is a stream, whose commands start in order, so a wait holds up all behind it. The
 * model runs every command as soon as it could run on a device. Only those that cannot are kept, as the nodes of a
 * graph; that is why memory stays flat. A device may take another schedule, but the outcome differs only if a signal, a
 * reset and a wait of one event are not ordered, which the clocks show and event.c reports.
 *
 * One lock guards all of it. The model learns of a signal or a submission before the driver does, so nothing that the
 * host observes can be news to it unless it came from outside. Then the model gives way. */
#pragma once

#include "core/order.h"
#include "zevalidate/fifo.h"
#include "zevalidate/object.h"

enum zev_effect : uint8_t { ZEV_NO_EFFECT, ZEV_SIGNALS, ZEV_RESETS };

/* What was appended. Its objects lie elsewhere, in a row: the events that it waits for, and then all that it uses. */
struct zev_command {
    const struct zev_hook *hook;
    const void *site;
    struct zev_event *target; /* Of its effect. */
    pid_t thread;
    uint32_t wait_count;
    uint32_t use_count;
    enum zev_effect effect;
    bool is_busy;    /* It works or waits, unlike a bare barrier, signal or reset. */
    bool is_exposed; /* The host can learn that it has run without a call that the layer sees. */
};

struct zev_wait {
    struct zev_node *node;
    struct zev_event *event; /* NULL once passed. */
    LIST_ENTRY(zev_wait) of_event;
    LIST_ENTRY(zev_wait) to_link; /* In one of cycle.c's lists, if le_prev is not NULL. */
    struct hk_arc from_signal;
    uint32_t linked_period;
};
LIST_HEAD(zev_waits, zev_wait);

/* A submitted command that cannot run yet. */
struct zev_node {
    struct hk_vertex vertex;
    struct hk_arc from_previous;
    struct zev_stamp stamp;
    struct zev_node *next; /* In its stream. */
    struct zev_event *target;
    struct zev_node *earlier_effect, *later_effect; /* A ring of the target's pending signals, or of its resets. */
    enum zev_effect effect;
    bool is_exposed;
    uint32_t wait_count;
    uint32_t waits_passed;
    struct zev_wait waits[];
};

struct zev_stream {
    struct zev_timeline timeline;
    uint64_t submitted;
    uint64_t passed;           /* The last command that could have run. */
    uint64_t forced;           /* Up to here commands have been seen to run, whatever they wait for. */
    _Atomic uint64_t accepted; /* Up to here the driver has taken them. Needs no lock. */
    struct zev_node *head, *tail;
    struct zev_fifo nodes;
    struct zev_stamp last_busy;
    const struct zev_object *context;
    const void *device;
    uint16_t process;
    bool has_owner;
    bool is_parked;
    LIST_ENTRY(zev_stream) waiting; /* With the event on which it is parked, or among the runnable ones. */
    LIST_ENTRY(zev_stream) all;
    uint64_t refused_at; /* The position of its head when an edge into it was last refused. */
    /* For the walks of cycle.c and hang.c. */
    uint64_t visit;
    uint64_t cycle_entry, cycle_exit;
};
LIST_HEAD(zev_streams, zev_stream);

/* An event or a fence. A fence is an event that a submission signals at its end, as often as it likes. */
struct zev_event {
    struct zev_object object;
    /* A submission needs only this cache line, and the object's first. */
    alignas(HK_CACHE_LINE) bool signaled;
    bool counter_based; /* A wait is for the last signal submitted before it. There are no resets. */
    bool exposed;       /* Others can signal, reset and watch it. Waits pass, and nothing is reported. */
    bool uncertain;     /* Its state is a guess until the next reset. */
    bool explained;     /* It is part of a hang that has been printed. */
    bool is_missed;     /* It may have a suspicion, or a time since which it is awaited. */
    bool reset_ended_signal;
    uint32_t period; /* Rises with each signal and reset. */
    struct zev_waits waits;
    struct zev_node *signals, *resets; /* The oldest pending ones. */
    struct zev_waits unlinked;         /* Its waits that no pending signal leads to. */
    struct zev_waits doubts;           /* Waits whose cycle is to be judged again when this event changes. */
    struct zev_event *successor;       /* If counter-based, the twin that stands for its latest signal. */

    struct hk_finding *suspicion;
    struct hk_finding *deadlock;  /* Of a cycle through it, until one of that cycle's events is signaled. */
    struct zev_event *deadlocked; /* The next of those events, in a ring, with a reference. */
    struct zev_streams parked;
    struct zev_mark signal, reset; /* The last that ran. */
    uint64_t awaited_since, awaited_last;
    struct zev_sketch *sketch;
};

/* One step of a cycle: `wait` is for an event that `signal` signals, at or after the next step's wait. */
struct zev_hop {
    struct zev_wait *wait;
    struct zev_node *signal;
};

struct zev_cycle {
    struct zev_hop *hops;
    size_t count;
};

/* stream.c */

extern struct zev_streams zev_streams; /* Those with an owner or with nodes. */

void zev_model_lock(void);

/* First runs whatever has become runnable, and looks for cycles. */
void zev_model_unlock(void);

struct zev_stream *zev_stream_open(const struct zev_object *context, const void *device);

/* Commands that are still blocked stay, since a driver may let them run. */
void zev_stream_close(struct zev_stream *stream);

/* Submits one command, and returns its stamp. */
struct zev_stamp zev_stream_push(struct zev_stream *stream, const struct zev_origin *origin,
                                 const struct zev_command *command, struct zev_object *const *objects);

/* Lets the streams that are parked on the event look again. */
void zev_streams_wake(struct zev_event *event);

/* The host has seen the commands up to `position` finish. If the model has them blocked, it was wrong. */
void zev_stream_force(struct zev_stream *stream, uint64_t position);

/* The same, but only for those that the model has run. */
void zev_stream_retire(struct zev_stream *stream, uint64_t position);

/* A number that no stream has as its `visit`. */
uint64_t zev_streams_new_visit(void);

static inline struct zev_stream *zev_stream_of(const struct zev_stamp *stamp) {
    return (struct zev_stream *)stamp->timeline;
}

/* What holds up a stream that has nodes. */
static inline struct zev_wait *zev_stream_obstacle(const struct zev_stream *stream) {
    return &stream->head->waits[stream->head->waits_passed];
}

/* event.c */

/* The object that a wait submitted now is for. */
static inline struct zev_event *zev_event_current(struct zev_event *event) {
    return event->successor ? event->successor : event;
}

static inline bool zev_event_lets_pass(const struct zev_event *event) {
    return event->signaled || event->exposed;
}

/* The object that a signal submitted now is for. `runs_now` says that it will not be pending. */
struct zev_event *zev_event_for_signal(struct zev_event *event, bool runs_now);

/* What a command, or the host, does to an event. */
void zev_event_pass(struct zev_event *event, const struct zev_stamp *waiter);
void zev_event_signal(struct zev_event *event, const struct zev_stamp *signaler);
void zev_event_reset(struct zev_event *event, const struct zev_stamp *resetter);

/* A waiter has found the event unsignaled. Reports if that is only by the luck of a race with a reset. */
void zev_event_missed(struct zev_event *event, const struct zev_stamp *waiter);

/* From now on, things happen to the event that the layer cannot see. */
void zev_event_expose(struct zev_event *event);

/* The host has found the event signaled, and the model has not. */
void zev_event_observe(struct zev_event *event);

/* A command that needs the event and is not known to have finished, or NULL. */
const struct zev_stamp *zev_event_user(const struct zev_event *event);

/* cycle.c */

/* `previous` is the node before it in its stream, or NULL. */
void zev_graph_add(struct zev_node *node, struct zev_node *previous);
void zev_graph_remove(struct zev_node *node);

/* The wait has come to the head of its stream, perhaps in a later period of its event than when it was submitted. */
void zev_graph_park(struct zev_wait *wait);
/* The wait has been passed. */
void zev_graph_forget(struct zev_wait *wait);

/* The event has been signaled or reset, or has a new pending signal. */
void zev_graph_event_changed(struct zev_event *event);

/* Judges the cycles that refused edges would have closed. */
void zev_graph_judge(void);

/* deadlock.c */

void zev_cycle_add(struct zev_cycle *cycle, struct zev_wait *wait, struct zev_node *signal);

/* Also draws it for --dot. Returns the finding, whether new or repeated.
 * It is a fault, or only a suspicion if a signal of `suspected` may still end it. */
struct hk_finding *zev_cycle_report(const struct zev_cycle *cycle, const struct zev_event *suspected);

/* Reports a fault, which explains whatever else goes wrong with the cycle's events. */
void zev_deadlock_report(const struct zev_cycle *cycle);

/* An event with a `deadlock` is signaled. If the host did that, it has broken a deadlock. If a command did, submitted
 * after the report, there was none: the report is withdrawn, and the events are judged again. */
void zev_deadlock_end(struct zev_event *event, bool by_command);
