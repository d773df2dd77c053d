/* The sub-group functions against a model on the host, with all lanes and with some. */
#include "core/util.h"
#include "launch.h"
#include "numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define UNDEFINED NAN

/* One work-item's view of its sub-group. Each item's `x` is 1, 2 or 3. */
struct view {
    const struct type *type;
    unsigned max_size, size, id, group_items, lane;
    uint64_t active;
    const double *x;
};

static uint64_t lanes_below(unsigned lane) {
    return lane < 64 ? (UINT64_C(1) << lane) - 1 : UINT64_MAX;
}

static double at(const struct view *v, unsigned lane) {
    return lane < v->size && (v->active >> lane & 1) ? v->x[lane] : UNDEFINED;
}

static double fold(const struct view *v, char operation, double total, unsigned first, unsigned end) {
    for (unsigned lane = first; lane < end; lane++) {
        double x = at(v, lane);
        if (isnan(x))
            continue;
        if (operation == '<' || operation == '>')
            total = operation == '<' ? fmin(total, x) : fmax(total, x);
        else if (operation == '+' || operation == '*')
            total = operation == '+' ? total + x : total * x;
        else
            total = operation == '&' ? (int)total & (int)x : (int)total ^ (int)x;
    }
    return total;
}

static uint64_t threes(const struct view *v) {
    uint64_t bits = 0;
    for (unsigned lane = 0; lane < v->size; lane++)
        bits |= (uint64_t)(at(v, lane) == 3) << lane;
    return bits;
}

static double highest(const struct view *v) {
    return v->type->precision ? INFINITY : (double)v->type->highest;
}

static double lowest(const struct view *v) {
    return v->type->precision ? -INFINITY : (double)v->type->lowest;
}

/* X(name, OpenCL C, model). Every lane evaluates these. */
#define UNIFORM_CASES(X)                                                                                   \
    X(max_size, "get_max_sub_group_size()", v->max_size)                                                   \
    X(size, "get_sub_group_size()", v->size)                                                               \
    X(id, "get_sub_group_id()", v->id)                                                                     \
    X(lane, "get_sub_group_local_id()", v->lane)                                                           \
    X(count, "get_num_sub_groups()", hk_div_up(v->group_items, v->max_size))                               \
    X(any, "sub_group_any(x == 3)", threes(v) != 0)                                                        \
    X(all, "sub_group_all(x != 3 ? -4 : 0)", threes(v) == 0)                                               \
    X(broadcast, "sub_group_broadcast((VECTOR)(0, x), 2).y", at(v, 2))                                     \
    X(sum, "sub_group_reduce_add((TYPE)(x == 3))", __builtin_popcountll(threes(v)))                        \
    X(least_before, "sub_group_scan_exclusive_min(x)", fold(v, '<', highest(v), 0, v->lane))               \
    X(greatest_before, "sub_group_scan_exclusive_max(x)", fold(v, '>', lowest(v), 0, v->lane))             \
    X(rotate, "sub_group_rotate(x, -3)", at(v, (v->lane - 3) % v->max_size))                               \
    X(cluster_rotate, "sub_group_clustered_rotate(x, 1, 4)", at(v, (v->lane & ~3U) + ((v->lane + 1) % 4))) \
    X(intel_down, "intel_sub_group_shuffle_down(x, (TYPE)(x + 4), 3)",                                     \
      at(v, (v->lane + 3) % v->max_size) + (v->lane + 3 < v->max_size ? 0 : 4))                            \
    X(intel_up, "intel_sub_group_shuffle_up((TYPE)(x + 4), x, 1)",                                         \
      at(v, (v->lane - 1) % v->max_size) + (v->lane ? 0 : 4))

/* Only the lanes that take a branch evaluate these. */
#define DIVERGENT_CASES(X)                                                                                      \
    X(elect, "sub_group_elect()", v->lane == (unsigned)__builtin_ctzll(v->active))                              \
    X(first, "sub_group_broadcast_first(x)", at(v, __builtin_ctzll(v->active)))                                 \
    X(equal, "sub_group_non_uniform_all_equal(x)", fold(v, '<', 3, 0, v->size) == fold(v, '>', 1, 0, v->size))  \
    X(ballot, "sub_group_ballot(x == 3).y", threes(v) >> 32)                                                    \
    X(own_vote, "sub_group_inverse_ballot(sub_group_ballot(x == 3))", at(v, v->lane) == 3)                      \
    X(rank, "sub_group_ballot_inclusive_scan(sub_group_ballot(x == 3))",                                        \
      __builtin_popcountll(threes(v) & lanes_below(v->lane + 1)))                                               \
    X(last, "sub_group_ballot_find_msb(sub_group_ballot(1))", 63 - __builtin_clzll(v->active))                  \
    X(later, "sub_group_ballot_bit_count(get_sub_group_gt_mask())", v->max_size - v->lane - 1)                  \
    X(shuffle, "sub_group_shuffle(x, (uint)x)", at(v, (unsigned)at(v, v->lane)))                                \
    X(swap, "sub_group_shuffle_xor(x, 2)", at(v, v->lane ^ 2))                                                  \
    X(up, "sub_group_shuffle_up(x, 2)", at(v, v->lane - 2))                                                     \
    X(down, "sub_group_shuffle_down(x, 1)", at(v, v->lane + 1))                                                 \
    X(greatest, "sub_group_non_uniform_reduce_max(x)", fold(v, '>', 0, 0, v->size))                             \
    X(running_sum, "sub_group_non_uniform_scan_inclusive_add(x)", fold(v, '+', 0, 0, v->lane + 1))              \
    X(sum_before, "sub_group_non_uniform_scan_exclusive_add(x)", fold(v, '+', 0, 0, v->lane))                   \
    X(product, "sub_group_clustered_reduce_mul(x, 4)", fold(v, '*', 1, v->lane & ~3U, (v->lane & ~3U) + 4))     \
    X(common_bits, "sub_group_non_uniform_scan_exclusive_and((int)x)", fold(v, '&', -1, 0, v->lane))            \
    X(odd_bits, "sub_group_non_uniform_reduce_xor((ulong)x)", fold(v, '^', 0, 0, v->size))                      \
    X(parity, "sub_group_non_uniform_reduce_logical_xor(x == 3 ? lane + 1 : 0)", __builtin_parityll(threes(v))) \
    X(nan_stays, "isnan(sub_group_non_uniform_reduce_min((float)x * NAN))", 1)                                  \
    X(sign_stays, "signbit(sub_group_non_uniform_reduce_add((float)x * -0.0f))", 1)

#define MODEL(name, source, model)                                      \
    static double model_##name([[maybe_unused]] const struct view *v) { \
        return (double)(model);                                         \
    }
UNIFORM_CASES(MODEL)
DIVERGENT_CASES(MODEL)

#define UNIFORM_ROW(name, source, model) {source, model_##name, false},
#define DIVERGENT_ROW(name, source, model) {source, model_##name, true},
static const struct {
    const char *source;
    double (*model)(const struct view *view);
    bool diverges;
} cases[] = {UNIFORM_CASES(UNIFORM_ROW) DIVERGENT_CASES(DIVERGENT_ROW)};

/* The branch also tests the lane's number, which must not leak into what the inactive lanes compute. */
#define STATEMENT(name, source, model) "*out++ = " source ";\n"
static const char source[] = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                             "__attribute__((intel_reqd_sub_group_size(SIZE))) kernel void run(global double *out) {\n"
                             "    out += ROW * get_global_linear_id();\n"
                             "    TYPE x = *out++;\n"
                             "    bool chosen = *out++;\n"
                             "    uint lane = get_sub_group_local_id();\n" UNIFORM_CASES(STATEMENT) //
    "if (lane >= FIRST && chosen) {\n" DIVERGENT_CASES(STATEMENT) "}}";

struct row {
    double x, chosen, results[HK_COUNT(cases)];
};

struct setting {
    enum type_id type;
    unsigned size, first_lane;
    const char *tier;
    struct range range;
};

/* `members` are the sub-group's rows, by lane. */
static void check_sub_group(const struct setting *setting, struct view view, const struct row *const *members) {
    double x[64];
    uint64_t chosen = 0;
    for (unsigned lane = 0; lane < view.size; lane++) {
        x[lane] = members[lane]->x;
        chosen |= (uint64_t)(members[lane]->chosen != 0 && lane >= setting->first_lane) << lane;
    }
    view.x = x;
    for (size_t i = 0; i < HK_COUNT(cases); i++) {
        view.active = cases[i].diverges ? chosen : lanes_below(view.size);
        for (view.lane = 0; view.lane < view.size; view.lane++) {
            double want = view.active >> view.lane & 1 ? cases[i].model(&view) : -99;
            if (!isnan(want) && members[view.lane]->results[i] != want)
                fail_msg("%s is %g, not %g, in lane %u of %u (%s, size %u, %s)", cases[i].source,
                         members[view.lane]->results[i], want, view.lane, view.size, view.type->name, setting->size,
                         setting->tier);
        }
    }
}

/* The groups lie along dimension 0. */
static void check_group(const struct setting *setting, const struct row *rows, size_t start) {
    const size_t *global = setting->range.global;
    size_t width = HK_MIN(setting->range.local[0], global[0] - start);
    struct view view = {&types[setting->type], setting->size, .group_items = width * global[1] * global[2]};
    for (size_t item = 0; item < view.group_items; view.id++) {
        const struct row *members[64];
        for (view.size = 0; view.size < setting->size && item < view.group_items; item++)
            members[view.size++] = &rows[(item / width * global[0]) + start + (item % width)];
        check_sub_group(setting, view, members);
    }
}

static void check_setting(const struct cl_test *cl, const struct setting *setting) {
    const struct range range = setting->range;
    size_t count = range.global[0] * range.global[1] * range.global[2];
    struct row *rows = test_malloc(count * sizeof *rows);
    unsigned short seed[3] = {setting->size, setting->type, 3};
    for (struct row *row = rows; row < rows + count; row++) {
        row->x = (double)(1 + (nrand48(seed) % 3));
        row->chosen = nrand48(seed) % 3 != 0;
        for (size_t i = 0; i < HK_COUNT(cases); i++)
            row->results[i] = -99;
    }
    char options[160];
    const char *type = types[setting->type].name;
    snprintf(options, sizeof options, "-cl-std=CL3.0 %s -DTYPE=%s -DVECTOR=%s2 -DSIZE=%u -DFIRST=%u -DROW=%zu",
             setting->tier, type, type, setting->size, setting->first_lane, sizeof *rows / sizeof(double));
    launch_on(cl, source, options, range, rows, count * sizeof *rows);
    for (size_t start = 0; start < range.global[0]; start += range.local[0])
        check_group(setting, rows, start);
    test_free(rows);
}

TEST(functions_match_the_model) {
    const struct range whole = {1, .global = {256, 1, 1}, .local = {128, 1, 1}};
    const struct range ragged = {1, .global = {173, 1, 1}, .local = {75, 1, 1}};
    const struct range solid = {3, .global = {12, 3, 5}, .local = {5, 3, 5}};
    const struct setting settings[] = {
        {CHAR, 4, 2, "-hk-quick", ragged},  {HALF, 4, 0, "-hk-hot", solid},      {FLOAT, 8, 4, "-hk-hot", whole},
        {ULONG, 8, 0, "-hk-quick", solid},  {INT, 16, 8, "-hk-hot", whole},      {DOUBLE, 16, 0, "-hk-quick", ragged},
        {SHORT, 32, 1, "-hk-quick", solid}, {UCHAR, 64, 0, "-hk-quick", ragged},
    };
    for (size_t i = 0; i < HK_COUNT(settings); i++)
        check_setting(*state, &settings[i]);
}

/* Lanes leave the loop one by one, and each round counts those that are left. */
TEST(a_divergent_loop_sees_the_remaining_lanes) {
    enum { SIZE = 16, ITEMS = 40 };
    static const char *const tiers[] = {"-hk-quick", "-hk-hot"};
    for (size_t tier = 0; tier < HK_COUNT(tiers); tier++) {
        cl_int data[ITEMS];
        for (int item = 0; item < ITEMS; item++)
            data[item] = item * 7 % 5;
        launch_on(*state,
                  "__attribute__((intel_reqd_sub_group_size(16))) kernel void run(global int *data) {\n"
                  "    int total = 0;\n"
                  "    for (int round = 0; round < data[get_global_id(0)]; round++)\n"
                  "        total += sub_group_non_uniform_reduce_add(1);\n"
                  "    data[get_global_id(0)] = total;\n"
                  "}",
                  tiers[tier], (struct range){1, .global = {ITEMS}, .local = {ITEMS}}, data, sizeof data);
        for (int item = 0; item < ITEMS; item++) {
            int want = 0;
            for (int other = 0; other < ITEMS; other++)
                want += other / SIZE == item / SIZE ? HK_MIN(item * 7 % 5, other * 7 % 5) : 0;
            assert_int_equal(data[item], want);
        }
    }
}

TEST(only_the_source_need_set_what_is_broadcast) {
    enum { SIZE = 8, ITEMS = 3 * SIZE };
    cl_int data[ITEMS + 1] = {};
    launch_on(*state,
              "__attribute__((intel_reqd_sub_group_size(8))) kernel void run(global int *data) {\n"
              "    int ticket;\n"
              "    if (get_sub_group_local_id() == 0)\n"
              "        ticket = atomic_inc(data + get_global_size(0));\n"
              "    data[get_global_id(0)] = sub_group_broadcast(ticket, 0);\n"
              "}",
              NULL, (struct range){1, .global = {ITEMS}, .local = {ITEMS}}, data, sizeof data);
    assert_int_equal(data[ITEMS], ITEMS / SIZE);
    for (int item = 0; item < ITEMS; item++)
        assert_int_equal(data[item], item / SIZE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_match_the_model),
        cmocka_unit_test(a_divergent_loop_sees_the_remaining_lanes),
        cmocka_unit_test(only_the_source_need_set_what_is_broadcast),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
