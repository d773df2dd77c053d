#include "row.h"

#include <complex.h>
#include <math.h>

enum { COUNT = 100003, PIXELS = 1280 * 720 };

static void transform(const union value *arg) {
    for (int i = 0; i < 4 * COUNT; i++) {
        arg[0].f32[i] = 0;
        for (int k = 0; k < 4; k++)
            arg[0].f32[i] += arg[2].f32[(i % 4 * 4) + k] * arg[1].f32[(i / 4 * 4) + k];
    }
}

static void blend(const union value *arg) {
    for (int i = 0; i < 4 * PIXELS; i++) {
        float alpha = (float)arg[1].u8[i | 3] / 255;
        arg[0].u8[i] = (uint8_t)lrintf((alpha * (float)arg[1].u8[i]) + ((1 - alpha) * (float)arg[2].u8[i]));
    }
}

static void complex_multiply(const union value *arg) {
    const float complex *left = arg[1].bytes;
    const float complex *right = arg[2].bytes;
    for (int i = 0; i < COUNT; i++)
        ((float complex *)arg[0].bytes)[i] = left[i] * right[i];
}

static void polynomial(const union value *arg) {
    for (int i = 0; i < 16 * COUNT; i++) {
        arg[0].f32[i] = 0;
        for (int k = 0; k < arg[3].i; k++)
            arg[0].f32[i] = (arg[0].f32[i] * arg[1].f32[i]) + arg[2].f32[k];
    }
}

static void normals(const union value *arg) {
    for (int i = 0; i < 3 * COUNT; i += 3) {
        const float *u = arg[1].f32 + i;
        const float *v = arg[2].f32 + i;
        float cross[3];
        for (int d = 0; d < 3; d++)
            cross[d] = (u[(d + 1) % 3] * v[(d + 2) % 3]) - (u[(d + 2) % 3] * v[(d + 1) % 3]);
        for (int d = 0; d < 3; d++)
            arg[0].f32[i + d] = cross[d] / hypotf(hypotf(cross[0], cross[1]), cross[2]);
    }
}

static const struct row rows[] = {
    {"transform", .global = {COUNT}, .local = {64}, .reference = transform,
     .args = {OUT(F32, 4 * COUNT), IN(F32, 4 * COUNT, -1, 1), IN(F32, 16, -1, 1), INT(COUNT)}},
    {"blend", .global = {PIXELS}, .reference = blend, .tolerance = 1,
     .args = {OUT(U8, 4 * PIXELS), IN(U8, 4 * PIXELS, 0, 256), IN(U8, 4 * PIXELS, 0, 256)}},
    {"complex_multiply", .global = {COUNT}, .reference = complex_multiply,
     .args = {OUT(F32, 2 * COUNT), IN(F32, 2 * COUNT, -1, 1), IN(F32, 2 * COUNT, -1, 1)}},
    {"polynomial", .global = {COUNT}, .reference = polynomial,
     .args = {OUT(F32, 16 * COUNT), IN(F32, 16 * COUNT, -1, 1), IN(F32, 24, -1, 1), INT(24)}},
    {"normals", .global = {COUNT}, .local = {128}, .reference = normals,
     .args = {OUT(F32, 3 * COUNT), IN(F32, 3 * COUNT, -1, 1), IN(F32, 3 * COUNT, -1, 1), INT(COUNT)}},
};
DEFINE_CLASS(vector, KERNEL_CLASS);
