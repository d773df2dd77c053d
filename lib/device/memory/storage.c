/* Everything comes from malloc: it is quicker than aligned_alloc for small blocks, and it keeps freed blocks of
 * several megabytes, which spares an application's temporaries their page faults. */
#include "device/memory/storage.h"

#include "core/util.h"
#include "device/checker.h"

#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

const struct dev_checker *dev_checker;

enum {
    /* Addresses that agree modulo this share a first-level cache set, and their loads wait for each other's stores. */
    ALIASING_PERIOD = 4096,
    /* About the golden section of the period, which keeps any few consecutive blocks far apart. */
    STAGGER_STEP = 13 * DEV_MEMORY_ALIGNMENT,
    MIN_STAGGERED_SIZE = 32 << 10,
    /* GPU drivers hand out cleared pages, and applications lean on that for counters and indices that they never
     * write (FFmpeg's tone mapper does). Such state is small, and clearing it costs next to nothing. */
    MAX_CLEARED_SIZE = 64 << 10,
    HUGE_PAGE_SIZE = 2 << 20,
};

/* The first address from `pointer` on that is `offset` past a multiple of `period`. */
static char *advance_to_offset(char *pointer, size_t period, size_t offset) {
    return pointer + ((offset - (uintptr_t)pointer) & (period - 1));
}

static size_t next_stagger(void) {
    static atomic_size_t next;
    return atomic_fetch_add_explicit(&next, STAGGER_STEP, memory_order_relaxed);
}

/* Only advice: the memory is as good without. */
static void advise_huge_pages(char *data, size_t size) {
    char *first = advance_to_offset(data, HUGE_PAGE_SIZE, 0);
    size_t length = (size - (size_t)(first - data)) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE;
    madvise(first, length, MADV_HUGEPAGE);
}

/* The last small block to be given back, with its size in its first word. malloc has a fast path only up to 1 KiB. */
static _Atomic(size_t *) spare_block;

static void *take_block(size_t size) {
    size_t *spare = size < MIN_STAGGERED_SIZE ? atomic_exchange(&spare_block, NULL) : NULL;
    if (spare && *spare == size)
        return spare;
    free(spare);
    return malloc(size);
}

bool dev_storage_reserve(struct dev_storage *storage, size_t size, size_t alignment) {
    *storage = (struct dev_storage){0};
    if (alignment < DEV_MEMORY_ALIGNMENT)
        alignment = DEV_MEMORY_ALIGNMENT;
    bool staggered = size >= MIN_STAGGERED_SIZE && alignment < ALIASING_PERIOD;
    size_t period = staggered ? ALIASING_PERIOD : alignment;
    if (size > PTRDIFF_MAX - period)
        return false;
    /* GPU drivers round sizes up, so kernels that write a little past a buffer exist. They must not hit the heap. */
    size = hk_div_up(size, DEV_MEMORY_ALIGNMENT) * DEV_MEMORY_ALIGNMENT;
    storage->block = take_block(size + period);
    if (!storage->block)
        return false;
    storage->block_size = size + period;
    storage->data = advance_to_offset(storage->block, period, staggered ? next_stagger() & ~(alignment - 1) : 0);
    if (size >= (size_t)2 * HUGE_PAGE_SIZE)
        advise_huge_pages(storage->data, size);
    return true;
}

void dev_storage_clear_later(struct dev_storage *storage, size_t size) {
    atomic_store_explicit(&storage->uncleared_size, size <= MAX_CLEARED_SIZE ? size : 0, memory_order_relaxed);
}

void dev_storage_clear_now(struct dev_storage *storage) {
    static const size_t being_cleared = SIZE_MAX;
    for (size_t size; (size = storage->uncleared_size);) {
        if (size == being_cleared) {
            sched_yield();
        } else if (atomic_compare_exchange_weak(&storage->uncleared_size, &size, being_cleared)) {
            memset(storage->data, 0, size);
            storage->uncleared_size = 0;
        }
    }
}

bool dev_storage_create(struct dev_storage *storage, size_t size, size_t alignment) {
    if (!dev_storage_reserve(storage, size, alignment))
        return false;
    dev_storage_clear_later(storage, size);
    dev_storage_settle(storage);
    return true;
}

void dev_storage_destroy(struct dev_storage *storage) {
    if (dev_checker && storage->data)
        dev_checker->destroyed(storage->data);
    size_t *block = storage->block;
    if (block && storage->block_size < MIN_STAGGERED_SIZE) {
        *block = storage->block_size;
        block = atomic_exchange(&spare_block, block);
    }
    free(block);
}
