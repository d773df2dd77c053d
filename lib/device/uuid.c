#include "device/uuid.h"

#include "device/host.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Version 8 is the one whose other bits are the maker's to choose. */
static struct dev_uuid make_uuid(const char *name, uint64_t seed) {
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits_withSeed(name, strlen(name), seed));
    struct dev_uuid uuid;
    memcpy(uuid.bytes, hash.digest, sizeof uuid.bytes);
    uuid.bytes[6] = (uuid.bytes[6] & 0x0f) | 0x80;
    uuid.bytes[8] = (uuid.bytes[8] & 0x3f) | 0x80;
    return uuid;
}

struct dev_uuid dev_uuid_named(const char *name) {
    return make_uuid(name, 0);
}

struct dev_uuid dev_device_uuid(struct hk_workers workers) {
    return make_uuid(dev_host_cpu()->name, ((uint64_t)workers.first << 32) | workers.count);
}
