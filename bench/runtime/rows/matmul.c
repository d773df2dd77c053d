#include "row.h"

enum { ODD = 301, EVEN = 384 };

static double dot(const float *row, const float *column, int column_step, int n) {
    double sum = 0;
    for (int k = 0; k < n; k++)
        sum += (double)row[k] * column[k * column_step];
    return sum;
}

static void product(const union value *arg) {
    int n = arg[3].i;
    for (int i = 0; i < n * n; i++)
        arg[0].f32[i] = (float)dot(arg[1].f32 + (i / n * n), arg[2].f32 + (i % n), n, n);
}

static void product_transposed(const union value *arg) {
    int n = arg[3].i;
    for (int i = 0; i < n * n; i++)
        arg[0].f32[i] = (float)dot(arg[1].f32 + (i / n * n), arg[2].f32 + (i % n * n), 1, n);
}

static void product_in_double(const union value *arg) {
    for (int i = 0; i < ODD * ODD; i++) {
        arg[0].f64[i] *= 0.5;
        for (int k = 0; k < ODD; k++)
            arg[0].f64[i] += 1.5 * arg[1].f64[(i / ODD * ODD) + k] * arg[2].f64[(k * ODD) + (i % ODD)];
    }
}

#define MATRICES(type, n) {OUT(type, (n) * (n)), IN(type, (n) * (n), -1, 1), IN(type, (n) * (n), -1, 1), INT(n)}

static const struct row rows[] = {
    {"naive", .global = {ODD, ODD}, .local = {16, 16}, .args = MATRICES(F32, ODD), .reference = product},
    {"transposed", .global = {ODD, ODD}, .args = MATRICES(F32, ODD), .reference = product_transposed},
    {"accumulating", .global = {ODD, ODD}, .local = {32, 8}, .args = MATRICES(F64, ODD),
     .reference = product_in_double},
    {"tiled", .global = {EVEN, EVEN}, .local = {16, 16}, .args = MATRICES(F32, EVEN), .reference = product},
    {"register_blocked", .global = {EVEN / 4, EVEN / 4}, .local = {16, 16}, .args = MATRICES(F32, EVEN),
     .reference = product},
};
DEFINE_CLASS(matmul, KERNEL_CLASS);
