#include "check/watches.h"
#include "device/memory/format.h"

#include <sys/mman.h>

enum { LARGEST_GRAIN = 8, LEAST_MAPPED_BYTES = 128 << 10, DENSE_CELLS_PER_ITEM = 256 };

/* Where a launch is large enough to touch most pages, faults on small ones would cost more than the watching. */
static struct chk_cell *new_cells(const struct chk_launch *launch, size_t bytes) {
    if (bytes < LEAST_MAPPED_BYTES)
        return hk_allocated(calloc(1, bytes));
    void *cells = chk_map_zeros(bytes);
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

static uint64_t grains_of(const struct chk_launch *launch, size_t argument) {
    const struct kc_image *image = chk_image_of(launch, argument);
    uint64_t grains = launch->variables[argument].grains;
    return image ? grains | dev_format_pixel_bytes(dev_image_format(image)) | image->row_pitch | image->slice_pitch
                 : grains;
}

/* Arguments whose memory overlaps, directly or in a chain. */
struct cluster {
    const struct kc_check_object *objects; /* In order of address. */
    size_t count;
    uint64_t size;
};

static struct cluster first_cluster(const struct kc_check_object *objects, size_t count) {
    struct cluster cluster = {objects, 1, objects->size};
    for (; cluster.count < count && objects[cluster.count].start - objects->start < cluster.size; cluster.count++)
        cluster.size =
            HK_MAX(cluster.size, objects[cluster.count].start - objects->start + objects[cluster.count].size);
    return cluster;
}

static void watch_cluster(const struct chk_launch *launch, struct cluster cluster, struct chk_watch *watches) {
    const struct kc_check_object *first = cluster.objects;
    bool is_written = launch->what.kernel->info->flags & KC_KERNEL_LOADS_POINTERS;
    uint64_t grains = 0;
    for (const struct kc_check_object *object = first; object < first + cluster.count; object++) {
        is_written |= chk_may_write(launch, object->number);
        grains |= grains_of(launch, object->number) | (object->start - first->start);
    }
    if (!is_written)
        return;
    struct chk_watch watch = new_watch(launch, cluster.size, grains, KC_FENCE_GLOBAL);
    for (const struct kc_check_object *object = first; object < first + cluster.count; object++) {
        watch.bias = object->start - first->start;
        watch.fence = chk_image_of(launch, object->number) ? KC_FENCE_IMAGE : KC_FENCE_GLOBAL;
        watches[object->number] = watch;
        watch.owned_bytes = 0;
    }
}

static int by_address(const void *left, const void *right) {
    const struct kc_check_object *a = left;
    const struct kc_check_object *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void watch_arguments(const struct chk_launch *launch, struct chk_watch *watches) {
    struct kc_check_object *sorted = CHK_NEW(struct kc_check_object, launch->object_count);
    size_t count = 0;
    for (size_t i = 0; i < launch->what.kernel->info->arg_count; i++)
        if (launch->objects[i].start && launch->objects[i].size)
            sorted[count++] = launch->objects[i];
    qsort(sorted, count, sizeof *sorted, by_address);
    for (size_t done = 0; done < count;) {
        const struct cluster cluster = first_cluster(sorted + done, count - done);
        watch_cluster(launch, cluster, watches);
        done += cluster.count;
    }
    free(sorted);
}

struct chk_watch *chk_watch_launch(struct chk_launch *launch) {
    struct chk_watch *watches = CHK_NEW(struct chk_watch, launch->object_count);
    watch_arguments(launch, watches);
    for (size_t i = 0; i < launch->object_count; i++) {
        const struct kc_check_variable *variable = &launch->variables[i];
        if (i >= launch->what.kernel->info->arg_count && variable->space == KC_IN_GLOBAL)
            watches[i] = new_watch(launch, variable->size, variable->grains, KC_FENCE_GLOBAL);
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
