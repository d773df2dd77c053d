/* The limits that the process's control group and its ancestors set, in version 1 or 2. Each function gives the
 * tightest, or UINT64_MAX if there is none. */
#pragma once

#include <stdint.h>

struct hk_cgroup {
    const char *membership;
    const char *mount;
};

#define HK_OWN_CGROUP ((struct hk_cgroup){"/proc/self/cgroup", "/sys/fs/cgroup"})

/* The quota of time, rounded up to whole CPUs. */
uint64_t hk_cgroup_cpus(struct hk_cgroup cgroup);

uint64_t hk_cgroup_memory_bytes(struct hk_cgroup cgroup);
