/* Which variant a launch gets. Time is charged by hand, so that nothing depends on the clock. */
#include "device/launch.h"

#include "device/host.h"
#include "scratch.h"

#include <stdlib.h>
#include <string.h>

enum { ITEMS = 1000 };
#define AN_HOUR_NS UINT64_C(3600000000000)

static const char source[] =
    "kernel void shift(global int *out, global const int *in, int step) {\n"
    "    size_t i = get_global_id(0);\n"
    "    int sum = in[i] + get_local_id(0);\n"
    "    out[i] = 0;\n"
    "    out[i] = sum + in[i] + i * step;\n"
    "}\n"
    "kernel void spin(global int *out, global const int *in, int step) {\n"
    "    size_t i = get_global_id(0);\n"
    "    for (int n = 0; n < in[i]; n++)\n"
    "        out[i] = out[i] * 3u + step;\n"
    "}\n"
    "#define HALVE(name, start) kernel void name(global int *out, global const int *in, int step) {"
    "    local int shared;"
    "    int rounds = 0;"
    "    for (int left = start; left; left /= 2)"
    "        rounds++;"
    "    out[get_global_id(0)] += rounds;"
    "}\n"
    "HALVE(halve, in[get_global_id(0)]) HALVE(halve_shared, in[get_global_id(0)] + atomic_inc(&shared))\n"
    "#define CENSUS(name, rounds) kernel void name(global int *out, global const uchar *in, int step) {"
    "    float x = get_global_id(0);"
    "    for (int n = 0; n < rounds; n++)"
    "        x = x * x * 0.1f + 0.5f;"
    "    for (int n = 0, length = in[0] * 999; n < length; n++)"
    "        atomic_add(out + in[get_global_id(0) * 4 + n], (int)x);"
    "}\n"
    "CENSUS(census, 0) CENSUS(census_after_sums, 999)\n"
    "#define TALLY(name, extra) kernel void name(global int *out, global const int *in, int step) {"
    "    int table[99999];"
    "    for (int n = 0; n < 99; n++)"
    "        table[n] = n + step;"
    "    local int shared[1000];"
    "    shared[get_global_id(0)] = table[in[get_global_id(0)] % 99];"
    "    barrier(CLK_LOCAL_MEM_FENCE);"
    "    out[get_global_id(0)] = shared[get_global_id(0)] + extra;"
    "}\n"
    "TALLY(tally, 0) TALLY(tally_by_size, get_local_size(0))\n"
    "kernel void churn(global uint *out, global const int *in, int step) {\n"
    "    uint hash = get_global_id(0) + get_group_id(0);\n"
    "    for (int n = 0; n < 999; n++)\n"
    "        hash = hash * hash + step;\n"
    "    out[get_global_id(0)] = hash;\n"
    "}\n"
    "typedef struct { float scale; int bias; long stride[2]; int2 size; } layout;\n"
    "kernel void place(global int *out, int4 steps, layout at) {\n"
    "    int i = get_global_id(0);\n"
    "    at.bias += i;\n"
    "    out[i] = i * steps.z + steps.w + i * at.stride[1] + i % at.size.y + at.bias + (int)at.scale;\n"
    "}\n"
    "#define CUBE(type) kernel void cube_##type(global type *out, global const type *in, int step) {"
    "    type x = in[get_global_id(0)];"
    "    out[get_global_id(0)] = x * x * x;"
    "}\n"
    "CUBE(int) CUBE(int4) CUBE(char16)\n";

struct subject {
    struct dev_program *program;
    struct dev_args args;
    struct dev_variants *variants;
    int in[2 * ITEMS];
    int out[2 * ITEMS];
};

struct shift {
    int step;
    uint64_t group;
    uint64_t offset;
    bool in_place;
    bool huge;
};

static struct subject *open_subject(const char *name, const char *options) {
    struct subject *subject = test_calloc(1, sizeof *subject);
    char *log;
    const struct kc_source request = {.text = source, .size = strlen(source), .options = options, .executable = true};
    assert_int_equal(dev_program_compile(&request, &subject->program, &log), DEV_OK);
    free(log);
    assert_true(dev_args_init(&subject->args, dev_program_find_kernel(subject->program, name)));
    subject->variants = &subject->args.kernel->variants;
    return subject;
}

static void close_subject(struct subject *subject) {
    dev_args_destroy(&subject->args);
    dev_program_unref(subject->program);
    test_free(subject);
}

static struct dev_launch prepare(struct subject *subject, struct shift shift) {
    for (int i = 0; i < 2 * ITEMS; i++)
        subject->in[i] = subject->out[i] = i;
    int *out = subject->out;
    int *in = shift.in_place ? out : subject->in;
    struct dev_extent in_extent = {.start = (uintptr_t)in, .size = sizeof subject->in};
    dev_args_set_memory(&subject->args, 0, &out,
                        (struct dev_extent){.start = (uintptr_t)out, .size = sizeof subject->out});
    dev_args_set_memory(&subject->args, 1, &in, shift.huge ? DEV_EXTENT_UNKNOWN : in_extent);
    dev_args_set_value(&subject->args, 2, &shift.step);
    const struct dev_range range = {1, {shift.offset}, {ITEMS, 1, 1}, {shift.group, 1, 1}};
    struct dev_launch launch;
    char *reason = NULL;
    assert_int_equal(dev_launch_init(&launch, &subject->args, &range, &reason), DEV_OK);
    return launch;
}

/* Checks the result, and returns the variant that was chosen when the launch was made. */
static const struct kc_variant *run_shift(struct subject *subject, struct shift shift) {
    struct dev_launch launch = prepare(subject, shift);
    assert_int_equal(dev_launch_run(&launch, &(struct hk_workers){0}), DEV_OK);
    for (uint64_t i = 0; i < 2 * ITEMS; i++) {
        bool inside = i >= shift.offset && i < shift.offset + ITEMS;
        uint64_t shifted = i + ((i - shift.offset) % shift.group) + (shift.in_place ? 0 : i) + (i * shift.step);
        assert_int_equal(subject->out[i], inside ? shifted : i);
    }
    return &launch.code->variant;
}

static uint32_t fixed_words(const struct kc_variant *variant) {
    return variant->known_word_count - __builtin_popcount(variant->open_words);
}

static const struct kc_variant *heat(struct subject *subject, struct shift shift) {
    run_shift(subject, shift);
    dev_variants_charge(subject->variants, AN_HOUR_NS);
    run_shift(subject, shift);
    return run_shift(subject, shift);
}

TEST(one_quick_variant_serves_different_launches) {
    struct subject *subject = open_subject("shift", NULL);
    const struct kc_variant *first = run_shift(subject, (struct shift){.step = 1, .group = 100});
    assert_int_equal(first->flags, KC_SMALL_IDS | KC_SMALL_BUFFERS);
    assert_ptr_equal(run_shift(subject, (struct shift){.step = 2, .group = 7, .offset = 5, .in_place = true}), first);
    assert_int_equal(run_shift(subject, (struct shift){.group = 7, .huge = true})->flags, KC_SMALL_IDS);
    assert_int_equal(subject->variants->hot.count, 0);
    close_subject(subject);
}

TEST(a_hot_variant_serves_only_launches_that_keep_its_promises) {
    struct subject *subject = open_subject("shift", NULL);
    const struct kc_variant *hot = heat(subject, (struct shift){.step = 9, .group = 100});
    assert_int_equal(hot->flags,
                     KC_HOT | KC_SMALL_IDS | KC_SMALL_BUFFERS | KC_DISJOINT_BUFFERS | KC_WHOLE_GROUPS | KC_ZERO_OFFSET);
    assert_int_equal(hot->local_size[0], 100);
    assert_int_equal(fixed_words(hot), 1);
    assert_int_equal(hot->known_words[0].value, 9);

    const struct shift others[] = {
        {.step = 8, .group = 100},
        {.step = 9, .group = 125},
        {.step = 9, .group = 100, .offset = 1},
        {.step = 9, .group = 100, .in_place = true},
        {.step = 9, .group = 100, .huge = true},
    };
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        assert_ptr_not_equal(run_shift(subject, others[i]), hot);
    assert_ptr_equal(run_shift(subject, (struct shift){.step = 9, .group = 100}), hot);
    close_subject(subject);
}

TEST(an_integer_that_changes_is_not_fixed_again) {
    struct subject *subject = open_subject("shift", "-hk-hot");
    for (int step = 0; step < 20; step++)
        assert_int_equal(fixed_words(run_shift(subject, (struct shift){.step = step, .group = 8})), step == 0);
    assert_int_equal(subject->variants->hot.count, 2);
    assert_int_equal(subject->variants->base.count, 0);
    close_subject(subject);
}

struct placement {
    int32_t steps[4];
    struct {
        float scale;
        int32_t bias;
        int64_t stride[2];
        int32_t size[2];
    } at;
};

static const struct kc_variant *run_place(struct subject *subject, struct placement place) {
    int *out = subject->out;
    dev_args_set_memory(&subject->args, 0, &out,
                        (struct dev_extent){.start = (uintptr_t)out, .size = sizeof subject->out});
    dev_args_set_value(&subject->args, 1, place.steps);
    dev_args_set_value(&subject->args, 2, &place.at);
    struct dev_launch launch;
    char *reason = NULL;
    assert_int_equal(
        dev_launch_init(&launch, &subject->args, &(struct dev_range){1, .global_size = {ITEMS, 1, 1}}, &reason),
        DEV_OK);
    assert_int_equal(dev_launch_run(&launch, &(struct hk_workers){0}), DEV_OK);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(out[i], (i * place.steps[2]) + place.steps[3] + (i * place.at.stride[1]) +
                                     (i % place.at.size[1]) + place.at.bias + i + (int)place.at.scale);
    return &launch.code->variant;
}

TEST(strides_in_vectors_and_structures_are_fixed) {
    struct subject *subject = open_subject("place", "-hk-hot");
    const struct kc_variant *first = run_place(subject, (struct placement){{1, 2, 3, 4}, {5, 6, {7, 8}, {9, 10}}});
    assert_int_equal(fixed_words(first), 4);
    assert_ptr_equal(run_place(subject, (struct placement){{0, 0, 3, 0}, {0, 0, {0, 8}, {0, 10}}}), first);
    assert_ptr_not_equal(run_place(subject, (struct placement){{1, 2, 0, 4}, {5, 6, {7, 8}, {9, 10}}}), first);
    assert_ptr_not_equal(run_place(subject, (struct placement){{1, 2, 3, 4}, {5, 6, {7, 0}, {9, 10}}}), first);
    assert_ptr_not_equal(run_place(subject, (struct placement){{1, 2, 3, 4}, {5, 6, {7, 8}, {9, 77}}}), first);
    close_subject(subject);
}

TEST(an_integer_that_is_only_added_is_not_fixed) {
    struct subject *subject = open_subject("spin", "-hk-hot");
    for (int step = 0; step < 3; step++)
        assert_int_equal(fixed_words(&prepare(subject, (struct shift){.step = step, .group = 8}).code->variant), 0);
    assert_int_equal(subject->variants->hot.count, 1);
    close_subject(subject);
}

TEST(variants_are_bounded_and_the_last_is_general) {
    struct subject *subject = open_subject("shift", "-hk-hot -hk-lanes=1");
    for (uint64_t group = 1; group < 40; group++) {
        const struct kc_variant *variant = run_shift(subject, (struct shift){.group = group});
        assert_int_equal(variant->local_size[0], group < DEV_MAX_VARIANTS ? group : 0);
        assert_int_equal(variant->lanes, 1);
    }
    assert_int_equal(subject->variants->hot.count, DEV_MAX_VARIANTS);
    assert_true(run_shift(subject, (struct shift){.group = 3, .huge = true})->flags & KC_HOT);
    close_subject(subject);
}

/* Returns how many hot variants two local sizes have taken. */
static unsigned run_tallies(const char *name, bool adds_size) {
    struct subject *subject = open_subject(name, "-hk-hot");
    for (uint64_t group = 2; group <= 100; group += 98) {
        struct dev_launch launch = prepare(subject, (struct shift){.step = 5, .group = group});
        assert_int_equal(dev_launch_run(&launch, NULL), DEV_OK);
        for (int i = 0; i < ITEMS; i++)
            assert_int_equal(subject->out[i], (i % 99) + 5 + (adds_size ? group : 0));
    }
    unsigned count = subject->variants->hot.count;
    close_subject(subject);
    return count;
}

TEST(code_of_one_lane_serves_every_local_size_unless_it_asks) {
    assert_int_equal(run_tallies("tally", false), 1);
    assert_int_equal(run_tallies("tally_by_size", true), 2);
}

TEST(one_lane_for_want_of_room_does_not_serve_larger_groups) {
    struct subject *subject = open_subject("churn", "-hk-hot");
    assert_int_equal(prepare(subject, (struct shift){.group = 1}).code->info.lanes, 1);
    assert_true(prepare(subject, (struct shift){.group = 100}).code->info.lanes > 1);
    close_subject(subject);
}

static unsigned quick_lanes(const char *name) {
    struct subject *subject = open_subject(name, "-hk-quick");
    unsigned lanes = prepare(subject, (struct shift){.group = 100}).code->info.lanes;
    close_subject(subject);
    return lanes;
}

TEST(quick_code_leaves_vector_types_whole) {
    assert_true(quick_lanes("cube_int") > 1);
    assert_int_equal(quick_lanes("cube_int4"), 1);
    assert_int_equal(quick_lanes("cube_char16"), 1);
}

TEST(hk_quick_never_makes_a_hot_variant) {
    struct subject *subject = open_subject("shift", "-hk-quick");
    assert_false(heat(subject, (struct shift){.group = 10})->flags & KC_HOT);
    close_subject(subject);
}

TEST(a_hot_variant_in_the_cache_is_used_from_the_first_launch) {
    const struct shift shift = {.step = 3, .group = 50};
    struct subject *subject = open_subject("shift", NULL);
    heat(subject, shift);
    close_subject(subject);

    subject = open_subject("shift", NULL);
    assert_true(run_shift(subject, shift)->flags & KC_HOT);
    assert_int_equal(subject->variants->base.count, 0);
    close_subject(subject);
}

TEST(a_cached_variant_serves_other_values_only_of_integers_that_it_ignores) {
    for (int changes = 0; changes < 2; changes++) {
        const struct shift shift = {.step = 1, .group = 8, .offset = changes};
        struct subject *subject = open_subject("spin", NULL);
        prepare(subject, (struct shift){.step = 1 - changes, .group = 8});
        struct dev_launch launch = prepare(subject, shift);
        dev_variants_charge(subject->variants, AN_HOUR_NS);
        assert_int_equal(dev_launch_run(&launch, NULL), DEV_OK);
        close_subject(subject);

        subject = open_subject("spin", NULL);
        assert_true(prepare(subject, (struct shift){7, shift.group, .offset = shift.offset}).code->variant.flags &
                    KC_HOT);
        close_subject(subject);
    }
    for (int step = 1; step <= 2; step++) {
        struct subject *subject = open_subject("shift", "-hk-hot");
        assert_int_equal(run_shift(subject, (struct shift){.step = step, .group = 8})->known_words[0].value, step);
        close_subject(subject);
    }
}

TEST(a_cached_variant_takes_over_when_its_open_argument_changes) {
    for (int warm = 0; warm < 2; warm++) {
        struct subject *subject = open_subject("shift", NULL);
        run_shift(subject, (struct shift){.step = 3, .group = 50});
        subject->variants->due_ns = AN_HOUR_NS;
        run_shift(subject, (struct shift){.step = 4, .group = 50});
        assert_int_equal(subject->variants->hot.count, warm);
        assert_true(subject->variants->due_ns > 0); /* Or every brief launch would look on disk. */
        heat(subject, (struct shift){.step = 5, .group = 50});
        close_subject(subject);
    }
}

TEST(a_hot_variant_takes_over_in_the_middle_of_a_launch) {
    for (int alone = 0; alone < 2; alone++) {
        struct subject *subject = open_subject("spin", NULL);
        struct dev_launch launch = prepare(subject, (struct shift){.step = alone, .group = 1});
        assert_int_equal(dev_launch_cost_ns(&launch), 0);
        assert_int_equal(launch.code->variant.local_size[0], 0);
        launch.code->compile_ns = 1;
        subject->variants->due_ns = 1;
        assert_int_equal(dev_launch_run(&launch, alone ? NULL : &(struct hk_workers){0}), DEV_OK);
        assert_int_equal(subject->variants->hot.count, 1);
        for (unsigned i = 0; i < ITEMS; i++) {
            unsigned wanted = i;
            for (unsigned n = 0; n < i; n++)
                wanted = (wanted * 3) + alone;
            assert_int_equal((unsigned)subject->out[i], wanted);
        }
        close_subject(subject);
    }
}

TEST(each_item_runs_once_whoever_wins_the_contest) {
    for (enum dev_side winner = DEV_FAVOURITE; winner <= DEV_UNDECIDED; winner++) {
        struct subject *subject = open_subject("halve", "-hk-hot");
        struct dev_launch launch = prepare(subject, (struct shift){.group = 1});
        struct dev_code *code = launch.code;
        assert_true(code->info.lanes > 1);
        assert_int_equal(code->rival->info.lanes, 1);
        code->contest.winner = winner;
        assert_int_equal(dev_launch_run(&launch, &(struct hk_workers){0}), DEV_OK);
        assert_int_equal(code->contest.tallies[DEV_RIVAL].pieces > 0, winner == DEV_UNDECIDED);
        for (int i = 1; i < ITEMS; i++)
            assert_int_equal(subject->out[i], i + 32 - __builtin_clz(i));
        close_subject(subject);
    }
}

TEST(a_counting_loop_takes_lanes_away_only_if_little_else_gains_from_them) {
    for (int sums = 0; sums < 2; sums++) {
        struct subject *subject = open_subject(sums ? "census_after_sums" : "census", "-hk-hot");
        const struct dev_code *code = prepare(subject, (struct shift){.group = 100}).code;
        assert_int_equal(code->info.lanes > 1, sums);
        assert_int_equal(code->rival != NULL, sums);
        close_subject(subject);
    }
}

TEST(local_memory_and_forced_lanes_rule_out_a_rival) {
    for (int forced = 0; forced < 2; forced++) {
        struct subject *subject =
            forced ? open_subject("halve", "-hk-hot -hk-lanes=8") : open_subject("halve_shared", "-hk-hot");
        struct dev_launch launch = prepare(subject, (struct shift){.group = 100});
        assert_true(launch.code->info.lanes > 1);
        assert_null(launch.code->rival);
        close_subject(subject);
    }
}

/* The launch is not run, so its memory need not exist. */
static uint32_t promises(struct subject *subject, uint64_t items, size_t bytes, size_t distance) {
    const void *nowhere = NULL;
    for (uint32_t i = 0; i < 2; i++)
        dev_args_set_memory(&subject->args, i, &nowhere, (struct dev_extent){.start = i * distance, .size = bytes});
    struct dev_launch launch;
    char *reason = NULL;
    const struct dev_range range = {.work_dim = 1, .global_size = {items, 1, 1}};
    assert_int_equal(dev_launch_init(&launch, &subject->args, &range, &reason), DEV_OK);
    return launch.code->variant.flags;
}

TEST(buffers_that_share_one_byte_are_not_disjoint) {
    struct subject *subject = open_subject("spin", "-hk-hot");
    assert_true(promises(subject, ITEMS, 4096, 4096) & KC_DISJOINT_BUFFERS);
    assert_false(promises(subject, ITEMS, 4096, 4095) & KC_DISJOINT_BUFFERS);
    assert_false(promises(subject, ITEMS, 4096, 4) & KC_DISJOINT_BUFFERS);
    close_subject(subject);
}

static bool streams(struct subject *subject, uint64_t items, size_t bytes) {
    return promises(subject, items, bytes, bytes) & KC_EXCEEDS_CACHE;
}

TEST(launches_that_exceed_the_cache_have_their_own_variant) {
    uint64_t cache = dev_host_cache_bytes();
    struct subject *subject = open_subject("spin", "-hk-hot");
    assert_false(streams(subject, cache, cache / 4));
    assert_true(streams(subject, cache, cache));
    assert_false(streams(subject, cache, cache / 4));
    assert_false(streams(subject, ITEMS, cache));
    close_subject(subject);
}

TEST(launches_on_large_buffers_have_their_own_variant) {
    enum { MANY = 1 << 12, SMALL = 1 << 19, LARGE = 1 << 21 };
    struct subject *subject = open_subject("spin", "-hk-hot");
    assert_false(promises(subject, MANY, SMALL, SMALL) & KC_LARGE_BUFFERS);
    assert_true(promises(subject, MANY, LARGE, LARGE) & KC_LARGE_BUFFERS);
    assert_false(promises(subject, MANY, SMALL, SMALL) & KC_LARGE_BUFFERS);
    close_subject(subject);
}

TEST(a_launch_that_would_compile_has_no_known_cost) {
    struct subject *subject = open_subject("shift", NULL);
    struct dev_launch launch = prepare(subject, (struct shift){.group = 100});
    assert_true(dev_launch_cost_ns(&launch) > 0);
    dev_variants_charge(subject->variants, AN_HOUR_NS);
    assert_int_equal(dev_launch_cost_ns(&launch), 0);
    close_subject(subject);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(one_quick_variant_serves_different_launches),
        IN_SCRATCH(a_hot_variant_serves_only_launches_that_keep_its_promises),
        IN_SCRATCH(an_integer_that_changes_is_not_fixed_again),
        IN_SCRATCH(strides_in_vectors_and_structures_are_fixed),
        IN_SCRATCH(an_integer_that_is_only_added_is_not_fixed),
        IN_SCRATCH(variants_are_bounded_and_the_last_is_general),
        IN_SCRATCH(code_of_one_lane_serves_every_local_size_unless_it_asks),
        IN_SCRATCH(one_lane_for_want_of_room_does_not_serve_larger_groups),
        IN_SCRATCH(quick_code_leaves_vector_types_whole),
        IN_SCRATCH(hk_quick_never_makes_a_hot_variant),
        IN_SCRATCH(a_hot_variant_in_the_cache_is_used_from_the_first_launch),
        IN_SCRATCH(a_cached_variant_serves_other_values_only_of_integers_that_it_ignores),
        IN_SCRATCH(a_cached_variant_takes_over_when_its_open_argument_changes),
        IN_SCRATCH(a_hot_variant_takes_over_in_the_middle_of_a_launch),
        IN_SCRATCH(each_item_runs_once_whoever_wins_the_contest),
        IN_SCRATCH(a_counting_loop_takes_lanes_away_only_if_little_else_gains_from_them),
        IN_SCRATCH(local_memory_and_forced_lanes_rule_out_a_rival),
        IN_SCRATCH(buffers_that_share_one_byte_are_not_disjoint),
        IN_SCRATCH(launches_that_exceed_the_cache_have_their_own_variant),
        IN_SCRATCH(launches_on_large_buffers_have_their_own_variant),
        IN_SCRATCH(a_launch_that_would_compile_has_no_known_cost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
