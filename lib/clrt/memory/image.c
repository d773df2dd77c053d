/* Making images, and which formats they can have. */
#include "clrt/memory/image.h"

#include "clrt/memory/create.h"

struct image_request {
    struct clrt_mem_request mem;
    const cl_image_format *format;
    const cl_image_desc *desc;
    cl_int bad_layout; /* The error for an empty axis or a bad pitch, which the calls of OpenCL 1.1 name otherwise. */
};

enum dev_image_type clrt_device_image_type(cl_mem_object_type type) {
    switch (type) {
    case CL_MEM_OBJECT_IMAGE1D:
        return DEV_IMAGE_1D;
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
        return DEV_IMAGE_1D_BUFFER;
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
        return DEV_IMAGE_1D_ARRAY;
    case CL_MEM_OBJECT_IMAGE2D:
        return DEV_IMAGE_2D;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
        return DEV_IMAGE_2D_ARRAY;
    case CL_MEM_OBJECT_IMAGE3D:
        return DEV_IMAGE_3D;
    default:
        return DEV_IMAGE_TYPE_COUNT;
    }
}

static bool is_image_type(cl_mem_object_type type) {
    return clrt_device_image_type(type) != DEV_IMAGE_TYPE_COUNT;
}

static bool is_supported(struct dev_format format, cl_mem_object_type type, bool written) {
    bool is_planar = type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    return dev_format_pixel_bytes(format) && (format.order != KC_ORDER_DEPTH || is_planar) &&
           (!written || dev_format_is_writable(format));
}

/* Whether OpenCL defines the format at all. */
static bool is_valid(cl_image_format format) {
    cl_channel_order order = format.image_channel_order;
    cl_channel_type type = format.image_channel_data_type;
    if (order < CL_R || order > CL_ABGR || type < CL_SNORM_INT8 || type > CL_UNORM_INT_101010_2)
        return false;
    if (type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555 || type == CL_UNORM_INT_101010)
        return order == CL_RGB || order == CL_RGBx;
    return type != CL_UNORM_INT_101010_2 || order == CL_RGBA;
}

static bool check_format(struct clrt_call *call, const struct image_request *request) {
    const cl_image_format *format = request->format;
    if (!format)
        return clrt_refuse(call, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is NULL");
    if (!is_valid(*format))
        return clrt_refuse(call, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format (%#x, %#x) is not a valid format",
                           format->image_channel_order, format->image_channel_data_type);
    bool written = request->mem.flags & (CL_MEM_WRITE_ONLY | CL_MEM_KERNEL_READ_AND_WRITE);
    return is_supported(clrt_device_format(*format), request->mem.type, written) ||
           clrt_refuse(call, CL_IMAGE_FORMAT_NOT_SUPPORTED,
                       "image_format (%#x, %#x) is not supported for this type of image with these flags",
                       format->image_channel_order, format->image_channel_data_type);
}

/* Completes the request from its descriptor. */
static bool read_descriptor(struct clrt_call *call, struct image_request *request) {
    const cl_image_desc *desc = request->desc;
    if (!desc)
        return clrt_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is NULL");
    if (!is_image_type(desc->image_type))
        return clrt_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR, "image_type (%#x) is unknown", desc->image_type);
    if (desc->num_mip_levels || desc->num_samples)
        return clrt_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR, "num_mip_levels and num_samples must be 0");
    request->mem.type = desc->image_type;
    if (!desc->mem_object && desc->image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return true;
    struct clrt_mem *source = clrt_mem_from_handle(desc->mem_object);
    if (!source || source->context != call->context)
        return clrt_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR, "mem_object is not a live object of this context");
    request->mem.source = source;
    if (desc->image_type == CL_MEM_OBJECT_IMAGE2D && source->type == CL_MEM_OBJECT_IMAGE2D)
        return true;
    return (!clrt_mem_is_image(source) &&
            (desc->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER || desc->image_type == CL_MEM_OBJECT_IMAGE2D)) ||
           clrt_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR, "no image of this image_type can be made from mem_object");
}

static bool read_sizes(struct clrt_call *call, const struct image_request *request, struct kc_image *layout) {
    const cl_image_desc *desc = request->desc;
    bool is_3d = desc->image_type == CL_MEM_OBJECT_IMAGE3D;
    const char *names[] = {"image_width", "image_height", is_3d ? "image_depth" : "image_array_size"};
    const size_t given[] = {desc->image_width, desc->image_height, is_3d ? desc->image_depth : desc->image_array_size};
    const enum dev_image_type type = clrt_device_image_type(desc->image_type);
    const int axis = dev_image_set_sizes(layout, type, given);
    return axis < 0 ||
           clrt_refuse(call, given[axis] ? CL_INVALID_IMAGE_SIZE : request->bad_layout, "%s (%zu) is not from 1 to %zu",
                       names[axis], given[axis], dev_image_limits(type)[axis]);
}

static bool read_pitch(struct clrt_call *call, const struct image_request *request, const char *name, size_t given,
                       size_t count, size_t unit, unsigned long *pitch) {
    /* The upper bound is far above any memory, and keeps sums of pitches from overflowing. */
    const size_t most = PTRDIFF_MAX / DEV_IMAGE2D_MAX_EXTENT;
    *pitch = given ? given : count * unit;
    if (given && !request->mem.host_ptr && !request->mem.source)
        return clrt_refuse(call, request->bad_layout, "%s is not 0, but host_ptr is NULL", name);
    if (*pitch % unit || *pitch / unit < count || *pitch > most)
        return clrt_refuse(call, request->bad_layout, "%s (%lu) is not a multiple of %zu from %zu to %zu", name, *pitch,
                           unit, count * unit, most);
    return true;
}

/* Lays the image out as the application's memory or the source has it. */
static bool read_layout(struct clrt_call *call, const struct image_request *request, struct clrt_mem *image) {
    const cl_image_desc *desc = request->desc;
    struct kc_image *layout = &image->image;
    size_t row_pitch = desc->image_row_pitch;
    if (!row_pitch && image->source)
        row_pitch = image->source->image.row_pitch;
    size_t slice_pitch = clrt_image_has_slices(image->type) ? desc->image_slice_pitch : 0;
    return read_sizes(call, request, layout) &&
           read_pitch(call, request, "image_row_pitch", row_pitch, layout->width, clrt_pixel_bytes(image),
                      &layout->row_pitch) &&
           read_pitch(call, request, "image_slice_pitch", slice_pitch, layout->height, layout->row_pitch,
                      &layout->slice_pitch);
}

static cl_channel_order plain_order(cl_channel_order order) {
    switch (order) {
    case CL_sRGBA:
        return CL_RGBA;
    case CL_sBGRA:
        return CL_BGRA;
    case CL_DEPTH:
        return CL_R;
    default:
        return order;
    }
}

static bool check_source(struct clrt_call *call, const struct clrt_mem *image) {
    const struct clrt_mem *source = image->source;
    if (!clrt_mem_is_image(source))
        return image->size <= source->size ||
               clrt_refuse(call, CL_INVALID_IMAGE_SIZE, "the image needs %zu bytes, but mem_object has %zu",
                           image->size, source->size);
    if (plain_order(image->format.image_channel_order) != plain_order(source->format.image_channel_order) ||
        image->format.image_channel_data_type != source->format.image_channel_data_type)
        return clrt_refuse(call, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format does not suit that of mem_object");
    return (image->image.width == source->image.width && image->image.height == source->image.height &&
            image->image.row_pitch == source->image.row_pitch) ||
           clrt_refuse(call, CL_INVALID_IMAGE_DESCRIPTOR, "image_desc differs from that of mem_object");
}

static bool acquire_pixels(struct clrt_call *call, struct clrt_mem *image, void *host_ptr) {
    struct kc_image *layout = &image->image;
    const struct dev_view given = {host_ptr, layout->row_pitch, layout->slice_pitch};
    const struct dev_box extent = {layout->width * clrt_pixel_bytes(image), layout->height, layout->depth};
    image->described_row_pitch = given.row_pitch;
    image->described_slice_pitch = given.slice_pitch;
    bool copied = !image->source && image->flags & CL_MEM_COPY_HOST_PTR;
    if (copied) {
        layout->row_pitch = extent.row_bytes;
        layout->slice_pitch = extent.row_bytes * extent.rows;
    }
    image->size = layout->slice_pitch * extent.slices;
    if (image->source)
        return check_source(call, image);
    if (image->size > dev_max_allocation_bytes())
        return clrt_refuse(call, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                           "the image needs %zu bytes, more than CL_DEVICE_MAX_MEM_ALLOC_SIZE", image->size);
    if (!clrt_mem_acquire_bytes(call, image, host_ptr))
        return false;
    if (copied)
        clrt_mem_copy_in((struct dev_view){image->data, layout->row_pitch, layout->slice_pitch}, given, extent);
    return true;
}

static cl_mem create_image(cl_context context, struct image_request *request, cl_int *errcode_ret) {
    struct clrt_call call = {0};
    struct clrt_mem *image = NULL;
    if (clrt_call_on_context(&call, context) && read_descriptor(&call, request))
        image = clrt_mem_create(&call, &request->mem);
    if (image && check_format(&call, request)) {
        image->format = *request->format;
        if (read_layout(&call, request, image) && acquire_pixels(&call, image, request->mem.host_ptr)) {
            image->image.data = image->data;
            dev_image_set_format(&image->image, clrt_device_format(image->format));
        }
    }
    return clrt_created(image, call.status, errcode_ret);
}

cl_mem clrt_CreateImageWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                      const cl_image_format *format, const cl_image_desc *desc, void *host_ptr,
                                      cl_int *errcode_ret) {
    const struct clrt_mem_request mem = {
        .properties = properties, .flags = flags, .host_ptr = host_ptr, .site = HK_CALLER()};
    return create_image(context, &(struct image_request){mem, format, desc, CL_INVALID_IMAGE_DESCRIPTOR}, errcode_ret);
}

cl_mem clrt_CreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                        const cl_image_desc *desc, void *host_ptr, cl_int *errcode_ret) {
    const struct clrt_mem_request mem = {.flags = flags, .host_ptr = host_ptr, .site = HK_CALLER()};
    return create_image(context, &(struct image_request){mem, format, desc, CL_INVALID_IMAGE_DESCRIPTOR}, errcode_ret);
}

cl_mem clrt_CreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                          size_t height, size_t row_pitch, void *host_ptr, cl_int *errcode_ret) {
    const struct clrt_mem_request mem = {.flags = flags, .host_ptr = host_ptr, .site = HK_CALLER()};
    const cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                .image_width = width,
                                .image_height = height,
                                .image_row_pitch = row_pitch};
    return create_image(context, &(struct image_request){mem, format, &desc, CL_INVALID_IMAGE_SIZE}, errcode_ret);
}

cl_mem clrt_CreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                          size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *host_ptr,
                          cl_int *errcode_ret) {
    const struct clrt_mem_request mem = {.flags = flags, .host_ptr = host_ptr, .site = HK_CALLER()};
    const cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                                .image_width = width,
                                .image_height = height,
                                .image_depth = depth,
                                .image_row_pitch = row_pitch,
                                .image_slice_pitch = slice_pitch};
    return create_image(context, &(struct image_request){mem, format, &desc, CL_INVALID_IMAGE_SIZE}, errcode_ret);
}

cl_int clrt_GetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity,
                                     cl_image_format *formats, cl_uint *count_ret) {
    struct clrt_call call = {0};
    if (!clrt_call_on_context(&call, context) ||
        !clrt_check_mem_flags(&call, flags, CLRT_MEM_FLAGS | CL_MEM_KERNEL_READ_AND_WRITE) ||
        (formats && !clrt_check_not_zero(&call, "num_entries", capacity)))
        return call.status;
    if (!is_image_type(type))
        return clrt_fail(call.context, CL_INVALID_VALUE, "image_type (%#x) is unknown", type);
    bool written = !(flags & CL_MEM_READ_ONLY) || flags & CL_MEM_KERNEL_READ_AND_WRITE;
    cl_uint count = 0;
    for (unsigned i = 0; i < KC_ORDER_COUNT * KC_CHANNEL_TYPE_COUNT; i++) {
        const cl_image_format format = {CL_R + (i / KC_CHANNEL_TYPE_COUNT),
                                        CL_SNORM_INT8 + (i % KC_CHANNEL_TYPE_COUNT)};
        if (!is_supported(clrt_device_format(format), type, written))
            continue;
        if (formats && count < capacity)
            formats[count] = format;
        count++;
    }
    if (count_ret)
        *count_ret = count;
    return CL_SUCCESS;
}
