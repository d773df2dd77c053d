/* The types of image, and boxes of pixels within one. */
#pragma once

#include "compiler/image.h"
#include "device/memory/transfer.h"

enum dev_image_type {
    DEV_IMAGE_1D,
    DEV_IMAGE_1D_BUFFER,
    DEV_IMAGE_1D_ARRAY,
    DEV_IMAGE_2D,
    DEV_IMAGE_2D_ARRAY,
    DEV_IMAGE_3D,
    DEV_IMAGE_TYPE_COUNT,
};

/* The largest width, height and depth. The depth of an array is its size. 0: the type has no such axis. */
const size_t *dev_image_limits(enum dev_image_type type);

/* Sets the width, height and depth, to 1 on an axis that the type lacks. Returns the first axis whose size is 0 or
 * above the limit, or -1. */
int dev_image_set_sizes(struct kc_image *image, enum dev_image_type type, const size_t given[3]);

/* From the name of an OpenCL C type, such as image2d_array_t. */
enum dev_image_type dev_image_type_named(const char *name);

/* An image as copies address it. They give the layer of a 1D array as its second coordinate, so its layers are rows. */
struct dev_pixels {
    struct dev_view view;
    size_t sizes[3];
    size_t pixel_bytes;
};

struct dev_pixels dev_image_pixels(const struct kc_image *image, enum dev_image_type type, size_t pixel_bytes);

/* The first axis on which a box is empty or leaves the image, or -1. */
int dev_pixels_find_bad_axis(const struct dev_pixels *pixels, const size_t origin[3], const size_t region[3]);

/* The bytes of a box that has no bad axis. */
void dev_pixels_select(const struct dev_pixels *pixels, const size_t origin[3], const size_t region[3],
                       struct dev_view *view, struct dev_box *extent);
