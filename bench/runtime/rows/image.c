#include "row.h"

#include <math.h>

enum { WIDTH = 800, HEIGHT = 600, PIXELS = WIDTH * HEIGHT };

static int clamped_pixel(int x, int y) {
    return (clamp_int(y, 0, HEIGHT - 1) * WIDTH) + clamp_int(x, 0, WIDTH - 1);
}

static void invert(const union value *arg) {
    for (int i = 0; i < 4 * PIXELS; i++)
        arg[0].u8[i] = i % 4 == 3 ? arg[1].u8[i] : UINT8_MAX - arg[1].u8[i];
}

static void box_blur(const union value *arg) {
    for (int i = 0; i < 4 * PIXELS; i++) {
        int sum = 0;
        for (int k = 0; k < 9; k++)
            sum +=
                arg[1].u8[(4 * clamped_pixel((i / 4 % WIDTH) + (k % 3) - 1, (i / 4 / WIDTH) + (k / 3) - 1)) + (i % 4)];
        arg[0].u8[i] = (sum + 4) / 9;
    }
}

static void zoom(const union value *arg) {
    for (int i = 0; i < 4 * PIXELS; i++) {
        int row = i / 4 / WIDTH;
        double x = ((i / 4 % WIDTH + 0.5) * arg[2].f) - 0.5;
        double y = ((row + 0.5) * arg[2].f) - 0.5;
        double sum = 0;
        for (int k = 0; k < 4; k++) {
            int near_x = (int)floor(x) + (k % 2);
            int near_y = (int)floor(y) + (k / 2);
            sum += (1 - fabs(x - near_x)) * (1 - fabs(y - near_y)) *
                   arg[1].u8[(4 * clamped_pixel(near_x, near_y)) + (i % 4)];
        }
        arg[0].u8[i] = (uint8_t)lrint(sum);
    }
}

static void laplacian(const union value *arg) {
    const float *in = arg[1].f32;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            arg[0].f32[(y * WIDTH) + x] = in[clamped_pixel(x - 1, y)] + in[clamped_pixel(x + 1, y)] +
                                          in[clamped_pixel(x, y - 1)] + in[clamped_pixel(x, y + 1)] -
                                          (4 * in[clamped_pixel(x, y)]);
}

#define OVER_IMAGE .needs = "__opencl_c_images", .global = {WIDTH, HEIGHT}
#define IMAGES(type, channels) \
    IMAGE(ARG_OUTPUT, type, channels, WIDTH, HEIGHT), IMAGE(ARG_INPUT, type, channels, WIDTH, HEIGHT)

static const struct row rows[] = {
    {"invert", OVER_IMAGE, .args = {IMAGES(U8, 4)}, .reference = invert},
    {"box_blur", OVER_IMAGE, .local = {16, 8}, .args = {IMAGES(U8, 4)}, .reference = box_blur, .tolerance = 1},
    {"zoom", OVER_IMAGE, .args = {IMAGES(U8, 4), FLOAT(0.7)}, .reference = zoom, .tolerance = 2},
    {"laplacian", OVER_IMAGE, .local = {8, 8}, .args = {IMAGES(F32, 1)}, .reference = laplacian, .tolerance = 1e-3},
};
DEFINE_CLASS(image, KERNEL_CLASS);
