/* The event DAG's cycle check: a graph that takes arcs in any order and refuses the one that would close a cycle.
 * It keeps its vertices in topological order. An arc that agrees with the order costs O(1); another costs about the
 * smaller of the two sides that it could move. Nothing recurses. The owner serialises calls on one graph. */
#pragma once

#include <stdint.h>
#include <sys/queue.h>

enum hk_direction { HK_FORWARD, HK_BACKWARD };

struct hk_vertex { /* Private. The owner embeds it. */
    struct hk_vertex *previous;
    struct hk_vertex *next;
    uint64_t label;
    LIST_HEAD(, hk_arc) arcs[2]; /* By direction. */
    /* The state of a search. */
    uint64_t mark;
    struct hk_arc *cursor;
    struct hk_vertex *came_from;
    struct hk_vertex *next_found;
};

struct hk_arc { /* Private. The owner embeds it too, and starts it at zero. So a graph owns no memory. */
    struct hk_vertex *leads_to[2]; /* By direction. NULL while it is not in the graph. */
    LIST_ENTRY(hk_arc) siblings[2];
};

struct hk_order {
    struct hk_vertex origin; /* Private. */
    uint64_t last_mark;      /* Private. */
    uint64_t steps;          /* Arcs searched and vertices relabelled so far: the work beyond O(1) a call. */
};

void hk_order_init(struct hk_order *order);
void hk_order_add(struct hk_order *order, struct hk_vertex *vertex);

/* Retires a vertex, and unlinks its arcs. */
void hk_order_remove(struct hk_vertex *vertex);

/* Makes `arc` lead from `from` to `to`, and no longer where it did. Returns false and leaves it out if that would close
 * a cycle. Then hk_order_path_next leads from `to` along existing arcs to `from`, until the next call. */
bool hk_order_link(struct hk_order *order, struct hk_arc *arc, struct hk_vertex *from, struct hk_vertex *to);

/* Does nothing if the arc is not in the graph. */
void hk_order_unlink(struct hk_arc *arc);

/* NULL after the last vertex of the path. */
static inline struct hk_vertex *hk_order_path_next(const struct hk_vertex *vertex) {
    return vertex->next_found;
}
