#include "row.h"

enum { SMALL = 509, LARGE = 3072 };

static void multiply(const union value *arg, int row_step, int column_step) {
    for (int i = 0; i < arg[3].i; i++) {
        double sum = 0;
        for (int k = 0; k < arg[3].i; k++)
            sum += (double)arg[1].f32[(i * row_step) + (k * column_step)] * arg[2].f32[k];
        arg[0].f32[i] = (float)sum;
    }
}

static void by_rows(const union value *arg) {
    multiply(arg, arg[3].i, 1);
}

static void by_columns(const union value *arg) {
    multiply(arg, 1, arg[3].i);
}

#define OPERANDS(n) OUT(F32, n), IN(F32, (n) * (n), 0, 1), IN(F32, n, 0, 1), INT(n)

static const struct row rows[] = {
    {"rows_in_cache", "by_rows", .global = {SMALL}, .local = {32}, .args = {OPERANDS(SMALL)}, .reference = by_rows},
    {"rows_from_memory", "by_rows", .global = {LARGE}, .args = {OPERANDS(LARGE)}, .reference = by_rows,
     .traffic = {sizeof(float) * LARGE * LARGE, .inputs = 1}},
    {"by_columns", .global = {LARGE}, .local = {256}, .args = {OPERANDS(LARGE)}, .reference = by_columns},
    {"group_per_row", .global = {LARGE * 64}, .local = {64}, .args = {OPERANDS(LARGE), LOCAL(F32, 64)},
     .reference = by_rows},
};
DEFINE_CLASS(matvec, KERNEL_CLASS);
