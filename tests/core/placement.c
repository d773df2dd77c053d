#include "core/placement.h"
#include "support.h"

#include <stdio.h>

/* 16 CPUs, numbered as Linux does: the second thread of each core is 8 above the first. */
static const char machine[] = "pack:2 [numa] l3:2 l2:2 core:1 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)";

static struct hk_placement *place(const char *allowed_list, unsigned workers, bool pin, unsigned seed) {
    hwloc_topology_t topology;
    assert_int_equal(hwloc_topology_init(&topology), 0);
    assert_int_equal(hwloc_topology_set_synthetic(topology, machine), 0);
    assert_int_equal(hwloc_topology_load(topology), 0);
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(allowed, allowed_list);
    struct hk_placement *placement =
        hk_placement_create(topology, &(struct hk_placement_request){allowed, workers, pin, seed});
    hwloc_bitmap_free(allowed);
    return placement;
}

static void expect_cpus(struct hk_placement *placement, const char *expected) {
    char text[256];
    int length = 0;
    for (unsigned worker = 0; worker < placement->worker_count; worker++) {
        text[length++] = ' ';
        length += hwloc_bitmap_list_snprintf(text + length, sizeof text - length, placement->worker_cpus[worker]);
    }
    assert_string_equal(text + 1, expected);
    hk_placement_destroy(placement);
}

TEST(workers_that_cover_the_mask_get_a_cpu_each_in_topology_order) {
    expect_cpus(place("0-15", 16, true, 3), "0 8 1 9 2 10 3 11 4 12 5 13 6 14 7 15");
    expect_cpus(place("2,7,10", 3, true, 3), "2 10 7");
}

TEST(other_numbers_of_workers_are_spread_over_cache_domains) {
    expect_cpus(place("0-15", 4, true, 0), "0-1,8-9 2-3,10-11 4-5,12-13 6-7,14-15");
    expect_cpus(place("0-7", 2, true, 0), "0-1 4-5");
    expect_cpus(place("0,1,4", 6, true, 9), "0-1 0-1 0-1 0-1 4 4");
}

TEST(small_pools_of_different_processes_pick_different_domains) {
    expect_cpus(place("0-7", 1, true, 0), "0-1");
    expect_cpus(place("0-7", 1, true, 5), "4-5");
    expect_cpus(place("0-7", 2, true, 7), "2-3 6-7");
}

TEST(unpinned_workers_get_the_whole_mask) {
    expect_cpus(place("0,5", 2, false, 0), "0,5 0,5");
}

TEST(a_mask_outside_the_machine_gives_no_placement) {
    assert_null(place("40-47", 2, true, 0));
    assert_null(place("14-17", 4, true, 0));
}

TEST(a_guest_stands_in_for_a_worker_of_its_own_cpu) {
    for (unsigned workers = 4; workers <= 32; workers *= 2) {
        struct hk_placement *placement = place("0-15", workers, true, workers + 1);
        for (unsigned cpu = 0; cpu < 16; cpu++)
            assert_true(hwloc_bitmap_isset(placement->worker_cpus[placement->worker_of_cpu[cpu]], cpu));
        hk_placement_destroy(placement);
    }
}

TEST(workers_split_by_the_domains_that_they_are_bound_to) {
    const struct hk_workers all = {0, 16};
    struct hk_workers parts[3] = {0};
    struct hk_placement *placement = place("0-15", 16, true, 0);
    assert_int_equal(hk_placement_split(placement, all, HK_DOMAIN_NUMA, parts, 3), 2);
    assert_memory_equal(parts, ((struct hk_workers[]){{0, 8}, {8, 8}, {0, 0}}), sizeof parts);
    assert_int_equal(hk_placement_split(placement, (struct hk_workers){3, 6}, HK_DOMAIN_L3, parts, 3), 3);
    assert_memory_equal(parts, ((struct hk_workers[]){{3, 1}, {4, 4}, {8, 1}}), sizeof parts);
    assert_int_equal(hk_placement_split(placement, all, HK_DOMAIN_L2, NULL, 0), 8);
    assert_int_equal(hk_placement_split(placement, all, HK_DOMAIN_L4, NULL, 0), 0);
    hk_placement_destroy(placement);

    placement = place("0-15", 8, true, 0); /* These float between the L2 caches of an L3. */
    assert_int_equal(hk_placement_split(placement, (struct hk_workers){0, 8}, HK_DOMAIN_L2, NULL, 0), 0);
    hk_placement_destroy(placement);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workers_that_cover_the_mask_get_a_cpu_each_in_topology_order),
        cmocka_unit_test(other_numbers_of_workers_are_spread_over_cache_domains),
        cmocka_unit_test(small_pools_of_different_processes_pick_different_domains),
        cmocka_unit_test(unpinned_workers_get_the_whole_mask),
        cmocka_unit_test(a_mask_outside_the_machine_gives_no_placement),
        cmocka_unit_test(a_guest_stands_in_for_a_worker_of_its_own_cpu),
        cmocka_unit_test(workers_split_by_the_domains_that_they_are_bound_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
