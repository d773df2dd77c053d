/* An arc against the order starts two searches between its ends, one forward from its head and one backward from its
 * tail, which take turns. If they meet there is a cycle. Otherwise the first to finish has found a set that can move
 * past the other end. Vertices sit in a ring with integer labels, so that comparing is O(1) and moving is amortised
 * O(log n) (Dietz and Sleator, "Two algorithms for maintaining order in a list"). */
#include "core/order.h"

#include "core/util.h"

static const uint64_t WIDEST_SPACING = UINT64_C(1) << 32;

void hk_order_init(struct hk_order *order) {
    *order = (struct hk_order){.origin = {.previous = &order->origin, .next = &order->origin}};
}

/* Labels wrap around, and count from the origin's. */
static bool precedes(const struct hk_order *order, const struct hk_vertex *a, const struct hk_vertex *b) {
    return a->label - order->origin.label < b->label - order->origin.label;
}

static uint64_t gap(const struct hk_vertex *from, const struct hk_vertex *to) {
    return from == to ? UINT64_MAX : to->label - from->label;
}

/* Spreads out the shortest run after `anchor` that is sparse enough. */
static void make_room_after(struct hk_order *order, struct hk_vertex *anchor) {
    uint64_t count = 1;
    const struct hk_vertex *end = anchor->next;
    for (; gap(anchor, end) <= count * count; end = end->next)
        count++;
    const uint64_t spacing = gap(anchor, end) / count;
    for (struct hk_vertex *vertex = anchor->next; vertex != end; vertex = vertex->next)
        vertex->label = vertex->previous->label + spacing;
    order->steps += count - 1;
}

static void insert_after(struct hk_order *order, struct hk_vertex *anchor, struct hk_vertex *vertex) {
    make_room_after(order, anchor);
    /* Most vertices are added at the end, where halving the gap would use it up after 64 of them. */
    vertex->label = anchor->label + HK_MIN(gap(anchor, anchor->next) / 2, WIDEST_SPACING);
    vertex->previous = anchor;
    vertex->next = anchor->next;
    anchor->next->previous = vertex;
    anchor->next = vertex;
}

static void take_out(const struct hk_vertex *vertex) {
    vertex->previous->next = vertex->next;
    vertex->next->previous = vertex->previous;
}

void hk_order_add(struct hk_order *order, struct hk_vertex *vertex) {
    *vertex = (struct hk_vertex){0};
    insert_after(order, order->origin.previous, vertex);
}

void hk_order_unlink(struct hk_arc *arc) {
    if (!arc->leads_to[HK_FORWARD])
        return;
    LIST_REMOVE(arc, siblings[HK_FORWARD]);
    LIST_REMOVE(arc, siblings[HK_BACKWARD]);
    arc->leads_to[HK_FORWARD] = arc->leads_to[HK_BACKWARD] = NULL;
}

void hk_order_remove(struct hk_vertex *vertex) {
    for (int direction = HK_FORWARD; direction <= HK_BACKWARD; direction++)
        while (!LIST_EMPTY(&vertex->arcs[direction]))
            hk_order_unlink(LIST_FIRST(&vertex->arcs[direction]));
    take_out(vertex);
}

/* A depth-first search whose stack is threaded through the vertices. */
struct search {
    enum hk_direction direction;
    uint64_t mark;
    struct hk_vertex *bound;   /* The other search's root. What lies beyond it is in order already. */
    struct hk_vertex *current; /* NULL once it has finished. */
    struct hk_vertex *found;   /* In the order in which they were finished. */
    struct hk_vertex **found_end;
};

static void descend(struct search *search, struct hk_vertex *vertex) {
    vertex->mark = search->mark;
    vertex->cursor = LIST_FIRST(&vertex->arcs[search->direction]);
    vertex->came_from = search->current;
    vertex->next_found = NULL;
    search->current = vertex;
}

static void start(struct search *search, struct hk_order *order, enum hk_direction direction, struct hk_vertex *root,
                  struct hk_vertex *bound) {
    *search = (struct search){direction, ++order->last_mark, bound, .found_end = &search->found};
    descend(search, root);
}

/* Follows one arc, or finishes one vertex. Returns the vertex reached if the other search has been there. */
static struct hk_vertex *advance(struct hk_order *order, struct search *search, uint64_t other_mark) {
    struct hk_vertex *vertex = search->current;
    const struct hk_arc *arc = vertex->cursor;
    order->steps++;
    if (!arc) {
        *search->found_end = vertex;
        search->found_end = &vertex->next_found;
        search->current = vertex->came_from;
        return NULL;
    }
    vertex->cursor = LIST_NEXT(arc, siblings[search->direction]);
    struct hk_vertex *reached = arc->leads_to[search->direction];
    if (reached->mark == other_mark)
        return reached;
    if (reached->mark != search->mark && precedes(order, reached, search->bound) == (search->direction == HK_FORWARD))
        descend(search, reached);
    return NULL;
}

/* An arc leads from `ahead`, which the forward search reached, to `behind`, which the backward one did. */
static void record_path(struct hk_vertex *ahead, struct hk_vertex *behind) {
    ahead->next_found = behind;
    for (; ahead->came_from; ahead = ahead->came_from)
        ahead->came_from->next_found = ahead;
    for (; behind; behind = behind->came_from)
        behind->next_found = behind->came_from;
}

/* Each vertex was finished after all that it leads to, so placing each right beside the bound keeps their order. */
static void move_past_bound(struct hk_order *order, const struct search *search) {
    for (struct hk_vertex *vertex = search->found; vertex; vertex = vertex->next_found) {
        take_out(vertex);
        insert_after(order, search->direction == HK_FORWARD ? search->bound : search->bound->previous, vertex);
    }
}

/* Puts `from` before `to`, or records why it cannot be. */
static bool reorder(struct hk_order *order, struct hk_vertex *from, struct hk_vertex *to) {
    struct search searches[2];
    start(&searches[HK_FORWARD], order, HK_FORWARD, to, from);
    start(&searches[HK_BACKWARD], order, HK_BACKWARD, from, to);
    for (int turn = HK_FORWARD;; turn = !turn) {
        struct search *search = &searches[turn];
        struct hk_vertex *met = advance(order, search, searches[!turn].mark);
        if (met) {
            record_path(turn == HK_FORWARD ? search->current : met, turn == HK_FORWARD ? met : search->current);
            return false;
        }
        if (!search->current) {
            move_past_bound(order, search);
            return true;
        }
    }
}

bool hk_order_link(struct hk_order *order, struct hk_arc *arc, struct hk_vertex *from, struct hk_vertex *to) {
    hk_order_unlink(arc);
    if (from == to) {
        to->next_found = NULL;
        return false;
    }
    if (!precedes(order, from, to) && !reorder(order, from, to))
        return false;
    arc->leads_to[HK_FORWARD] = to;
    arc->leads_to[HK_BACKWARD] = from;
    LIST_INSERT_HEAD(&from->arcs[HK_FORWARD], arc, siblings[HK_FORWARD]);
    LIST_INSERT_HEAD(&to->arcs[HK_BACKWARD], arc, siblings[HK_BACKWARD]);
    return true;
}
