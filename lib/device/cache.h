/* The disk cache. An entry is one immutable, checksummed file that is renamed into place and read, never locked or
 * mapped. Any fault is a miss. */
#pragma once

#include "compiler/compiler.h"
#include "device/hash.h"

enum { DEV_CACHE_MAX_SECTIONS = 4 };

struct dev_cache_entry {
    struct kc_blob sections[DEV_CACHE_MAX_SECTIONS]; /* Aligned to 8 bytes. */
    void *memory;                                    /* Holds the sections of an entry that was read: free() it. */
};

/* False, with nothing to free, on a miss. */
bool dev_cache_read(struct dev_hash key, struct dev_cache_entry *entry);

/* May evict the entries that were used longest ago, to keep within HK_CACHE_SIZE. */
void dev_cache_write(struct dev_hash key, const struct dev_cache_entry *entry);

/* Writes a plain file for other programs to read. Returns its malloc'ed path, or NULL. */
char *dev_cache_write_text(struct kc_blob text);
