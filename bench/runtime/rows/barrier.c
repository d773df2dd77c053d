#include "row.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 1 << 20, GROUP = 256, SORTED = 1 << 17, FFT_POINTS = 256, FFTS = 256, BODIES = 2048 };

static void reduce(const union value *arg) {
    memset(arg[0].f32, 0, COUNT / GROUP * sizeof(float));
    for (int i = 0; i < arg[2].i; i++)
        arg[0].f32[i / GROUP] += arg[1].f32[i];
}

static void inclusive_scan(const union value *arg) {
    for (int i = 0; i < COUNT; i++)
        arg[0].i32[i] = arg[1].i32[i] + (i % GROUP ? arg[0].i32[i - 1] : 0);
}

static void exclusive_scan(const union value *arg) {
    for (int i = 0; i < COUNT; i++)
        arg[0].i32[i] = i % (2 * GROUP) ? arg[0].i32[i - 1] + arg[1].i32[i - 1] : 0;
}

static int ascending(const void *left, const void *right) {
    return *(const int32_t *)left - *(const int32_t *)right;
}

static void sort(const union value *arg) {
    memcpy(arg[0].i32, arg[1].i32, SORTED * sizeof(int32_t));
    for (int i = 0; i < SORTED; i += GROUP)
        qsort(arg[0].i32 + i, GROUP, sizeof(int32_t), ascending);
}

static void fourier_transform(const union value *arg) {
    double complex roots[FFT_POINTS];
    for (int k = 0; k < FFT_POINTS; k++)
        roots[k] = cexp(-2 * M_PI * I * k / FFT_POINTS);
    for (int i = 0; i < FFTS * FFT_POINTS; i++) {
        const float complex *signal = (const float complex *)arg[1].bytes + (i / FFT_POINTS * FFT_POINTS);
        double complex sum = 0;
        for (int k = 0; k < FFT_POINTS; k++)
            sum += signal[k] * roots[i * k % FFT_POINTS];
        ((float complex *)arg[0].bytes)[i] = (float complex)sum;
    }
}

static void softmax(const union value *arg) {
    int width = arg[2].i;
    for (int start = 0; start < 256 * width; start += width) {
        double sum = 0;
        for (int i = start; i < start + width; i++)
            sum += expf(arg[1].f32[i]);
        for (int i = start; i < start + width; i++)
            arg[0].f32[i] = (float)(width * expf(arg[1].f32[i]) / sum);
    }
}

static void nbody(const union value *arg) {
    const float (*bodies)[4] = arg[1].bytes;
    float (*pull)[4] = memset(arg[0].bytes, 0, BODIES * sizeof *pull);
    for (int i = 0; i < BODIES; i++) {
        for (int j = 0; j < BODIES; j++) {
            float squared = 0.1F;
            for (int d = 0; d < 3; d++)
                squared += (bodies[j][d] - bodies[i][d]) * (bodies[j][d] - bodies[i][d]);
            for (int d = 0; d < 3; d++)
                pull[i][d] += (bodies[j][d] - bodies[i][d]) * bodies[j][3] / (squared * sqrtf(squared));
        }
    }
}

static const struct row rows[] = {
    {"reduce", .global = {COUNT}, .local = {GROUP}, .reference = reduce,
     .args = {OUT(F32, COUNT / GROUP), IN(F32, COUNT, 0, 1), INT(COUNT - 77), LOCAL(F32, GROUP)}},
    {"scan_doubling", .global = {COUNT}, .local = {GROUP}, .reference = inclusive_scan,
     .args = {OUT(I32, COUNT), IN(I32, COUNT, 0, 100)}},
    {"scan_tree", .global = {COUNT / 2}, .local = {GROUP}, .reference = exclusive_scan,
     .args = {OUT(I32, COUNT), IN(I32, COUNT, 0, 100), LOCAL(I32, 2 * GROUP)}},
    {"bitonic_sort", .global = {SORTED}, .local = {GROUP}, .reference = sort,
     .args = {OUT(I32, SORTED), IN(I32, SORTED, 0, 1e9), LOCAL(I32, GROUP)}},
    {"fft", .global = {FFTS * FFT_POINTS / 2}, .local = {FFT_POINTS / 2}, .reference = fourier_transform,
     .args = {OUT(F32, 2 * FFTS * FFT_POINTS), IN(F32, 2 * FFTS * FFT_POINTS, -1, 1)}},
    {"softmax", .global = {256 * 128}, .local = {128}, .reference = softmax,
     .args = {OUT(F32, 256 * 1000), IN(F32, 256 * 1000, -4, 4), INT(1000)}},
    {"nbody_tiled", .global = {BODIES}, .local = {128}, .reference = nbody, .tolerance = 1e-3,
     .args = {OUT(F32, 4 * BODIES), IN(F32, 4 * BODIES, 0, 10), LOCAL(F32, 4 * 128)}},
};
DEFINE_CLASS(barrier, KERNEL_CLASS);
