#include "device/hash.h"

#include <string.h>

/* One shared library fewer to load into the application. */
#define XXH_INLINE_ALL
#include <xxhash.h>

struct dev_hash dev_hash_bytes(const void *data, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(size ? data : "", size);
    return (struct dev_hash){hash.low64, hash.high64};
}

void dev_hash_add(struct dev_hash *hash, const void *data, size_t size) {
    const struct dev_hash pair[] = {*hash, dev_hash_bytes(data, size)};
    *hash = dev_hash_bytes(pair, sizeof pair);
}

void dev_hash_add_text(struct dev_hash *hash, const char *text) {
    dev_hash_add(hash, text, strlen(text));
}
