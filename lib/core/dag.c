/* Each node has a lock-free list of the edges to its successors, and a count of the predecessors it still waits for.
 * The edges are stored in the successor, which cannot end before they have been followed. */
#include "core/dag.h"

#include "core/park.h"
#include "core/util.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

enum node_state {
    DONE = 1 << 0,
    READY = 1 << 1, /* Only for HK_RUN_CALLER. */
    HAS_SLEEPERS = 1 << 2,
};

/* `blockers` starts here, and submission takes off all but the number of edges. So adding one needs no atomic count. */
#define UNSUBMITTED (UINT32_C(1) << 31)

struct hk_edge_block {
    struct hk_edge_block *older;
    size_t unused;
    struct hk_edge edges[];
};

/* Ends the list of a node that is done. */
static struct hk_edge closed;

/* What the end of one node has made ready. Kept in a list, since calls would nest as deep as the chain is long. */
struct cascade {
    struct hk_task *first_inline;
    struct hk_task *last_inline;
    struct hk_task *continuation;
    bool may_continue;
};

static struct hk_node *node_of(struct hk_task *task) {
    return HK_CONTAINER_OF(task, struct hk_node, task);
}

static void raise_state(struct hk_node *node, enum node_state bit) {
    if (atomic_fetch_or(&node->state, bit) & HAS_SLEEPERS)
        hk_unpark(&node->state);
}

static void make_ready(struct hk_node *node, struct cascade *cascade) {
    struct hk_task *task = &node->task;
    switch (node->mode) {
    case HK_RUN_POOL:
        if (cascade->may_continue && !cascade->continuation)
            cascade->continuation = task;
        else
            hk_pool_submit(task);
        break;
    case HK_RUN_INLINE:
        task->next = NULL;
        *(cascade->first_inline ? &cascade->last_inline->next : &cascade->first_inline) = task;
        cascade->last_inline = task;
        break;
    case HK_RUN_CALLER:
        raise_state(node, READY);
        break;
    }
}

static void inherit_status(struct hk_node *node, enum hk_edge_kind kind, int status) {
    if (status < 0 && kind == HK_EDGE_NEEDS)
        hk_node_cancel(node, status);
}

static struct hk_edge *oldest_first(struct hk_edge *newest) {
    struct hk_edge *reversed = NULL;
    while (newest) {
        struct hk_edge *older = newest->next;
        newest->next = reversed;
        reversed = newest;
        newest = older;
    }
    return reversed;
}

static void complete(struct hk_node *node, int status, struct cascade *cascade) {
    if (node->ops->finish)
        status = node->ops->finish(node, status);
    assert(status <= 0);
    node->status = status;
    raise_state(node, DONE);

    struct hk_edge *edge = oldest_first(atomic_exchange(&node->successors, &closed));
    while (edge) {
        const struct hk_edge followed = *edge; /* Once it is unblocked, the successor may vanish with its edges. */
        inherit_status(followed.successor, followed.kind, status);
        if (atomic_fetch_sub(&followed.successor->blockers, 1) == 1)
            make_ready(followed.successor, cascade);
        edge = followed.next;
    }
    if (node->ops->retire)
        node->ops->retire(node);
}

static void execute(struct hk_node *node, struct cascade *cascade) {
    while (node->more_edges) {
        struct hk_edge_block *block = node->more_edges;
        node->more_edges = block->older;
        free(block);
    }
    int status = atomic_load_explicit(&node->failure, memory_order_relaxed);
    if (!status && node->ops->run)
        status = node->ops->run(node);
    if (status != HK_PENDING)
        complete(node, status, cascade);
}

static void drain(struct cascade *cascade) {
    while (cascade->first_inline) {
        struct hk_task *task = cascade->first_inline;
        cascade->first_inline = task->next;
        execute(node_of(task), cascade);
    }
}

static void run_as_task(struct hk_task *task) {
    struct cascade cascade = {.may_continue = true};
    execute(node_of(task), &cascade);
    drain(&cascade);
    if (cascade.continuation)
        hk_pool_continue(cascade.continuation);
}

void hk_node_init(struct hk_node *node, const struct hk_node_ops *ops) {
    *node = (struct hk_node){.task = {.run = run_as_task, .scope.group = node}, .ops = ops, .blockers = UNSUBMITTED};
}

void hk_node_set_group(struct hk_node *node, const void *group, uint64_t rank, bool follows_group) {
    node->task.scope = (struct hk_scope){.group = group, .rank = rank, .exact = !follows_group};
}

static size_t unused_edges(const struct hk_node *node) {
    const size_t unused_inline = HK_NODE_INLINE_EDGES - HK_MIN(node->edge_count, (uint32_t)HK_NODE_INLINE_EDGES);
    return unused_inline + (node->more_edges ? node->more_edges->unused : 0);
}

int hk_node_reserve(struct hk_node *node, size_t count) {
    if (count <= unused_edges(node))
        return 0;
    if (count >= UNSUBMITTED - node->edge_count)
        return -ENOMEM;
    const size_t capacity = HK_MAX(count, (size_t)node->edge_count);
    struct hk_edge_block *block = malloc(sizeof *block + (capacity * sizeof block->edges[0]));
    if (!block)
        return -ENOMEM;
    block->older = node->more_edges;
    block->unused = capacity;
    node->more_edges = block;
    return 0;
}

static bool attach(struct hk_node *node, struct hk_node *predecessor, enum hk_edge_kind kind) {
    const bool is_inline = node->edge_count < HK_NODE_INLINE_EDGES;
    struct hk_edge_block *block = node->more_edges;
    struct hk_edge *edge = is_inline ? &node->edges[node->edge_count] : &block->edges[block->unused - 1];
    struct hk_edge *newest = predecessor->successors;
    do {
        if (newest == &closed)
            return false;
        *edge = (struct hk_edge){.next = newest, .successor = node, .kind = kind};
    } while (!atomic_compare_exchange_weak(&predecessor->successors, &newest, edge));
    node->edge_count++;
    if (!is_inline)
        block->unused--;
    return true;
}

int hk_node_after(struct hk_node *node, struct hk_node *predecessor, enum hk_edge_kind kind) {
    if (hk_node_status(predecessor) == HK_PENDING) {
        const int error = hk_node_reserve(node, 1);
        if (error || attach(node, predecessor, kind))
            return error;
    }
    inherit_status(node, kind, predecessor->status);
    return 0;
}

void hk_node_cancel(struct hk_node *node, int status) {
    assert(status < 0);
    int none = 0;
    atomic_compare_exchange_strong(&node->failure, &none, status);
}

static bool has_state(const struct hk_node *node, enum node_state bit) {
    return atomic_load_explicit(&node->state, memory_order_acquire) & bit;
}

static bool is_ready(const void *node) {
    return has_state(node, READY);
}

static bool is_done(const void *node) {
    return has_state(node, DONE);
}

static void sleep_until(struct hk_node *node, enum node_state bit, uint64_t deadline_ns) {
    for (;;) {
        const uint32_t state = atomic_fetch_or(&node->state, HAS_SLEEPERS) | HAS_SLEEPERS;
        if ((state & bit) || hk_now_ns() >= deadline_ns)
            return;
        hk_park(&node->state, state, deadline_ns);
    }
}

void hk_node_submit(struct hk_node *node, enum hk_run_mode mode) {
    node->mode = mode;
    const uint32_t surplus = UNSUBMITTED - node->edge_count;
    if (node->edge_count && atomic_fetch_sub(&node->blockers, surplus) != surplus) {
        if (mode != HK_RUN_CALLER)
            return;
        if (!hk_pool_help(node->task.scope, is_ready, node))
            sleep_until(node, READY, HK_FOREVER);
    }
    if (mode == HK_RUN_POOL) {
        hk_pool_submit(&node->task);
        return;
    }
    struct cascade cascade = {0};
    execute(node, &cascade);
    drain(&cascade);
}

void hk_node_finish(struct hk_node *node, int status) {
    struct cascade cascade = {0};
    complete(node, status, &cascade);
    drain(&cascade);
}

int hk_node_status(const struct hk_node *node) {
    return is_done(node) ? node->status : HK_PENDING;
}

int hk_node_wait(struct hk_node *node) {
    if (!is_done(node) && !hk_pool_help(node->task.scope, is_done, node))
        sleep_until(node, DONE, HK_FOREVER);
    return node->status;
}

int hk_node_wait_for(struct hk_node *node, uint64_t timeout_ns) {
    if (timeout_ns && !is_done(node)) {
        const uint64_t now = hk_now_ns();
        sleep_until(node, DONE, now + HK_MIN(timeout_ns, HK_FOREVER - now));
    }
    return hk_node_status(node);
}

/* A callback is a successor with nothing to run, whose status is therefore its predecessor's. */
struct callback {
    struct hk_node node;
    void (*function)(void *context, int status);
    void *context;
};

static int call_back(struct hk_node *node, int status) {
    const struct callback *callback = HK_CONTAINER_OF(node, struct callback, node);
    callback->function(callback->context, status);
    return status;
}

static void free_callback(struct hk_node *node) {
    free(HK_CONTAINER_OF(node, struct callback, node));
}

int hk_node_on_done(struct hk_node *node, enum hk_run_mode mode, void (*callback)(void *context, int status),
                    void *context) {
    static const struct hk_node_ops ops = {.finish = call_back, .retire = free_callback};
    struct callback *successor = malloc(sizeof *successor);
    if (!successor)
        return -ENOMEM;
    hk_node_init(&successor->node, &ops);
    successor->function = callback;
    successor->context = context;
    hk_node_after(&successor->node, node, HK_EDGE_NEEDS); /* A first edge is inline, and cannot fail. */
    hk_node_submit(&successor->node, mode);
    return 0; // NOLINT(clang-analyzer-unix.Malloc): freed when it retires.
}
