/* Memory that applications name by address (SVM and USM), found from any pointer into it. */
#pragma once

#include "device/memory/storage.h"

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

enum dev_allocation_kind { DEV_ALLOCATION_SVM, DEV_ALLOCATION_HOST, DEV_ALLOCATION_DEVICE, DEV_ALLOCATION_SHARED };

struct dev_allocation {
    void *base;
    size_t size;
    enum dev_allocation_kind kind;
    uint64_t flags; /* The flags and the device mean something only to the API that made the allocation. */
    void *device;
};

/* `pointer` lies in the allocation. */
static inline bool dev_allocation_holds(const struct dev_allocation *allocation, const void *pointer, size_t size) {
    return size <= allocation->size - ((uintptr_t)pointer - (uintptr_t)allocation->base);
}

/* The allocations of one context. All but init and destroy are thread-safe. */
struct dev_allocations {
    pthread_rwlock_t lock;
    void *tree;
    size_t granule; /* Storage is a multiple of it. A power of two, which starts as 1. */
};

void dev_allocations_init(struct dev_allocations *set);

/* Frees whatever is still allocated. */
void dev_allocations_destroy(struct dev_allocations *set);

/* Allocates `request.size` bytes, which is not 0, and returns their base, or NULL. */
void *dev_allocations_add(struct dev_allocations *set, struct dev_allocation request, size_t alignment);

/* Whether `size` bytes at any address stay within the allocation that they start in, if there is one. */
bool dev_allocations_admit(struct dev_allocations *set, const void *pointer, size_t size);

/* Frees the allocation that starts at `base`. False if there is none. */
bool dev_allocations_remove(struct dev_allocations *set, void *base);

/* Copies out the allocation that holds the byte at `pointer`. False if there is none. */
bool dev_allocations_find(struct dev_allocations *set, const void *pointer, struct dev_allocation *out);
