#include "clrt/memory/call.h"

struct clrt_mem *clrt_find_mem(struct clrt_call *call, const char *name, cl_mem handle) {
    struct clrt_mem *mem = clrt_mem_from_handle(handle);
    if (!mem)
        call->status = clrt_bad_handle(call->context, &clrt_mem_type, name, handle);
    else if (mem->context != call->context)
        call->status = clrt_fail(call->context, CL_INVALID_CONTEXT, "%s belongs to another context", name);
    else
        return mem;
    return NULL;
}

static struct clrt_mem *find_of_kind(struct clrt_call *call, const char *name, cl_mem handle, bool image) {
    struct clrt_mem *mem = clrt_find_mem(call, name, handle);
    if (!mem || clrt_mem_is_image(mem) == image)
        return mem;
    call->status = clrt_fail(call->context, CL_INVALID_MEM_OBJECT, "%s is %s", name,
                             image ? "a buffer, not an image" : "an image, not a buffer");
    return NULL;
}

struct clrt_mem *clrt_find_buffer(struct clrt_call *call, const char *name, cl_mem handle) {
    return find_of_kind(call, name, handle, false);
}

struct clrt_mem *clrt_find_image(struct clrt_call *call, const char *name, cl_mem handle) {
    return find_of_kind(call, name, handle, true);
}

bool clrt_check_host_access(struct clrt_call *call, const struct clrt_mem *mem, unsigned access) {
    if (access & CLRT_HOST_READS && mem->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS))
        return clrt_refuse(call, CL_INVALID_OPERATION, "the memory object's flags forbid the host to read it");
    if (access & CLRT_HOST_WRITES && mem->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS))
        return clrt_refuse(call, CL_INVALID_OPERATION, "the memory object's flags forbid the host to write it");
    return true;
}

bool clrt_check_range(struct clrt_call *call, const char *name, const struct clrt_mem *mem, size_t offset,
                      size_t size) {
    return (offset <= mem->size && size <= mem->size - offset) ||
           clrt_refuse(call, CL_INVALID_VALUE, "%zu bytes at offset %zu run past the end of %s, which has %zu", size,
                       offset, name, mem->size);
}

static bool check_known_bits(struct clrt_call *call, const char *name, cl_bitfield flags, cl_bitfield known) {
    return !(flags & ~known) ||
           clrt_refuse(call, CL_INVALID_VALUE, "%s holds bits that do not apply here: %#lx", name, flags & ~known);
}

bool clrt_check_mem_flags(struct clrt_call *call, cl_mem_flags flags, cl_mem_flags allowed) {
    if (!clrt_has_one_bit_at_most(flags & CLRT_DEVICE_ACCESS_FLAGS))
        return clrt_refuse(call, CL_INVALID_VALUE, "flags (%#lx) holds several kinds of kernel access", flags);
    if (!clrt_has_one_bit_at_most(flags & CLRT_HOST_ACCESS_FLAGS))
        return clrt_refuse(call, CL_INVALID_VALUE, "flags (%#lx) holds several kinds of host access", flags);
    if (flags & CL_MEM_USE_HOST_PTR && flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR))
        return clrt_refuse(call, CL_INVALID_VALUE, "flags (%#lx) asks both to use host_ptr and to allocate", flags);
    return check_known_bits(call, "flags", flags, allowed);
}

bool clrt_check_map_flags(struct clrt_call *call, cl_map_flags flags) {
    if (flags & CL_MAP_WRITE_INVALIDATE_REGION && flags & (CL_MAP_READ | CL_MAP_WRITE))
        return clrt_refuse(call, CL_INVALID_VALUE, "map_flags joins CL_MAP_WRITE_INVALIDATE_REGION with another flag");
    return check_known_bits(call, "map_flags", flags, CL_MAP_READ | CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION);
}

bool clrt_check_migration_flags(struct clrt_call *call, cl_mem_migration_flags flags) {
    return check_known_bits(call, "flags", flags, CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
}

bool clrt_check_allocation_size(struct clrt_call *call, size_t size) {
    return (size && size <= dev_max_allocation_bytes()) ||
           clrt_refuse(call, CL_INVALID_BUFFER_SIZE, "size (%zu) is not from 1 to CL_DEVICE_MAX_MEM_ALLOC_SIZE (%lu)",
                       size, dev_max_allocation_bytes());
}

bool clrt_call_submit(struct clrt_call *call, struct clrt_command *command) {
    command->type = call->type;
    command->blocking = call->blocking;
    call->status = clrt_submit(call->queue, command, call->wait_count, call->wait_list, call->event);
    return call->status == CL_SUCCESS;
}

bool clrt_submit_nothing(struct clrt_call *call) {
    return clrt_call_submit(call, &(struct clrt_command){.cost_ns = CLRT_COST_TRIVIAL});
}
