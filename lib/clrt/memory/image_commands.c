/* Reading, writing, copying and filling images. */
#include "clrt/memory/image.h"
#include "clrt/memory/transfer.h"

#include <string.h>

/* The API gives the layer of a 1D array as its second coordinate, so here its layers count as rows. */
static bool is_1d_array(const struct clrt_mem *image) {
    return image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

static bool narrow_to_box(struct clrt_call *call, const char *name, const size_t *origin, const size_t *region,
                          struct clrt_side *side, struct dev_box *extent) {
    const struct clrt_mem *image = side->mem;
    const struct dev_pixels pixels =
        dev_image_pixels(&image->image, clrt_device_image_type(image->type), clrt_pixel_bytes(image));
    const int axis = dev_pixels_find_bad_axis(&pixels, origin, region);
    if (axis >= 0)
        return clrt_refuse(call, CL_INVALID_VALUE, "region[%d] (%zu) from %zu is empty or outside %s, which has %zu",
                           axis, region[axis], origin[axis], name, pixels.sizes[axis]);
    dev_pixels_select(&pixels, origin, region, &side->view, extent);
    return true;
}

bool clrt_image_side(struct clrt_call *call, const char *name, cl_mem handle, const size_t *origin,
                     const size_t *region, struct clrt_side *side, struct dev_box *extent) {
    side->mem = clrt_find_image(call, name, handle);
    return side->mem && clrt_check_pointer(call, "an origin", origin) && clrt_check_pointer(call, "region", region) &&
           narrow_to_box(call, name, origin, region, side, extent);
}

static bool set_host_pitches(struct clrt_call *call, const struct clrt_mem *image, size_t row_pitch, size_t slice_pitch,
                             struct dev_box extent, struct dev_view *view) {
    if (!is_1d_array(image))
        return clrt_set_pitches(call, "ptr", row_pitch, clrt_image_has_slices(image->type) ? slice_pitch : 0, extent,
                                view);
    if (!clrt_set_pitches(call, "ptr", row_pitch, slice_pitch, dev_linear_box(extent.row_bytes), view))
        return false;
    view->row_pitch = view->slice_pitch;
    return true;
}

/* The application's side of a read or a write. */
struct host_pixels {
    const void *ptr;
    size_t row_pitch;
    size_t slice_pitch;
};

static cl_int transfer_pixels(struct clrt_call *call, cl_command_queue queue, enum clrt_host_access access,
                              cl_mem image, const size_t *origin, const size_t *region, struct host_pixels pixels) {
    struct clrt_side object;
    struct clrt_side host;
    struct dev_box extent;
    if (clrt_call_on_queue(call, queue) && clrt_image_side(call, "image", image, origin, region, &object, &extent) &&
        clrt_host_side(call, "ptr", pixels.ptr, &host) &&
        set_host_pitches(call, object.mem, pixels.row_pitch, pixels.slice_pitch, extent, &host.view))
        clrt_submit_host_transfer(call, access, &object, &host, extent);
    return call->status;
}

cl_int clrt_EnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                             const size_t *region, size_t row_pitch, size_t slice_pitch, void *ptr, cl_uint wait_count,
                             const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_READ_IMAGE, blocking, wait_count, wait_list, event);
    return transfer_pixels(&call, queue, CLRT_HOST_READS, image, origin, region,
                           (struct host_pixels){ptr, row_pitch, slice_pitch});
}

cl_int clrt_EnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                              const size_t *region, size_t row_pitch, size_t slice_pitch, const void *ptr,
                              cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_WRITE_IMAGE, blocking, wait_count, wait_list, event);
    return transfer_pixels(&call, queue, CLRT_HOST_WRITES, image, origin, region,
                           (struct host_pixels){ptr, row_pitch, slice_pitch});
}

static bool check_same_format(struct clrt_call *call, const struct clrt_mem *a, const struct clrt_mem *b) {
    return memcmp(&a->format, &b->format, sizeof a->format) == 0 ||
           clrt_refuse(call, CL_IMAGE_FORMAT_MISMATCH, "src_image and dst_image have different formats");
}

cl_int clrt_EnqueueCopyImage(cl_command_queue queue, cl_mem src_image, cl_mem dst_image, const size_t *src_origin,
                             const size_t *dst_origin, const size_t *region, cl_uint wait_count,
                             const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_COPY_IMAGE, CL_FALSE, wait_count, wait_list, event);
    struct clrt_side from;
    struct clrt_side to;
    struct dev_box extent;
    if (clrt_call_on_queue(&call, queue) &&
        clrt_image_side(&call, "src_image", src_image, src_origin, region, &from, &extent) &&
        clrt_image_side(&call, "dst_image", dst_image, dst_origin, region, &to, &extent) &&
        check_same_format(&call, from.mem, to.mem))
        clrt_submit_copy(&call, &to, &from, extent);
    return call.status;
}

static bool packed_buffer_side(struct clrt_call *call, const char *name, cl_mem buffer, size_t offset,
                               struct dev_box extent, struct clrt_side *side) {
    return clrt_buffer_side(call, name, buffer, offset, dev_box_bytes(extent), side) &&
           clrt_set_pitches(call, name, 0, 0, extent, &side->view);
}

static bool check_not_its_buffer(struct clrt_call *call, const struct clrt_mem *image, const struct clrt_mem *buffer) {
    return image->type != CL_MEM_OBJECT_IMAGE1D_BUFFER || image->source != buffer ||
           clrt_refuse(call, CL_INVALID_MEM_OBJECT, "the image was made from the buffer");
}

cl_int clrt_EnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem src_image, cl_mem dst_buffer,
                                     const size_t *src_origin, const size_t *region, size_t dst_offset,
                                     cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_COPY_IMAGE_TO_BUFFER, CL_FALSE, wait_count, wait_list, event);
    struct clrt_side from;
    struct clrt_side to;
    struct dev_box extent;
    if (clrt_call_on_queue(&call, queue) &&
        clrt_image_side(&call, "src_image", src_image, src_origin, region, &from, &extent) &&
        packed_buffer_side(&call, "dst_buffer", dst_buffer, dst_offset, extent, &to) &&
        check_not_its_buffer(&call, from.mem, to.mem))
        clrt_submit_copy(&call, &to, &from, extent);
    return call.status;
}

cl_int clrt_EnqueueCopyBufferToImage(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_image, size_t src_offset,
                                     const size_t *dst_origin, const size_t *region, cl_uint wait_count,
                                     const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_COPY_BUFFER_TO_IMAGE, CL_FALSE, wait_count, wait_list, event);
    struct clrt_side from;
    struct clrt_side to;
    struct dev_box extent;
    if (clrt_call_on_queue(&call, queue) &&
        clrt_image_side(&call, "dst_image", dst_image, dst_origin, region, &to, &extent) &&
        packed_buffer_side(&call, "src_buffer", src_buffer, src_offset, extent, &from) &&
        check_not_its_buffer(&call, to.mem, from.mem))
        clrt_submit_copy(&call, &to, &from, extent);
    return call.status;
}

cl_int clrt_EnqueueFillImage(cl_command_queue queue, cl_mem image, const void *fill_color, const size_t *origin,
                             const size_t *region, cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_FILL_IMAGE, CL_FALSE, wait_count, wait_list, event);
    struct clrt_side to;
    struct dev_box extent;
    if (!clrt_call_on_queue(&call, queue) || !clrt_image_side(&call, "image", image, origin, region, &to, &extent) ||
        !clrt_check_pointer(&call, "fill_color", fill_color))
        return call.status;
    union dev_color color = {0};
    memcpy(&color, fill_color, to.mem->format.image_channel_order == CL_DEPTH ? sizeof(float) : sizeof color);
    unsigned char pixel[DEV_MAX_PIXEL_BYTES];
    dev_format_pack(clrt_device_format(to.mem->format), &color, pixel);
    clrt_submit_fill(&call, &to, extent, pixel, clrt_pixel_bytes(to.mem));
    return call.status;
}
