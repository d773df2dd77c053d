/* The bytes behind buffers, images and allocations. */
#pragma once

#include <stddef.h>

/* That of the largest type, a vector of 16 doubles. */
enum { DEV_MEMORY_ALIGNMENT = 128 };

struct dev_storage {
    void *data;
    void *block;
};

/* Bytes aligned to DEV_MEMORY_ALIGNMENT and to `alignment`, a power of two or 0. Only small blocks are cleared.
 * A failure leaves the storage zeroed, and zeroed storage may be destroyed. */
bool dev_storage_create(struct dev_storage *storage, size_t size, size_t alignment);

void dev_storage_destroy(struct dev_storage *storage);
