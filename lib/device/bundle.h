/* The checksummed container of program binaries and cache entries. docs/formats.md gives its layout. */
#pragma once

#include "compiler/compiler.h"

struct dev_bundle_format {
    char magic[8];
    uint32_t version;
    uint32_t section_count;
};

size_t dev_bundle_size(const struct dev_bundle_format *format, const struct kc_blob *sections);

/* Writes dev_bundle_size() bytes to `out`, which may have any alignment. */
void dev_bundle_pack(const struct dev_bundle_format *format, const struct kc_blob *sections, void *out);

/* Points `sections` into the bundle, at multiples of 8 bytes from its start. Returns NULL, or what is wrong. */
const char *dev_bundle_unpack(const struct dev_bundle_format *format, struct kc_blob bundle, struct kc_blob *sections);
