/* A list, and a map from LLVM's objects to anything. Both live in a job's memory, and start zeroed. */
#pragma once

#include "compiler/job.h"

struct kc_list {
    void **items;
    unsigned count, capacity;
};

struct kc_map {
    struct kc_map_entry *entries;
    unsigned count, capacity;
};

void kc_list_add(struct kc_job *job, struct kc_list *list, void *item);

/* NULL for a key that is not there, so a value must not be NULL. */
void *kc_map_get(const struct kc_map *map, const void *key);
void kc_map_put(struct kc_job *job, struct kc_map *map, const void *key, void *value);
/* Returns false, and changes nothing, if the key is already there. */
bool kc_map_add(struct kc_job *job, struct kc_map *map, const void *key, void *value);
