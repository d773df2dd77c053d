/* Making buffers and sub-buffers. */
#include "clrt/memory/create.h"

static cl_mem create_buffer(cl_context context, const struct clrt_mem_request *request, size_t size,
                            cl_int *errcode_ret) {
    struct clrt_call call = {0};
    struct clrt_mem *buffer = clrt_call_on_context(&call, context) ? clrt_mem_create(&call, request) : NULL;
    if (buffer && clrt_check_allocation_size(&call, size)) {
        buffer->size = size;
        if (clrt_mem_acquire_bytes(&call, buffer, request->host_ptr) && buffer->flags & CL_MEM_COPY_HOST_PTR)
            clrt_mem_copy_in((struct dev_view){.data = buffer->data}, (struct dev_view){.data = request->host_ptr},
                             dev_linear_box(size));
    }
    return clrt_created(buffer, call.status, errcode_ret);
}

cl_mem clrt_CreateBufferWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                       size_t size, void *host_ptr, cl_int *errcode_ret) {
    const struct clrt_mem_request request = {CL_MEM_OBJECT_BUFFER, properties, flags, host_ptr, NULL, HK_CALLER()};
    return create_buffer(context, &request, size, errcode_ret);
}

cl_mem clrt_CreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr, cl_int *errcode_ret) {
    const struct clrt_mem_request request = {CL_MEM_OBJECT_BUFFER, NULL, flags, host_ptr, NULL, HK_CALLER()};
    return create_buffer(context, &request, size, errcode_ret);
}

static bool check_region(struct clrt_call *call, const struct clrt_mem *buffer, cl_buffer_create_type type,
                         const cl_buffer_region *region) {
    if (clrt_mem_is_image(buffer) || buffer->source)
        return clrt_refuse(call, CL_INVALID_MEM_OBJECT, "buffer is an image or a sub-buffer");
    if (type != CL_BUFFER_CREATE_TYPE_REGION)
        return clrt_refuse(call, CL_INVALID_VALUE, "buffer_create_type (%#x) is unknown", type);
    if (!clrt_check_pointer(call, "buffer_create_info", region))
        return false;
    if (!region->size)
        return clrt_refuse(call, CL_INVALID_BUFFER_SIZE, "the size in buffer_create_info is 0");
    if (!clrt_check_range(call, "buffer", buffer, region->origin, region->size))
        return false;
    if (region->origin % CLRT_MEM_ALIGNMENT)
        return clrt_refuse(call, CL_MISALIGNED_SUB_BUFFER_OFFSET,
                           "the origin in buffer_create_info (%zu) is not a multiple of %d", region->origin,
                           CLRT_MEM_ALIGNMENT);
    return true;
}

cl_mem clrt_CreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void *info,
                            cl_int *errcode_ret) {
    struct clrt_mem *buffer = clrt_mem_from_handle(handle);
    if (!buffer)
        return clrt_created(NULL, clrt_bad_handle(NULL, &clrt_mem_type, "buffer", handle), errcode_ret);
    struct clrt_call call = {.context = buffer->context};
    const struct clrt_mem_request request = {CL_MEM_OBJECT_BUFFER, NULL, flags, NULL, buffer, HK_CALLER()};
    const cl_buffer_region *region = info;
    struct clrt_mem *part = check_region(&call, buffer, type, region) ? clrt_mem_create(&call, &request) : NULL;
    if (part) {
        part->data += region->origin;
        part->offset = region->origin;
        part->size = region->size;
    }
    return clrt_created(part, call.status, errcode_ret);
}
