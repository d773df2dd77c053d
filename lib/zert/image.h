/* Images and samplers. */
#pragma once

#include "device/memory/image.h"
#include "device/memory/storage.h"
#include "zert/object.h"

struct zert_image {
    struct hk_object base;
    enum dev_image_type type;
    bool writable; /* By a kernel. */
    size_t pixel_bytes;
    struct kc_image layout;
    struct dev_storage storage;
};

struct zert_sampler {
    struct hk_object base;
    uint64_t bits; /* enum kc_sampler_bits */
};

extern struct hk_type zert_image_type;
extern struct hk_type zert_sampler_type;

static inline size_t zert_image_bytes(const struct kc_image *layout) {
    return layout->slice_pitch * layout->depth;
}
