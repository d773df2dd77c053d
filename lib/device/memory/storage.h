/* The bytes behind buffers, images and allocations. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

/* That of the largest type, a vector of 16 doubles. */
enum { DEV_MEMORY_ALIGNMENT = 128 };

struct dev_storage {
    void *data;
    void *block;
    size_t block_size;
    atomic_size_t uncleared_size;
};

/* Bytes aligned to DEV_MEMORY_ALIGNMENT and to `alignment`, a power of two or 0. Only small blocks are cleared.
 * A failure leaves the storage zeroed, and zeroed storage may be destroyed. */
bool dev_storage_create(struct dev_storage *storage, size_t size, size_t alignment);

/* The same in steps, for an owner that fills the bytes itself or may never use them. */
bool dev_storage_reserve(struct dev_storage *storage, size_t size, size_t alignment);
void dev_storage_clear_later(struct dev_storage *storage, size_t size);
void dev_storage_clear_now(struct dev_storage *storage); /* Private. */

/* Must come before each use, on any thread, of storage that is cleared later. */
static inline void dev_storage_settle(struct dev_storage *storage) {
    if (atomic_load_explicit(&storage->uncleared_size, memory_order_acquire))
        dev_storage_clear_now(storage);
}

void dev_storage_destroy(struct dev_storage *storage);
