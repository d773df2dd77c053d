/* Finds races from the order that the kernel asks for, not from the order in which it happened to run. Each piece
 * of memory that may be written keeps a few earlier accesses, chosen so that one of them races with a later access if
 * any does.
 *
 * Each group has a clock, which ticks at whatever orders accesses. A fence publishes what its group has done so far, to
 * any work-item that has seen the result of an atomic. That ignores which atomic it was, and so errs toward silence. */
#include "check/launch.h"
#include "device/memory/format.h"

#include <sched.h>
#include <string.h>
#include <sys/mman.h>

enum { RECORDS = 3, MAX_PEERS = 2, ITEM_BITS = 13, LARGEST_GRAIN = 8, LOCKS = 1024, CELLS_PER_LOCK = 64 };
enum { LEAST_MAPPED_BYTES = 128 << 10, DENSE_CELLS_PER_ITEM = 256 };
static_assert(CHK_WHOLE_GROUP < 1 << ITEM_BITS && KC_MAX_CHECK_SITES <= 1 << (32 - ITEM_BITS));

struct record {
    uint32_t group; /* Plus 1; 0 if the record is empty. */
    uint32_t time;
    uint32_t item : ITEM_BITS;
    uint32_t site : 32 - ITEM_BITS;
};

struct cell {
    struct record records[RECORDS];
};

/* Arguments that overlap share their cells. */
struct chk_watch {
    struct cell *cells;
    uint64_t bias;      /* The offset of the object within what the cells cover. */
    size_t owned_bytes; /* Of the cells; 0 if another watch frees them. */
    unsigned shift;
    enum kc_fence fence;
};

enum manner { READS = 0, WRITES = 1, ATOMIC = 2 };

struct chk_shared_races {
    struct chk_watch *watches;
    uint8_t *manners;           /* For each site. */
    _Atomic uint32_t *released; /* For each group, the time of its last fence. */
};

/* Stale unless `group` is the running one's. */
struct item {
    uint32_t group;
    bool has_acquired;
    uint32_t sub_group_fenced[KC_FENCE_COUNT];
};

struct chk_races {
    struct chk_watch *watches;
    uint32_t group, now;
    uint32_t fenced[KC_FENCE_COUNT]; /* The time of the last barrier. */
    uint64_t fences_seen[KC_FENCE_COUNT];
    uint64_t acquired_after; /* One more than the group's barriers before its first acquire, or 0. */
    uint32_t sub_group_size;
    struct item items[CHK_WHOLE_GROUP + 1];
};

/* An access on its way through the cells. */
struct access {
    struct chk_worker *worker;
    const struct chk_watch *watch;
    struct record record;
    enum manner manner;
    uint64_t object;
};

static struct {
    alignas(HK_CACHE_LINE) atomic_bool is_held;
} locks[LOCKS];

static enum manner manner_of(enum kc_site_kind kind) {
    bool writes = kind == KC_SITE_WRITE || kind == KC_SITE_ATOMIC_WRITE || kind == KC_SITE_COPY_WRITE;
    return (writes ? WRITES : READS) | (kind == KC_SITE_ATOMIC_READ || kind == KC_SITE_ATOMIC_WRITE ? ATOMIC : 0);
}

/* Fresh pages cost nothing until they are touched. Where a launch is large enough to touch most of them, faults on
 * small ones would cost more than the watching. */
static struct cell *new_cells(const struct chk_launch *launch, size_t bytes) {
    if (bytes < LEAST_MAPPED_BYTES)
        return hk_allocated(calloc(1, bytes));
    void *cells = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    hk_allocated(cells == MAP_FAILED ? NULL : cells);
    const uint64_t *items = launch->what.range->global_size;
    if (items[0] * items[1] * items[2] >= bytes / sizeof(struct cell) / DENSE_CELLS_PER_ITEM)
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
    size_t bytes = ((size >> shift) + 1) * sizeof(struct cell);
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
    if (!image)
        return launch->variables[argument].grains;
    return dev_format_pixel_bytes(dev_image_format(image)) | image->row_pitch | image->slice_pitch;
}

static void watch_buffers(struct chk_launch *launch, struct dev_extent span) {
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
        launch->races->watches[i] = watch;
        watch.owned_bytes = 0;
    }
}

static uint64_t count_groups(const struct dev_range *range) {
    uint64_t count = 1;
    for (int dim = 0; dim < 3; dim++)
        count *= hk_div_up(range->global_size[dim], range->local_size[dim]);
    return count;
}

void chk_races_open(struct chk_launch *launch) {
    struct chk_shared_races *races = launch->races = CHK_NEW(struct chk_shared_races, 1);
    races->watches = CHK_NEW(struct chk_watch, launch->object_count);
    races->manners = CHK_NEW(uint8_t, launch->site_count);
    for (size_t i = 0; i < launch->site_count; i++)
        races->manners[i] = manner_of(launch->sites[i].kind);
    if (launch->what.table->flags & KC_TABLE_RELEASES)
        races->released = CHK_NEW(_Atomic uint32_t, count_groups(launch->what.range));
    for (size_t i = 0; i < launch->object_count; i++) {
        const struct kc_check_variable *variable = &launch->variables[i];
        if (i >= launch->what.kernel->info->arg_count && variable->space == KC_IN_GLOBAL)
            races->watches[i] = new_watch(launch, variable->size, variable->grains, KC_FENCE_GLOBAL);
        else if (launch->objects[i].start && !races->watches[i].cells)
            watch_buffers(launch, shared_span(launch, i));
        if (races->watches[i].cells || variable->space == KC_IN_LOCAL)
            launch->objects[i].flags |= KC_OBJECT_WATCHED;
    }
}

static void free_watches(struct chk_watch *watches, size_t count, bool of_local_memory) {
    for (size_t i = 0; i < count; i++)
        if ((watches[i].fence == KC_FENCE_LOCAL) == of_local_memory)
            free_cells(&watches[i]);
    free(watches);
}

void chk_races_close(struct chk_launch *launch) {
    if (!launch->races)
        return;
    free_watches(launch->races->watches, launch->object_count, false);
    free(launch->races->manners);
    free((void *)launch->races->released);
    free(launch->races);
}

static struct chk_races *create_races(const struct chk_launch *launch) {
    struct chk_races *races = CHK_NEW(struct chk_races, 1);
    races->watches = CHK_NEW(struct chk_watch, launch->object_count);
    for (size_t i = 0; i < launch->object_count; i++)
        races->watches[i] =
            launch->variables[i].space == KC_IN_LOCAL
                ? new_watch(launch, launch->objects[i].size, launch->variables[i].grains, KC_FENCE_LOCAL)
                : launch->races->watches[i];
    return races;
}

void chk_races_begin_group(struct chk_worker *worker) {
    struct chk_races *races = worker->races = worker->races ?: create_races(worker->launch);
    races->group = worker->group + 1;
    races->now = races->acquired_after = races->sub_group_size = 0;
    memset(races->fenced, 0, sizeof races->fenced);
    memset(races->fences_seen, 0, sizeof races->fences_seen);
}

void chk_races_destroy(struct chk_worker *worker) {
    if (worker->races)
        free_watches(worker->races->watches, worker->launch->object_count, true);
    free(worker->races);
}

static struct item *item_of(struct chk_races *races, uint32_t number) {
    struct item *item = &races->items[number];
    if (item->group != races->group)
        *item = (struct item){.group = races->group};
    return item;
}

static uint64_t barriers_passed(const struct chk_worker *worker) {
    uint64_t count = 0;
    for (enum kc_fence fence = 0; fence < KC_FENCE_COUNT; fence++)
        count = HK_MAX(count, worker->state.fences[fence]);
    return count;
}

static bool is_published(const struct access *access, struct record earlier) {
    const struct chk_shared_races *shared = access->worker->launch->races;
    struct chk_races *races = access->worker->races;
    if (!shared->released || !races->acquired_after)
        return false;
    if (!item_of(races, access->record.item)->has_acquired && barriers_passed(access->worker) < races->acquired_after)
        return false;
    /* The atomic that announces a fence comes after it. */
    return shared->released[earlier.group - 1] > (shared->manners[earlier.site] & ATOMIC ? 0 : earlier.time);
}

static bool is_ordered(const struct access *access, struct record earlier) {
    struct chk_races *races = access->worker->races;
    enum kc_fence fence = access->watch->fence;
    if (earlier.group == races->group) {
        if (earlier.item == access->record.item || earlier.time < races->fenced[fence])
            return true;
        if (races->sub_group_size &&
            earlier.item / races->sub_group_size == access->record.item / races->sub_group_size &&
            earlier.time < item_of(races, access->record.item)->sub_group_fenced[fence])
            return true;
    }
    return is_published(access, earlier);
}

[[gnu::cold, gnu::noinline]] static void report(const struct access *access, const struct cell *cell,
                                                struct record earlier) {
    struct chk_worker *worker = access->worker;
    const struct chk_watch *watch = access->watch;
    chk_faults_add(worker->launch, &(struct chk_event){
                                       CHK_RACE,
                                       {chk_side_of(worker, access->record.site, worker->group, access->record.item),
                                        chk_side_of(worker, earlier.site, earlier.group - 1, earlier.item)},
                                       chk_object(worker, access->object),
                                       .value = ((uint64_t)(cell - watch->cells) << watch->shift) - watch->bias,
                                   });
}

static bool conflict(enum manner a, enum manner b, bool keeps_value) {
    if (a == WRITES && b == WRITES)
        return !keeps_value || chk_options.uniform_writes;
    return ((a | b) & WRITES) && !(a & b & ATOMIC);
}

/* Two unordered accesses of one manner are enough to race with any third, provided that they are of different groups
 * whenever there have been such. */
[[gnu::always_inline]] static inline void visit(const struct access *access, struct cell *cell, bool keeps_value) {
    const uint8_t *manners = access->worker->launch->races->manners;
    struct record *vacant = NULL;
    struct record *spare = &cell->records[RECORDS - 1];
    struct record *peers[RECORDS];
    unsigned peer_count = 0;
    for (struct record *record = cell->records; record < cell->records + RECORDS; record++) {
        if (!record->group || (access->watch->fence == KC_FENCE_LOCAL && record->group != access->record.group)) {
            vacant = vacant ?: record;
            continue;
        }
        enum manner manner = manners[record->site];
        if (!is_ordered(access, *record)) {
            if (conflict(manner, access->manner, keeps_value))
                report(access, cell, *record);
            if (manner == access->manner)
                peers[peer_count++] = record;
        } else if (manner == access->manner || access->manner == WRITES) {
            record->group = 0;
            vacant = vacant ?: record;
        } else if (manner != WRITES) {
            spare = record;
        }
    }
    if (peer_count < MAX_PEERS)
        *(vacant ?: spare) = access->record;
    else if (peers[0]->group == peers[1]->group && peers[0]->group != access->record.group)
        *peers[1] = access->record;
}

static void unlock(atomic_bool *held) {
    if (held)
        atomic_store_explicit(held, false, memory_order_release);
}

/* Returns the lock that is then held, if any. */
static atomic_bool *exchange_lock(atomic_bool *held, const struct chk_watch *watch, const struct cell *cell) {
    if (watch->fence == KC_FENCE_LOCAL)
        return NULL;
    atomic_bool *wanted = &locks[(uintptr_t)cell / (CELLS_PER_LOCK * sizeof *cell) % LOCKS].is_held;
    if (held == wanted)
        return held;
    unlock(held);
    while (atomic_exchange_explicit(wanted, true, memory_order_acquire))
        sched_yield();
    return wanted;
}

[[gnu::always_inline]] static inline struct access open_access(struct kc_check_state *state, uint64_t site,
                                                               uint64_t object, uint64_t item) {
    struct chk_worker *worker = chk_worker_of(state);
    struct chk_races *races = worker->races;
    const struct chk_watch *watch = object & CHK_OTHER_BIT ? chk_other_of(object)->watch : &races->watches[object];
    if (races->fences_seen[watch->fence] != state->fences[watch->fence]) {
        races->fences_seen[watch->fence] = state->fences[watch->fence];
        races->fenced[watch->fence] = ++races->now;
    }
    return (struct access){
        worker, watch, {races->group, races->now, item, site}, worker->launch->races->manners[site], object};
}

static void acquire(struct chk_worker *worker, uint64_t item) {
    item_of(worker->races, item)->has_acquired = true;
    worker->races->acquired_after = worker->races->acquired_after ?: barriers_passed(worker) + 1;
}

void chk_unless_access(uint64_t, struct kc_check_state *state, uint64_t site, uint64_t object, uint64_t offset,
                       uint64_t item, uint64_t size) {
    const struct access access = open_access(state, site, object, item);
    const struct chk_watch *watch = access.watch;
    if ((access.manner & ATOMIC) && (access.worker->launch->sites[site].flags & KC_SITE_ACQUIRES))
        acquire(access.worker, item);
    atomic_bool *lock = NULL;
    uint64_t end = watch->bias + offset + size;
    for (uint64_t index = (watch->bias + offset) >> watch->shift; index << watch->shift < end; index++) {
        lock = exchange_lock(lock, watch, &watch->cells[index]);
        visit(&access, &watch->cells[index], false);
    }
    unlock(lock);
}

[[gnu::always_inline]] static inline void write_piece(const struct access *access, struct cell *cell, unsigned char *to,
                                                      const unsigned char *from, size_t size, bool overlaps) {
    visit(access, cell, memcmp(to, from, size) == 0);
    if (!overlaps)
        memcpy(to, from, size);
}

/* Writes the bytes too, ahead of the kernel, so that the next lane's can be compared with them. */
void chk_unless_copy(uint64_t, struct kc_check_state *state, uint64_t site, uint64_t object, uint64_t offset,
                     uint64_t item, uint64_t size, unsigned char *to, const unsigned char *from) {
    const struct access access = open_access(state, site, object, item);
    const struct chk_watch *watch = access.watch;
    bool overlaps = dev_extents_overlap((struct dev_extent){.start = (uintptr_t)to, .size = size},
                                        (struct dev_extent){.start = (uintptr_t)from, .size = size});
    atomic_bool *lock = NULL;
    for (uint64_t done = 0, piece; done < size; done += piece) {
        uint64_t position = watch->bias + offset + done;
        struct cell *cell = &watch->cells[position >> watch->shift];
        piece = HK_MIN(((position | ((1U << watch->shift) - 1)) + 1) - position, size - done);
        lock = exchange_lock(lock, watch, cell);
        /* A known size spares two calls. */
        if (piece == sizeof(uint32_t))
            write_piece(&access, cell, to + done, from + done, sizeof(uint32_t), overlaps);
        else if (piece == sizeof(uint64_t))
            write_piece(&access, cell, to + done, from + done, sizeof(uint64_t), overlaps);
        else
            write_piece(&access, cell, to + done, from + done, piece, overlaps);
    }
    unlock(lock);
}

void chk_unless_store(uint64_t unused, struct kc_check_state *state, uint64_t site, uint64_t object, uint64_t offset,
                      uint64_t item, uint64_t size, unsigned char *to, uint64_t pattern) {
    for (uint64_t done = 0; done < size; done += sizeof pattern)
        chk_unless_copy(unused, state, site, object, offset + done, item, HK_MIN(size - done, sizeof pattern),
                        to + done, (const unsigned char *)&pattern);
}

void chk_unless_release(uint64_t, struct kc_check_state *state) {
    struct chk_worker *worker = chk_worker_of(state);
    worker->launch->races->released[worker->group] = ++worker->races->now;
}

void chk_sub_group_barrier(struct kc_check_state *state, uint64_t item, uint64_t fences, uint64_t size) {
    struct chk_races *races = chk_worker_of(state)->races;
    races->sub_group_size = size;
    races->now++;
    for (enum kc_fence fence = 0; fence < KC_FENCE_COUNT; fence++)
        if (fences >> fence & 1)
            item_of(races, item)->sub_group_fenced[fence] = races->now;
}
