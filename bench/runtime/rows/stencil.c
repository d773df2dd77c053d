#include "row.h"

#include <stdlib.h>

enum { WIDTH = 1021, HEIGHT = 767, CELLS = WIDTH * HEIGHT, SIDE = 160, RADIUS = 2, TAPS = 31 };
enum { BOARD = 1024, SQUARES = BOARD * BOARD };

static void jacobi(const union value *arg) {
    const float *in = arg[1].f32;
    for (int y = 1; y < HEIGHT - 1; y++)
        for (int i = (y * WIDTH) + 1; i < ((y + 1) * WIDTH) - 1; i++)
            arg[0].f32[i] = 0.2F * (in[i] + in[i - 1] + in[i + 1] + in[i - WIDTH] + in[i + WIDTH]);
}

static void heat_3d(const union value *arg) {
    const double *in = arg[1].f64;
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        bool inside = true;
        for (int step = 1; step <= SIDE * SIDE; step *= SIDE)
            inside &= i / step % SIDE > 0 && i / step % SIDE < SIDE - 1;
        arg[0].f64[i] = in[i];
        for (int step = 1; inside && step <= SIDE * SIDE; step *= SIDE)
            arg[0].f64[i] += 0.125 * (in[i - step] + in[i + step] - 2 * in[i]);
    }
}

static int clamped_cell(int x, int y) {
    return (clamp_int(y, 0, HEIGHT - 1) * WIDTH) + clamp_int(x, 0, WIDTH - 1);
}

static void convolve(const union value *arg) {
    for (int i = 0; i < CELLS; i++) {
        const float *weight = arg[2].f32;
        float sum = 0;
        for (int dy = -RADIUS; dy <= RADIUS; dy++)
            for (int dx = -RADIUS; dx <= RADIUS; dx++)
                sum += *weight++ * arg[1].f32[clamped_cell((i % WIDTH) + dx, (i / WIDTH) + dy)];
        arg[0].f32[i] = sum;
    }
}

static void sobel(const union value *arg) {
    for (int y = 1; y < HEIGHT - 1; y++) {
        for (int x = 1; x < WIDTH - 1; x++) {
            int across = 0;
            int down = 0;
            for (int d = -1; d <= 1; d++) {
                across +=
                    (2 - abs(d)) * (arg[1].u8[clamped_cell(x + 1, y + d)] - arg[1].u8[clamped_cell(x - 1, y + d)]);
                down += (2 - abs(d)) * (arg[1].u8[clamped_cell(x + d, y + 1)] - arg[1].u8[clamped_cell(x + d, y - 1)]);
            }
            arg[0].u8[(y * WIDTH) + x] = clamp_int(abs(across) + abs(down), 0, UINT8_MAX);
        }
    }
}

static void fir(const union value *arg) {
    for (int i = 0; i < CELLS; i++) {
        arg[0].f32[i] = 0;
        for (int tap = 0; tap < TAPS && tap <= i; tap++)
            arg[0].f32[i] += arg[2].f32[tap] * arg[1].f32[i - tap];
    }
}

static void life(const union value *arg) {
    for (unsigned i = 0; i < SQUARES; i++) {
        int block = 0;
        for (unsigned k = 0; k < 9; k++)
            block += arg[1].i32[((i / BOARD + k / 3 - 1) % BOARD * BOARD) + ((i + k % 3 - 1) % BOARD)];
        arg[0].i32[i] = block == 3 || (block == 4 && arg[1].i32[i]);
    }
}

#define CONVOLVE_ARGS OUT(F32, CELLS), IN(F32, CELLS, 0, 1), IN(F32, 25, -1, 1), INT(WIDTH), INT(HEIGHT)

static const struct row rows[] = {
    {"jacobi", .global = {WIDTH, HEIGHT}, .local = {32, 8}, .reference = jacobi,
     .args = {OUT(F32, CELLS), IN(F32, CELLS, 0, 1), INT(WIDTH), INT(HEIGHT)}},
    {"heat_3d", .global = {SIDE, SIDE, SIDE}, .local = {8, 8, 4}, .reference = heat_3d,
     .traffic = COPIES(sizeof(double) * SIDE * SIDE * SIDE),
     .args = {OUT(F64, SIDE * SIDE * SIDE), IN(F64, SIDE * SIDE * SIDE, 0, 1), INT(SIDE)}},
    {"convolve", .global = {WIDTH, HEIGHT}, .args = {CONVOLVE_ARGS, INT(RADIUS)}, .reference = convolve},
    {"convolve_tiled", .global = {WIDTH, HEIGHT}, .local = {16, 16}, .args = {CONVOLVE_ARGS}, .reference = convolve},
    {"sobel", .global = {WIDTH, HEIGHT}, .local = {16, 16}, .reference = sobel,
     .args = {OUT(U8, CELLS), IN(U8, CELLS, 0, 90), INT(WIDTH), INT(HEIGHT)}},
    {"fir", .global = {CELLS}, .local = {128}, .reference = fir,
     .args = {OUT(F32, CELLS), IN(F32, CELLS, -1, 1), IN(F32, TAPS, -1, 1), INT(TAPS), INT(CELLS)}},
    {"life", .global = {BOARD, BOARD}, .reference = life,
     .args = {OUT(I32, SQUARES), IN(I32, SQUARES, 0, 2), INT(BOARD), INT(BOARD)}},
};
DEFINE_CLASS(stencil, KERNEL_CLASS);
