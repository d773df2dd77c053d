/* Chained hash tables, each with a lock of its own. A handle's page chooses the shard and a run of buckets, and its
 * place in the page chooses one of those: handles that were made together are then found together in the cache. */
#include "core/foreign.h"

#include "core/util.h"

#include <pthread.h>
#include <stdlib.h>

enum { SHARD_BITS = 5, PAGE_BITS = 12, GRAIN_BITS = 5, FIRST_BUCKETS = 256 };

static struct shard {
    alignas(HK_CACHE_LINE) pthread_mutex_t lock;
    struct hk_foreign **buckets;
    size_t bucket_count; /* Zero or a power of two. */
    size_t count;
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

static uint64_t page_hash(const void *handle) {
    return ((uintptr_t)handle >> PAGE_BITS) * UINT64_C(0x9e3779b97f4a7c15);
}

static struct shard *lock_shard_of(const void *handle) {
    struct shard *shard = &shards[page_hash(handle) >> (64 - SHARD_BITS)];
    pthread_mutex_lock(&shard->lock);
    return shard;
}

/* The lowest bits count too, since a handle may be a small number. */
static struct hk_foreign **bucket_of(const struct shard *shard, const void *handle) {
    const uintptr_t offset = (uintptr_t)handle % (1 << PAGE_BITS);
    const uint64_t hash = (page_hash(handle) >> 28) + (offset >> GRAIN_BITS) + ((offset % (1 << GRAIN_BITS)) << 3);
    return &shard->buckets[hash & (shard->bucket_count - 1)];
}

/* The link that leads to the object, or the null one that ends its bucket. */
static struct hk_foreign **link_to(const struct shard *shard, const struct hk_type *type, const void *handle) {
    struct hk_foreign **link = bucket_of(shard, handle);
    while (*link && ((*link)->handle != handle || (*link)->type != type))
        link = &(*link)->next_in_bucket;
    return link;
}

static bool grow(struct shard *shard) {
    struct hk_foreign **old = shard->buckets;
    const size_t old_count = shard->bucket_count;
    const size_t new_count = old_count ? 2 * old_count : FIRST_BUCKETS;
    struct hk_foreign **buckets = calloc(new_count, sizeof *buckets);
    if (!buckets)
        return false;
    shard->buckets = buckets;
    shard->bucket_count = new_count;
    for (size_t i = 0; i < old_count; i++) {
        for (struct hk_foreign *foreign = old[i], *next; foreign; foreign = next) {
            next = foreign->next_in_bucket;
            struct hk_foreign **bucket = bucket_of(shard, foreign->handle);
            foreign->next_in_bucket = *bucket;
            *bucket = foreign;
        }
    }
    free(old);
    return true;
}

bool hk_foreign_insert(struct hk_foreign *foreign) {
    struct shard *shard = lock_shard_of(foreign->handle);
    struct hk_foreign *displaced = NULL;
    const bool has_room = 4 * shard->count < shard->bucket_count || grow(shard);
    if (has_room) {
        struct hk_foreign **link = link_to(shard, foreign->type, foreign->handle);
        displaced = *link;
        foreign->next_in_bucket = displaced ? displaced->next_in_bucket : NULL;
        *link = foreign;
        shard->count += !displaced;
        hk_object_ref(&foreign->object);
    }
    pthread_mutex_unlock(&shard->lock);
    if (displaced)
        hk_object_unref(&displaced->object);
    return has_room;
}

void *hk_foreign_find(const struct hk_type *type, const void *handle) {
    struct shard *shard = lock_shard_of(handle);
    struct hk_foreign *found = shard->count ? *link_to(shard, type, handle) : NULL;
    if (found)
        hk_object_ref(&found->object);
    pthread_mutex_unlock(&shard->lock);
    return found;
}

void hk_foreign_remove(struct hk_foreign *foreign) {
    struct shard *shard = lock_shard_of(foreign->handle);
    struct hk_foreign **link = shard->count ? link_to(shard, foreign->type, foreign->handle) : NULL;
    const bool present = link && *link == foreign;
    if (present) {
        *link = foreign->next_in_bucket;
        shard->count--;
    }
    pthread_mutex_unlock(&shard->lock);
    if (present)
        hk_object_unref(&foreign->object);
}
