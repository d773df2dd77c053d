#include "device/memory/format.h"

#include "core/fpenv.h"
#include "core/util.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { RED, GREEN, BLUE, ALPHA, COMPONENTS };
enum { NONE = -1 };

/* Sets of channel types. */
enum {
    NORMALIZED_8 = 1 << KC_SNORM_INT8 | 1 << KC_UNORM_INT8,
    ANY_8 = NORMALIZED_8 | 1 << KC_SIGNED_INT8 | 1 << KC_UNSIGNED_INT8,
    REAL = NORMALIZED_8 | 1 << KC_SNORM_INT16 | 1 << KC_UNORM_INT16 | 1 << KC_HALF_FLOAT | 1 << KC_FLOAT,
    PACKED = 1 << KC_UNORM_SHORT_565 | 1 << KC_UNORM_SHORT_555 | 1 << KC_UNORM_INT_101010,
    UNPACKED = ((1 << KC_CHANNEL_TYPE_COUNT) - 1) & ~PACKED,
};

static const struct order {
    unsigned types;
    unsigned channels;
    int place[COMPONENTS]; /* Which stored channel each component is, counted from a pixel's lowest bits. */
    bool srgb;
} orders[KC_ORDER_COUNT] = {
    [KC_ORDER_R] = {UNPACKED, 1, {0, NONE, NONE, NONE}, false},
    [KC_ORDER_A] = {UNPACKED, 1, {NONE, NONE, NONE, 0}, false},
    [KC_ORDER_RG] = {UNPACKED, 2, {0, 1, NONE, NONE}, false},
    [KC_ORDER_RA] = {UNPACKED, 2, {0, NONE, NONE, 1}, false},
    [KC_ORDER_RGB] = {PACKED, 3, {2, 1, 0, NONE}, false},
    [KC_ORDER_RGBA] = {UNPACKED, 4, {0, 1, 2, 3}, false},
    [KC_ORDER_BGRA] = {ANY_8, 4, {2, 1, 0, 3}, false},
    [KC_ORDER_ARGB] = {ANY_8, 4, {1, 2, 3, 0}, false},
    [KC_ORDER_ABGR] = {ANY_8, 4, {3, 2, 1, 0}, false},
    [KC_ORDER_INTENSITY] = {REAL, 1, {0, 0, 0, 0}, false},
    [KC_ORDER_LUMINANCE] = {REAL, 1, {0, 0, 0, NONE}, false},
    [KC_ORDER_DEPTH] = {1 << KC_UNORM_INT16 | 1 << KC_FLOAT, 1, {0, NONE, NONE, NONE}, false},
    [KC_ORDER_SRGBA] = {1 << KC_UNORM_INT8, 4, {0, 1, 2, 3}, true},
    [KC_ORDER_SBGRA] = {1 << KC_UNORM_INT8, 4, {2, 1, 0, 3}, true},
};

static const struct type {
    enum kc_encoding encoding;
    unsigned bits;
    unsigned green_bits;
} types[KC_CHANNEL_TYPE_COUNT] = {
    [KC_SNORM_INT8] = {KC_SNORM, 8, 8},          [KC_SNORM_INT16] = {KC_SNORM, 16, 16},
    [KC_UNORM_INT8] = {KC_UNORM, 8, 8},          [KC_UNORM_INT16] = {KC_UNORM, 16, 16},
    [KC_UNORM_SHORT_565] = {KC_UNORM, 5, 6},     [KC_UNORM_SHORT_555] = {KC_UNORM, 5, 5},
    [KC_UNORM_INT_101010] = {KC_UNORM, 10, 10},  [KC_SIGNED_INT8] = {KC_SIGNED, 8, 8},
    [KC_SIGNED_INT16] = {KC_SIGNED, 16, 16},     [KC_SIGNED_INT32] = {KC_SIGNED, 32, 32},
    [KC_UNSIGNED_INT8] = {KC_UNSIGNED, 8, 8},    [KC_UNSIGNED_INT16] = {KC_UNSIGNED, 16, 16},
    [KC_UNSIGNED_INT32] = {KC_UNSIGNED, 32, 32}, [KC_HALF_FLOAT] = {KC_FLOATING, 16, 16},
    [KC_FLOAT] = {KC_FLOATING, 32, 32},
};

static size_t pixel_bytes(struct dev_format format) {
    return hk_div_up((uint64_t)orders[format.order].channels * types[format.type].bits, CHAR_BIT);
}

size_t dev_format_pixel_bytes(struct dev_format format) {
    if (format.order >= KC_ORDER_COUNT || format.type >= KC_CHANNEL_TYPE_COUNT ||
        !(orders[format.order].types >> format.type & 1))
        return 0;
    return pixel_bytes(format);
}

bool dev_format_is_writable(struct dev_format format) {
    return !orders[format.order].srgb;
}

static unsigned component_offset(struct dev_format format, int component) {
    const int *place = orders[format.order].place;
    const struct type *type = &types[format.type];
    if (place[component] == NONE)
        return KC_CHANNEL_ABSENT;
    unsigned offset = (unsigned)place[component] * type->bits;
    return place[component] > place[GREEN] ? offset + type->green_bits - type->bits : offset;
}

static float linear_to_srgb(float value) {
    return value < 0.0031308F ? 12.92F * value : (float)((1.055 * pow(value, 1 / 2.4)) - 0.055);
}

static int64_t clamp(int64_t value, int64_t low, int64_t high) {
    return HK_MIN(HK_MAX(value, low), high);
}

static int64_t scale_and_round(float value, int64_t low, int64_t high) {
    return isnan(value) ? 0 : (int64_t)rintf(fminf(fmaxf(value * (float)high, (float)low), (float)high));
}

static uint16_t half_bits(float value) {
    uint16_t sign = signbit(value) ? 0x8000 : 0;
    float magnitude = fabsf(value);
    if (!(magnitude < 65520))
        return sign | (isnan(value) ? 0x7e00 : 0x7c00);
    int exponent = HK_MAX(ilogbf(magnitude), -14);
    /* The significand's leading bit, and any carry from rounding, add to the exponent. */
    return sign | (((exponent + 14) << 10) + (int)rintf(ldexpf(magnitude, 10 - exponent)));
}

static uint32_t encode(struct dev_format format, const union dev_color *color, int component) {
    const struct type *type = &types[format.type];
    int64_t mask = (INT64_C(1) << (component == GREEN ? type->green_bits : type->bits)) - 1;
    float real = color->real[component];
    if (orders[format.order].srgb && component != ALPHA)
        real = linear_to_srgb(real);
    switch (type->encoding) {
    case KC_UNORM:
        return scale_and_round(real, 0, mask);
    case KC_SNORM:
        return scale_and_round(real, ~(mask / 2), mask / 2) & mask;
    case KC_SIGNED:
        return clamp(color->sint[component], ~(mask / 2), mask / 2) & mask;
    case KC_UNSIGNED:
        return clamp(color->uint[component], 0, mask);
    default:
        return type->bits == 16 ? half_bits(real) : color->uint[component];
    }
}

void dev_format_pack(struct dev_format format, const union dev_color *color, unsigned char pixel[DEV_MAX_PIXEL_BYTES]) {
    hk_fp_state caller = hk_fp_enter();
    const int *place = orders[format.order].place;
    uint32_t words[COMPONENTS] = {0};
    for (int component = RED; component < COMPONENTS; component++) {
        bool repeats_red = component != RED && place[component] == place[RED];
        if (place[component] == NONE || repeats_red)
            continue;
        unsigned offset = component_offset(format, component);
        words[offset / 32] |= encode(format, color, component) << offset % 32;
    }
    memcpy(pixel, words, sizeof words);
    hk_fp_leave(caller);
}

/* The bytes from the start of an image's first pixel to the end of its last. */
static size_t image_span(const struct kc_image *image, struct dev_format format) {
    return (image->width * pixel_bytes(format)) + ((image->height - 1) * image->row_pitch) +
           ((image->depth - 1) * image->slice_pitch);
}

struct dev_format dev_image_format(const struct kc_image *image) {
    return (struct dev_format){image->format % (1U << KC_FORMAT_TYPE) >> KC_FORMAT_ORDER,
                               image->format % (1U << KC_FORMAT_ENCODING) >> KC_FORMAT_TYPE};
}

void dev_image_set_format(struct kc_image *image, struct dev_format format) {
    const struct type *type = &types[format.type];
    image->format = format.order << KC_FORMAT_ORDER | format.type << KC_FORMAT_TYPE |
                    type->encoding << KC_FORMAT_ENCODING | pixel_bytes(format) << KC_FORMAT_PIXEL_BYTES |
                    type->bits << KC_FORMAT_CHANNEL_BITS | type->green_bits << KC_FORMAT_GREEN_BITS |
                    (unsigned)orders[format.order].srgb << KC_FORMAT_SRGB |
                    (unsigned)(image_span(image, format) > INT_MAX) << KC_FORMAT_LARGE;
    image->channel_offsets = 0;
    for (int component = RED; component < COMPONENTS; component++)
        image->channel_offsets |= component_offset(format, component) << component * CHAR_BIT;
}
