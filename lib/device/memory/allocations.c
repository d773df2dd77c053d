#include "device/memory/allocations.h"

#include "core/util.h"
#include "device/checker.h"

#include <search.h>
#include <stdlib.h>

struct record {
    struct dev_allocation allocation;
    struct dev_storage storage;
};

/* Ranges that overlap are equal, so that a one-byte key finds the allocation around it. */
static int compare_ranges(const void *left, const void *right) {
    const struct dev_allocation *a = left;
    const struct dev_allocation *b = right;
    uintptr_t a_start = (uintptr_t)a->base;
    uintptr_t b_start = (uintptr_t)b->base;
    if (a_start < b_start)
        return b_start - a_start >= a->size ? -1 : 0;
    return a_start - b_start >= b->size ? 1 : 0;
}

static void free_record(void *pointer) {
    struct record *record = pointer;
    dev_storage_destroy(&record->storage);
    free(record);
}

/* The caller holds the lock. */
static struct record *find_record(struct dev_allocations *set, const void *pointer) {
    struct dev_allocation key = {.base = (void *)pointer, .size = 1};
    struct record **node = (struct record **)tfind(&key, &set->tree, compare_ranges);
    return node ? *node : NULL;
}

void dev_allocations_init(struct dev_allocations *set) {
    *set = (struct dev_allocations){.lock = PTHREAD_RWLOCK_INITIALIZER, .granule = 1};
}

void dev_allocations_destroy(struct dev_allocations *set) {
    tdestroy(set->tree, free_record);
    pthread_rwlock_destroy(&set->lock);
}

void *dev_allocations_add(struct dev_allocations *set, struct dev_allocation request, size_t alignment) {
    struct record *record = malloc(sizeof *record);
    if (!record)
        return NULL;
    void *node = NULL;
    if (dev_storage_create(&record->storage, hk_align_up(request.size, set->granule), alignment)) {
        request.base = record->storage.data;
        record->allocation = request;
        pthread_rwlock_wrlock(&set->lock);
        node = tsearch(record, &set->tree, compare_ranges);
        pthread_rwlock_unlock(&set->lock);
    }
    if (!node) {
        free_record(record);
        return NULL;
    }
    if (dev_checker)
        dev_checker->created((struct dev_extent){.start = (uintptr_t)request.base, .size = request.size}, false);
    return request.base;
}

bool dev_allocations_remove(struct dev_allocations *set, void *base) {
    pthread_rwlock_wrlock(&set->lock);
    struct record *record = find_record(set, base);
    bool found = record && record->allocation.base == base;
    if (found)
        tdelete(record, &set->tree, compare_ranges);
    pthread_rwlock_unlock(&set->lock);
    if (found)
        free_record(record);
    return found;
}

bool dev_allocations_find(struct dev_allocations *set, const void *pointer, struct dev_allocation *out) {
    pthread_rwlock_rdlock(&set->lock);
    const struct record *record = find_record(set, pointer);
    if (record)
        *out = record->allocation;
    pthread_rwlock_unlock(&set->lock);
    return record != NULL;
}

bool dev_allocations_admit(struct dev_allocations *set, const void *pointer, size_t size) {
    struct dev_allocation allocation;
    return dev_allocations_find(set, pointer, &allocation) ? dev_allocation_holds(&allocation, pointer, size)
                                                           : size <= PTRDIFF_MAX;
}
