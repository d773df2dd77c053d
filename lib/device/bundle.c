#include "device/bundle.h"

#include "core/util.h"
#include "device/hash.h"

#include <string.h>

/* Followed by the sections, each a uint64_t size and that many bytes, padded. */
struct header {
    struct dev_bundle_format format;
    struct dev_hash checksum; /* Of all that follows. */
};

static size_t padded(size_t size) {
    return hk_align_up(size, sizeof(uint64_t));
}

size_t dev_bundle_size(const struct dev_bundle_format *format, const struct kc_blob *sections) {
    size_t size = sizeof(struct header);
    for (uint32_t i = 0; i < format->section_count; i++)
        size += sizeof(uint64_t) + padded(sections[i].size);
    return size;
}

void dev_bundle_pack(const struct dev_bundle_format *format, const struct kc_blob *sections, void *out) {
    char *body = (char *)out + sizeof(struct header);
    char *next = body;
    for (uint32_t i = 0; i < format->section_count; i++) {
        uint64_t size = sections[i].size;
        next = mempcpy(next, &size, sizeof size);
        if (size)
            memcpy(next, sections[i].data, size);
        memset(next + size, 0, padded(size) - size);
        next += padded(size);
    }
    struct header header = {*format, dev_hash_bytes(body, (size_t)(next - body))};
    memcpy(out, &header, sizeof header);
}

static bool split_sections(char *next, size_t left, uint32_t count, struct kc_blob *sections) {
    for (uint32_t i = 0; i < count; i++) {
        uint64_t size;
        if (left < sizeof size)
            return false;
        memcpy(&size, next, sizeof size);
        left -= sizeof size;
        if (size > left || padded(size) > left)
            return false;
        sections[i] = (struct kc_blob){next + sizeof size, size};
        next += sizeof size + padded(size);
        left -= padded(size);
    }
    return left == 0;
}

const char *dev_bundle_unpack(const struct dev_bundle_format *format, struct kc_blob bundle, struct kc_blob *sections) {
    struct header header;
    if (bundle.size < sizeof header)
        return "it is shorter than its header";
    memcpy(&header, bundle.data, sizeof header);
    if (memcmp(header.format.magic, format->magic, sizeof format->magic) != 0)
        return "hetkit did not write it";
    if (header.format.version != format->version)
        return "its format version is unknown";

    char *body = (char *)bundle.data + sizeof header;
    size_t body_size = bundle.size - sizeof header;
    if (!dev_hash_equal(header.checksum, dev_hash_bytes(body, body_size)))
        return "its checksum is wrong";
    if (header.format.section_count != format->section_count ||
        !split_sections(body, body_size, format->section_count, sections))
        return "its sections do not add up";
    return NULL;
}
