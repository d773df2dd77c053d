/* Which CPUs the process may use. Needs no topology. */
#pragma once

#include <sched.h>

enum { HK_MAX_CPUS = 8192 };

struct hk_cpu_mask {
    cpu_set_t sets[HK_MAX_CPUS / CPU_SETSIZE]; /* For the CPU_*_S macros. */
};

/* The affinity of the main thread joined with the caller's, since applications often pin one of the two. */
void hk_cpus_allowed(struct hk_cpu_mask *mask);
