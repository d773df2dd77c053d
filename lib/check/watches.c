#include "check/watches.h"
#include "device/memory/format.h"

#include <sys/mman.h>

enum { LARGEST_GRAIN = 8, LEAST_MAPPED_BYTES = 128 << 10, DENSE_CELLS_PER_ITEM = 256 };

/* Fresh pages cost nothing until they are touched. Where a launch is large enough to touch most of them, faults on
 * small ones would cost more than the watching. */
static struct chk_cell *new_cells(const struct chk_launch *launch, size_t bytes) {
    if (bytes < LEAST_MAPPED_BYTES)
        return hk_allocated(calloc(1, bytes));
    void *cells = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    hk_allocated(cells == MAP_FAILED ? NULL : cells);
    const uint64_t *items = launch->what.range->global_size;
    if (items[0] * items[1] * items[2] >= bytes / sizeof(struct chk_cell) / DENSE_CELLS_PER_ITEM)
        madvise(cells, bytes, MADV_HUGEPAGE);
    return cells;
}

static void free_cells(const struct chk_watch *watch) {
    if (watch->owned_bytes >= LEAST_MAPPED_BYTES)
        munmap(watch->cells, watch->owned_bytes);
    else if (watch->owned_bytes)
        free(watch->cells);
}

static struct chk_watch new_watch(const struct chk_launch *launch, uint64_t size, uint64_t grains,
                                  enum kc_fence fence) {
    unsigned shift = __builtin_ctzll(grains | LARGEST_GRAIN);
    size_t bytes = ((size >> shift) + 1) * sizeof(struct chk_cell);
    return (struct chk_watch){new_cells(launch, bytes), 0, bytes, shift, fence};
}

struct chk_watch *chk_watch_create(const struct chk_launch *launch, uint64_t size) {
    struct chk_watch *watch = CHK_NEW(struct chk_watch, 1);
    *watch = new_watch(launch, size, launch->what.table->grains, KC_FENCE_GLOBAL);
    return watch;
}

void chk_watch_destroy(struct chk_watch *watch) {
    if (watch)
        free_cells(watch);
    free(watch);
}

static bool lies_in(const struct chk_launch *launch, size_t argument, struct dev_extent span) {
    return launch->objects[argument].start && dev_extents_overlap(span, chk_extent_of(&launch->objects[argument]));
}

/* An argument's memory, with all that overlaps it directly or in a chain. */
static struct dev_extent shared_span(const struct chk_launch *launch, size_t argument) {
    struct dev_extent span = chk_extent_of(&launch->objects[argument]);
    for (size_t before = 0; before != span.size;) {
        before = span.size;
        for (size_t i = 0; i < launch->what.kernel->info->arg_count; i++) {
            const struct kc_check_object *other = &launch->objects[i];
            if (!lies_in(launch, i, span))
                continue;
            uint64_t end = HK_MAX(span.start + span.size, other->start + other->size);
            span.start = HK_MIN(span.start, other->start);
            span.size = end - span.start;
        }
    }
    return span;
}

static uint64_t grains_of(const struct chk_launch *launch, size_t argument) {
    const struct kc_image *image = chk_image_of(launch, argument);
    uint64_t grains = launch->variables[argument].grains;
    return image ? grains | dev_format_pixel_bytes(dev_image_format(image)) | image->row_pitch | image->slice_pitch
                 : grains;
}

static void watch_buffers(const struct chk_launch *launch, struct dev_extent span, struct chk_watch *watches) {
    const struct kc_kernel_info *kernel = launch->what.kernel->info;
    bool is_written = kernel->flags & KC_KERNEL_LOADS_POINTERS;
    uint64_t grains = 0;
    for (size_t i = 0; i < kernel->arg_count; i++) {
        if (!lies_in(launch, i, span))
            continue;
        is_written |= chk_may_write(launch, i);
        grains |= grains_of(launch, i) | (launch->objects[i].start - span.start);
    }
    if (!is_written)
        return;
    struct chk_watch watch = new_watch(launch, span.size, grains, KC_FENCE_GLOBAL);
    for (size_t i = 0; i < kernel->arg_count; i++) {
        if (!lies_in(launch, i, span))
            continue;
        watch.bias = launch->objects[i].start - span.start;
        watch.fence = chk_image_of(launch, i) ? KC_FENCE_IMAGE : KC_FENCE_GLOBAL;
        watches[i] = watch;
        watch.owned_bytes = 0;
    }
}

struct chk_watch *chk_watch_launch(struct chk_launch *launch) {
    struct chk_watch *watches = CHK_NEW(struct chk_watch, launch->object_count);
    for (size_t i = 0; i < launch->object_count; i++) {
        const struct kc_check_variable *variable = &launch->variables[i];
        if (i >= launch->what.kernel->info->arg_count && variable->space == KC_IN_GLOBAL)
            watches[i] = new_watch(launch, variable->size, variable->grains, KC_FENCE_GLOBAL);
        else if (launch->objects[i].start && !watches[i].cells)
            watch_buffers(launch, shared_span(launch, i), watches);
        if (watches[i].cells || variable->space == KC_IN_LOCAL)
            launch->objects[i].flags |= KC_OBJECT_WATCHED;
    }
    return watches;
}

struct chk_watch *chk_watch_worker(const struct chk_launch *launch, const struct chk_watch *shared) {
    struct chk_watch *watches = CHK_NEW(struct chk_watch, launch->object_count);
    for (size_t i = 0; i < launch->object_count; i++)
        watches[i] = launch->variables[i].space == KC_IN_LOCAL
                         ? new_watch(launch, launch->objects[i].size, launch->variables[i].grains, KC_FENCE_LOCAL)
                         : shared[i];
    return watches;
}

void chk_watches_free(struct chk_watch *watches, size_t count, bool of_worker) {
    for (size_t i = 0; i < count; i++)
        if ((watches[i].fence == KC_FENCE_LOCAL) == of_worker)
            free_cells(&watches[i]);
    free(watches);
}
