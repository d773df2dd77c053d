/* How ranges are cut into groups and tiles. */
#include "device/shape.h"

#include "core/util.h"
#include "scratch.h"

#include <stdlib.h>

static const struct kc_code_info code = {.step_extent = {16, 2, 1}, .lanes = 16, .rows = 2};

static void random_range(unsigned *seed, uint64_t size[3]) {
    int dimensions = 1 + (rand_r(seed) % 3);
    for (int dim = 0; dim < 3; dim++) {
        int bits = rand_r(seed) % (24 / dimensions);
        size[dim] = dim < dimensions ? 1 + (rand_r(seed) % (2 << bits)) : 1;
    }
}

static uint64_t count_boxes(const uint64_t size[3], const uint64_t box[3]) {
    return hk_div_up(size[0], box[0]) * hk_div_up(size[1], box[1]) * hk_div_up(size[2], box[2]);
}

TEST(a_chosen_group_is_legal) {
    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        uint64_t size[3];
        uint64_t group[3];
        random_range(&seed, size);
        bool must_divide = round % 2;
        dev_shape_choose_group(size, must_divide, group);
        assert_in_range(group[0] * group[1] * group[2], 1, KC_MAX_GROUP_ITEMS);
        for (int dim = 0; dim < 3; dim++)
            assert_true(must_divide ? size[dim] % group[dim] == 0 : group[dim] <= size[dim]);
    }
}

TEST(a_prime_range_still_fills_vectors_if_groups_may_be_ragged) {
    uint64_t group[3];
    dev_shape_choose_group((uint64_t[]){1000003, 1, 1}, false, group);
    assert_int_equal(group[0], 256);
}

TEST(tiles_are_whole_steps_and_enough_for_every_worker) {
    unsigned seed = 2;
    for (int round = 0; round < 20000; round++) {
        uint64_t size[3];
        uint64_t tile[3];
        random_range(&seed, size);
        uint64_t needed = 1 + (rand_r(&seed) % 256);
        dev_shape_choose_tile(size, &code, 4 * needed, needed, tile);
        for (int dim = 0; dim < 3; dim++) {
            assert_in_range(tile[dim], 1, size[dim]);
            assert_true(tile[dim] == size[dim] || tile[dim] % code.step_extent[dim] == 0);
        }
        uint64_t steps = count_boxes(size, (uint64_t[]){16, 2, 1});
        assert_true(count_boxes(size, tile) >= HK_MIN(needed, steps));
    }
}

TEST(tiles_are_long_in_the_first_dimension) {
    static const struct {
        uint64_t size[3], tile[3];
    } cases[] = {
        {{1000000, 1, 1}, {31232, 1, 1}}, {{1000, 1000, 1}, {1000, 24, 1}}, {{100000, 16, 1}, {6208, 8, 1}},
        {{64, 64, 640}, {64, 64, 20}},    {{100, 1, 1}, {16, 1, 1}},
    };
    for (size_t i = 0; i < HK_COUNT(cases); i++) {
        uint64_t tile[3];
        dev_shape_choose_tile(cases[i].size, &code, 32, 8, tile);
        assert_memory_equal(tile, cases[i].tile, sizeof tile);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chosen_group_is_legal),
        cmocka_unit_test(a_prime_range_still_fills_vectors_if_groups_may_be_ragged),
        cmocka_unit_test(tiles_are_whole_steps_and_enough_for_every_worker),
        cmocka_unit_test(tiles_are_long_in_the_first_dimension),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
