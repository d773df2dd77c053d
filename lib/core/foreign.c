/* Hash tables with linear probing, each with a lock of its own. A slot has the handle too, so that a search touches
 * no object but the one that it finds. */
#include "core/foreign.h"

#include "core/util.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    SHARD_BITS = 5,
    FIRST_SLOTS = 64,
    /* Handles that differ only in these bits were probably made together. They get neighbouring slots. */
    NEIGHBOUR_SHIFT = 6,
    NEIGHBOUR_MASK = 15 << NEIGHBOUR_SHIFT,
    PAGE_MASK = 4095,   /* The handles of a page share a shard. */
    CACHED_COUNT = 256, /* Up to this many objects in each shard are likely to be in the CPU's caches. */
};

struct slot {
    const void *handle;
    struct hk_foreign *foreign; /* NULL if the slot is empty. */
};

static struct shard {
    alignas(HK_CACHE_LINE) pthread_mutex_t lock;
    struct slot *slots;
    uint32_t capacity; /* Zero or a power of two. */
    uint32_t count;
    uintptr_t last_page;     /* Of the last search. */
    uintptr_t page_searches; /* In a row. */
} shards[1 << SHARD_BITS];

static void lock_shards(void) {
    for (size_t i = 0; i < HK_COUNT(shards); i++)
        pthread_mutex_lock(&shards[i].lock);
}

static void unlock_shards(void) {
    for (size_t i = 0; i < HK_COUNT(shards); i++)
        pthread_mutex_unlock(&shards[i].lock);
}

[[gnu::constructor]] static void set_up_shards(void) {
    for (size_t i = 0; i < HK_COUNT(shards); i++)
        pthread_mutex_init(&shards[i].lock, NULL);
    pthread_atfork(lock_shards, unlock_shards, unlock_shards);
}

static uint64_t scramble(uint64_t value) {
    const uint64_t product = value * UINT64_C(0x9e3779b97f4a7c15);
    return (product ^ (product >> 32)) * UINT64_C(0xd6e8feb86659fd93);
}

static struct shard *lock_shard_of(const void *handle) {
    struct shard *shard = &shards[scramble((uintptr_t)handle | PAGE_MASK) >> (64 - SHARD_BITS)];
    pthread_mutex_lock(&shard->lock);
    return shard;
}

static uint32_t home_of(const void *handle) {
    const uintptr_t address = (uintptr_t)handle;
    return (uint32_t)((scramble(address | NEIGHBOUR_MASK) >> 27) + ((address & NEIGHBOUR_MASK) >> NEIGHBOUR_SHIFT));
}

static struct slot *slot_at(const struct shard *shard, uint32_t index) {
    return &shard->slots[index & (shard->capacity - 1)];
}

/* The object's slot, or the empty one where it would go. */
static struct slot *slot_for(const struct shard *shard, const struct hk_type *type, const void *handle) {
    for (uint32_t index = home_of(handle);; index++) {
        struct slot *slot = slot_at(shard, index);
        if (!slot->foreign || (slot->handle == handle && slot->foreign->type == type))
            return slot;
    }
}

static bool grow(struct shard *shard) {
    struct slot *old = shard->slots;
    const uint32_t old_capacity = shard->capacity;
    const uint32_t capacity = old_capacity ? 2 * old_capacity : FIRST_SLOTS;
    struct slot *slots = capacity ? calloc(capacity, sizeof *slots) : NULL;
    if (!slots)
        return false;
    shard->slots = slots;
    shard->capacity = capacity;
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i].foreign)
            *slot_for(shard, NULL, old[i].handle) = old[i];
    free(old);
    return true;
}

/* Moves up each later slot of the run whose search would now stop short. */
static void empty_slot(struct shard *shard, const struct slot *slot) {
    const uint32_t mask = shard->capacity - 1;
    uint32_t hole = (uint32_t)(slot - shard->slots);
    for (uint32_t index = hole + 1; slot_at(shard, index)->foreign; index++) {
        if (((index - home_of(slot_at(shard, index)->handle)) & mask) >= ((index - hole) & mask)) {
            *slot_at(shard, hole) = *slot_at(shard, index);
            hole = index;
        }
    }
    slot_at(shard, hole)->foreign = NULL;
    shard->count--;
}

bool hk_foreign_insert(struct hk_foreign *foreign) {
    struct shard *shard = lock_shard_of(foreign->handle);
    struct hk_foreign *displaced = NULL;
    const bool has_room = shard->count < shard->capacity / 2 || grow(shard);
    if (has_room) {
        struct slot *slot = slot_for(shard, foreign->type, foreign->handle);
        displaced = slot->foreign;
        *slot = (struct slot){foreign->handle, foreign};
        shard->count += !displaced;
        hk_object_ref(&foreign->object);
    }
    pthread_mutex_unlock(&shard->lock);
    if (displaced)
        hk_object_unref(&displaced->object);
    return has_room;
}

/* Who asks for two handles of a page is probably working through them all. Each would wait for its slot and then for
 * its object, where together they wait about twice. */
static void read_ahead(struct shard *shard, const void *handle) {
    const uintptr_t page = (uintptr_t)handle & ~(uintptr_t)PAGE_MASK;
    shard->page_searches = page == shard->last_page ? shard->page_searches + 1 : 1;
    shard->last_page = page;
    if (shard->page_searches != 2)
        return;
    const struct slot *slots[(PAGE_MASK + 1) >> NEIGHBOUR_SHIFT];
    for (uintptr_t i = 0; i < HK_COUNT(slots); i++) {
        slots[i] = slot_at(shard, home_of((const void *)(page + (i << NEIGHBOUR_SHIFT))));
        __builtin_prefetch(slots[i]);
    }
    for (size_t i = 0; i < HK_COUNT(slots); i++)
        if ((uintptr_t)slots[i]->handle - page <= PAGE_MASK)
            __builtin_prefetch(slots[i]->foreign, 1);
}

void *hk_foreign_find(const struct hk_type *type, const void *handle) {
    struct shard *shard = lock_shard_of(handle);
    if (shard->count > CACHED_COUNT)
        read_ahead(shard, handle);
    struct hk_foreign *found = shard->count ? slot_for(shard, type, handle)->foreign : NULL;
    if (found)
        hk_object_ref(&found->object);
    pthread_mutex_unlock(&shard->lock);
    return found;
}

void hk_foreign_remove(struct hk_foreign *foreign) {
    struct shard *shard = lock_shard_of(foreign->handle);
    const struct slot *slot = shard->count ? slot_for(shard, foreign->type, foreign->handle) : NULL;
    const bool present = slot && slot->foreign == foreign;
    if (present)
        empty_slot(shard, slot);
    pthread_mutex_unlock(&shard->lock);
    if (present)
        hk_object_unref(&foreign->object);
}
