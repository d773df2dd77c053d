/* The recording calls. Each is its clEnqueue twin aimed at the buffer's hidden queue, so they refuse the same things.
 * Commands replay in the order of recording, which honours every sync point, since those only ever look back. */
#include "clrt/command_buffer.h"

static cl_int check_sync_points(const struct clrt_command_buffer *buffer, cl_uint count,
                                const cl_sync_point_khr *list) {
    const struct clrt_context *context = buffer->queue->context;
    if (!list != !count)
        return clrt_fail(context, CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
                         "sync_point_wait_list is %p, but its length is %u", (const void *)list, count);
    for (cl_uint i = 0; i < count; i++)
        if (!list[i] || list[i] > buffer->sync_points)
            return clrt_fail(context, CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
                             "%u in sync_point_wait_list is not a sync point of command_buffer", list[i]);
    return CL_SUCCESS;
}

static cl_int check(CLRT_RECORD_HEAD, cl_uint wait_count, const cl_sync_point_khr *wait_list,
                    const cl_mutable_command_khr *mutable_handle) {
    const struct clrt_command_buffer *buffer = clrt_command_buffer_from_handle(command_buffer);
    if (!buffer)
        return clrt_bad_handle(NULL, &clrt_command_buffer_type, "command_buffer", command_buffer);
    const struct clrt_context *context = buffer->queue->context;
    if (command_queue)
        return clrt_fail(context, CL_INVALID_COMMAND_QUEUE, "command_queue must be NULL");
    if (properties && *properties)
        return clrt_fail(context, CL_INVALID_VALUE, "properties holds the unsupported name %#lx", *properties);
    if (mutable_handle)
        return clrt_fail(context, CL_INVALID_VALUE, "mutable_handle must be NULL");
    return check_sync_points(buffer, wait_count, wait_list);
}

static cl_command_queue recorder(cl_command_buffer_khr handle) {
    return (cl_command_queue)((struct clrt_command_buffer *)handle)->recorder;
}

static cl_int give_sync_point(cl_command_buffer_khr handle, cl_int status, cl_sync_point_khr *sync_point) {
    if (status == CL_SUCCESS && sync_point)
        *sync_point = ++((struct clrt_command_buffer *)handle)->sync_points;
    return status;
}

/* Uses the parameters that CLRT_RECORD_HEAD and CLRT_RECORD_TAIL name. */
#define RECORD(enqueue, ...)                                                                                     \
    ({                                                                                                           \
        cl_int status = check(command_buffer, command_queue, properties, wait_count, wait_list, mutable_handle); \
        if (status == CL_SUCCESS)                                                                                \
            status = enqueue(recorder(command_buffer), ##__VA_ARGS__, 0, NULL, NULL);                            \
        give_sync_point(command_buffer, status, sync_point);                                                     \
    })

cl_int clrt_CommandBarrierWithWaitListKHR(CLRT_RECORD_HEAD, CLRT_RECORD_TAIL) {
    return RECORD(clrt_EnqueueBarrierWithWaitList);
}

cl_int clrt_CommandCopyBufferKHR(CLRT_RECORD_HEAD, cl_mem src, cl_mem dst, size_t src_offset, size_t dst_offset,
                                 size_t size, CLRT_RECORD_TAIL) {
    return RECORD(clrt_EnqueueCopyBuffer, src, dst, src_offset, dst_offset, size);
}

cl_int clrt_CommandCopyBufferRectKHR(CLRT_RECORD_HEAD, cl_mem src, cl_mem dst, const size_t *src_origin,
                                     const size_t *dst_origin, const size_t *region, size_t src_row_pitch,
                                     size_t src_slice_pitch, size_t dst_row_pitch, size_t dst_slice_pitch,
                                     CLRT_RECORD_TAIL) {
    return RECORD(clrt_EnqueueCopyBufferRect, src, dst, src_origin, dst_origin, region, src_row_pitch, src_slice_pitch,
                  dst_row_pitch, dst_slice_pitch);
}

cl_int clrt_CommandCopyBufferToImageKHR(CLRT_RECORD_HEAD, cl_mem src, cl_mem dst, size_t src_offset,
                                        const size_t *dst_origin, const size_t *region, CLRT_RECORD_TAIL) {
    return RECORD(clrt_EnqueueCopyBufferToImage, src, dst, src_offset, dst_origin, region);
}

cl_int clrt_CommandCopyImageKHR(CLRT_RECORD_HEAD, cl_mem src, cl_mem dst, const size_t *src_origin,
                                const size_t *dst_origin, const size_t *region, CLRT_RECORD_TAIL) {
    return RECORD(clrt_EnqueueCopyImage, src, dst, src_origin, dst_origin, region);
}

cl_int clrt_CommandCopyImageToBufferKHR(CLRT_RECORD_HEAD, cl_mem src, cl_mem dst, const size_t *src_origin,
                                        const size_t *region, size_t dst_offset, CLRT_RECORD_TAIL) {
    return RECORD(clrt_EnqueueCopyImageToBuffer, src, dst, src_origin, region, dst_offset);
}

cl_int clrt_CommandFillBufferKHR(CLRT_RECORD_HEAD, cl_mem buffer, const void *pattern, size_t pattern_size,
                                 size_t offset, size_t size, CLRT_RECORD_TAIL) {
    return RECORD(clrt_EnqueueFillBuffer, buffer, pattern, pattern_size, offset, size);
}

cl_int clrt_CommandFillImageKHR(CLRT_RECORD_HEAD, cl_mem image, const void *fill_color, const size_t *origin,
                                const size_t *region, CLRT_RECORD_TAIL) {
    return RECORD(clrt_EnqueueFillImage, image, fill_color, origin, region);
}

cl_int clrt_CommandNDRangeKernelKHR(CLRT_RECORD_HEAD, cl_kernel kernel, cl_uint work_dim, const size_t *global_offset,
                                    const size_t *global_size, const size_t *local_size, CLRT_RECORD_TAIL) {
    return RECORD(clrt_EnqueueNDRangeKernel, kernel, work_dim, global_offset, global_size, local_size);
}

cl_int clrt_CommandSVMMemcpyKHR(CLRT_RECORD_HEAD, void *dst, const void *src, size_t size, CLRT_RECORD_TAIL) {
    return RECORD(clrt_EnqueueSVMMemcpy, CL_FALSE, dst, src, size);
}

cl_int clrt_CommandSVMMemFillKHR(CLRT_RECORD_HEAD, void *pointer, const void *pattern, size_t pattern_size, size_t size,
                                 CLRT_RECORD_TAIL) {
    return RECORD(clrt_EnqueueSVMMemFill, pointer, pattern, pattern_size, size);
}
