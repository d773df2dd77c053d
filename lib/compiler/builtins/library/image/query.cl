/* get_image_*. */
#include "compiler/builtins/library/image/types.h"

#define DEFINE_QUERY(result, name, type, answer)            \
    BUILTIN result name(const global struct type *handle) { \
        image_ptr image = (image_ptr)handle;                \
        return answer;                                      \
    }

#define DEFINE_COMMON_QUERIES(type, ...)                                                                           \
    DEFINE_QUERY(int, get_image_width, type, image->width)                                                         \
    DEFINE_QUERY(int, get_image_channel_order, type, CLK_R + FORMAT_FIELD(image, KC_FORMAT_ORDER, KC_FORMAT_TYPE)) \
    DEFINE_QUERY(int, get_image_channel_data_type, type,                                                           \
                 CLK_SNORM_INT8 + FORMAT_FIELD(image, KC_FORMAT_TYPE, KC_FORMAT_ENCODING))

#define DEFINE_PLANE_QUERIES(type, ...)                      \
    DEFINE_QUERY(int, get_image_height, type, image->height) \
    DEFINE_QUERY(int2, get_image_dim, type, ((int2){image->width, image->height}))

COLOR_IMAGES(DEFINE_COMMON_QUERIES)
DEPTH_IMAGES(DEFINE_COMMON_QUERIES)

DEFINE_PLANE_QUERIES(ocl_image2d)
DEFINE_PLANE_QUERIES(ocl_image2d_array)
DEPTH_IMAGES(DEFINE_PLANE_QUERIES)

DEFINE_QUERY(int, get_image_height, ocl_image3d, image->height)
DEFINE_QUERY(int, get_image_depth, ocl_image3d, image->depth)
DEFINE_QUERY(int4, get_image_dim, ocl_image3d, ((int4){image->width, image->height, image->depth, 0}))

DEFINE_QUERY(size_t, get_image_array_size, ocl_image1d_array, image->depth)
DEFINE_QUERY(size_t, get_image_array_size, ocl_image2d_array, image->depth)
DEFINE_QUERY(size_t, get_image_array_size, ocl_image2d_array_depth, image->depth)
