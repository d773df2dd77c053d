/* What SVM and USM share. Any host address is valid for both; their own allocations are also checked for bounds. */
#pragma once

#include "clrt/memory/call.h"

/* Checks the size and the alignment. Returns NULL after a refusal. */
void *clrt_pointer_allocate(struct clrt_call *call, struct dev_allocation request, cl_uint alignment);

/* NULL is accepted. */
cl_int clrt_pointer_free(struct clrt_context *context, void *pointer);

/* That `pointer` is not NULL, and that the bytes do not run out of the allocation in which they start. */
bool clrt_check_pointer_range(struct clrt_call *call, const char *name, const void *pointer, size_t size);

cl_int clrt_pointer_copy(struct clrt_call *call, cl_command_queue queue, void *dst_ptr, const void *src_ptr,
                         size_t size);
cl_int clrt_pointer_fill(struct clrt_call *call, cl_command_queue queue, void *dst_ptr, const void *pattern,
                         size_t pattern_size, size_t size);
