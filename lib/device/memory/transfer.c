#include "device/memory/transfer.h"

#include "core/util.h"
#include "device/host.h"
#include "device/memory/stream.h"

#include <stdint.h>
#include <string.h>

enum {
    CHUNK_BYTES = 128 << 10,
    BYTES_PER_NS = 8,
    ROW_COST_BYTES = 64, /* Starting a row takes about as long as moving this much. */
    /* Between these, the size of the last-level cache decides whether stores go around it. */
    NEVER_STREAMED_BYTES = 4 << 20,
    ALWAYS_STREAMED_BYTES = 32 << 20,
    MIN_STREAMED_ROW_BYTES = 8 * HK_CACHE_LINE,
};

/* A transfer made ready to run in any number of pieces. */
struct plan {
    struct dev_box extent;
    struct dev_view to;
    struct dev_view from;
    enum { COPY, FILL_BYTES, FILL_PATTERN } kind;
    bool streamed;
    unsigned char patterns[2 * DEV_MAX_PATTERN_SIZE]; /* Twice, so that a whole period follows any phase. */
};

static unsigned char *row_start(struct dev_view view, size_t row, size_t slice) {
    return view.data + (row * view.row_pitch) + (slice * view.slice_pitch);
}

/* Whether any row of a box overlaps a range of one row's length. Only the last row to start before its end can. */
static bool hits_row(struct dev_view view, struct dev_box extent, uintptr_t start) {
    uintptr_t last = start + extent.row_bytes - 1;
    if (last < (uintptr_t)view.data)
        return false;
    size_t offset = last - (uintptr_t)view.data;
    size_t slice = extent.slices > 1 ? HK_MIN(offset / view.slice_pitch, extent.slices - 1) : 0;
    offset -= slice * view.slice_pitch;
    size_t row = extent.rows > 1 ? HK_MIN(offset / view.row_pitch, extent.rows - 1) : 0;
    return (uintptr_t)row_start(view, row, slice) + extent.row_bytes > start;
}

bool dev_views_overlap(struct dev_view a, struct dev_view b, struct dev_box extent) {
    if (!dev_box_bytes(extent))
        return false;
    uintptr_t a_end = (uintptr_t)row_start(a, extent.rows - 1, extent.slices - 1) + extent.row_bytes;
    uintptr_t b_end = (uintptr_t)row_start(b, extent.rows - 1, extent.slices - 1) + extent.row_bytes;
    if (a_end <= (uintptr_t)b.data || b_end <= (uintptr_t)a.data)
        return false;
    for (size_t slice = 0; slice < extent.slices; slice++)
        for (size_t row = 0; row < extent.rows; row++)
            if (hits_row(a, extent, (uintptr_t)row_start(b, row, slice)))
                return true;
    return false;
}

static void fill_pattern(unsigned char *to, const unsigned char *patterns, size_t size) {
    for (; size >= DEV_MAX_PATTERN_SIZE; size -= DEV_MAX_PATTERN_SIZE, to += DEV_MAX_PATTERN_SIZE)
        memcpy(to, patterns, DEV_MAX_PATTERN_SIZE);
    memcpy(to, patterns, size);
}

static_assert(DEV_MAX_PATTERN_SIZE == 2 * HK_CACHE_LINE, "dev_stream_pattern repeats two lines");

static void stream_range(unsigned char *to, const unsigned char *from, size_t size, bool repeats) {
    size_t head = HK_MIN(-(uintptr_t)to % HK_CACHE_LINE, size);
    size_t body = (size - head) / HK_CACHE_LINE * HK_CACHE_LINE;
    memcpy(to, from, head);
    if (repeats)
        dev_stream_pattern(to + head, from + head, body);
    else
        dev_stream_lines(to + head, from + head, body);
    memcpy(to + head + body, from + head + (repeats ? body % DEV_MAX_PATTERN_SIZE : body), size - head - body);
}

static void run_range(const struct plan *plan, size_t column, size_t row, size_t slice, size_t size) {
    unsigned char *to = row_start(plan->to, row, slice) + column;
    const unsigned char *from = plan->kind == COPY ? row_start(plan->from, row, slice) + column : plan->patterns;
    if (plan->streamed)
        stream_range(to, from, size, plan->kind != COPY);
    else if (plan->kind == COPY)
        memmove(to, from, size);
    else if (plan->kind == FILL_BYTES)
        memset(to, *from, size);
    else
        fill_pattern(to, from, size);
}

/* Chunks cut the box's bytes as if its rows lay end to end. Each starts on a whole pattern. */
static void run_chunks(void *context, uint64_t begin, uint64_t end, unsigned worker) {
    (void)worker;
    const struct plan *plan = context;
    struct dev_box extent = plan->extent;
    size_t first = begin * CHUNK_BYTES;
    size_t left = HK_MIN(end * CHUNK_BYTES, dev_box_bytes(extent)) - first;
    size_t column = first % extent.row_bytes;
    size_t row = first / extent.row_bytes % extent.rows;
    size_t slice = first / extent.row_bytes / extent.rows;
    while (left) {
        size_t size = HK_MIN(extent.row_bytes - column, left);
        run_range(plan, column, row, slice, size);
        left -= size;
        column = 0;
        if (++row == extent.rows) {
            row = 0;
            slice++;
        }
    }
    if (plan->streamed)
        dev_stream_fence();
}

/* Joins rows, and then slices, that lie end to end on both sides. */
static void join_rows(struct plan *plan) {
    struct dev_box *extent = &plan->extent;
    for (int pass = 0; pass < 2; pass++) {
        bool adjacent = plan->to.row_pitch == extent->row_bytes && plan->from.row_pitch == extent->row_bytes;
        if (extent->rows > 1 && !adjacent)
            return;
        *extent = (struct dev_box){extent->row_bytes * extent->rows, extent->slices, 1};
        plan->to.row_pitch = plan->to.slice_pitch;
        plan->from.row_pitch = plan->from.slice_pitch;
    }
}

static void plan_fill(struct plan *plan, const struct dev_transfer *fill) {
    plan->from = plan->to;
    memcpy(plan->patterns, fill->pattern, fill->pattern_size);
    for (size_t size = fill->pattern_size; size < sizeof plan->patterns; size *= 2)
        memcpy(plan->patterns + size, plan->patterns, size);
    plan->kind = memcmp(plan->patterns, plan->patterns + 1, fill->pattern_size) == 0 ? FILL_BYTES : FILL_PATTERN;
}

static bool copies_onto_itself(const struct dev_transfer *transfer) {
    return !transfer->pattern_size && memcmp(&transfer->to, &transfer->from, sizeof transfer->to) == 0;
}

static bool would_flush_cache(size_t touched) {
    return touched >= ALWAYS_STREAMED_BYTES ||
           (touched > NEVER_STREAMED_BYTES && touched / 2 >= dev_host_cache_bytes());
}

uint64_t dev_transfer_cost_ns(const struct dev_transfer *transfer) {
    struct dev_box extent = transfer->extent;
    size_t bytes = copies_onto_itself(transfer) ? 0 : (extent.row_bytes + ROW_COST_BYTES) * extent.rows * extent.slices;
    return 1 + (bytes / BYTES_PER_NS);
}

void dev_transfer_run(const struct dev_transfer *transfer, const struct hk_workers *workers) {
    size_t bytes = dev_box_bytes(transfer->extent);
    if (!bytes || copies_onto_itself(transfer))
        return;
    if (bytes <= CHUNK_BYTES && bytes == transfer->extent.row_bytes && !transfer->pattern_size) {
        memmove(transfer->to.data, transfer->from.data, bytes);
        return;
    }
    struct plan plan = {.extent = transfer->extent, .to = transfer->to, .from = transfer->from, .kind = COPY};
    if (transfer->pattern_size)
        plan_fill(&plan, transfer);
    join_rows(&plan);
    size_t touched = plan.kind == COPY ? 2 * bytes : bytes;
    plan.streamed = would_flush_cache(touched) && plan.extent.row_bytes >= MIN_STREAMED_ROW_BYTES;
    uint64_t chunks = hk_div_up(bytes, CHUNK_BYTES);
    if (workers)
        hk_pool_for(&(struct hk_loop){.body = run_chunks, .context = &plan, .count = chunks, .workers = *workers});
    else
        run_chunks(&plan, 0, chunks, 0);
}
