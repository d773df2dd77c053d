#include "row.h"

enum { ROWS = 60013, LONGEST = 24, ENTRIES = ROWS * LONGEST, COUNT = 1 << 20 };
enum { ELL_WIDTH = 12, ELL_ENTRIES = ROWS * ELL_WIDTH };

/* Turns random row lengths into offsets. */
static void accumulate_offsets(const union value *arg) {
    int32_t *offsets = arg[1].i32;
    offsets[0] = 0;
    for (int row = 0; row < ROWS; row++)
        offsets[row + 1] += offsets[row];
}

static void csr(const union value *arg) {
    for (int row = 0; row < ROWS; row++) {
        arg[0].f32[row] = 0;
        for (int k = arg[1].i32[row]; k < arg[1].i32[row + 1]; k++)
            arg[0].f32[row] += arg[3].f32[k] * arg[4].f32[arg[2].i32[k]];
    }
}

static void ell(const union value *arg) {
    for (int row = 0; row < ROWS; row++) {
        arg[0].f64[row] = 0;
        for (int k = row; k < ELL_ENTRIES; k += ROWS)
            if (arg[1].i32[k] >= 0)
                arg[0].f64[row] += arg[2].f64[k] * arg[3].f64[arg[1].i32[k]];
    }
}

static void breadth_first(const union value *arg) {
    const int32_t *levels = arg[3].i32;
    for (int node = 0; node < ROWS; node++)
        for (int k = arg[1].i32[node]; levels[node] == arg[4].i && k < arg[1].i32[node + 1]; k++)
            if (levels[arg[2].i32[k]] > arg[4].i)
                arg[0].u8[arg[2].i32[k]] = 1;
}

static void gather(const union value *arg) {
    for (int i = 0; i < COUNT; i++)
        arg[0].f32[i] = arg[2].f32[arg[1].i32[i]];
}

#define GRAPH IN(I32, ROWS + 1, 1, LONGEST), IN(I32, ENTRIES, 0, ROWS)

static const struct row rows[] = {
    {"csr", .global = {ROWS}, .local = {128}, .shape_input = accumulate_offsets, .reference = csr,
     .args = {OUT(F32, ROWS), GRAPH, IN(F32, ENTRIES, -1, 1), IN(F32, ROWS, -1, 1), INT(ROWS)}},
    {"ell", .global = {ROWS}, .local = {128}, .reference = ell,
     .args = {OUT(F64, ROWS), IN(I32, ELL_ENTRIES, -ROWS / 8.0, ROWS), IN(F64, ELL_ENTRIES, -1, 1),
              IN(F64, ROWS, -1, 1), INT(ELL_WIDTH), INT(ROWS)}},
    {"breadth_first", .global = {ROWS}, .local = {256}, .shape_input = accumulate_offsets, .reference = breadth_first,
     .args = {ZEROED(U8, ROWS), GRAPH, IN(I32, ROWS, 0, 5), INT(2), INT(ROWS)}},
    {"gather", .global = {COUNT}, .reference = gather,
     .args = {OUT(F32, COUNT), IN(I32, COUNT, 0, COUNT), IN(F32, COUNT, -9, 9)}},
};
DEFINE_CLASS(sparse, KERNEL_CLASS);
