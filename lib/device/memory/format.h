/* The pixel formats of images. */
#pragma once

#include "compiler/image.h"

#include <stddef.h>
#include <stdint.h>

enum { DEV_MAX_PIXEL_BYTES = 16 };

/* Members may hold any number at all; only dev_format_pixel_bytes() accepts an unsupported format. */
struct dev_format {
    unsigned order; /* enum kc_channel_order */
    unsigned type;  /* enum kc_channel_type */
};

/* Red, green, blue and alpha, in the member that suits the format. */
union dev_color {
    float real[4];
    int32_t sint[4];
    uint32_t uint[4];
};

/* 0 if the format is not supported. */
size_t dev_format_pixel_bytes(struct dev_format format);

/* Whether a kernel can write the format, as well as read it. */
bool dev_format_is_writable(struct dev_format format);

/* Converts a colour as a kernel's write would. */
void dev_format_pack(struct dev_format format, const union dev_color *color, unsigned char pixel[DEV_MAX_PIXEL_BYTES]);

struct dev_format dev_image_format(const struct kc_image *image);

/* Completes an image whose sizes and pitches are set. */
void dev_image_set_format(struct kc_image *image, struct dev_format format);
