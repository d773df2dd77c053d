/* The device's transfers, storage and allocations, against the plainest code that does the same. */
#include "core/util.h"
#include "data.h"
#include "device/memory/allocations.h"
#include "device/memory/transfer.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTES = 200 };

/* Where a box lies in a block of memory. */
struct placement {
    size_t start;
    size_t row_pitch;
    size_t slice_pitch;
};

static size_t padding(void) {
    return random_below(2) ? 0 : random_below(40);
}

static struct placement random_placement(struct dev_box extent) {
    size_t row_pitch = extent.row_bytes + padding();
    return (struct placement){random_below(GUARD_BYTES), row_pitch, (row_pitch * extent.rows) + padding()};
}

static size_t row_offset(struct placement at, struct dev_box extent, size_t row) {
    return at.start + (row % extent.rows * at.row_pitch) + (row / extent.rows * at.slice_pitch);
}

static size_t block_size(struct placement at, struct dev_box extent) {
    return at.start + (at.slice_pitch * extent.slices) + GUARD_BYTES;
}

static struct dev_view view_of(unsigned char *block, struct placement at) {
    return (struct dev_view){block + at.start, at.row_pitch, at.slice_pitch};
}

/* A copy if `pattern_size` is 0. */
static void check_transfer(struct dev_box extent, size_t pattern_size, const struct hk_workers *workers) {
    struct placement to = random_placement(extent);
    struct placement from = random_placement(extent);
    size_t size = block_size(to, extent);
    unsigned char *source = random_bytes(block_size(from, extent));
    unsigned char *got = random_bytes(size);
    unsigned char *want = test_malloc(size);
    memcpy(want, got, size);

    struct dev_transfer transfer = {extent, view_of(got, to), view_of(source, from), pattern_size, {0}};
    if (random_below(4))
        memcpy(transfer.pattern, source, pattern_size);
    for (size_t row = 0; row < extent.rows * extent.slices; row++) {
        unsigned char *target = want + row_offset(to, extent, row);
        if (!pattern_size)
            memcpy(target, source + row_offset(from, extent, row), extent.row_bytes);
        for (size_t i = 0; pattern_size && i < extent.row_bytes; i += pattern_size)
            memcpy(target + i, transfer.pattern, pattern_size);
    }
    dev_transfer_run(&transfer, workers);
    assert_true(memcmp(got, want, size) == 0);
    free(source);
    free(got);
    test_free(want);
}

TEST(boxes_change_exactly_their_bytes) {
    for (int round = 0; round < 400; round++) {
        size_t pattern_size = round % 2 ? 0 : (size_t)1 << random_below(8);
        size_t units = 1 + random_below(round % 8 < 2 ? 400 : 9);
        size_t row_bytes = units * (pattern_size ? pattern_size : 1 + random_below(100));
        struct dev_box extent = {row_bytes, 1 + random_below(9), 1 + random_below(4)};
        check_transfer(extent, pattern_size, round % 3 ? &(struct hk_workers){0} : NULL);
    }
}

TEST(transfers_beyond_the_cache_keep_their_edges_and_phase) {
    check_transfer(dev_linear_box((17 << 20) + 13), 0, NULL);
    check_transfer((struct dev_box){5003, 1200, 3}, 0, &(struct hk_workers){0});
    check_transfer(dev_linear_box((33 << 20) + 128), 128, &(struct hk_workers){0});
    check_transfer((struct dev_box){16 * 313, 3500, 2}, 16, &(struct hk_workers){0});
}

TEST(overlap_is_exact_for_interleaved_boxes) {
    int overlaps = 0;
    for (int round = 0; round < 3000; round++) {
        unsigned char block[1024] = {0};
        struct dev_box extent = {1 + random_below(6), 1 + random_below(4), 1 + random_below(3)};
        struct placement a = random_placement(extent);
        struct placement b = random_placement(extent);
        for (size_t row = 0; row < extent.rows * extent.slices; row++)
            memset(block + row_offset(a, extent, row), 1, extent.row_bytes);
        bool shared = false;
        for (size_t row = 0; row < extent.rows * extent.slices; row++)
            shared |= memchr(block + row_offset(b, extent, row), 1, extent.row_bytes) != NULL;
        assert_int_equal(dev_views_overlap(view_of(block, a), view_of(block, b), extent), shared);
        overlaps += shared;
    }
    assert_in_range(overlaps, 100, 2900);
}

TEST(large_blocks_start_at_different_offsets_in_a_page) {
    struct dev_storage blocks[8];
    for (size_t i = 0; i < HK_COUNT(blocks); i++) {
        assert_true(dev_storage_create(&blocks[i], 8 << 20, 0));
        assert_int_equal((uintptr_t)blocks[i].data % DEV_MEMORY_ALIGNMENT, 0);
        for (size_t j = 0; j < i; j++)
            assert_int_not_equal((uintptr_t)blocks[i].data % 4096, (uintptr_t)blocks[j].data % 4096);
    }
    for (size_t i = 0; i < HK_COUNT(blocks); i++)
        dev_storage_destroy(&blocks[i]);
}

TEST(storage_has_any_alignment_and_refuses_absurd_sizes) {
    struct dev_storage block;
    for (size_t alignment = 1; alignment <= 1 << 16; alignment *= 2) {
        for (size_t size = 1; size <= 1 << 20; size *= 1024) {
            assert_true(dev_storage_create(&block, size, alignment));
            assert_int_equal((uintptr_t)block.data % HK_MAX(alignment, DEV_MEMORY_ALIGNMENT), 0);
            memset(block.data, 1, size);
            dev_storage_destroy(&block);
        }
    }
    assert_false(dev_storage_create(&block, SIZE_MAX - 8, 0));
}

TEST(allocations_are_found_from_their_own_bytes_only) {
    enum { COUNT = 200 };
    struct dev_allocations set;
    dev_allocations_init(&set);
    char *bases[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        bases[i] = dev_allocations_add(&set, (struct dev_allocation){.size = i + 2}, 0);
    for (size_t i = 0; i < COUNT; i += 2) {
        assert_false(dev_allocations_remove(&set, bases[i] + 1));
        assert_true(dev_allocations_remove(&set, bases[i]));
    }
    for (size_t i = 0; i < COUNT; i++) {
        struct dev_allocation found;
        assert_false(dev_allocations_find(&set, bases[i] - 1, &found));
        assert_false(dev_allocations_find(&set, bases[i] + i + 2, &found));
        assert_int_equal(dev_allocations_find(&set, bases[i] + i + 1, &found), i % 2);
        if (i % 2)
            assert_ptr_equal(found.base, bases[i]);
    }
    dev_allocations_destroy(&set);
}

TEST(storage_reaches_to_the_next_aligned_address) {
    struct dev_storage all[16];
    for (size_t i = 0; i < HK_COUNT(all); i++) {
        assert_true(dev_storage_create(&all[i], 1 + i, 0));
        assert_true((char *)all[i].data + DEV_MEMORY_ALIGNMENT <= (char *)all[i].block + all[i].block_size);
    }
    for (size_t i = 0; i < HK_COUNT(all); i++)
        dev_storage_destroy(&all[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(storage_reaches_to_the_next_aligned_address),
        cmocka_unit_test(boxes_change_exactly_their_bytes),
        cmocka_unit_test(transfers_beyond_the_cache_keep_their_edges_and_phase),
        cmocka_unit_test(overlap_is_exact_for_interleaved_boxes),
        cmocka_unit_test(large_blocks_start_at_different_offsets_in_a_page),
        cmocka_unit_test(storage_has_any_alignment_and_refuses_absurd_sizes),
        cmocka_unit_test(allocations_are_found_from_their_own_bytes_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
