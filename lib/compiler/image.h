/* Images and samplers as kernels see them. Both C and OpenCL C include this file.
 * In the IR an image is a pointer to a struct kc_image, and a sampler a pointer whose value is its bits. */
#pragma once

/* The values of OpenCL C's CLK_* constants. */
enum kc_sampler_bits {
    KC_SAMPLER_NORMALIZED = 0x1,
    KC_SAMPLER_ADDRESS_NONE = 0x0,
    KC_SAMPLER_CLAMP_TO_EDGE = 0x2,
    KC_SAMPLER_CLAMP = 0x4,
    KC_SAMPLER_REPEAT = 0x6,
    KC_SAMPLER_MIRRORED_REPEAT = 0x8,
    KC_SAMPLER_ADDRESS_MASK = 0xe,
    KC_SAMPLER_NEAREST = 0x10,
    KC_SAMPLER_LINEAR = 0x20,
};

/* Orders and types are numbered as in SPIR-V. OpenCL's numbers are these plus CL_R and CL_SNORM_INT8. */
enum kc_channel_order {
    KC_ORDER_R = 0,
    KC_ORDER_A = 1,
    KC_ORDER_RG = 2,
    KC_ORDER_RA = 3,
    KC_ORDER_RGB = 4,
    KC_ORDER_RGBA = 5,
    KC_ORDER_BGRA = 6,
    KC_ORDER_ARGB = 7,
    KC_ORDER_INTENSITY = 8,
    KC_ORDER_LUMINANCE = 9,
    KC_ORDER_DEPTH = 13,
    KC_ORDER_SRGBA = 17,
    KC_ORDER_SBGRA = 18,
    KC_ORDER_ABGR = 19,
    KC_ORDER_COUNT = 20,
};

enum kc_channel_type {
    KC_SNORM_INT8,
    KC_SNORM_INT16,
    KC_UNORM_INT8,
    KC_UNORM_INT16,
    KC_UNORM_SHORT_565,
    KC_UNORM_SHORT_555,
    KC_UNORM_INT_101010,
    KC_SIGNED_INT8,
    KC_SIGNED_INT16,
    KC_SIGNED_INT32,
    KC_UNSIGNED_INT8,
    KC_UNSIGNED_INT16,
    KC_UNSIGNED_INT32,
    KC_HALF_FLOAT,
    KC_FLOAT,
    KC_CHANNEL_TYPE_COUNT,
};

enum kc_encoding { KC_UNORM, KC_SNORM, KC_SIGNED, KC_UNSIGNED, KC_FLOATING };

/* The fields of kc_image.format. Each is its lowest bit, and ends where the next begins. */
enum kc_format_field {
    KC_FORMAT_ORDER = 0,
    KC_FORMAT_TYPE = 5,
    KC_FORMAT_ENCODING = 10,
    KC_FORMAT_PIXEL_BYTES = 13,
    KC_FORMAT_CHANNEL_BITS = 18,
    KC_FORMAT_GREEN_BITS = 24,
    KC_FORMAT_SRGB = 30,
    KC_FORMAT_LARGE = 31, /* Byte offsets do not fit in an int. */
};

enum { KC_CHANNEL_ABSENT = 0x80 };

/* Lies by value in the argument block. Unused dimensions are 1, and the layers of any array are its depth.
 * The last two words are meant to be a variant's known words: reads and writes then fold to one format's code. */
struct kc_image {
#ifdef __OPENCL_C_VERSION__
    global unsigned char *data;
#else
    unsigned char *data;
#endif
    unsigned long row_pitch;
    unsigned long slice_pitch;
    int width;
    int height;
    int depth;
    unsigned format;
    /* A byte each for red (the lowest), green, blue and alpha: its lowest bit in a pixel, or KC_CHANNEL_ABSENT. */
    unsigned channel_offsets;
};
