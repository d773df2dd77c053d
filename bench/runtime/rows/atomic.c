#include "row.h"

enum { COUNT = 500009, CELLS = 4096, GROUP = 256, GROUPS = (COUNT + GROUP - 1) / GROUP };

static void histogram(const union value *arg) {
    for (int i = 0; i < COUNT; i++)
        arg[0].u32[arg[1].u8[i]]++;
}

static void count_and_max(const union value *arg) {
    for (int i = 0; i < COUNT; i++) {
        arg[0].i32[0] += arg[2].i32[i] % 3 == 0;
        arg[1].i32[0] = HK_MAX(arg[1].i32[0], arg[2].i32[i]);
    }
}

static void float_scatter(const union value *arg) {
    for (int i = 0; i < COUNT; i++)
        arg[0].f32[arg[1].i32[i]] += arg[2].f32[i];
}

static void compact(const union value *arg) {
    for (int i = 0; i < COUNT; i++)
        arg[0].i32[i / GROUP] += arg[1].i32[i] % 2 ? arg[1].i32[i] : 0;
}

#define HISTOGRAM_ARGS {ZEROED(U32, 256), IN(U8, COUNT, 0, 256), INT(COUNT)}

static const struct row rows[] = {
    {"histogram_global", .global = {COUNT}, .local = {GROUP}, .args = HISTOGRAM_ARGS, .reference = histogram},
    {"histogram_local", .global = {64 * GROUP}, .local = {GROUP}, .args = HISTOGRAM_ARGS, .reference = histogram},
    {"count_and_max", .global = {COUNT}, .reference = count_and_max,
     .args = {ZEROED(I32, 1), ZEROED(I32, 1), IN(I32, COUNT, 0, 1e9)}},
    {"float_scatter", .global = {COUNT}, .local = {64}, .reference = float_scatter,
     .args = {ZEROED(F32, CELLS), IN(I32, COUNT, 0, CELLS), IN(F32, COUNT, -1, 1), INT(COUNT)}},
    {"compact", .global = {COUNT}, .local = {GROUP}, .reference = compact,
     .args = {ZEROED(I32, GROUPS), IN(I32, COUNT, 0, 1000), INT(COUNT)}},
};
DEFINE_CLASS(atomic, KERNEL_CLASS);
