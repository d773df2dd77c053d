/* Which CPUs the process may use, and how much of their time. Needs no topology. */
#pragma once

#include <sched.h>

enum { HK_MAX_CPUS = 8192 };

struct hk_cpu_mask {
    cpu_set_t sets[HK_MAX_CPUS / CPU_SETSIZE]; /* For the CPU_*_S macros. */
};

/* The affinity of the main thread joined with the caller's, since applications often pin one of the two. */
void hk_cpus_allowed(struct hk_cpu_mask *mask);

/* The tightest CPU quota on the process's control group or an ancestor, rounded up to whole CPUs; UINT_MAX if none.
 * `membership` is a file like /proc/self/cgroup, and `mount` a directory like /sys/fs/cgroup. */
unsigned hk_cpus_quota(const char *membership, const char *mount);
