/* Buffers and images. Their bytes lie in host memory and never move. */
#pragma once

#include "clrt/context.h"
#include "compiler/image.h"
#include "device/memory/storage.h"

#include <pthread.h>

struct clrt_mem {
    struct hk_object base; /* The parent is `source`, or else the context. */
    struct clrt_context *context;
    cl_mem_object_type type;
    cl_mem_flags flags; /* With those inherited from `source`. */
    unsigned char *data;
    size_t size;
    struct clrt_mem *source; /* The object whose bytes this one shares, if any. */
    size_t offset;           /* Of a sub-buffer. */
    cl_bool uses_svm_pointer;
    struct dev_storage storage;

    cl_image_format format;
    struct kc_image image;      /* An image's kernel argument. */
    size_t described_row_pitch; /* What it was created with. A copy of the application's pixels has no padding. */
    size_t described_slice_pitch;

    pthread_mutex_t map_lock;
    void *mappings;
    _Atomic cl_uint map_count;

    struct clrt_destructors destructors;
    bool has_properties; /* No property is known, so the list can only have been empty. */
};

extern struct clrt_type clrt_mem_type;

/* Every use of an object's bytes starts here, so this is where a new one is cleared. */
static inline struct clrt_mem *clrt_mem_from_handle(const void *handle) {
    struct clrt_mem *mem = hk_object_check(handle, &clrt_mem_type.core);
    if (mem)
        dev_storage_settle(&mem->storage);
    return mem;
}

static inline bool clrt_mem_is_image(const struct clrt_mem *mem) {
    return mem->type != CL_MEM_OBJECT_BUFFER;
}
