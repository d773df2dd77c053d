/* write_image*. A write outside the image is dropped, as kernels written for GPUs expect. */
#include "compiler/builtins/library/image/pixel.h"

static uint merge(uint4 channels) {
    return channels.x | channels.y | channels.z | channels.w;
}

static uint4 pack_pixel(image_ptr image, uint4 channels) {
    uint4 offsets = channel_offsets(image);
    /* Intensity and luminance read one stored channel as several, and store red alone. */
    int4 repeats_red = offsets == offsets.x && (int4)(0, 1, 1, 1);
    uint4 placed = repeats_red ? 0 : (channels & channel_masks(image)) << offsets;
    uint4 word = offsets / 32;
    return (uint4)(merge(word == 0 ? placed : 0), merge(word == 1 ? placed : 0), merge(word == 2 ? placed : 0),
                   merge(word == 3 ? placed : 0));
}

static void store(image_ptr image, int3 at, uint4 channels) {
    if (((uint)at.x >= (uint)image->width) | ((uint)at.y >= (uint)image->height) |
        (at.z != 0 && (uint)at.z >= (uint)image->depth))
        return;
    global uchar *address = pixel_address(image, at);
    uint4 pixel = pack_pixel(image, channels);
    int bytes = pixel_bytes(image);
    if (bytes == 16)
        *(global unaligned_uint4 *)address = pixel;
    else if (bytes == 8)
        *(global unaligned_uint2 *)address = pixel.xy;
    else if (bytes == 4)
        *(global unaligned_uint *)address = pixel.x;
    else if (bytes == 2)
        *(global unaligned_ushort *)address = (ushort)pixel.x;
    else
        *address = (uchar)pixel.x;
}

/* Adding 1.5 * 2^23 rounds a value and leaves it in the low bits, which alone are stored. A NaN goes to `low`. */
static uint4 round_within(float4 value, float4 low, float4 high) {
    value = value > low ? value : low;
    value = value < high ? value : high;
    return as_uint4(value + 0x1.8p23F);
}

static uint4 encode_float(image_ptr image, float4 color) {
    float4 one = small_to_float(code_of_one(image));
    if (encoding(image) == KC_UNORM)
        return round_within(color * one, 0, one);
    if (encoding(image) == KC_SNORM)
        return round_within(color == color ? color * one : 0, -one - 1, one);
    if (channel_bits(image).x == 16)
        return __builtin_convertvector(as_ushort4(convert_half4(color)), uint4);
    return as_uint4(color);
}

static uint4 encode_int(image_ptr image, int4 color) {
    int4 largest = as_int4(channel_masks(image) / 2);
    return as_uint4(__builtin_elementwise_max(__builtin_elementwise_min(color, largest), -largest - 1));
}

static uint4 encode_uint(image_ptr image, uint4 color) {
    return __builtin_elementwise_min(color, channel_masks(image));
}

/* `widen` turns the argument into four channels of `kind`. */
#define DEFINE_WRITE(argument, name, kind, widen, type, n, axes, xyz)                      \
    BUILTIN void name(const global struct type *image, int##n coord, argument color) {     \
        store((image_ptr)image, (int3)xyz, encode_##kind((image_ptr)image, widen(color))); \
    }

#define DEFINE_COLOR_WRITES(...)                                          \
    DEFINE_WRITE(float4, write_imagef, float, , __VA_ARGS__)              \
    DEFINE_WRITE(half4, write_imageh, float, convert_float4, __VA_ARGS__) \
    DEFINE_WRITE(int4, write_imagei, int, , __VA_ARGS__)                  \
    DEFINE_WRITE(uint4, write_imageui, uint, , __VA_ARGS__)
#define DEFINE_DEPTH_WRITE(...) DEFINE_WRITE(float, write_imagef, float, (float4), __VA_ARGS__)

COLOR_IMAGES(DEFINE_COLOR_WRITES)
DEPTH_IMAGES(DEFINE_DEPTH_WRITE)
