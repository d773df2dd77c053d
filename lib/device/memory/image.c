#include "device/memory/image.h"

#include "device/capacity.h"

#include <string.h>

const size_t *dev_image_limits(enum dev_image_type type) {
    static const size_t limits[DEV_IMAGE_TYPE_COUNT][3] = {
        [DEV_IMAGE_1D] = {DEV_IMAGE2D_MAX_EXTENT, 0, 0},
        [DEV_IMAGE_1D_BUFFER] = {DEV_IMAGE_MAX_BUFFER_PIXELS, 0, 0},
        [DEV_IMAGE_1D_ARRAY] = {DEV_IMAGE2D_MAX_EXTENT, 0, DEV_IMAGE_MAX_ARRAY_SIZE},
        [DEV_IMAGE_2D] = {DEV_IMAGE2D_MAX_EXTENT, DEV_IMAGE2D_MAX_EXTENT, 0},
        [DEV_IMAGE_2D_ARRAY] = {DEV_IMAGE2D_MAX_EXTENT, DEV_IMAGE2D_MAX_EXTENT, DEV_IMAGE_MAX_ARRAY_SIZE},
        [DEV_IMAGE_3D] = {DEV_IMAGE3D_MAX_EXTENT, DEV_IMAGE3D_MAX_EXTENT, DEV_IMAGE3D_MAX_EXTENT},
    };
    return limits[type];
}

int dev_image_set_sizes(struct kc_image *image, enum dev_image_type type, const size_t given[3]) {
    int *sizes[] = {&image->width, &image->height, &image->depth};
    const size_t *limits = dev_image_limits(type);
    for (int axis = 0; axis < 3; axis++) {
        if (limits[axis] && (!given[axis] || given[axis] > limits[axis]))
            return axis;
        *sizes[axis] = limits[axis] ? (int)given[axis] : 1;
    }
    return -1;
}

enum dev_image_type dev_image_type_named(const char *name) {
    bool array = strstr(name, "_array");
    if (strstr(name, "image3d"))
        return DEV_IMAGE_3D;
    if (strstr(name, "image2d"))
        return array ? DEV_IMAGE_2D_ARRAY : DEV_IMAGE_2D;
    if (strstr(name, "_buffer"))
        return DEV_IMAGE_1D_BUFFER;
    return array ? DEV_IMAGE_1D_ARRAY : DEV_IMAGE_1D;
}

struct dev_pixels dev_image_pixels(const struct kc_image *image, enum dev_image_type type, size_t pixel_bytes) {
    if (type == DEV_IMAGE_1D_ARRAY)
        return (struct dev_pixels){
            {image->data, image->slice_pitch, image->slice_pitch}, {image->width, image->depth, 1}, pixel_bytes};
    return (struct dev_pixels){
        {image->data, image->row_pitch, image->slice_pitch}, {image->width, image->height, image->depth}, pixel_bytes};
}

int dev_pixels_find_bad_axis(const struct dev_pixels *pixels, const size_t origin[3], const size_t region[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (!region[axis] || origin[axis] >= pixels->sizes[axis] || region[axis] > pixels->sizes[axis] - origin[axis])
            return axis;
    return -1;
}

void dev_pixels_select(const struct dev_pixels *pixels, const size_t origin[3], const size_t region[3],
                       struct dev_view *view, struct dev_box *extent) {
    *view = pixels->view;
    view->data += (origin[0] * pixels->pixel_bytes) + (origin[1] * view->row_pitch) + (origin[2] * view->slice_pitch);
    *extent = (struct dev_box){region[0] * pixels->pixel_bytes, region[1], region[2]};
}
