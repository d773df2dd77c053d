#include "zert/image.h"

#include "device/capacity.h"
#include "device/memory/format.h"
#include "zert/context.h"

#include <string.h>

enum { FORMAT_TYPES = ZE_IMAGE_FORMAT_TYPE_FLOAT + 1, NO_TYPE = KC_CHANNEL_TYPE_COUNT };

/* By ze_image_format_type_t. */
static const unsigned types_of_8[FORMAT_TYPES] = {KC_UNSIGNED_INT8, KC_SIGNED_INT8, KC_UNORM_INT8, KC_SNORM_INT8,
                                                  NO_TYPE};
static const unsigned types_of_16[FORMAT_TYPES] = {KC_UNSIGNED_INT16, KC_SIGNED_INT16, KC_UNORM_INT16, KC_SNORM_INT16,
                                                   KC_HALF_FLOAT};
static const unsigned types_of_32[FORMAT_TYPES] = {KC_UNSIGNED_INT32, KC_SIGNED_INT32, NO_TYPE, NO_TYPE, KC_FLOAT};

static const struct layout {
    unsigned channels;
    const unsigned *types;
} layouts[] = {
    [ZE_IMAGE_FORMAT_LAYOUT_8] = {1, types_of_8},
    [ZE_IMAGE_FORMAT_LAYOUT_8_8] = {2, types_of_8},
    [ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8] = {4, types_of_8},
    [ZE_IMAGE_FORMAT_LAYOUT_16] = {1, types_of_16},
    [ZE_IMAGE_FORMAT_LAYOUT_16_16] = {2, types_of_16},
    [ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16] = {4, types_of_16},
    [ZE_IMAGE_FORMAT_LAYOUT_32] = {1, types_of_32},
    [ZE_IMAGE_FORMAT_LAYOUT_32_32] = {2, types_of_32},
    [ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32] = {4, types_of_32},
};

/* A swizzle names the stored channel that each component of a colour comes from. */
static const struct order {
    unsigned channels;
    char swizzle[5];
    unsigned plain;
    unsigned srgb;
} orders[] = {
    {1, "R001", KC_ORDER_R, KC_ORDER_COUNT},         {1, "000R", KC_ORDER_A, KC_ORDER_COUNT},
    {1, "RRR1", KC_ORDER_LUMINANCE, KC_ORDER_COUNT}, {1, "RRRR", KC_ORDER_INTENSITY, KC_ORDER_COUNT},
    {2, "RG01", KC_ORDER_RG, KC_ORDER_COUNT},        {2, "R00G", KC_ORDER_RA, KC_ORDER_COUNT},
    {4, "RGBA", KC_ORDER_RGBA, KC_ORDER_SRGBA},      {4, "BGRA", KC_ORDER_BGRA, KC_ORDER_SBGRA},
    {4, "GBAR", KC_ORDER_ARGB, KC_ORDER_COUNT},      {4, "ABGR", KC_ORDER_ABGR, KC_ORDER_COUNT},
};

static bool swizzle_matches(const ze_image_format_t *format, const struct order *order) {
    static const char letters[] = "RGBA01";
    const ze_image_format_swizzle_t given[] = {format->x, format->y, format->z, format->w};
    for (size_t i = 0; i < HK_COUNT(given); i++) {
        unsigned source = given[i];
        if (source <= ZE_IMAGE_FORMAT_SWIZZLE_A && source >= order->channels) /* A channel that is not stored. */
            source = source == ZE_IMAGE_FORMAT_SWIZZLE_A ? ZE_IMAGE_FORMAT_SWIZZLE_1 : ZE_IMAGE_FORMAT_SWIZZLE_0;
        if (source != ZE_IMAGE_FORMAT_SWIZZLE_X && (source >= strlen(letters) || letters[source] != order->swizzle[i]))
            return false;
    }
    return true;
}

static ze_result_t read_format(const ze_image_desc_t *desc, struct dev_format *out) {
    const ze_image_format_t *format = &desc->format;
    ZERT_REQUIRE_AT_MOST(format->type, ZE_IMAGE_FORMAT_TYPE_FLOAT);
    const ze_srgb_ext_desc_t *srgb = hk_ze_find_next(desc->pNext, ZE_STRUCTURE_TYPE_SRGB_EXT_DESC);
    const struct layout layout = format->layout < HK_COUNT(layouts) ? layouts[format->layout] : (struct layout){};
    for (const struct order *order = orders; layout.types && order < orders + HK_COUNT(orders); order++) {
        if (order->channels != layout.channels || !swizzle_matches(format, order))
            continue;
        *out = (struct dev_format){srgb && srgb->sRGB ? order->srgb : order->plain, layout.types[format->type]};
        if (dev_format_pixel_bytes(*out))
            return ZE_RESULT_SUCCESS;
    }
    return zert_fail(ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                     "layout %d with type %d and swizzle (%d, %d, %d, %d) is not supported", format->layout,
                     format->type, format->x, format->y, format->z, format->w);
}

static ze_result_t read_sizes(const ze_image_desc_t *desc, struct zert_image *image) {
    const bool is_3d = image->type == DEV_IMAGE_3D;
    const char *names[] = {"width", "height", is_3d ? "depth" : "arraylevels"};
    const uint64_t given[] = {desc->width, desc->height, is_3d ? desc->depth : desc->arraylevels};
    struct kc_image *layout = &image->layout;
    const int axis = dev_image_set_sizes(layout, image->type, given);
    if (axis >= 0)
        return zert_fail(ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "desc->%s (%lu) is not from 1 to %zu", names[axis],
                         given[axis], dev_image_limits(image->type)[axis]);
    layout->row_pitch = layout->width * image->pixel_bytes;
    layout->slice_pitch = layout->row_pitch * layout->height;
    if (zert_image_bytes(layout) > dev_max_allocation_bytes())
        return zert_fail(ZE_RESULT_ERROR_UNSUPPORTED_SIZE, "the image needs %zu bytes, more than maxMemAllocSize",
                         zert_image_bytes(layout));
    return ZE_RESULT_SUCCESS;
}

/* Fills in all but the storage. */
static ze_result_t describe(ze_device_handle_t device, const ze_image_desc_t *desc, struct zert_image *image) {
    static const enum dev_image_type types[] = {
        [ZE_IMAGE_TYPE_1D] = DEV_IMAGE_1D, [ZE_IMAGE_TYPE_1DARRAY] = DEV_IMAGE_1D_ARRAY,
        [ZE_IMAGE_TYPE_2D] = DEV_IMAGE_2D, [ZE_IMAGE_TYPE_2DARRAY] = DEV_IMAGE_2D_ARRAY,
        [ZE_IMAGE_TYPE_3D] = DEV_IMAGE_3D, [ZE_IMAGE_TYPE_BUFFER] = DEV_IMAGE_1D_BUFFER,
    };
    ZERT_TRY(zert_check_device(device));
    ZERT_REQUIRE(desc);
    ZERT_REQUIRE_AT_MOST(desc->flags, ZE_IMAGE_FLAG_KERNEL_WRITE | ZE_IMAGE_FLAG_BIAS_UNCACHED);
    ZERT_REQUIRE_AT_MOST(desc->type, ZE_IMAGE_TYPE_BUFFER);
    if (desc->miplevels > 1)
        return zert_unsupported("an image with mipmap levels");
    if (hk_ze_has_other_next(desc->pNext, ZE_STRUCTURE_TYPE_SRGB_EXT_DESC))
        return zert_unsupported("an extension of an image other than sRGB");
    struct dev_format format;
    ZERT_TRY(read_format(desc, &format));
    image->type = types[desc->type];
    image->pixel_bytes = dev_format_pixel_bytes(format);
    image->writable = dev_format_is_writable(format);
    ZERT_TRY(read_sizes(desc, image));
    dev_image_set_format(&image->layout, format);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_ImageGetProperties(ze_device_handle_t device, const ze_image_desc_t *desc,
                                    ze_image_properties_t *properties) {
    ZERT_REQUIRE(properties);
    ZERT_TRY(describe(device, desc, &(struct zert_image){}));
    const bool is_integer = desc->format.type <= ZE_IMAGE_FORMAT_TYPE_SINT;
    ZERT_DESCRIBE(properties, .samplerFilterFlags = ZE_IMAGE_SAMPLER_FILTER_FLAG_POINT |
                                                    (is_integer ? 0 : ZE_IMAGE_SAMPLER_FILTER_FLAG_LINEAR));
    return ZE_RESULT_SUCCESS;
}

static void destroy_image(struct hk_object *object) {
    dev_storage_destroy(&((struct zert_image *)object)->storage);
}

struct hk_type zert_image_type = {.name = "image", .size = sizeof(struct zert_image), .destroy = destroy_image};

ze_result_t zert_ImageCreate(ze_context_handle_t handle, ze_device_handle_t device, const ze_image_desc_t *desc,
                             ze_image_handle_t *out) {
    ZERT_OBJECT(context, handle);
    ZERT_REQUIRE(out);
    struct zert_image *image = hk_object_create(&zert_image_type, &context->base, HK_CALLER());
    if (!image)
        return zert_no_memory();
    ze_result_t result = describe(device, desc, image);
    if (result == ZE_RESULT_SUCCESS && !dev_storage_create(&image->storage, zert_image_bytes(&image->layout), 0))
        result = zert_no_memory();
    if (result != ZE_RESULT_SUCCESS) {
        hk_object_release(&image->base);
        return result;
    }
    image->layout.data = image->storage.data;
    return ZERT_ANSWER(out, (ze_image_handle_t)image);
}

ze_result_t zert_ImageDestroy(ze_image_handle_t handle) {
    return zert_destroy(&zert_image_type, handle);
}

struct hk_type zert_sampler_type = {.name = "sampler", .size = sizeof(struct zert_sampler)};

ze_result_t zert_SamplerCreate(ze_context_handle_t handle, ze_device_handle_t device, const ze_sampler_desc_t *desc,
                               ze_sampler_handle_t *out) {
    static const unsigned addressing[] = {
        [ZE_SAMPLER_ADDRESS_MODE_NONE] = KC_SAMPLER_ADDRESS_NONE,
        [ZE_SAMPLER_ADDRESS_MODE_REPEAT] = KC_SAMPLER_REPEAT,
        [ZE_SAMPLER_ADDRESS_MODE_CLAMP] = KC_SAMPLER_CLAMP_TO_EDGE,
        [ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER] = KC_SAMPLER_CLAMP,
        [ZE_SAMPLER_ADDRESS_MODE_MIRROR] = KC_SAMPLER_MIRRORED_REPEAT,
    };
    ZERT_OBJECT(context, handle);
    ZERT_TRY(zert_check_device(device));
    ZERT_REQUIRE(desc);
    ZERT_REQUIRE(out);
    ZERT_REQUIRE_AT_MOST(desc->addressMode, ZE_SAMPLER_ADDRESS_MODE_MIRROR);
    ZERT_REQUIRE_AT_MOST(desc->filterMode, ZE_SAMPLER_FILTER_MODE_LINEAR);
    struct zert_sampler *sampler = hk_object_create(&zert_sampler_type, &context->base, HK_CALLER());
    if (!sampler)
        return zert_no_memory();
    sampler->bits = addressing[desc->addressMode] | (desc->isNormalized ? KC_SAMPLER_NORMALIZED : 0) |
                    (desc->filterMode == ZE_SAMPLER_FILTER_MODE_LINEAR ? KC_SAMPLER_LINEAR : KC_SAMPLER_NEAREST);
    return ZERT_ANSWER(out, (ze_sampler_handle_t)sampler);
}

ze_result_t zert_SamplerDestroy(ze_sampler_handle_t handle) {
    return zert_destroy(&zert_sampler_type, handle);
}
