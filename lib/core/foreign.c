/* The map is laid out like the memory that handles point into: a record for each page that has any, with a cell for
 * each cache line. So handles that were made together are found together, however many others there are.
 *
 * Changes take the lock of the page's shard. A search needs it only if the first object of the cell is not the one. */
#include "core/foreign.h"

#include "core/util.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    PAGE_BYTES = 4096,
    CELLS = PAGE_BYTES / HK_CACHE_LINE,
    BUCKETS = 1 << 18,
    RUN_BITS = 9, /* So many neighbouring pages have neighbouring buckets. */
    SHARDS = 32,
    RECENT_PAGES = 64,
};

/* Never freed, since a search without the lock may be reading it. */
struct page {
    _Atomic uintptr_t number;
    _Atomic(struct page *) next; /* In its bucket, or among the spare ones. */
    uint32_t count;
    _Atomic(struct hk_foreign *) cells[CELLS];
};

static _Atomic(struct page *) buckets[BUCKETS];

static struct shard {
    alignas(HK_CACHE_LINE) pthread_mutex_t lock;
    struct page *spare;
} shards[SHARDS];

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

static uintptr_t page_number(const void *handle) {
    return (uintptr_t)handle / PAGE_BYTES;
}

static size_t bucket_index(uintptr_t number) {
    return (number + (((number >> RUN_BITS) * UINT64_C(0x9e3779b97f4a7c15)) >> 40)) % BUCKETS;
}

static struct shard *lock_shard_of(const void *handle) {
    struct shard *shard = &shards[(bucket_index(page_number(handle)) >> RUN_BITS) % SHARDS];
    pthread_mutex_lock(&shard->lock);
    return shard;
}

static struct page *find_page(uintptr_t number) {
    struct page *page = buckets[bucket_index(number)];
    while (page && page->number != number)
        page = page->next;
    return page;
}

static struct page *add_page(struct shard *shard, uintptr_t number) {
    struct page *page = shard->spare ? shard->spare : calloc(1, sizeof *page);
    if (!page)
        return NULL;
    shard->spare = page->next;
    page->number = number;
    page->next = buckets[bucket_index(number)];
    buckets[bucket_index(number)] = page;
    return page;
}

static void drop_page(struct shard *shard, struct page *page) {
    _Atomic(struct page *) *link = &buckets[bucket_index(page->number)];
    while (*link != page)
        link = &(*link)->next;
    *link = page->next;
    page->next = shard->spare;
    shard->spare = page;
}

static _Atomic(struct hk_foreign *) *cell_of(struct page *page, const void *handle) {
    return &page->cells[(uintptr_t)handle % PAGE_BYTES / HK_CACHE_LINE];
}

static bool matches(const struct hk_foreign *foreign, const struct hk_type *type, const void *handle) {
    return foreign->handle == handle && foreign->type == type;
}

/* The objects of a cell are chained by the link that the registry needs only for dead ones. */
static struct hk_foreign *next_in_cell(const struct hk_foreign *foreign) {
    return (struct hk_foreign *)foreign->object.next_free;
}

/* Needs the lock. `page` may be NULL. */
static struct hk_foreign *search(struct page *page, const struct hk_type *type, const void *handle) {
    struct hk_foreign *foreign = page ? *cell_of(page, handle) : NULL;
    while (foreign && !matches(foreign, type, handle))
        foreign = next_in_cell(foreign);
    return foreign;
}

static void put_in(struct page *page, struct hk_foreign *foreign) {
    hk_object_ref(&foreign->object);
    foreign->object.next_free = (struct hk_object *)*cell_of(page, foreign->handle);
    *cell_of(page, foreign->handle) = foreign;
    page->count++;
}

/* The map's reference is now the caller's. */
static void take_out(struct page *page, const struct hk_foreign *foreign) {
    struct hk_foreign *before = NULL;
    for (struct hk_foreign *other = *cell_of(page, foreign->handle); other != foreign; other = next_in_cell(other))
        before = other;
    if (before)
        before->object.next_free = foreign->object.next_free;
    else
        *cell_of(page, foreign->handle) = next_in_cell(foreign);
    page->count--;
}

bool hk_foreign_insert(struct hk_foreign *foreign) {
    struct shard *shard = lock_shard_of(foreign->handle);
    struct page *page = find_page(page_number(foreign->handle));
    page = page ? page : add_page(shard, page_number(foreign->handle));
    struct hk_foreign *displaced = search(page, foreign->type, foreign->handle);
    if (displaced)
        take_out(page, displaced);
    if (page)
        put_in(page, foreign);
    pthread_mutex_unlock(&shard->lock);
    hk_object_unref((struct hk_object *)displaced);
    return page;
}

/* Who comes to a page from its neighbour is probably working through them all. Asks for the objects of the page after
 * it, and for the record of the one after that. */
static void read_ahead(uintptr_t number) {
    static thread_local uintptr_t recent[RECENT_PAGES];
    if (recent[number % RECENT_PAGES] == number)
        return;
    recent[number % RECENT_PAGES] = number;
    const int step =
        (recent[(number - 1) % RECENT_PAGES] == number - 1) - (recent[(number + 1) % RECENT_PAGES] == number + 1);
    const struct page *next = step ? find_page(number + step) : NULL;
    if (!next)
        return;
    for (size_t i = 0; i < CELLS; i++) {
        const struct hk_foreign *foreign = next->cells[i];
        if (foreign)
            __builtin_prefetch(foreign, 1);
    }
    const char *record = (const char *)buckets[bucket_index(number + step + step)];
    for (size_t offset = 0; record && offset < sizeof *next; offset += HK_CACHE_LINE)
        __builtin_prefetch(record + offset);
}

/* The object may be freed and made anew meanwhile, so it counts only if it is still in the cell once it is held. */
static struct hk_foreign *find_without_lock(const struct hk_type *type, const void *handle) {
    struct page *page = find_page(page_number(handle));
    struct hk_foreign *first = page ? *cell_of(page, handle) : NULL;
    if (!first || !hk_object_try_ref(&first->object))
        return NULL;
    if (*cell_of(page, handle) == first && matches(first, type, handle))
        return first;
    hk_object_unref(&first->object);
    return NULL;
}

void *hk_foreign_find(const struct hk_type *type, const void *handle) {
    struct hk_foreign *found = find_without_lock(type, handle);
    if (found) {
        read_ahead(page_number(handle));
        return found;
    }
    struct shard *shard = lock_shard_of(handle);
    found = search(find_page(page_number(handle)), type, handle);
    if (found)
        hk_object_ref(&found->object);
    pthread_mutex_unlock(&shard->lock);
    return found;
}

void hk_foreign_remove(struct hk_foreign *foreign) {
    struct shard *shard = lock_shard_of(foreign->handle);
    struct page *page = find_page(page_number(foreign->handle));
    const bool present = search(page, foreign->type, foreign->handle) == foreign;
    if (present) {
        take_out(page, foreign);
        if (!page->count)
            drop_page(shard, page);
    }
    pthread_mutex_unlock(&shard->lock);
    if (present)
        hk_object_unref(&foreign->object);
}
