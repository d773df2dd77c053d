/* Queries on an image. */
#include "clrt/info.h"
#include "clrt/memory/call.h"
#include "clrt/memory/image.h"

/* An image as the queries present it. */
struct image_facts {
    cl_image_format format;
    size_t element_size;
    size_t row_pitch;
    size_t slice_pitch;
    size_t width;
    size_t height;
    size_t depth;
    size_t array_size;
    cl_mem buffer;
};

static const struct clrt_info image_info[] = {
    CLRT_INFO_FIELD(CL_IMAGE_FORMAT, cl_image_format, struct image_facts, format),
    CLRT_INFO_FIELD(CL_IMAGE_ELEMENT_SIZE, size_t, struct image_facts, element_size),
    CLRT_INFO_FIELD(CL_IMAGE_ROW_PITCH, size_t, struct image_facts, row_pitch),
    CLRT_INFO_FIELD(CL_IMAGE_SLICE_PITCH, size_t, struct image_facts, slice_pitch),
    CLRT_INFO_FIELD(CL_IMAGE_WIDTH, size_t, struct image_facts, width),
    CLRT_INFO_FIELD(CL_IMAGE_HEIGHT, size_t, struct image_facts, height),
    CLRT_INFO_FIELD(CL_IMAGE_DEPTH, size_t, struct image_facts, depth),
    CLRT_INFO_FIELD(CL_IMAGE_ARRAY_SIZE, size_t, struct image_facts, array_size),
    CLRT_INFO_FIELD(CL_IMAGE_BUFFER, cl_mem, struct image_facts, buffer),
    CLRT_INFO_CONST(CL_IMAGE_NUM_MIP_LEVELS, cl_uint, 0),
    CLRT_INFO_CONST(CL_IMAGE_NUM_SAMPLES, cl_uint, 0),
};

cl_int clrt_GetImageInfo(cl_mem handle, cl_image_info name, size_t capacity, void *value, size_t *size_ret) {
    const struct clrt_mem *image = clrt_mem_from_handle(handle);
    if (!image)
        return clrt_bad_handle(NULL, &clrt_mem_type, "image", handle);
    struct clrt_call call = {.context = image->context};
    if (!clrt_find_image(&call, "image", handle))
        return call.status;
    const size_t *limits = dev_image_limits(clrt_device_image_type(image->type));
    bool is_3d = image->type == CL_MEM_OBJECT_IMAGE3D;
    const struct image_facts facts = {
        .format = image->format,
        .element_size = clrt_pixel_bytes(image),
        .row_pitch = image->described_row_pitch,
        .slice_pitch = clrt_image_has_slices(image->type) ? image->described_slice_pitch : 0,
        .width = image->image.width,
        .height = limits[1] ? image->image.height : 0,
        .depth = is_3d ? image->image.depth : 0,
        .array_size = limits[2] && !is_3d ? image->image.depth : 0,
        .buffer = image->source && !clrt_mem_is_image(image->source) ? (cl_mem)image->source : NULL,
    };
    return CLRT_INFO_ANSWER(image_info, &facts, name, image->context, capacity, value, size_ret);
}
