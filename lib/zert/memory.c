/* Host, device and shared allocations. The three kinds differ only in what queries say of them. */
#include "device/capacity.h"
#include "zert/stream.h"

#include <stdlib.h>
#include <unistd.h>

enum { DEVICE_FLAGS = 0x7, HOST_FLAGS = 0x1f }; /* All of them are hints. */

struct request {
    enum dev_allocation_kind kind;
    ze_device_handle_t device;
    size_t size;
    size_t alignment;
    bool beyond_limit;
};

static ze_result_t read_extensions(const void *next, struct request *request) {
    static const uint32_t external[] = {
        ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD,
        ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_WIN32, HK_ZE_STRUCTURE_MAPPED_SYSTEM_MEMORY};
    for (size_t i = 0; i < HK_COUNT(external); i++)
        if (hk_ze_find_next(next, external[i]))
            return zert_unsupported("importing or exporting memory");
    const struct hk_ze_flags_desc *limits =
        hk_ze_find_next(next, HK_ZE_STRUCTURE_RELAXED_LIMITS)
            ?: hk_ze_find_next(next, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
    request->beyond_limit |= limits && (limits->flags & ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t read_device_desc(const ze_device_mem_alloc_desc_t *device_desc, struct request *request) {
    ZERT_REQUIRE(device_desc);
    ZERT_REQUIRE_AT_MOST(device_desc->flags, DEVICE_FLAGS);
    return read_extensions(device_desc->pNext, request);
}

static ze_result_t read_host_desc(const ze_host_mem_alloc_desc_t *host_desc, struct request *request) {
    ZERT_REQUIRE(host_desc);
    ZERT_REQUIRE_AT_MOST(host_desc->flags, HOST_FLAGS);
    return read_extensions(host_desc->pNext, request);
}

static ze_result_t allocate(ze_context_handle_t handle, const struct request *request, void **out) {
    static _Atomic uint64_t last_id;
    ZERT_OBJECT(context, handle);
    ZERT_REQUIRE(out);
    const uint64_t limit = request->beyond_limit ? dev_host_memory() : dev_max_allocation_bytes();
    if (!request->size || request->size > limit)
        return zert_fail(ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "size (%zu) is not from 1 to %lu", request->size, limit);
    if (request->alignment > limit)
        return zert_fail(ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT, "alignment (%zu) is more than %lu", request->alignment,
                         limit);
    const struct dev_allocation allocation = {
        .size = request->size, .kind = request->kind, .flags = ++last_id, .device = request->device};
    /* The specification wants a power of two, but its conformance tests pass others. */
    size_t alignment = 1;
    while (alignment < request->alignment)
        alignment *= 2;
    *out = dev_allocations_add(&context->allocations, allocation, alignment);
    return *out ? ZE_RESULT_SUCCESS : zert_no_memory();
}

ze_result_t zert_MemAllocHost(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *host_desc, size_t size,
                              size_t alignment, void **out) {
    struct request request = {.kind = DEV_ALLOCATION_HOST, .size = size, .alignment = alignment};
    ZERT_TRY(read_host_desc(host_desc, &request));
    return allocate(context, &request, out);
}

ze_result_t zert_MemAllocDevice(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *device_desc, size_t size,
                                size_t alignment, ze_device_handle_t device, void **out) {
    struct request request = {.kind = DEV_ALLOCATION_DEVICE, .device = device, .size = size, .alignment = alignment};
    ZERT_TRY(zert_check_device(device));
    ZERT_TRY(read_device_desc(device_desc, &request));
    return allocate(context, &request, out);
}

ze_result_t zert_MemAllocShared(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *device_desc,
                                const ze_host_mem_alloc_desc_t *host_desc, size_t size, size_t alignment,
                                ze_device_handle_t device, void **out) {
    struct request request = {.kind = DEV_ALLOCATION_SHARED, .device = device, .size = size, .alignment = alignment};
    if (device)
        ZERT_TRY(zert_check_device(device));
    ZERT_TRY(read_device_desc(device_desc, &request));
    ZERT_TRY(read_host_desc(host_desc, &request));
    return allocate(context, &request, out);
}

static ze_result_t refuse_to_free(const void *pointer) {
    return zert_fail(ZE_RESULT_ERROR_INVALID_ARGUMENT, "ptr (%p) starts no allocation of this context", pointer);
}

static bool free_allocation(struct zert_context *context, void *base) {
    const bool found = dev_allocations_remove(&context->allocations, base);
    context->frees++;
    return found;
}

ze_result_t zert_MemFree(ze_context_handle_t handle, void *pointer) {
    ZERT_OBJECT(context, handle);
    ZERT_REQUIRE(pointer);
    return free_allocation(context, pointer) ? ZE_RESULT_SUCCESS : refuse_to_free(pointer);
}

struct deferred_free {
    struct zert_context *context;
    struct dev_allocation allocation;
};

/* If the application has freed it again meanwhile, the address may be another allocation's by now. */
static void free_now(void *data, [[maybe_unused]] int status) {
    struct deferred_free *deferred = data;
    struct dev_allocation current;
    struct dev_allocations *allocations = &deferred->context->allocations;
    if (dev_allocations_find(allocations, deferred->allocation.base, &current) &&
        current.flags == deferred->allocation.flags)
        free_allocation(deferred->context, current.base);
    hk_object_unref(&deferred->context->base);
    free(deferred);
}

static ze_result_t free_after(struct zert_step *step, struct zert_context *context, struct dev_allocation allocation) {
    struct deferred_free *deferred = malloc(sizeof *deferred);
    if (!deferred)
        return zert_no_memory();
    *deferred = (struct deferred_free){context, allocation};
    hk_object_ref(&context->base);
    if (hk_node_on_done(&step->node, HK_RUN_INLINE, free_now, deferred) == 0)
        return ZE_RESULT_SUCCESS;
    hk_object_unref(&context->base);
    free(deferred);
    return zert_no_memory();
}

/* A kernel may reach the allocation through a stored pointer, so every command of the context counts as using it. */
ze_result_t zert_MemFreeExt(ze_context_handle_t handle, const ze_memory_free_ext_desc_t *desc, void *pointer) {
    ZERT_OBJECT(context, handle);
    ZERT_REQUIRE(desc);
    ZERT_REQUIRE_AT_MOST(desc->freePolicy, ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE |
                                               ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE);
    if (!desc->freePolicy || !pointer)
        return zert_MemFree(handle, pointer);
    struct dev_allocation allocation;
    if (!dev_allocations_find(&context->allocations, pointer, &allocation) || allocation.base != pointer)
        return refuse_to_free(pointer);
    struct zert_step *last = zert_streams_follow(context);
    if (!last)
        return zert_no_memory();
    if (desc->freePolicy & ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE)
        zert_step_wait(last, HK_FOREVER);
    const ze_result_t result = free_after(last, context, allocation);
    hk_object_unref(&last->base);
    return result;
}

static bool find(struct zert_context *context, const void *pointer, struct dev_allocation *allocation) {
    return dev_allocations_find(&context->allocations, pointer, allocation) ||
           zert_reservations_find(&context->reservations, pointer, allocation);
}

ze_result_t zert_MemGetAllocProperties(ze_context_handle_t handle, const void *pointer,
                                       ze_memory_allocation_properties_t *properties, ze_device_handle_t *device) {
    static const ze_memory_type_t types[] = {
        [DEV_ALLOCATION_HOST] = ZE_MEMORY_TYPE_HOST,
        [DEV_ALLOCATION_DEVICE] = ZE_MEMORY_TYPE_DEVICE,
        [DEV_ALLOCATION_SHARED] = ZE_MEMORY_TYPE_SHARED,
    };
    ZERT_OBJECT(context, handle);
    ZERT_REQUIRE(pointer);
    ZERT_REQUIRE(properties);
    if (hk_ze_find_next(properties->pNext, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD))
        return zert_unsupported("exporting memory");
    struct dev_allocation allocation = {};
    const bool known = find(context, pointer, &allocation);
    ZERT_DESCRIBE(properties, .type = known ? types[allocation.kind] : ZE_MEMORY_TYPE_UNKNOWN, .id = allocation.flags,
                  .pageSize = getpagesize());
    if (device)
        *device = allocation.device;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_MemGetAddressRange(ze_context_handle_t handle, const void *pointer, void **base, size_t *size) {
    ZERT_OBJECT(context, handle);
    ZERT_REQUIRE(pointer);
    struct dev_allocation allocation;
    if (!find(context, pointer, &allocation))
        return zert_fail(HK_ZE_RESULT_ERROR_ADDRESS_NOT_FOUND, "ptr (%p) is in no allocation of this context", pointer);
    if (base)
        *base = allocation.base;
    if (size)
        *size = allocation.size;
    return ZE_RESULT_SUCCESS;
}
