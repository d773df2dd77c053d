#include "clrt/info.h"
#include "clrt/memory/create.h"
#include "device/checker.h"

#include <search.h>
#include <stdlib.h>

/* A smaller copy is over before a pool could have started. */
enum { MIN_PARALLEL_COPY_IN_BYTES = 16 << 20 };

static void destroy_mem(struct hk_object *object) {
    struct clrt_mem *mem = (struct clrt_mem *)object;
    clrt_destructors_run(&mem->destructors, mem);
    if (dev_checker)
        dev_checker->unmapped(mem, NULL);
    tdestroy(mem->mappings, free);
    dev_storage_destroy(&mem->storage);
}

CLRT_DEFINE_TYPE(clrt_mem, "cl_mem", CL_INVALID_MEM_OBJECT, destroy_mem);

static bool check_host_ptr(struct clrt_call *call, cl_mem_flags flags, const void *host_ptr) {
    bool wanted = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    if (wanted && !host_ptr)
        return clrt_refuse(call, CL_INVALID_HOST_PTR, "host_ptr is NULL, but flags asks to use or copy it");
    if (!wanted && host_ptr)
        return clrt_refuse(call, CL_INVALID_HOST_PTR, "host_ptr is given, but flags asks neither to use nor copy it");
    return true;
}

/* An object may only narrow the access that its source allows. */
static bool inherit_flags(struct clrt_call *call, cl_mem_flags source, cl_mem_flags *flags) {
    cl_mem_flags device = *flags & CLRT_DEVICE_ACCESS_FLAGS;
    cl_mem_flags host = *flags & CLRT_HOST_ACCESS_FLAGS;
    if (device && source & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) && !(source & device))
        return clrt_refuse(call, CL_INVALID_VALUE, "flags gives kernels an access that the parent object denies");
    if (host & ~CL_MEM_HOST_NO_ACCESS && source & CLRT_HOST_ACCESS_FLAGS && !(source & host))
        return clrt_refuse(call, CL_INVALID_VALUE, "flags gives the host an access that the parent object denies");
    *flags |=
        source & (CLRT_HOST_PTR_FLAGS | (device ? 0 : CLRT_DEVICE_ACCESS_FLAGS) | (host ? 0 : CLRT_HOST_ACCESS_FLAGS));
    return true;
}

static bool check_request(struct clrt_call *call, const struct clrt_mem_request *request) {
    if (request->properties && *request->properties)
        return clrt_refuse(call, CL_INVALID_PROPERTY, "properties holds the unsupported name %#lx",
                           *request->properties);
    cl_mem_flags allowed = CLRT_MEM_FLAGS;
    if (request->source)
        allowed &= ~CLRT_HOST_PTR_FLAGS;
    if (request->type != CL_MEM_OBJECT_BUFFER)
        allowed |= CL_MEM_KERNEL_READ_AND_WRITE;
    return clrt_check_mem_flags(call, request->flags, allowed) &&
           check_host_ptr(call, request->flags, request->host_ptr);
}

struct clrt_mem *clrt_mem_create(struct clrt_call *call, const struct clrt_mem_request *request) {
    struct clrt_mem *source = request->source;
    cl_mem_flags flags = request->flags;
    if (!check_request(call, request) || (source && !inherit_flags(call, source->flags, &flags)))
        return NULL;
    struct clrt_mem *mem =
        hk_object_create(&clrt_mem_type.core, source ? &source->base : &call->context->base, request->site);
    if (!mem) {
        call->status = clrt_no_memory(call->context);
        return NULL;
    }
    mem->context = call->context;
    mem->type = request->type;
    mem->flags = flags;
    mem->has_properties = request->properties != NULL;
    mem->map_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (source) {
        mem->source = source;
        mem->data = source->data;
        mem->uses_svm_pointer = source->uses_svm_pointer && !clrt_mem_is_image(mem);
    }
    return mem;
}

static bool check_host_allocation(struct clrt_call *call, struct clrt_mem *mem, const void *host_ptr) {
    struct dev_allocation allocation;
    if (!host_ptr || !dev_allocations_find(&call->context->allocations, host_ptr, &allocation))
        return true;
    mem->uses_svm_pointer =
        allocation.kind == DEV_ALLOCATION_SVM && mem->flags & CL_MEM_USE_HOST_PTR && !clrt_mem_is_image(mem);
    return dev_allocation_holds(&allocation, host_ptr, mem->size) ||
           clrt_refuse(call, CL_INVALID_BUFFER_SIZE, "%zu bytes at host_ptr run past the end of its allocation",
                       mem->size);
}

bool clrt_mem_acquire_bytes(struct clrt_call *call, struct clrt_mem *mem, void *host_ptr) {
    if (!check_host_allocation(call, mem, host_ptr))
        return false;
    if (mem->flags & CL_MEM_USE_HOST_PTR) {
        mem->data = host_ptr;
        return true;
    }
    if (!dev_storage_reserve(&mem->storage, mem->size, 0))
        return clrt_refuse(call, CL_MEM_OBJECT_ALLOCATION_FAILURE, "%zu bytes could not be allocated", mem->size);
    if (!(mem->flags & CL_MEM_COPY_HOST_PTR))
        dev_storage_clear_later(&mem->storage, mem->size);
    mem->data = mem->storage.data;
    if (dev_checker)
        dev_checker->created((struct dev_extent){.start = (uintptr_t)mem->data, .size = mem->size},
                             !(mem->flags & CL_MEM_COPY_HOST_PTR));
    return true;
}

void clrt_mem_copy_in(struct dev_view to, struct dev_view from, struct dev_box extent) {
    static const struct hk_workers whole_pool;
    const struct dev_transfer copy = {.extent = extent, .to = to, .from = from};
    dev_transfer_run(&copy, dev_box_bytes(extent) >= MIN_PARALLEL_COPY_IN_BYTES ? &whole_pool : NULL);
}

cl_int clrt_RetainMemObject(cl_mem memobj) {
    return clrt_retain(&clrt_mem_type, memobj);
}

cl_int clrt_ReleaseMemObject(cl_mem memobj) {
    return clrt_release(&clrt_mem_type, memobj);
}

cl_int clrt_SetMemObjectDestructorCallback(cl_mem memobj, void(CL_CALLBACK *notify)(cl_mem, void *), void *user_data) {
    struct clrt_mem *mem = clrt_mem_from_handle(memobj);
    if (!mem)
        return clrt_bad_handle(NULL, &clrt_mem_type, "memobj", memobj);
    return clrt_destructors_push(mem->context, &mem->destructors, (clrt_destructor_fn)notify, user_data);
}

static cl_int answer_host_ptr(const void *object, const struct clrt_answer *answer) {
    const struct clrt_mem *mem = object;
    void *host_ptr = mem->flags & CL_MEM_USE_HOST_PTR ? mem->data : NULL;
    return CLRT_ANSWER(answer, void *, host_ptr);
}

static cl_int answer_map_count(const void *object, const struct clrt_answer *answer) {
    const struct clrt_mem *mem = object;
    return CLRT_ANSWER(answer, cl_uint, atomic_load_explicit(&mem->map_count, memory_order_relaxed));
}

static cl_int answer_properties(const void *object, const struct clrt_answer *answer) {
    const struct clrt_mem *mem = object;
    return clrt_answer_properties(answer, &(struct clrt_properties){.count = mem->has_properties});
}

static const struct clrt_info mem_info[] = {
    CLRT_INFO_FIELD(CL_MEM_TYPE, cl_mem_object_type, struct clrt_mem, type),
    CLRT_INFO_FIELD(CL_MEM_FLAGS, cl_mem_flags, struct clrt_mem, flags),
    CLRT_INFO_FIELD(CL_MEM_SIZE, size_t, struct clrt_mem, size),
    CLRT_INFO_FUNC(CL_MEM_HOST_PTR, answer_host_ptr),
    CLRT_INFO_FUNC(CL_MEM_MAP_COUNT, answer_map_count),
    CLRT_INFO_FUNC(CL_MEM_REFERENCE_COUNT, clrt_info_references),
    CLRT_INFO_HANDLE(CL_MEM_CONTEXT, struct clrt_mem, context),
    CLRT_INFO_HANDLE(CL_MEM_ASSOCIATED_MEMOBJECT, struct clrt_mem, source),
    CLRT_INFO_FIELD(CL_MEM_OFFSET, size_t, struct clrt_mem, offset),
    CLRT_INFO_FIELD(CL_MEM_USES_SVM_POINTER, cl_bool, struct clrt_mem, uses_svm_pointer),
    CLRT_INFO_FUNC(CL_MEM_PROPERTIES, answer_properties),
};

cl_int clrt_GetMemObjectInfo(cl_mem memobj, cl_mem_info name, size_t capacity, void *value, size_t *size_ret) {
    const struct clrt_mem *mem = clrt_mem_from_handle(memobj);
    if (!mem)
        return clrt_bad_handle(NULL, &clrt_mem_type, "memobj", memobj);
    return CLRT_INFO_ANSWER(mem_info, mem, name, mem->context, capacity, value, size_ret);
}

cl_int clrt_EnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *mem_objects,
                                     cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *wait_list,
                                     cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_MIGRATE_MEM_OBJECTS, CL_FALSE, wait_count, wait_list, event);
    bool valid = clrt_call_on_queue(&call, queue) && clrt_check_not_zero(&call, "num_mem_objects", count) &&
                 clrt_check_pointer(&call, "mem_objects", mem_objects) && clrt_check_migration_flags(&call, flags);
    for (cl_uint i = 0; valid && i < count; i++)
        valid = clrt_find_mem(&call, "an element of mem_objects", mem_objects[i]);
    if (valid)
        clrt_submit_nothing(&call);
    return call.status;
}
