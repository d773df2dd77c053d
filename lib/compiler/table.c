#include "compiler/table.h"

#define uthash_malloc(size) kc_alloc(job, size, 1)
#define uthash_free(pointer, size) ((void)0)
#define HASH_FUNCTION(key, length, hash) ((hash) = (*(const uintptr_t *)(key) * UINT64_C(0x9e3779b97f4a7c15)) >> 32)
#include <uthash.h>

struct kc_table {
    uintptr_t key;
    void *value;
    UT_hash_handle hh;
};

static const struct kc_table *find(const struct kc_table *table, uintptr_t key) {
    struct kc_table *entry;
    HASH_FIND(hh, table, &key, sizeof key, entry);
    return entry;
}

void *kc_table_get(const struct kc_table *table, const void *key) {
    const struct kc_table *entry = find(table, (uintptr_t)key);
    return entry ? entry->value : NULL;
}

bool kc_table_add(struct kc_job *job, struct kc_table **table, const void *key, void *value) {
    if (find(*table, (uintptr_t)key))
        return false;
    struct kc_table *entry = KC_NEW(job, struct kc_table, 1);
    entry->key = (uintptr_t)key;
    entry->value = value;
    HASH_ADD(hh, *table, key, sizeof entry->key, entry);
    return true;
}
