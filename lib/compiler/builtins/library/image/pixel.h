/* Where a pixel lies, and where its channels lie within it.
 * A variant normally fixes the format, so every branch and select on it here folds away. */
#pragma once

#include "compiler/builtins/library/image/types.h"

/* An image over the application's memory need not be aligned to its pixels. */
typedef ushort __attribute__((aligned(1))) unaligned_ushort;
typedef uint __attribute__((aligned(1))) unaligned_uint;
typedef uint2 __attribute__((aligned(1))) unaligned_uint2;
typedef uint4 __attribute__((aligned(1))) unaligned_uint4;

static inline uint encoding(image_ptr image) {
    return FORMAT_FIELD(image, KC_FORMAT_ENCODING, KC_FORMAT_PIXEL_BYTES);
}

static inline int pixel_bytes(image_ptr image) {
    return FORMAT_FIELD(image, KC_FORMAT_PIXEL_BYTES, KC_FORMAT_CHANNEL_BITS);
}

static inline uint4 channel_bits(image_ptr image) {
    uint4 bits = FORMAT_FIELD(image, KC_FORMAT_CHANNEL_BITS, KC_FORMAT_GREEN_BITS);
    bits.y = FORMAT_FIELD(image, KC_FORMAT_GREEN_BITS, KC_FORMAT_SRGB);
    return bits;
}

static inline uint4 channel_offsets(image_ptr image) {
    return ((uint4)image->channel_offsets >> (uint4)(0, 8, 16, 24)) & 0xff;
}

/* Each channel's largest value as an unsigned number. Half of it is the largest signed one. */
static inline uint4 channel_masks(image_ptr image) {
    return (uint4)UINT_MAX >> (32 - channel_bits(image));
}

/* The code of a normalized channel that stands for 1. */
static inline uint4 code_of_one(image_ptr image) {
    return channel_masks(image) >> (encoding(image) == KC_SNORM ? 1 : 0);
}

/* Offsets stay in an int where they fit, which halves the work of a gather. */
static inline global uchar *pixel_address(image_ptr image, int3 at) {
    int bytes = pixel_bytes(image);
    if (image->format >> KC_FORMAT_LARGE)
        return image->data + (((long)at.x * bytes) + (at.y * image->row_pitch) + (at.z * image->slice_pitch));
    return image->data + ((at.x * bytes) + (at.y * (int)image->row_pitch) + (at.z * (int)image->slice_pitch));
}

/* Exact for up to 24 bits. Unlike a conversion from uint, it is one instruction everywhere. */
static inline float4 small_to_float(uint4 value) {
    return __builtin_convertvector(as_int4(value), float4);
}
