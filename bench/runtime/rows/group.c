/* No result depends on the sub-group size, which is each runtime's own choice. */
#include "row.h"

enum { COUNT = 1 << 19, GROUP = 128 };

static void sums(const union value *arg) {
    for (int i = 0; i < COUNT; i++)
        arg[0].i32[i / GROUP] = arg[1].i32[i] + (i % GROUP ? arg[0].i32[i / GROUP] : 0);
}

static void positives_before(const union value *arg) {
    for (int i = 0; i < COUNT; i++)
        arg[0].i32[i] = i % GROUP ? arg[0].i32[i - 1] + (arg[1].i32[i - 1] > 0) : 0;
}

#define OVER_GROUPS(outputs)                                         \
    .options = "-cl-std=CL3.0", .global = {COUNT}, .local = {GROUP}, \
    .args = {OUT(I32, outputs), IN(I32, COUNT, -99, 99)}
#define COLLECTIVES "__opencl_c_work_group_collective_functions"

static const struct row rows[] = {
    {"group_sum", .needs = COLLECTIVES, OVER_GROUPS(COUNT / GROUP), .reference = sums},
    {"group_scan", .needs = COLLECTIVES, OVER_GROUPS(COUNT), .reference = positives_before},
    {"sub_group_sum", .needs = "__opencl_c_subgroups", OVER_GROUPS(COUNT / GROUP), .reference = sums},
    {"sub_group_scan", .needs = "__opencl_c_subgroups", OVER_GROUPS(COUNT), .reference = positives_before},
    {"shuffle_sum", .needs = "cl_khr_subgroup_shuffle", OVER_GROUPS(COUNT / GROUP), .reference = sums},
};
DEFINE_CLASS(group, KERNEL_CLASS);
