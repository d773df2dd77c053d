/* The event DAG's scheduler. A node is an action and the event of its end; it runs once its predecessors are done.
 * Scheduling takes no lock, allocates nothing for up to HK_NODE_INLINE_EDGES predecessors, and never recurses on the
 * length of a chain. A node gains predecessors only before it is submitted, so a scheduler whose nodes depend on
 * submitted ones cannot form a cycle. One that takes edges in any order checks them with core/order.h.
 *
 *     hk_node_init(&event->node, &ops);
 *     hk_node_after(&event->node, &earlier->node, HK_EDGE_NEEDS);
 *     hk_node_submit(&event->node, HK_RUN_POOL);
 *     status = hk_node_wait(&event->node);
 *
 * The owner embeds the node, and keeps it alive from submission until `retire`, and during any call that names it.
 * A node does not need its predecessors to stay alive. */
#pragma once

#include "core/pool.h"

#include <stddef.h>

/* A status is 0 for success, a negative code of the owner's for failure, or HK_PENDING. */
enum { HK_PENDING = 1, HK_NODE_INLINE_EDGES = 2 };

struct hk_node;

/* Every member is optional. */
struct hk_node_ops {
    /* The action. Returns its status; HK_PENDING promises a call of hk_node_finish. Skipped if a needed node failed. */
    int (*run)(struct hk_node *node);
    /* Called before anyone can see that the node is done, with the status from `run`, from hk_node_finish or from a
     * failed predecessor. Returns the final status. The place to take an end time and to drop what the action used. */
    int (*finish)(struct hk_node *node, int status);
    /* The DAG's last use of the node, after waiters and successors have been released. May free it. */
    void (*retire)(struct hk_node *node);
};

enum hk_edge_kind {
    HK_EDGE_NEEDS,  /* The predecessor's failure fails this node. */
    HK_EDGE_ORDERS, /* It only has to be over. */
};

enum hk_run_mode {
    HK_RUN_POOL,   /* On a worker, or on a thread that waits for it. */
    HK_RUN_INLINE, /* Brief and never blocking: on whichever thread makes it ready, the submitter included. */
    HK_RUN_CALLER, /* On the submitter, which first blocks for the predecessors. Done when hk_node_submit returns. */
};

struct hk_edge { /* Private. */
    struct hk_edge *next;
    struct hk_node *successor;
    enum hk_edge_kind kind;
};

struct hk_node { /* Private. */
    struct hk_task task;
    const struct hk_node_ops *ops;
    _Atomic(struct hk_edge *) successors;
    _Atomic uint32_t state;
    _Atomic uint32_t blockers;
    _Atomic int failure;
    int status;
    uint32_t edge_count;
    enum hk_run_mode mode;
    struct hk_edge_block *more_edges;
    struct hk_edge edges[HK_NODE_INLINE_EDGES];
};

void hk_node_init(struct hk_node *node, const struct hk_node_ops *ops);

/* Lets waiters help with more than the very node they wait for. Call it before submission, with (say) the queue and a
 * serial number. `follows_group` promises that the node cannot end before every node of the group with a lower rank:
 * true in an in-order queue, and for a marker or barrier that waits for everything. Its waiters then run those too. */
void hk_node_set_group(struct hk_node *node, const void *group, uint64_t rank, bool follows_group);

/* Makes room for `count` more predecessors, so that hk_node_after cannot fail. Returns 0 or -ENOMEM. */
int hk_node_reserve(struct hk_node *node, size_t count);

/* Makes a node that is not yet submitted wait for `predecessor`, which may be in any state. Returns 0 or -ENOMEM.
 * Once a node has been given a predecessor or room for one it must be submitted; to back out, cancel it first. */
int hk_node_after(struct hk_node *node, struct hk_node *predecessor, enum hk_edge_kind kind);

/* Makes a node that is not yet submitted end with the negative `status` instead of running. */
void hk_node_cancel(struct hk_node *node, int status);

/* Hands the node over. It may be done and retired before this returns, so hold no lock that its ops take. */
void hk_node_submit(struct hk_node *node, enum hk_run_mode mode);

/* Ends, once, a node whose `run` returned HK_PENDING, or one that has no predecessors and is never submitted
 * (a user event). Inline successors run before this returns. */
void hk_node_finish(struct hk_node *node, int status);

/* HK_PENDING until the node is done. After that, all that it wrote is visible. */
int hk_node_status(const struct hk_node *node);

/* Returns the node's final status. Works on the node and its group meanwhile, and otherwise sleeps on the node. */
int hk_node_wait(struct hk_node *node);

/* Only sleeps, and returns HK_PENDING if the time runs out. */
int hk_node_wait_for(struct hk_node *node, uint64_t timeout_ns);

/* Calls `callback` with the node's status once it is done, which may be now: on the thread that ends the node for
 * HK_RUN_INLINE, on a worker for HK_RUN_POOL. The node may be gone by then. Returns 0 or -ENOMEM. */
int hk_node_on_done(struct hk_node *node, enum hk_run_mode mode, void (*callback)(void *context, int status),
                    void *context);
