#include "row.h"

#include <math.h>

enum { WIDTH = 642, HEIGHT = 482, COUNT = 20011, WORD = 16, CANDIDATES = 64, KEPT = 8, ORDER = 4 };
enum { PIXELS = WIDTH * HEIGHT, LETTERS = COUNT * WORD, VOTES = COUNT * CANDIDATES };

/* The value that `rank` others are below, counting equal ones in order. */
static float ranked(const float *values, int count, int rank) {
    for (int i = 0; i < count; i++) {
        int below = 0;
        for (int j = 0; j < count; j++)
            below += values[j] < values[i] || (values[j] == values[i] && j < i);
        if (below == rank)
            return values[i];
    }
    return NAN;
}

static void median(const union value *arg) {
    for (int y = 0; y < HEIGHT - 2; y++) {
        for (int x = 0; x < WIDTH - 2; x++) {
            float window[9];
            for (int dy = 0; dy < 3; dy++)
                for (int dx = 0; dx < 3; dx++)
                    window[(3 * dy) + dx] = arg[1].u8[((y + dy) * WIDTH) + x + dx];
            arg[0].u8[((y + 1) * WIDTH) + x + 1] = (uint8_t)ranked(window, 9, 4);
        }
    }
}

static void edit_distance(const union value *arg) {
    for (int word = 0; word < COUNT; word++) {
        int cost[WORD + 1][WORD + 1];
        for (int i = 0; i <= WORD; i++)
            cost[i][0] = cost[0][i] = i;
        for (int i = 0; i < WORD; i++) {
            for (int j = 0; j < WORD; j++) {
                int replace = cost[i][j] + (arg[1].u8[(word * WORD) + i] != arg[2].u8[j]);
                int skip = 1 + HK_MIN(cost[i][j + 1], cost[i + 1][j]);
                cost[i + 1][j + 1] = HK_MIN(replace, skip);
            }
        }
        arg[0].i32[word] = cost[WORD][WORD];
    }
}

static void nearest(const union value *arg) {
    for (int i = 0; i < COUNT; i++) {
        float distances[CANDIDATES];
        for (int k = 0; k < CANDIDATES; k++)
            distances[k] = fabsf(arg[1].f32[i] - arg[2].f32[k]);
        arg[0].f32[i] = ranked(distances, CANDIDATES, KEPT - 1);
    }
}

static void most_common(const union value *arg) {
    for (int i = 0; i < COUNT; i++) {
        int counts[32] = {0};
        arg[0].i32[i] = 0;
        for (int k = 0; k < CANDIDATES; k++) {
            int count = ++counts[arg[1].u8[(k * COUNT) + i]];
            arg[0].i32[i] = HK_MAX(arg[0].i32[i], count);
        }
    }
}

/* Expands along `row`, over the columns whose bits are set. */
static double minor_of(const float *matrix, int row, unsigned columns) {
    double sum = row == ORDER;
    for (int column = 0, sign = 1; column < ORDER; column++) {
        if (columns >> column & 1) {
            sum += (double)sign * matrix[(row * ORDER) + column] * minor_of(matrix, row + 1, columns ^ 1U << column);
            sign = -sign;
        }
    }
    return sum;
}

static void determinant(const union value *arg) {
    for (int i = 0; i < COUNT; i++)
        arg[0].f32[i] = (float)minor_of(arg[1].f32 + (i * ORDER * ORDER), 0, (1 << ORDER) - 1);
}

static const struct row rows[] = {
    {"median", .global = {WIDTH - 2, HEIGHT - 2}, .local = {16, 16}, .reference = median,
     .args = {OUT(U8, PIXELS), IN(U8, PIXELS, 0, 256), INT(WIDTH)}},
    {"edit_distance", .global = {COUNT}, .reference = edit_distance,
     .args = {OUT(I32, COUNT), IN(U8, LETTERS, 0, 4), IN(U8, WORD, 0, 4), INT(WORD)}},
    {"nearest", .global = {COUNT}, .local = {64}, .reference = nearest,
     .args = {OUT(F32, COUNT), IN(F32, COUNT, 0, 99), IN(F32, CANDIDATES, 0, 99), INT(CANDIDATES), INT(COUNT)}},
    {"most_common", .global = {COUNT}, .local = {64}, .reference = most_common,
     .args = {OUT(I32, COUNT), IN(U8, VOTES, 0, 32), INT(CANDIDATES), INT(COUNT)}},
    {"determinant", .global = {COUNT}, .reference = determinant,
     .args = {OUT(F32, COUNT), IN(F32, COUNT * ORDER * ORDER, -1, 1)}},
};
DEFINE_CLASS(private, KERNEL_CLASS);
