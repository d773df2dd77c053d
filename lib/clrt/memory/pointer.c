#include "clrt/memory/pointer.h"

#include "clrt/memory/transfer.h"

void *clrt_pointer_allocate(struct clrt_call *call, struct dev_allocation request, cl_uint alignment) {
    if (!clrt_check_allocation_size(call, request.size))
        return NULL;
    if (!clrt_has_one_bit_at_most(alignment)) {
        call->status = clrt_fail(call->context, CL_INVALID_VALUE, "alignment (%u) is not a power of two", alignment);
        return NULL;
    }
    void *pointer = dev_allocations_add(&call->context->allocations, request, alignment);
    if (!pointer)
        call->status = clrt_no_memory(call->context);
    return pointer;
}

cl_int clrt_pointer_free(struct clrt_context *context, void *pointer) {
    if (pointer && !dev_allocations_remove(&context->allocations, pointer))
        return clrt_fail(context, CL_INVALID_VALUE, "the pointer to free (%p) starts no allocation of this context",
                         pointer);
    return CL_SUCCESS;
}

bool clrt_check_pointer_range(struct clrt_call *call, const char *name, const void *pointer, size_t size) {
    if (!clrt_check_pointer(call, name, pointer))
        return false;
    return dev_allocations_admit(&call->context->allocations, pointer, size) ||
           clrt_refuse(call, CL_INVALID_VALUE, "%zu bytes at %s (%p) run past the end of its allocation", size, name,
                       pointer);
}

static bool pointer_side(struct clrt_call *call, const char *name, const void *pointer, size_t size,
                         struct clrt_side *side) {
    return clrt_check_pointer_range(call, name, pointer, size) && clrt_host_side(call, name, pointer, side);
}

cl_int clrt_pointer_copy(struct clrt_call *call, cl_command_queue queue, void *dst_ptr, const void *src_ptr,
                         size_t size) {
    struct clrt_side to;
    struct clrt_side from;
    if (clrt_call_on_queue(call, queue) && pointer_side(call, "dst_ptr", dst_ptr, size, &to) &&
        pointer_side(call, "src_ptr", src_ptr, size, &from))
        clrt_submit_copy(call, &to, &from, dev_linear_box(size));
    return call->status;
}

cl_int clrt_pointer_fill(struct clrt_call *call, cl_command_queue queue, void *dst_ptr, const void *pattern,
                         size_t pattern_size, size_t size) {
    struct clrt_side to;
    if (clrt_call_on_queue(call, queue) && pointer_side(call, "the pointer to fill", dst_ptr, size, &to) &&
        clrt_check_pattern(call, pattern, pattern_size, (uintptr_t)dst_ptr, size))
        clrt_submit_fill(call, &to, dev_linear_box(size), pattern, pattern_size);
    return call->status;
}
