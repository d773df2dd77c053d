/* Finds races from the order that the kernel asks for, not from the order in which it happened to run. Each piece
 * of memory that may be written keeps a few earlier accesses, chosen so that one of them races with a later access if
 * any does.
 *
 * Each group has a clock, which ticks at whatever orders accesses. A fence publishes what its group has done so far, to
 * any work-item that has seen the result of an atomic. That ignores which atomic it was, and so errs toward silence. */
#include "check/watches.h"

#include <sched.h>
#include <string.h>

enum { MAX_PEERS = 2, LOCKS = 1024, CELLS_PER_LOCK = 64 };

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
    struct chk_record record;
    enum manner manner;
    uint64_t object;
};

static struct {
    alignas(HK_CACHE_LINE) atomic_bool is_held;
} locks[LOCKS];

static enum manner manner_of(const struct kc_check_site *site) {
    return (chk_site_writes(site) ? WRITES : READS) | (chk_site_is_atomic(site) ? ATOMIC : 0);
}

static uint64_t count_groups(const struct dev_range *range) {
    uint64_t count = 1;
    for (int dim = 0; dim < 3; dim++)
        count *= hk_div_up(range->global_size[dim], range->local_size[dim]);
    return count;
}

void chk_races_open(struct chk_launch *launch) {
    struct chk_shared_races *races = launch->races = CHK_NEW(struct chk_shared_races, 1);
    races->watches = chk_watch_launch(launch);
    races->manners = CHK_NEW(uint8_t, launch->site_count);
    for (size_t i = 0; i < launch->site_count; i++)
        races->manners[i] = manner_of(&launch->sites[i]);
    if (launch->what.table->flags & KC_TABLE_RELEASES)
        races->released = CHK_NEW(_Atomic uint32_t, count_groups(launch->what.range));
}

void chk_races_close(struct chk_launch *launch) {
    if (!launch->races)
        return;
    chk_watches_free(launch->races->watches, launch->object_count, false);
    free(launch->races->manners);
    free((void *)launch->races->released);
    free(launch->races);
}

static struct chk_races *create_races(const struct chk_launch *launch) {
    struct chk_races *races = CHK_NEW(struct chk_races, 1);
    races->watches = chk_watch_worker(launch, launch->races->watches);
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
        chk_watches_free(worker->races->watches, worker->launch->object_count, true);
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

static bool is_published(const struct access *access, struct chk_record earlier) {
    const struct chk_shared_races *shared = access->worker->launch->races;
    struct chk_races *races = access->worker->races;
    if (!shared->released || !races->acquired_after)
        return false;
    if (!item_of(races, access->record.item)->has_acquired && barriers_passed(access->worker) < races->acquired_after)
        return false;
    /* The atomic that announces a fence comes after it. */
    return shared->released[earlier.group - 1] > (shared->manners[earlier.site] & ATOMIC ? 0 : earlier.time);
}

static bool is_ordered(const struct access *access, struct chk_record earlier) {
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

[[gnu::cold, gnu::noinline]] static void report(const struct access *access, const struct chk_cell *cell,
                                                struct chk_record earlier) {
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
[[gnu::always_inline]] static inline void visit(const struct access *access, struct chk_cell *cell, bool keeps_value) {
    const uint8_t *manners = access->worker->launch->races->manners;
    struct chk_record *vacant = NULL;
    struct chk_record own = access->record;
    struct chk_record *spare = &cell->records[CHK_RECORDS - 1];
    struct chk_record *peers[CHK_RECORDS];
    unsigned peer_count = 0;
    for (struct chk_record *record = cell->records; record < cell->records + CHK_RECORDS; record++) {
        if (!record->group || (access->watch->fence == KC_FENCE_LOCAL && record->group != access->record.group)) {
            vacant = vacant ?: record;
            continue;
        }
        enum manner manner = manners[record->site];
        if (!is_ordered(access, *record)) {
            if (conflict(manner, access->manner, keeps_value && !record->wavers))
                report(access, cell, *record);
            if (manner == access->manner)
                peers[peer_count++] = record;
        } else if (manner == access->manner || access->manner == WRITES) {
            if (manner == WRITES && record->group == own.group && record->item == own.item && record->time == own.time)
                own.wavers = record->wavers || !keeps_value;
            record->group = 0;
            vacant = vacant ?: record;
        } else if (manner != WRITES) {
            spare = record;
        }
    }
    if (peer_count < MAX_PEERS)
        *(vacant ?: spare) = own;
    else if (peers[0]->group == peers[1]->group && peers[0]->group != access->record.group)
        *peers[1] = own;
}

static void unlock(atomic_bool *held) {
    if (held)
        atomic_store_explicit(held, false, memory_order_release);
}

/* Returns the lock that is then held, if any. */
static atomic_bool *exchange_lock(atomic_bool *held, const struct chk_watch *watch, const struct chk_cell *cell) {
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
    return (struct access){worker,
                           watch,
                           {races->group, races->now, .item = item, .site = site},
                           worker->launch->races->manners[site],
                           object};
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

[[gnu::always_inline]] static inline void write_piece(const struct access *access, struct chk_cell *cell,
                                                      unsigned char *to, const unsigned char *from, size_t size,
                                                      bool overlaps) {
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
        struct chk_cell *cell = &watch->cells[position >> watch->shift];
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
