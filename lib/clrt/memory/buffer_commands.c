/* Reading, writing, copying and filling buffers. */
#include "clrt/memory/transfer.h"

#include <stdckdint.h>

/* One side of a rectangular command, as the application gives it. */
struct rect {
    const size_t *origin;
    size_t row_pitch;
    size_t slice_pitch;
};

bool clrt_buffer_side(struct clrt_call *call, const char *name, cl_mem handle, size_t offset, size_t size,
                      struct clrt_side *side) {
    struct clrt_mem *buffer = clrt_find_buffer(call, name, handle);
    if (!buffer || !clrt_check_range(call, name, buffer, offset, size))
        return false;
    *side = (struct clrt_side){.view.data = buffer->data + offset, .mem = buffer};
    return true;
}

static cl_int transfer_range(struct clrt_call *call, cl_command_queue queue, enum clrt_host_access access,
                             cl_mem buffer, size_t offset, size_t size, const void *ptr) {
    struct clrt_side object;
    struct clrt_side host;
    if (clrt_call_on_queue(call, queue) && clrt_buffer_side(call, "buffer", buffer, offset, size, &object) &&
        clrt_host_side(call, "ptr", ptr, &host))
        clrt_submit_host_transfer(call, access, &object, &host, dev_linear_box(size));
    return call->status;
}

cl_int clrt_EnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                              void *ptr, cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_READ_BUFFER, blocking, wait_count, wait_list, event);
    return transfer_range(&call, queue, CLRT_HOST_READS, buffer, offset, size, ptr);
}

cl_int clrt_EnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                               const void *ptr, cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_WRITE_BUFFER, blocking, wait_count, wait_list, event);
    return transfer_range(&call, queue, CLRT_HOST_WRITES, buffer, offset, size, ptr);
}

cl_int clrt_EnqueueCopyBuffer(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_buffer, size_t src_offset,
                              size_t dst_offset, size_t size, cl_uint wait_count, const cl_event *wait_list,
                              cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_COPY_BUFFER, CL_FALSE, wait_count, wait_list, event);
    struct clrt_side from;
    struct clrt_side to;
    if (clrt_call_on_queue(&call, queue) &&
        clrt_buffer_side(&call, "src_buffer", src_buffer, src_offset, size, &from) &&
        clrt_buffer_side(&call, "dst_buffer", dst_buffer, dst_offset, size, &to))
        clrt_submit_copy(&call, &to, &from, dev_linear_box(size));
    return call.status;
}

cl_int clrt_EnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                              size_t offset, size_t size, cl_uint wait_count, const cl_event *wait_list,
                              cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_FILL_BUFFER, CL_FALSE, wait_count, wait_list, event);
    struct clrt_side to;
    if (clrt_call_on_queue(&call, queue) && clrt_buffer_side(&call, "buffer", buffer, offset, size, &to) &&
        clrt_check_pattern(&call, pattern, pattern_size, offset, size))
        clrt_submit_fill(&call, &to, dev_linear_box(size), pattern, pattern_size);
    return call.status;
}

static bool read_region(struct clrt_call *call, const size_t *region, struct dev_box *extent) {
    if (!clrt_check_pointer(call, "region", region))
        return false;
    *extent = (struct dev_box){region[0], region[1], region[2]};
    return (region[0] && region[1] && region[2]) || clrt_refuse(call, CL_INVALID_VALUE, "an element of region is 0");
}

/* Gives SIZE_MAX, which no object's size reaches, if the offset overflows. */
static size_t offset_in(const struct dev_view *view, size_t column, size_t row, size_t slice) {
    bool overflows = ckd_mul(&row, row, view->row_pitch) || ckd_mul(&slice, slice, view->slice_pitch) ||
                     ckd_add(&column, column, row) || ckd_add(&column, column, slice);
    return overflows ? SIZE_MAX : column;
}

/* Narrows a side from the whole of its memory to a box. */
static bool narrow_to_rect(struct clrt_call *call, const char *name, struct rect rect, struct dev_box extent,
                           struct clrt_side *side) {
    struct dev_view *view = &side->view;
    if (!rect.origin)
        return clrt_refuse(call, CL_INVALID_VALUE, "the origin in %s is NULL", name);
    if (!clrt_set_pitches(call, name, rect.row_pitch, rect.slice_pitch, extent, view))
        return false;
    if (view->slice_pitch % view->row_pitch)
        return clrt_refuse(call, CL_INVALID_VALUE,
                           "the slice pitch of %s (%zu) is not a multiple of its row pitch (%zu)", name,
                           view->slice_pitch, view->row_pitch);
    size_t offset = offset_in(view, rect.origin[0], rect.origin[1], rect.origin[2]);
    size_t span = offset_in(view, extent.row_bytes, extent.rows - 1, extent.slices - 1);
    if (offset > PTRDIFF_MAX || span > PTRDIFF_MAX)
        return clrt_refuse(call, CL_INVALID_VALUE, "the region of %s lies beyond the address space", name);
    if (side->mem && !clrt_check_range(call, name, side->mem, offset, span))
        return false;
    view->data += offset;
    return true;
}

static bool buffer_rect_side(struct clrt_call *call, const char *name, cl_mem buffer, struct rect rect,
                             const size_t *region, struct clrt_side *side, struct dev_box *extent) {
    return clrt_buffer_side(call, name, buffer, 0, 0, side) && read_region(call, region, extent) &&
           narrow_to_rect(call, name, rect, *extent, side);
}

static cl_int transfer_rect(struct clrt_call *call, cl_command_queue queue, enum clrt_host_access access, cl_mem buffer,
                            struct rect buffer_rect, const void *ptr, struct rect host_rect, const size_t *region) {
    struct clrt_side object;
    struct clrt_side host;
    struct dev_box extent;
    if (clrt_call_on_queue(call, queue) &&
        buffer_rect_side(call, "buffer", buffer, buffer_rect, region, &object, &extent) &&
        clrt_host_side(call, "ptr", ptr, &host) && narrow_to_rect(call, "ptr", host_rect, extent, &host))
        clrt_submit_host_transfer(call, access, &object, &host, extent);
    return call->status;
}

cl_int clrt_EnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *buffer_origin,
                                  const size_t *host_origin, const size_t *region, size_t buffer_row_pitch,
                                  size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void *ptr,
                                  cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_READ_BUFFER_RECT, blocking, wait_count, wait_list, event);
    return transfer_rect(&call, queue, CLRT_HOST_READS, buffer,
                         (struct rect){buffer_origin, buffer_row_pitch, buffer_slice_pitch}, ptr,
                         (struct rect){host_origin, host_row_pitch, host_slice_pitch}, region);
}

cl_int clrt_EnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *buffer_origin,
                                   const size_t *host_origin, const size_t *region, size_t buffer_row_pitch,
                                   size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                                   const void *ptr, cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_WRITE_BUFFER_RECT, blocking, wait_count, wait_list, event);
    return transfer_rect(&call, queue, CLRT_HOST_WRITES, buffer,
                         (struct rect){buffer_origin, buffer_row_pitch, buffer_slice_pitch}, ptr,
                         (struct rect){host_origin, host_row_pitch, host_slice_pitch}, region);
}

static bool check_pitches_within_one_buffer(struct clrt_call *call, const struct clrt_side *to,
                                            const struct clrt_side *from) {
    return to->mem != from->mem || to->view.row_pitch == from->view.row_pitch ||
           to->view.slice_pitch == from->view.slice_pitch ||
           clrt_refuse(call, CL_INVALID_VALUE, "src_buffer is dst_buffer, but both row and slice pitches differ");
}

cl_int clrt_EnqueueCopyBufferRect(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_buffer,
                                  const size_t *src_origin, const size_t *dst_origin, const size_t *region,
                                  size_t src_row_pitch, size_t src_slice_pitch, size_t dst_row_pitch,
                                  size_t dst_slice_pitch, cl_uint wait_count, const cl_event *wait_list,
                                  cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_COPY_BUFFER_RECT, CL_FALSE, wait_count, wait_list, event);
    const struct rect src_rect = {src_origin, src_row_pitch, src_slice_pitch};
    const struct rect dst_rect = {dst_origin, dst_row_pitch, dst_slice_pitch};
    struct clrt_side from;
    struct clrt_side to;
    struct dev_box extent;
    if (clrt_call_on_queue(&call, queue) &&
        buffer_rect_side(&call, "src_buffer", src_buffer, src_rect, region, &from, &extent) &&
        buffer_rect_side(&call, "dst_buffer", dst_buffer, dst_rect, region, &to, &extent) &&
        check_pitches_within_one_buffer(&call, &to, &from))
        clrt_submit_copy(&call, &to, &from, extent);
    return call.status;
}
