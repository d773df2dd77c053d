#include "core/cgroup.h"
#include "support.h"

#include <stdio.h>

#define NONE UINT64_MAX

static void expect_limits(const char *membership, uint64_t cpus, uint64_t memory_bytes) {
    FILE *file = tmpfile();
    if (!file) {
        fail();
        return;
    }
    fputs(membership, file);
    fflush(file);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    const struct hk_cgroup cgroup = {path, "cgroup"};
    assert_int_equal(hk_cgroup_cpus(cgroup), cpus);
    assert_int_equal(hk_cgroup_memory_bytes(cgroup), memory_bytes);
    fclose(file);
}

TEST(the_tightest_limit_of_a_group_and_its_ancestors_counts) {
    expect_limits("0::/\n", NONE, NONE);
    expect_limits("0::/limited\n", 3, 8000000000);
    expect_limits("0::/limited/looser\n", 3, 8000000000);
    expect_limits("0::/limited/tighter", 1, 4096);
}

TEST(version_1_has_a_hierarchy_for_each_controller) {
    expect_limits("3:cpuset:/limited\n2:cpu,cpuacct:/job\n0::/\n", 2, NONE);
    expect_limits("4:memory:/job/step\n", NONE, 65536);
    expect_limits("2:cpu:/path/known/only/to/the/host\n", 6, NONE);
}

TEST(a_membership_that_cannot_be_read_sets_no_limit) {
    expect_limits("nonsense\n", NONE, NONE);
    assert_int_equal(hk_cgroup_cpus((struct hk_cgroup){"missing", "cgroup"}), NONE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_limit_of_a_group_and_its_ancestors_counts),
        cmocka_unit_test(version_1_has_a_hierarchy_for_each_controller),
        cmocka_unit_test(a_membership_that_cannot_be_read_sets_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
