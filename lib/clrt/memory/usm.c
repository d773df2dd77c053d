/* cl_intel_unified_shared_memory. The three kinds of allocation differ only in what queries say of them. */
#include "clrt/info.h"
#include "clrt/memory/pointer.h"

static bool read_flags(struct clrt_call *call, const cl_mem_properties_intel *list, struct dev_allocation *request) {
    static const cl_properties known[] = {CL_MEM_ALLOC_FLAGS_INTEL, 0};
    struct clrt_properties properties;
    call->status = clrt_properties_read(call->context, list, known, CL_INVALID_PROPERTY, &properties);
    if (call->status != CL_SUCCESS)
        return false;
    request->flags = clrt_properties_get(&properties, CL_MEM_ALLOC_FLAGS_INTEL, 0);
    const cl_mem_alloc_flags_intel placements =
        request->kind == DEV_ALLOCATION_SHARED
            ? CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL
            : 0;
    if (request->flags & ~(CL_MEM_ALLOC_WRITE_COMBINED_INTEL | placements) ||
        !clrt_has_one_bit_at_most(request->flags & placements))
        return clrt_refuse(call, CL_INVALID_PROPERTY, "CL_MEM_ALLOC_FLAGS_INTEL (%#lx) does not suit this allocation",
                           request->flags);
    return true;
}

static bool check_device(struct clrt_call *call, const struct dev_allocation *request) {
    if (!request->device && request->kind != DEV_ALLOCATION_DEVICE)
        return true;
    return clrt_context_device_index(call->context, request->device) >= 0 ||
           clrt_refuse(call, CL_INVALID_DEVICE, "device (%p) is not a device of the context", request->device);
}

static void *allocate(enum dev_allocation_kind kind, cl_context context, cl_device_id device,
                      const cl_mem_properties_intel *properties, size_t size, cl_uint alignment, cl_int *errcode_ret) {
    struct clrt_call call = {0};
    struct dev_allocation request = {.size = size, .kind = kind, .device = device};
    void *pointer = NULL;
    if (clrt_call_on_context(&call, context) && check_device(&call, &request) &&
        read_flags(&call, properties, &request))
        pointer = clrt_pointer_allocate(&call, request, alignment);
    return clrt_created(pointer, call.status, errcode_ret);
}

void *clrt_HostMemAllocINTEL(cl_context context, const cl_mem_properties_intel *properties, size_t size,
                             cl_uint alignment, cl_int *errcode_ret) {
    return allocate(DEV_ALLOCATION_HOST, context, NULL, properties, size, alignment, errcode_ret);
}

void *clrt_DeviceMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel *properties,
                               size_t size, cl_uint alignment, cl_int *errcode_ret) {
    return allocate(DEV_ALLOCATION_DEVICE, context, device, properties, size, alignment, errcode_ret);
}

void *clrt_SharedMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel *properties,
                               size_t size, cl_uint alignment, cl_int *errcode_ret) {
    return allocate(DEV_ALLOCATION_SHARED, context, device, properties, size, alignment, errcode_ret);
}

cl_int clrt_MemFreeINTEL(cl_context context, void *ptr) {
    struct clrt_call call = {0};
    return clrt_call_on_context(&call, context) ? clrt_pointer_free(call.context, ptr) : call.status;
}

/* A kernel may reach the allocation through a stored pointer, so every command counts as using it. */
cl_int clrt_MemBlockingFreeINTEL(cl_context context, void *ptr) {
    struct clrt_call call = {0};
    if (!clrt_call_on_context(&call, context) || !ptr || (call.status = clrt_context_finish(call.context)))
        return call.status;
    return clrt_pointer_free(call.context, ptr);
}

static cl_int answer_type(const void *object, const struct clrt_answer *answer) {
    static const cl_unified_shared_memory_type_intel types[] = {
        [DEV_ALLOCATION_SVM] = CL_MEM_TYPE_UNKNOWN_INTEL,
        [DEV_ALLOCATION_HOST] = CL_MEM_TYPE_HOST_INTEL,
        [DEV_ALLOCATION_DEVICE] = CL_MEM_TYPE_DEVICE_INTEL,
        [DEV_ALLOCATION_SHARED] = CL_MEM_TYPE_SHARED_INTEL,
    };
    const struct dev_allocation *allocation = object;
    return CLRT_ANSWER(answer, cl_unified_shared_memory_type_intel, types[allocation->kind]);
}

static const struct clrt_info allocation_info[] = {
    CLRT_INFO_FUNC(CL_MEM_ALLOC_TYPE_INTEL, answer_type),
    CLRT_INFO_FIELD(CL_MEM_ALLOC_FLAGS_INTEL, cl_mem_alloc_flags_intel, struct dev_allocation, flags),
    CLRT_INFO_FIELD(CL_MEM_ALLOC_BASE_PTR_INTEL, void *, struct dev_allocation, base),
    CLRT_INFO_FIELD(CL_MEM_ALLOC_SIZE_INTEL, size_t, struct dev_allocation, size),
    CLRT_INFO_FIELD(CL_MEM_ALLOC_DEVICE_INTEL, void *, struct dev_allocation, device),
};

cl_int clrt_GetMemAllocInfoINTEL(cl_context context, const void *ptr, cl_mem_info_intel name, size_t capacity,
                                 void *value, size_t *size_ret) {
    struct clrt_call call = {0};
    if (!clrt_call_on_context(&call, context))
        return call.status;
    struct dev_allocation allocation;
    if (!dev_allocations_find(&call.context->allocations, ptr, &allocation) || allocation.kind == DEV_ALLOCATION_SVM)
        allocation = (struct dev_allocation){.kind = DEV_ALLOCATION_SVM};
    return CLRT_INFO_ANSWER(allocation_info, &allocation, name, call.context, capacity, value, size_ret);
}

cl_int clrt_EnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void *dst_ptr, const void *src_ptr,
                               size_t size, cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_MEMCPY_INTEL, blocking, wait_count, wait_list, event);
    return clrt_pointer_copy(&call, queue, dst_ptr, src_ptr, size);
}

cl_int clrt_EnqueueMemFillINTEL(cl_command_queue queue, void *dst_ptr, const void *pattern, size_t pattern_size,
                                size_t size, cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_MEMFILL_INTEL, CL_FALSE, wait_count, wait_list, event);
    return clrt_pointer_fill(&call, queue, dst_ptr, pattern, pattern_size, size);
}

cl_int clrt_EnqueueMemsetINTEL(cl_command_queue queue, void *dst_ptr, cl_int value, size_t size, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event) {
    const unsigned char byte = value;
    return clrt_EnqueueMemFillINTEL(queue, dst_ptr, &byte, sizeof byte, size, wait_count, wait_list, event);
}

cl_int clrt_EnqueueMigrateMemINTEL(cl_command_queue queue, const void *ptr, size_t size, cl_mem_migration_flags flags,
                                   cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_MIGRATEMEM_INTEL, CL_FALSE, wait_count, wait_list, event);
    if (clrt_call_on_queue(&call, queue) && clrt_check_pointer_range(&call, "ptr", ptr, size) &&
        clrt_check_migration_flags(&call, flags))
        clrt_submit_nothing(&call);
    return call.status;
}

cl_int clrt_EnqueueMemAdviseINTEL(cl_command_queue queue, const void *ptr, size_t size, cl_mem_advice_intel advice,
                                  cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_MEMADVISE_INTEL, CL_FALSE, wait_count, wait_list, event);
    if (!clrt_call_on_queue(&call, queue) || !clrt_check_pointer_range(&call, "ptr", ptr, size))
        return call.status;
    if (advice)
        return clrt_fail(call.context, CL_INVALID_VALUE, "advice (%#x) is not 0, and no other is defined", advice);
    clrt_submit_nothing(&call);
    return call.status;
}
