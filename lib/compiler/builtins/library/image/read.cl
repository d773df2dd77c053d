/* read_image*, following "Image Addressing and Filtering" in the OpenCL specification.
 * No coordinate, not even a NaN, reads outside the image, whatever the sampler. */
#include "compiler/builtins/library/image/pixel.h"

static uint4 load_pixel(image_ptr image, int3 at) {
    const global uchar *address = pixel_address(image, at);
    int bytes = pixel_bytes(image);
    if (bytes == 16)
        return *(const global unaligned_uint4 *)address;
    if (bytes == 8)
        return (uint4)(*(const global unaligned_uint2 *)address, 0, 0);
    if (bytes == 4)
        return (uint4)(*(const global unaligned_uint *)address, 0, 0, 0);
    if (bytes == 2)
        return (uint4)(*(const global unaligned_ushort *)address, 0, 0, 0);
    return (uint4)(*address, 0, 0, 0);
}

static int clamp_index(int index, int size) {
    return __builtin_elementwise_max(__builtin_elementwise_min(index, size - 1), 0);
}

/* The border is a pixel of zero bits, which every format decodes to its border colour. */
static uint4 fetch(image_ptr image, uint sampler, int3 at, int axes) {
    int3 inside = {clamp_index(at.x, image->width), clamp_index(at.y, image->height), clamp_index(at.z, image->depth)};
    uint4 pixel = load_pixel(image, inside);
    bool outside = (at.x != inside.x) | (at.y != inside.y) | (axes == 3 && at.z != inside.z);
    return (((sampler & KC_SAMPLER_ADDRESS_MASK) == KC_SAMPLER_CLAMP) & outside) ? 0 : pixel;
}

/* Moves red, green, blue and alpha each to the top of a word, from where a shift extends it either way. */
static uint4 raise_channels(image_ptr image, uint4 pixel) {
    uint4 offsets = channel_offsets(image);
    int4 odd_word = (offsets & 32) != 0;
    uint4 words = (offsets & 64) != 0 ? (odd_word ? pixel.wwww : pixel.zzzz) : (odd_word ? pixel.yyyy : pixel.xxxx);
    return words << (32 - channel_bits(image) - offsets);
}

static uint4 unsigned_channels(image_ptr image, uint4 pixel) {
    return raise_channels(image, pixel) >> (32 - channel_bits(image));
}

static int4 signed_channels(image_ptr image, uint4 pixel) {
    return as_int4(raise_channels(image, pixel)) >> as_int4(32 - channel_bits(image));
}

static int4 absent_channels(image_ptr image) {
    return channel_offsets(image) == KC_CHANNEL_ABSENT;
}

/* The power 2.4 is the square times the root to the power 0.8, for which this is a least-squares fit about 1.
 * Its relative error is below 3e-6, and white stays exactly 1. */
static float3 srgb_to_linear(float3 color) {
    float3 base = ((color - 1) * (1 / 1.055F)) + 1;
    float3 d = sqrt(base) - 1;
    float3 power = 0.128735411F;
    power = (power * d) + 0.209346582F;
    power = (power * d) + 0.172927797F;
    power = (power * d) + 0.0438364316F;
    power = (power * d) + 0.0441435959F;
    power = (power * d) - 0.0788623751F;
    power = (power * d) + 0.800037191F;
    power = (power * d) + 1;
    return color <= 0.04045F ? color * (1 / 12.92F) : base * base * power;
}

static bool is_srgb(image_ptr image) {
    return FORMAT_FIELD(image, KC_FORMAT_SRGB, KC_FORMAT_LARGE);
}

/* Linear values, ready for filtering. Their scaling is left to complete_float, which does it once for all taps. */
static float4 decode_float(image_ptr image, uint4 pixel) {
    uint4 channels = unsigned_channels(image, pixel);
    if (is_srgb(image)) {
        float4 color = small_to_float(channels) * (1 / 255.0F);
        return (float4)(srgb_to_linear(color.xyz), color.w);
    }
    if (encoding(image) == KC_UNORM)
        return small_to_float(channels);
    if (encoding(image) == KC_SNORM)
        return __builtin_convertvector(
            __builtin_elementwise_max(signed_channels(image, pixel), -as_int4(code_of_one(image))), float4);
    if (channel_bits(image).x == 16)
        return convert_float4(as_half4(__builtin_convertvector(channels, ushort4)));
    return as_float4(channels);
}

static float4 complete_float(image_ptr image, float4 color) {
    if (encoding(image) != KC_FLOATING && !is_srgb(image))
        color *= 1 / small_to_float(code_of_one(image));
    return absent_channels(image) ? (float4)(0, 0, 0, 1) : color;
}

static float4 float_color(image_ptr image, uint4 pixel) {
    return complete_float(image, decode_float(image, pixel));
}

static int4 int_color(image_ptr image, uint4 pixel) {
    return absent_channels(image) ? (int4)(0, 0, 0, 1) : signed_channels(image, pixel);
}

static uint4 uint_color(image_ptr image, uint4 pixel) {
    return absent_channels(image) ? (uint4)(0, 0, 0, 1) : unsigned_channels(image, pixel);
}

/* Keeps a position near enough to the image to convert to an int. A NaN goes to the low end. */
static float limit_position(float position, int size) {
    float low = -2;
    float high = (float)(size + 2);
    position = position > low ? position : low;
    return position < high ? position : high;
}

/* A coordinate in pixels. The repeating modes bring it within the image. */
static float position_of(uint sampler, float coord, int size) {
    uint addressing = sampler & KC_SAMPLER_ADDRESS_MASK;
    if (addressing == KC_SAMPLER_REPEAT)
        coord -= __builtin_elementwise_floor(coord);
    if (addressing == KC_SAMPLER_MIRRORED_REPEAT)
        coord = __builtin_elementwise_abs(coord - (2 * __builtin_elementwise_rint(0.5F * coord)));
    return limit_position(sampler & KC_SAMPLER_NORMALIZED ? coord * (float)size : coord, size);
}

/* For an index that is at most one period outside. */
static int wrap_index(uint sampler, int index, int size) {
    if ((sampler & KC_SAMPLER_ADDRESS_MASK) != KC_SAMPLER_REPEAT)
        return index;
    index = index < 0 ? index + size : index;
    return index < size ? index : index - size;
}

/* The limit is a constant, so that the layer of an image without layers folds to 0. */
static int layer_of(float coord) {
    return (int)__builtin_elementwise_rint(limit_position(coord, INT_MAX / 2));
}

static int nearest_index(uint sampler, float coord, int size) {
    return wrap_index(sampler, (int)__builtin_elementwise_floor(position_of(sampler, coord, size)), size);
}

static uint4 fetch_nearest(image_ptr image, uint sampler, float3 coord, int axes) {
    int3 at = {nearest_index(sampler, coord.x, image->width),
               axes >= 2 ? nearest_index(sampler, coord.y, image->height) : 0,
               axes == 3 ? nearest_index(sampler, coord.z, image->depth) : layer_of(coord.z)};
    return fetch(image, sampler, at, axes);
}

/* The two pixels around a position on one axis. */
struct span {
    int low;
    int high;
    float high_weight;
};

static struct span span_of(uint sampler, float coord, int size) {
    float position = position_of(sampler, coord, size) - 0.5F;
    float low = __builtin_elementwise_floor(position);
    return (struct span){wrap_index(sampler, (int)low, size), wrap_index(sampler, (int)low + 1, size), position - low};
}

static float4 blend(struct span span, float4 low, float4 high) {
#pragma OPENCL FP_CONTRACT ON
    return ((1 - span.high_weight) * low) + (span.high_weight * high);
}

static float4 filter_row(image_ptr image, uint sampler, struct span x, int y, int z, int axes) {
    return blend(x, decode_float(image, fetch(image, sampler, (int3)(x.low, y, z), axes)),
                 decode_float(image, fetch(image, sampler, (int3)(x.high, y, z), axes)));
}

static float4 filter_slice(image_ptr image, uint sampler, struct span x, struct span y, int z, int axes) {
    return blend(y, filter_row(image, sampler, x, y.low, z, axes), filter_row(image, sampler, x, y.high, z, axes));
}

static float4 filter_linear(image_ptr image, uint sampler, float3 coord, int axes) {
    struct span x = span_of(sampler, coord.x, image->width);
    if (axes == 1)
        return filter_row(image, sampler, x, 0, layer_of(coord.z), axes);
    struct span y = span_of(sampler, coord.y, image->height);
    if (axes == 2)
        return filter_slice(image, sampler, x, y, layer_of(coord.z), axes);
    struct span z = span_of(sampler, coord.z, image->depth);
    return blend(z, filter_slice(image, sampler, x, y, z.low, axes), filter_slice(image, sampler, x, y, z.high, axes));
}

static float4 sample_float(image_ptr image, uint sampler, float3 coord, int axes) {
    if (sampler & KC_SAMPLER_LINEAR)
        return complete_float(image, filter_linear(image, sampler, coord, axes));
    return float_color(image, fetch_nearest(image, sampler, coord, axes));
}

static int4 sample_int(image_ptr image, uint sampler, float3 coord, int axes) {
    return int_color(image, fetch_nearest(image, sampler, coord, axes));
}

static uint4 sample_uint(image_ptr image, uint sampler, float3 coord, int axes) {
    return uint_color(image, fetch_nearest(image, sampler, coord, axes));
}

/* `finish` turns four channels of `kind` into the result. */
#define DEFINE_PLAIN_READ(result, name, kind, finish, type, n, axes, xyz)                             \
    BUILTIN result name(const global struct type *image, int##n coord) {                              \
        image_ptr source = (image_ptr)image;                                                          \
        return finish(kind##_color(source, fetch(source, KC_SAMPLER_ADDRESS_NONE, (int3)xyz, axes))); \
    }

#define DEFINE_SAMPLED_READS(result, name, kind, finish, type, n, axes, xyz)                                     \
    BUILTIN result name(const global struct type *image, constant struct ocl_sampler *sampler, int##n coord) {   \
        image_ptr source = (image_ptr)image;                                                                     \
        return finish(kind##_color(source, fetch(source, (uint)(ulong)sampler, (int3)xyz, axes)));               \
    }                                                                                                            \
    BUILTIN result name(const global struct type *image, constant struct ocl_sampler *sampler, float##n coord) { \
        return finish(sample_##kind((image_ptr)image, (uint)(ulong)sampler, (float3)xyz, axes));                 \
    }

#define FOR_COLOR_RESULTS(define, ...)                                                                              \
    define(float4, read_imagef, float, , __VA_ARGS__) define(half4, read_imageh, float, convert_half4, __VA_ARGS__) \
        define(int4, read_imagei, int, , __VA_ARGS__) define(uint4, read_imageui, uint, , __VA_ARGS__)

#define DEFINE_PLAIN_COLOR_READS(...) FOR_COLOR_RESULTS(DEFINE_PLAIN_READ, __VA_ARGS__)
#define DEFINE_SAMPLED_COLOR_READS(...) FOR_COLOR_RESULTS(DEFINE_SAMPLED_READS, __VA_ARGS__)
#define RED(color) (color).x
#define DEFINE_DEPTH_READS(...)                                    \
    DEFINE_PLAIN_READ(float, read_imagef, float, RED, __VA_ARGS__) \
    DEFINE_SAMPLED_READS(float, read_imagef, float, RED, __VA_ARGS__)

COLOR_IMAGES(DEFINE_PLAIN_COLOR_READS)
SAMPLED_COLOR_IMAGES(DEFINE_SAMPLED_COLOR_READS)
DEPTH_IMAGES(DEFINE_DEPTH_READS)
