/* The parallel loop. The range is cut into one share for each seat. A thread works through its share from the front,
 * in chunks that shrink towards the end, and then takes from the back of the others'. So the same CPU gets nearly the
 * same indices in every launch, however late it arrives, and all finish together. */
#include "core/fpenv.h"
#include "core/park.h"
#include "core/seats.h"
#include "core/trace.h"

#include <assert.h>
#include <stdlib.h>

enum {
    MAX_OPEN_LOOPS = 64,
    CHUNKS_PER_SHARE = 16,
    SLEEPERS_PER_RECRUITER = 2, /* Waking a sleeper takes microseconds, so those who join share that job. */
};

#define OPENER_SLEEPS (UINT32_C(1) << 31)

struct share {
    alignas(HK_CACHE_LINE) _Atomic uint64_t units; /* Unclaimed: the first in the low half, the end in the high. */
    atomic_bool owned;
};

/* Slots are static, so a thread may look into one while its loop ends. The loop cannot end while it has visitors. */
static struct slot {
    /* Who may join. Atomic, since it is first read from outside. */
    alignas(HK_CACHE_LINE) _Atomic(const void *) group;
    _Atomic uint64_t rank;
    atomic_uint first_seat;
    atomic_uint seat_count;

    _Atomic uint32_t visitors;
    atomic_uint owners;
    atomic_int recruits_wanted; /* Recruiters that race may take it below zero. */
    unsigned share_count;
    unsigned base_seat; /* Whose share is the first. */
    uint32_t max_chunk; /* In units. */
    uint64_t unit;      /* Indices. */
    struct share *shares;
    struct hk_loop loop;

    alignas(HK_CACHE_LINE) _Atomic uint64_t next_in_order;
} slots[MAX_OPEN_LOOPS];

/* A bit for each slot. */
static struct {
    alignas(HK_CACHE_LINE) _Atomic uint64_t used;
    _Atomic uint64_t open;
} masks;

void hk_loops_reset(void) {
    for (size_t i = 0; i < MAX_OPEN_LOOPS; i++)
        slots[i].visitors = 0;
    masks.used = 0;
    masks.open = 0;
}

static uint64_t bit_of(const struct slot *slot) {
    return UINT64_C(1) << (slot - slots);
}

static void close_slot(const struct slot *slot) {
    if (masks.open & bit_of(slot))
        masks.open &= ~bit_of(slot);
}

static bool admits(const struct slot *slot, unsigned seat, const struct hk_scope *scope) {
    return seat - slot->first_seat < slot->seat_count &&
           (!scope || hk_scope_covers(*scope, (struct hk_scope){.group = slot->group, .rank = slot->rank}));
}

static void recruit(struct slot *slot) {
    const struct hk_workers workers = slot->loop.workers;
    unsigned sleepers = 0;
    bool passed_sleeper = false;
    for (unsigned i = 0; i < workers.count && slot->recruits_wanted > 0; i++) {
        const unsigned seat = workers.first + ((slot->base_seat - workers.first + i) % workers.count);
        const uint32_t state = hk_seats[seat].state;
        if (state == HK_SEAT_BUSY || hk_seats[seat].guests)
            continue;
        if (state != HK_SEAT_SPINNING && sleepers++ >= SLEEPERS_PER_RECRUITER)
            passed_sleeper = true;
        else if (hk_seat_wake(seat))
            slot->recruits_wanted--;
    }
    if (!passed_sleeper) /* The rest are busy, and will come unasked. */
        atomic_store_explicit(&slot->recruits_wanted, 0, memory_order_relaxed);
}

static void run_chunk(struct slot *slot, uint64_t begin, uint64_t end, unsigned worker) {
    if (atomic_load_explicit(&slot->recruits_wanted, memory_order_relaxed) > 0)
        recruit(slot);
    slot->loop.body(slot->loop.context, begin, end, worker);
}

static void drain_share(struct slot *slot, struct share *share, bool from_front, unsigned worker) {
    uint64_t seen = atomic_load_explicit(&share->units, memory_order_relaxed);
    while ((uint32_t)seen < seen >> 32) {
        const uint64_t first = (uint32_t)seen;
        const uint64_t end = seen >> 32;
        const uint64_t size = HK_MIN((end - first + 1) / 2, slot->max_chunk);
        if (!atomic_compare_exchange_weak(&share->units, &seen, from_front ? seen + size : seen - (size << 32)))
            continue;
        const uint64_t begin = (from_front ? first : end - size) * slot->unit;
        const uint64_t left = slot->loop.count - begin;
        run_chunk(slot, begin, begin + (size > left / slot->unit ? left : size * slot->unit), worker);
        seen = atomic_load_explicit(&share->units, memory_order_relaxed);
    }
}

/* Returns the seat's own share, else any that has no owner yet; share_count if there is none. */
static unsigned own_share(struct slot *slot, unsigned seat) {
    const unsigned count = slot->share_count;
    const unsigned owners = ++slot->owners;
    if (owners >= count)
        close_slot(slot);
    if (owners > count)
        return count;
    const unsigned seats = slot->loop.workers.count;
    unsigned index = (seat + seats - slot->base_seat) % seats % count;
    while (atomic_exchange(&slot->shares[index].owned, true))
        index = (index + 1) % count;
    return index;
}

static void work(struct slot *slot, unsigned own) {
    const unsigned worker = slot->loop.workers.first + own;
    const uint64_t start_ns = hk_tracing() ? hk_now_ns() : 0;
    if (slot->loop.in_order) {
        for (uint64_t index; (index = slot->next_in_order++) < slot->loop.count;)
            run_chunk(slot, index, index + 1, worker);
    } else {
        for (unsigned i = 0; i < slot->share_count; i++)
            drain_share(slot, &slot->shares[(own + i) % slot->share_count], i == 0, worker);
    }
    close_slot(slot);
    if (start_ns)
        hk_trace_span(&(struct hk_span){"share", slot->loop.name ? slot->loop.name : "share", NULL, start_ns}, NULL);
}

bool hk_loops_open(unsigned seat) {
    for (uint64_t open = masks.open; open; open &= open - 1)
        if (admits(&slots[__builtin_ctzll(open)], seat, NULL))
            return true;
    return false;
}

static void visit(struct slot *slot, struct hk_member *member, const struct hk_scope *scope) {
    slot->visitors++;
    if ((masks.open & bit_of(slot)) && admits(slot, member->seat, scope)) {
        const unsigned own = own_share(slot, member->seat);
        if (own < slot->share_count) {
            const hk_fp_state fp = hk_fp_enter();
            work(slot, own);
            hk_fp_leave(fp);
        }
    }
    if (--slot->visitors == OPENER_SLEEPS)
        hk_unpark(&slot->visitors);
}

bool hk_loops_join(struct hk_member *member, const struct hk_scope *scope) {
    for (uint64_t open = masks.open; open; open &= open - 1) {
        struct slot *slot = &slots[__builtin_ctzll(open)];
        if (admits(slot, member->seat, scope)) {
            visit(slot, member, scope);
            return true;
        }
    }
    return false;
}

static struct slot *acquire_slot(void) {
    uint64_t used = masks.used;
    struct slot *slot;
    do {
        if (!~used)
            return NULL;
        slot = &slots[__builtin_ctzll(~used)];
    } while (!atomic_compare_exchange_weak(&masks.used, &used, used | bit_of(slot)));
    if (!slot->shares)
        slot->shares = aligned_alloc(HK_CACHE_LINE, hk_pool_size() * sizeof *slot->shares);
    if (slot->shares)
        return slot;
    masks.used &= ~bit_of(slot);
    return NULL;
}

static void deal_shares(struct slot *slot, uint64_t units) {
    const unsigned count = slot->share_count;
    slot->max_chunk = hk_div_up(units, (uint64_t)count * CHUNKS_PER_SHARE);
    for (unsigned i = 0; i < count; i++) {
        const uint64_t first = units * i / count;
        const uint64_t end = units * (i + 1) / count;
        atomic_store_explicit(&slot->shares[i].units, first | (end << 32), memory_order_relaxed);
        atomic_store_explicit(&slot->shares[i].owned, false, memory_order_relaxed);
    }
}

/* Returns the opener's share. */
static unsigned open_slot(struct slot *slot, const struct hk_loop *loop, const struct hk_member *opener) {
    const struct hk_workers workers = loop->workers;
    const uint64_t smallest_unit = hk_div_up(loop->count, UINT32_MAX);
    slot->loop = *loop;
    slot->unit = HK_MAX(loop->grain, smallest_unit);
    const uint64_t units = hk_div_up(loop->count, slot->unit);
    slot->share_count = HK_MIN(units, workers.count);
    deal_shares(slot, units);

    /* A loop too short for all the seats stays near its opener. */
    const unsigned seat = opener->seat - workers.first < workers.count ? opener->seat : workers.first;
    slot->base_seat = slot->share_count < workers.count ? seat : workers.first;
    atomic_store_explicit(&slot->group, opener->scope.group, memory_order_relaxed);
    atomic_store_explicit(&slot->rank, opener->scope.rank, memory_order_relaxed);
    atomic_store_explicit(&slot->first_seat, workers.first, memory_order_relaxed);
    atomic_store_explicit(&slot->seat_count, workers.count, memory_order_relaxed);
    atomic_store_explicit(&slot->owners, 0, memory_order_relaxed);
    atomic_store_explicit(&slot->recruits_wanted, (int)slot->share_count - 1, memory_order_relaxed);
    atomic_store_explicit(&slot->next_in_order, 0, memory_order_relaxed);
    const unsigned own = own_share(slot, seat);
    masks.open |= bit_of(slot);
    return own;
}

static void await_visitors(struct slot *slot) {
    struct hk_spin spin = {0};
    while (slot->visitors) {
        if (hk_spin(&spin))
            continue;
        for (uint32_t seen = slot->visitors |= OPENER_SLEEPS; seen != OPENER_SLEEPS; seen = slot->visitors)
            hk_park(&slot->visitors, seen, HK_FOREVER);
        slot->visitors &= ~OPENER_SLEEPS;
        return;
    }
}

static void run_shared(struct slot *slot, const struct hk_loop *loop, struct hk_member *member) {
    const bool is_guest = hk_seat_take(member);
    work(slot, open_slot(slot, loop, member));
    await_visitors(slot);
    masks.used &= ~bit_of(slot);
    if (is_guest)
        hk_seat_leave(member);
}

static void run_alone(const struct hk_loop *loop) {
    const uint64_t step = loop->in_order ? 1 : loop->count;
    for (uint64_t begin = 0; begin < loop->count; begin += step)
        loop->body(loop->context, begin, begin + step, loop->workers.first);
}

void hk_pool_for(const struct hk_loop *loop) {
    struct hk_loop resolved = *loop;
    struct hk_member *member = NULL;
    struct slot *slot = NULL;
    if (loop->count > HK_MAX(loop->grain, 1)) {
        resolved.workers = hk_workers_resolve(loop->workers);
        assert(resolved.workers.first + resolved.workers.count <= hk_pool_size());
        member = hk_member();
        slot = resolved.workers.count > 1 ? acquire_slot() : NULL;
    }
    const hk_fp_state fp = hk_fp_enter();
    if (slot)
        run_shared(slot, &resolved, member);
    else
        run_alone(&resolved);
    hk_fp_leave(fp);
}
