#include "row.h"

enum { PIXELS = 224 * 224, CHANNELS = 24 };

static void transpose(const union value *arg) {
    int width = arg[2].i;
    int height = arg[3].i;
    for (int i = 0; i < width * height; i++)
        arg[0].f32[(i % width * height) + (i / width)] = arg[1].f32[i];
}

#define MATRIX(width, height) \
    {OUT(F32, (width) * (height)), IN(F32, (width) * (height), -9, 9), INT(width), INT(height)}

static const struct row rows[] = {
    {"direct_in_cache", "direct", .global = {333, 257}, .args = MATRIX(333, 257), .reference = transpose},
    {"direct_from_memory", "direct", .global = {3000, 2000}, .local = {16, 16}, .args = MATRIX(3000, 2000),
     .reference = transpose},
    {"through_tile", .global = {1024, 1024}, .local = {16, 16}, .args = MATRIX(1024, 1024), .reference = transpose},
    {"channels_last", .global = {PIXELS * CHANNELS}, .local = {256}, .args = MATRIX(PIXELS, CHANNELS),
     .reference = transpose},
};
DEFINE_CLASS(transpose, KERNEL_CLASS);
