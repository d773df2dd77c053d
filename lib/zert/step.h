/* A step is a node of the event DAG: some commands of a queue, a wait for an event, or a thread that waits for one. */
#pragma once

#include "core/dag.h"
#include "core/park.h"
#include "core/registry.h"
#include "core/util.h"

struct zert_step {
    struct hk_object base;
    struct hk_node node;
    struct hk_scope scope;      /* Its stream, and its place there. */
    struct zert_track *track;   /* Held until the step ends, or NULL. */
    struct zert_script *script; /* Held until the step ends. It keeps alive the next three. */
    const struct zert_command *first;
    const struct zert_command *last;
    struct zert_event *awaited;
    bool urgent;                       /* Its stream has high priority, so a signal releases it before the others. */
    struct zert_step *previous_waiter; /* Among those parked on one event. */
    struct zert_step *next_waiter;
};

/* Gives two internal references, the caller's and one that the node drops when it retires. NULL if there is no memory.
 * `ops` ends with zert_step_retire; NULL stands for doing nothing. */
struct zert_step *zert_step_create(const struct hk_node_ops *ops);

void zert_step_retire(struct hk_node *node);

static inline struct zert_step *zert_step_of(struct hk_node *node) {
    return HK_CONTAINER_OF(node, struct zert_step, node);
}

static inline bool zert_step_is_done(const struct zert_step *step) {
    return hk_node_status(&step->node) != HK_PENDING;
}

/* Returns whether it ended in time. Without a time-out, the caller works on the step and those before it. */
bool zert_step_wait(struct zert_step *step, uint64_t timeout_ns);
