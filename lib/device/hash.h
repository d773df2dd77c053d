/* The 128-bit hashes that name and check whatever is stored. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct dev_hash {
    uint64_t low;
    uint64_t high;
};

/* XXH3-128. */
struct dev_hash dev_hash_bytes(const void *data, size_t size);

/* Adds one field to a hash. Moving bytes from one field to the next changes the result. */
void dev_hash_add(struct dev_hash *hash, const void *data, size_t size);
void dev_hash_add_text(struct dev_hash *hash, const char *text);

static inline bool dev_hash_equal(struct dev_hash left, struct dev_hash right) {
    return left.low == right.low && left.high == right.high;
}
