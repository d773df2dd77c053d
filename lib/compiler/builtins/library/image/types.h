/* OpenCL C's image types, for defining a built-in on each. */
#pragma once

#include "compiler/builtins/library/library.h"
#include "compiler/image.h"

/* X(type, coordinate width, axes that a sampler acts on, `coord` as x, y and z). A layer is z. */
#define SAMPLED_COLOR_IMAGES(X)                       \
    X(ocl_image1d, , 1, (coord, 0, 0))                \
    X(ocl_image1d_array, 2, 1, (coord.x, 0, coord.y)) \
    X(ocl_image2d, 2, 2, (coord, 0))                  \
    X(ocl_image2d_array, 4, 2, (coord.xyz))           \
    X(ocl_image3d, 4, 3, (coord.xyz))

#define COLOR_IMAGES(X)     \
    SAMPLED_COLOR_IMAGES(X) \
    X(ocl_image1d_buffer, , 1, (coord, 0, 0))

#define DEPTH_IMAGES(X)                    \
    X(ocl_image2d_depth, 2, 2, (coord, 0)) \
    X(ocl_image2d_array_depth, 4, 2, (coord.xyz))

#define DECLARE_IMAGE(type, ...) struct type;
COLOR_IMAGES(DECLARE_IMAGE)
DEPTH_IMAGES(DECLARE_IMAGE)
struct ocl_sampler;

typedef const global struct kc_image *image_ptr;

/* A field of an image's format word, named with the one that follows it. */
#define FORMAT_FIELD(image, field, next_field) (((image)->format >> (field)) & ((1U << ((next_field) - (field))) - 1))
