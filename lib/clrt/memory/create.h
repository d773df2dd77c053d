/* The steps that buffers and images share as they are made. */
#pragma once

#include "clrt/memory/call.h"
#include "device/memory/transfer.h"

struct clrt_mem_request {
    cl_mem_object_type type;
    const cl_mem_properties *properties;
    cl_mem_flags flags;
    void *host_ptr;
    struct clrt_mem *source;
    const void *site;
};

/* Checks the properties, the flags and host_ptr. Returns an object without size or bytes, or NULL. */
struct clrt_mem *clrt_mem_create(struct clrt_call *call, const struct clrt_mem_request *request);

/* Gives an object without a source its `size` bytes: the application's, or new ones. */
bool clrt_mem_acquire_bytes(struct clrt_call *call, struct clrt_mem *mem, void *host_ptr);

/* Carries out CL_MEM_COPY_HOST_PTR. */
void clrt_mem_copy_in(struct dev_view to, struct dev_view from, struct dev_box extent);
