#include "row.h"

#include <math.h>

enum { WIDTH = 640, HEIGHT = 480, PIXELS = WIDTH * HEIGHT, COUNT = 100003, KEYS = 50000, SPHERES = 24 };

static void mandelbrot(const union value *arg) {
    for (int i = 0; i < PIXELS; i++) {
        int row = i / WIDTH;
        float real = -2 + ((float)(i % WIDTH) * arg[1].f);
        float imaginary = -1 + ((float)row * arg[1].f);
        int steps = 0;
        for (float x = 0, y = 0; steps < arg[2].i && (x * x) + (y * y) < 4; steps++) {
            float next = (x * x) - (y * y) + real;
            y = (2 * x * y) + imaginary;
            x = next;
        }
        arg[0].i32[i] = steps;
    }
}

static void collatz(const union value *arg) {
    for (int i = 0; i < COUNT; i++) {
        arg[0].i32[i] = 0;
        for (uint64_t value = i + 1; value != 1; value = value % 2 ? (3 * value) + 1 : value / 2)
            arg[0].i32[i]++;
    }
}

static void gcd(const union value *arg) {
    for (int i = 0; i < COUNT; i++) {
        uint32_t pair[2] = {arg[1].u32[i], arg[2].u32[i]};
        for (int turn = 0; pair[0] && pair[1]; turn ^= 1)
            pair[turn] %= pair[!turn];
        arg[0].u32[i] = pair[0] + pair[1];
    }
}

static void space_keys_evenly(const union value *arg) {
    for (int i = 0; i < KEYS; i++)
        arg[2].i32[i] = 3 * i;
}

static void binary_search(const union value *arg) {
    for (int i = 0; i < COUNT; i++)
        arg[0].i32[i] = arg[1].i32[i] % 3 ? -1 : arg[1].i32[i] / 3;
}

static void ray_spheres(const union value *arg) {
    const float (*spheres)[4] = arg[1].bytes;
    for (int i = 0; i < PIXELS; i++) {
        int row = i / WIDTH;
        double x = (double)(i % WIDTH) / WIDTH;
        double y = (double)row / HEIGHT;
        double nearest = 100;
        for (const float (*ball)[4] = spheres; ball < spheres + SPHERES; ball++) {
            double z = 10 + (*ball)[2];
            double along = (x * (*ball)[0] + y * (*ball)[1] + z) / sqrt((x * x) + (y * y) + 1);
            double miss = ((*ball)[0] * (*ball)[0]) + ((*ball)[1] * (*ball)[1]) + (z * z) - (along * along);
            double inside = (0.02 * (*ball)[3] * (*ball)[3]) - miss;
            if (inside > 0)
                nearest = fmin(nearest, along - sqrt(inside));
        }
        arg[0].f32[i] = (float)nearest;
    }
}

static const struct row rows[] = {
    {"mandelbrot", .global = {WIDTH, HEIGHT}, .local = {16, 16}, .reference = mandelbrot, .outliers = 0.01,
     .args = {OUT(I32, PIXELS), FLOAT(2.0 / HEIGHT), INT(200)}},
    {"collatz", .global = {COUNT}, .args = {OUT(I32, COUNT)}, .reference = collatz},
    {"gcd", .global = {COUNT}, .local = {64}, .reference = gcd,
     .args = {OUT(U32, COUNT), IN(U32, COUNT, 1, 4e9), IN(U32, COUNT, 1, 4e9), INT(COUNT)}},
    {"binary_search", .global = {COUNT}, .local = {256}, .shape_input = space_keys_evenly, .reference = binary_search,
     .args = {OUT(I32, COUNT), IN(I32, COUNT, 0, 3 * KEYS), IN(I32, KEYS, 0, 0), INT(KEYS), INT(COUNT)}},
    {"ray_spheres", .global = {WIDTH, HEIGHT}, .local = {8, 8}, .reference = ray_spheres, .tolerance = 1e-3,
     .outliers = 0.001, .args = {OUT(F32, PIXELS), IN(F32, 4 * SPHERES, 1, 10), INT(SPHERES)}},
};
DEFINE_CLASS(divergent, KERNEL_CLASS);
