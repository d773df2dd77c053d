/* A clock is a tree, in which a timeline's number fixes its place. Clocks share the subtrees in which they agree, so
 * one that follows from another costs only a path from the root, however many timelines it knows. With few timelines,
 * the root is all there is. */
#include "zevalidate/clock.h"

#include "cli/tool.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { FAN_OUT = 4 };

struct entry {
    struct zev_timeline *timeline; /* NULL while the position is 0. */
    uint64_t position;
};

struct zev_clock {
    _Atomic uint32_t references;
    bool is_retired; /* The host knows all that this subtree does, which then counts as empty. */
    struct entry entries[FAN_OUT];
    struct zev_clock *children[FAN_OUT];
};

/* The way from the root to a timeline's node. It is 0 at the end. */
static uint32_t path_to(const struct zev_timeline *timeline) {
    return timeline->number / FAN_OUT;
}

/* Returns the index of the next child, and takes that step off the path. */
static unsigned take_step(uint32_t *path) {
    const unsigned index = (*path - 1) % FAN_OUT;
    *path = (*path - 1) / FAN_OUT;
    return index;
}

static struct zev_clock *share(struct zev_clock *clock) {
    if (clock)
        atomic_fetch_add_explicit(&clock->references, 1, memory_order_relaxed);
    return clock;
}

void zev_clock_release(struct zev_clock **clock) {
    if (*clock && atomic_fetch_sub_explicit(&(*clock)->references, 1, memory_order_acq_rel) == 1) {
        for (int i = 0; i < FAN_OUT; i++)
            if ((*clock)->children[i])
                zev_clock_release(&(*clock)->children[i]);
        free(*clock);
    }
    *clock = NULL;
}

static bool is_empty(const struct zev_clock *clock) {
    return !clock || clock->is_retired;
}

/* A node with one reference, and the entries and children of `model`, which may be NULL. */
static struct zev_clock *copy_node(const struct zev_clock *model) {
    static const struct zev_clock nothing;
    model = is_empty(model) ? &nothing : model;
    struct zev_clock *node = hk_allocated(malloc(sizeof *node));
    atomic_init(&node->references, 1);
    node->is_retired = false;
    for (int i = 0; i < FAN_OUT; i++) {
        node->entries[i] = model->entries[i];
        node->children[i] = share(model->children[i]);
    }
    return node;
}

static bool nodes_agree(const struct zev_clock *a, const struct zev_clock *b) {
    for (int i = 0; i < FAN_OUT; i++)
        if (a->entries[i].position != b->entries[i].position || a->children[i] != b->children[i])
            return false;
    return true;
}

/* Returns a new reference to what both know. That is `a` or `b` itself if it can be, so that later merges end early. */
static struct zev_clock *merge(struct zev_clock *a, struct zev_clock *b) {
    if (is_empty(b))
        return is_empty(a) ? NULL : share(a);
    if (is_empty(a) || a == b)
        return share(b);
    struct zev_clock both = {};
    for (int i = 0; i < FAN_OUT; i++) {
        both.entries[i] = a->entries[i].position > b->entries[i].position ? a->entries[i] : b->entries[i];
        if (a->children[i] || b->children[i])
            both.children[i] = merge(a->children[i], b->children[i]);
    }
    struct zev_clock *same = nodes_agree(&both, b) ? b : a;
    struct zev_clock *merged = nodes_agree(&both, same) ? share(same) : copy_node(&both);
    for (int i = 0; i < FAN_OUT; i++)
        if (both.children[i])
            zev_clock_release(&both.children[i]);
    return merged;
}

/* Makes the node one that nothing else shares, so that it may change. */
static struct zev_clock *own_node(struct zev_clock **place) {
    if (is_empty(*place) || atomic_load_explicit(&(*place)->references, memory_order_acquire) > 1) {
        struct zev_clock *copy = copy_node(*place);
        zev_clock_release(place);
        *place = copy;
    }
    return *place;
}

static void raise_to(struct zev_clock **clock, const struct zev_stamp *stamp) {
    struct zev_clock *node = own_node(clock);
    for (uint32_t path = path_to(stamp->timeline); path;)
        node = own_node(&node->children[take_step(&path)]);
    struct entry *entry = &node->entries[stamp->timeline->number % FAN_OUT];
    *entry = (struct entry){stamp->timeline, HK_MAX(entry->position, stamp->position)};
}

bool zev_precedes(const struct zev_stamp *stamp, const struct zev_timeline *timeline) {
    if (stamp->timeline == timeline || zev_is_retired(stamp))
        return true;
    const struct zev_clock *node = timeline ? timeline->clock : NULL;
    for (uint32_t path = path_to(stamp->timeline); node && path;)
        node = node->children[take_step(&path)];
    return node && stamp->position <= node->entries[stamp->timeline->number % FAN_OUT].position;
}

void zev_timeline_join(struct zev_timeline *timeline, const struct zev_mark *mark) {
    if (zev_precedes(&mark->stamp, timeline))
        return;
    struct zev_clock *joined = merge(timeline->clock, mark->clock);
    zev_clock_release(&timeline->clock);
    raise_to(&joined, &mark->stamp);
    timeline->clock = joined;
}

static void retire_clock(struct zev_clock *clock) {
    if (is_empty(clock))
        return;
    clock->is_retired = true;
    for (int i = 0; i < FAN_OUT; i++) {
        const struct entry *entry = &clock->entries[i];
        if (entry->timeline)
            entry->timeline->retired = HK_MAX(entry->timeline->retired, entry->position);
        retire_clock(clock->children[i]);
    }
}

void zev_retire(struct zev_timeline *timeline, uint64_t position, struct zev_clock *clock) {
    if (!timeline || position <= timeline->retired)
        return;
    timeline->retired = position;
    retire_clock(clock);
}

void zev_mark_set(struct zev_mark *mark, const struct zev_stamp *stamp) {
    struct zev_clock *clock = stamp->timeline ? stamp->timeline->clock : NULL;
    mark->stamp = *stamp;
    if (clock == mark->clock)
        return;
    zev_clock_release(&mark->clock);
    mark->clock = share(clock);
}
