/* Work-item functions and the work-group collective functions. */
#include "core/util.h"
#include "launch.h"
#include "numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

TEST(work_item_functions_take_any_dimension) {
    enum { WIDTH = 7, HEIGHT = 6, DIMENSIONS_ASKED = 5 };
    const struct range range = {.dimensions = 2, .global = {WIDTH, HEIGHT, 1}, .local = {4, 3, 1}, .offset = {10, 20}};
    cl_ulong data[HEIGHT * WIDTH][DIMENSIONS_ASKED][10] = {0};
    launch_on(*state,
              "kernel void run(global ulong *data) {\n"
              "    for (uint i = 0; i < 5; i++) {\n"
              "        global ulong *out = data + 10 * (5 * get_global_linear_id() + i);\n"
              "        uint d = i + out[0];\n"
              "        vstore8((ulong8)(get_global_id(d), get_local_id(d), get_group_id(d), get_global_offset(d),\n"
              "                         get_global_size(d), get_local_size(d), get_enqueued_local_size(d),\n"
              "                         get_num_groups(d)), 0, out);\n"
              "        out[8] = get_work_dim();\n"
              "        out[9] = get_local_linear_id();\n"
              "    }\n"
              "}",
              "-cl-std=CL3.0", range, data, sizeof data);
    for (size_t item = 0; item < HK_COUNT(data); item++) {
        const size_t position[] = {item % WIDTH, item / WIDTH, 0};
        size_t linear = (position[1] % 3 * (position[0] < 4 ? 4 : 3)) + (position[0] % 4);
        for (size_t asked = 0; asked < DIMENSIONS_ASKED; asked++) {
            size_t d = asked < 2 ? asked : 2;
            size_t group = position[d] / range.local[d];
            size_t left = range.global[d] - (group * range.local[d]);
            const cl_ulong want[] = {
                position[d] + range.offset[d],
                position[d] % range.local[d],
                group,
                range.offset[d],
                range.global[d],
                left < range.local[d] ? left : range.local[d],
                range.local[d],
                (range.global[d] + range.local[d] - 1) / range.local[d],
                range.dimensions,
                linear,
            };
            assert_memory_equal(data[item][asked], want, sizeof want);
        }
    }
}

enum { GROUP = 5 * 3 * 3, ITEMS = 2 * GROUP };
enum column { INPUT, SUM, MIN = SUM + 3, MAX = MIN + 3, BROADCAST = MAX + 3, ANY, ALL, COLUMNS };
enum { REDUCED, EXCLUSIVE, INCLUSIVE };

static const char collective_source[] =
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    "#define THREE(op) *++p = work_group_reduce_##op(x), *++p = work_group_scan_exclusive_##op(x), \\\n"
    "                  *++p = work_group_scan_inclusive_##op(x)\n"
    "kernel void run(global TYPE *p) {\n"
    "    p += 13 * get_global_linear_id();\n"
    "    TYPE x = *p;\n"
    "    THREE(add), THREE(min), THREE(max);\n"
    "    *++p = work_group_broadcast(x, 3, 2, 1);\n"
    "    *++p = work_group_any(get_global_linear_id() == 50 ? -8 : 0) != 0;\n"
    "    *++p = work_group_all(get_global_linear_id() == 50 ? 0 : -8) != 0;\n"
    "}";

static number add(number left, number right) {
    return left + right;
}

static void expect(const struct type *type, const void *data, size_t item, int column, number want) {
    number got = load_number(type, data, (item * COLUMNS) + column);
    if (got != want)
        fail_msg("%s, item %zu, column %d: %Lg, not %Lg", type->name, item, column, got, want);
}

static void check_combining(const struct type *type, const void *data, enum column column,
                            number (*combine)(number, number), number identity) {
    for (size_t first = 0; first < ITEMS; first += GROUP) {
        number total = identity;
        for (size_t item = first; item < first + GROUP; item++) {
            expect(type, data, item, column + EXCLUSIVE, total);
            total = combine(total, load_number(type, data, item * COLUMNS));
            expect(type, data, item, column + INCLUSIVE, total);
        }
        for (size_t item = first; item < first + GROUP; item++)
            expect(type, data, item, column + REDUCED, total);
    }
}

static void check_collectives(const struct cl_test *cl, const struct type *type) {
    uint64_t data[ITEMS * COLUMNS] = {0};
    unsigned short seed[3] = {1, 2, 3};
    for (size_t item = 0; item < ITEMS; item++)
        store_number(type, data, item * COLUMNS, (nrand48(seed) % 40) - (type->lowest < 0 ? 20 : 0));
    char options[64];
    snprintf(options, sizeof options, "-cl-std=CL3.0 -DTYPE=%s", type->name);
    const struct range range = {.dimensions = 3, .global = {5, 3, 6}, .local = {5, 3, 3}};
    launch_on(cl, collective_source, options, range, data, sizeof data);

    check_combining(type, data, SUM, add, 0);
    check_combining(type, data, MIN, fminl, type->precision ? INFINITY : type->highest);
    check_combining(type, data, MAX, fmaxl, type->precision ? -INFINITY : type->lowest);
    for (size_t item = 0; item < ITEMS; item++) {
        size_t chosen = (item / GROUP * GROUP) + 3 + (2 * 5) + (5 * 3);
        expect(type, data, item, BROADCAST, load_number(type, data, chosen * COLUMNS));
        expect(type, data, item, ANY, item >= GROUP);
        expect(type, data, item, ALL, item < GROUP);
    }
}

TEST(collectives_cover_a_group_of_three_dimensions) {
    for (const struct type *type = &types[INT]; type <= &types[DOUBLE]; type++)
        check_collectives(*state, type);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_item_functions_take_any_dimension),
        cmocka_unit_test(collectives_cover_a_group_of_three_dimensions),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
