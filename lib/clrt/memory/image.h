/* What the image calls share. */
#pragma once

#include "clrt/memory/memory.h"
#include "device/memory/format.h"
#include "device/memory/image.h"

/* DEV_IMAGE_TYPE_COUNT for what is no type of image. */
enum dev_image_type clrt_device_image_type(cl_mem_object_type type);

static inline struct dev_format clrt_device_format(cl_image_format format) {
    return (struct dev_format){format.image_channel_order - CL_R, format.image_channel_data_type - CL_SNORM_INT8};
}

static inline size_t clrt_pixel_bytes(const struct clrt_mem *image) {
    return dev_format_pixel_bytes(clrt_device_format(image->format));
}

/* Whether images of a type have a slice pitch. */
static inline bool clrt_image_has_slices(cl_mem_object_type type) {
    return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
}
