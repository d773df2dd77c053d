/* Copies and fills, of plain ranges and of boxes within rows and slices. */
#pragma once

#include "core/pool.h"

#include <stddef.h>

enum { DEV_MAX_PATTERN_SIZE = 128 };

/* A box's first byte, and the distances between its rows and its slices. */
struct dev_view {
    unsigned char *data;
    size_t row_pitch;
    size_t slice_pitch;
};

struct dev_box {
    size_t row_bytes;
    size_t rows;
    size_t slices;
};

/* A copy's two sides are apart, or else the very same. A fill's rows hold whole patterns. */
struct dev_transfer {
    struct dev_box extent;
    struct dev_view to;
    struct dev_view from;
    size_t pattern_size; /* 0 for a copy; else a power of two. */
    unsigned char pattern[DEV_MAX_PATTERN_SIZE];
};

static inline bool dev_is_pattern_size(size_t size) {
    return size && size <= DEV_MAX_PATTERN_SIZE && !(size & (size - 1));
}

static inline struct dev_box dev_linear_box(size_t bytes) {
    return (struct dev_box){.row_bytes = bytes, .rows = 1, .slices = 1};
}

static inline size_t dev_box_bytes(struct dev_box extent) {
    return extent.row_bytes * extent.rows * extent.slices;
}

/* From the first byte of a box that is not empty to past its last. */
static inline size_t dev_view_span(struct dev_view view, struct dev_box extent) {
    return ((extent.slices - 1) * view.slice_pitch) + ((extent.rows - 1) * view.row_pitch) + extent.row_bytes;
}

/* Whether two boxes share a byte. Within each, rows and slices follow one another without overlap. */
bool dev_views_overlap(struct dev_view a, struct dev_view b, struct dev_box extent);

/* A rough bound on its time on one thread, which is never 0. */
uint64_t dev_transfer_cost_ns(const struct dev_transfer *transfer);

/* Returns when the transfer is done. With NULL `workers`, all of it runs on the calling thread. */
void dev_transfer_run(const struct dev_transfer *transfer, const struct hk_workers *workers);
