#include "row.h"

#include <math.h>

enum { SMALL = 60013, MEDIUM = 1000003, LARGE = 1 << 23 };

static void saxpy(const union value *arg) {
    for (int i = 0; i < arg[4].i; i++)
        arg[0].f32[i] = (arg[3].f * arg[1].f32[i]) + arg[2].f32[i];
}

static void bytes_to_floats(const union value *arg) {
    for (int i = 0; i < MEDIUM; i++)
        arg[0].f32[i] = ((float)arg[1].u8[i] / 255 - arg[2].f) * arg[3].f;
}

static void quantize(const union value *arg) {
    for (int i = 0; i < MEDIUM; i++)
        arg[0].i16[i] = (int16_t)clamp_int((int)lrintf(arg[1].f32[i] * arg[2].f), INT16_MIN, INT16_MAX);
}

static void rgb_to_gray(const union value *arg) {
    const uint8_t *rgb = arg[1].u8;
    for (int i = 0; i < MEDIUM; i++)
        arg[0].u8[i] = (77 * rgb[3 * i] + 150 * rgb[(3 * i) + 1] + 29 * rgb[(3 * i) + 2]) >> 8;
}

static void leaky_relu(const union value *arg) {
    for (int i = 0; i < MEDIUM; i++)
        arg[0].f32[i] = arg[1].f32[i] * (arg[1].f32[i] > 0 ? 1 : 0.01F);
}

static void half_axpy(const union value *arg) {
    for (int i = 0; i < SMALL; i++)
        arg[0].f16[i] = (_Float16)((0.5F * (float)arg[1].f16[i]) + (float)arg[2].f16[i]);
}

#define SAXPY_ARGS(n) {OUT(F32, n), IN(F32, n, -1, 1), IN(F32, n, -1, 1), FLOAT(2.5), INT(n)}
#define HALF_ARGS {OUT(F16, SMALL), IN(F16, SMALL, -1, 1), IN(F16, SMALL, -1, 1), INT(SMALL)}

static const struct row rows[] = {
    {"saxpy_in_cache", "saxpy", .global = {SMALL}, .local = {256}, .args = SAXPY_ARGS(SMALL), .reference = saxpy},
    {"saxpy_from_memory", "saxpy", .global = {LARGE}, .args = SAXPY_ARGS(LARGE), .reference = saxpy,
     .traffic = {sizeof(float) * LARGE, .inputs = 2, .has_output = true}},
    {"bytes_to_floats", .global = {MEDIUM}, .reference = bytes_to_floats,
     .args = {OUT(F32, MEDIUM), IN(U8, MEDIUM, 0, 256), FLOAT(0.45), FLOAT(4.4)}},
    {"quantize", .global = {MEDIUM}, .local = {128}, .reference = quantize,
     .args = {OUT(I16, MEDIUM), IN(F32, MEDIUM, -1.2, 1.2), FLOAT(32767), INT(MEDIUM)}},
    {"rgb_to_gray", .global = {MEDIUM}, .local = {64}, .reference = rgb_to_gray,
     .args = {OUT(U8, MEDIUM), IN(U8, 3 * MEDIUM, 0, 256), INT(MEDIUM)}},
    {"grid_stride_relu", .global = {32768}, .local = {256}, .reference = leaky_relu,
     .args = {OUT(F32, MEDIUM), IN(F32, MEDIUM, -1, 1), INT(MEDIUM)}},
    {"half_storage", .global = {SMALL}, .local = {128}, .args = HALF_ARGS, .reference = half_axpy},
    {"half_arithmetic", .needs = "cl_khr_fp16", .global = {SMALL}, .local = {128}, .args = HALF_ARGS,
     .reference = half_axpy},
};
DEFINE_CLASS(streaming, KERNEL_CLASS);
