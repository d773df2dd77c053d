#include "compiler/containers.h"

#include <string.h>

void kc_list_add(struct kc_job *job, struct kc_list *list, void *item) {
    if (list->count == list->capacity) {
        list->capacity = (list->capacity * 2) + 4;
        void **items = KC_NEW(job, void *, list->capacity);
        if (list->count)
            memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
    }
    list->items[list->count++] = item;
}

struct kc_map_entry {
    const void *key;
    void *value;
};

static struct kc_map_entry *find_entry(const struct kc_map *map, const void *key) {
    unsigned at = ((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    for (;; at++) {
        struct kc_map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key || entry->key == key)
            return entry;
    }
}

void *kc_map_get(const struct kc_map *map, const void *key) {
    return map->capacity ? find_entry(map, key)->value : NULL;
}

void kc_map_put(struct kc_job *job, struct kc_map *map, const void *key, void *value) {
    if (map->count * 2 >= map->capacity) {
        struct kc_map old = *map;
        map->capacity = old.capacity ? old.capacity * 4 : 16;
        map->entries = KC_NEW(job, struct kc_map_entry, map->capacity);
        for (unsigned i = 0; i < old.capacity; i++)
            if (old.entries[i].key)
                *find_entry(map, old.entries[i].key) = old.entries[i];
    }
    struct kc_map_entry *entry = find_entry(map, key);
    map->count += !entry->key;
    *entry = (struct kc_map_entry){key, value};
}

bool kc_map_add(struct kc_job *job, struct kc_map *map, const void *key, void *value) {
    if (kc_map_get(map, key))
        return false;
    kc_map_put(job, map, key, value);
    return true;
}
