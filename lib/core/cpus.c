#include "core/cpus.h"

#include "core/cgroup.h"
#include "core/env.h"
#include "core/pool.h"
#include "core/util.h"

#include <pthread.h>
#include <unistd.h>

void hk_cpus_allowed(struct hk_cpu_mask *mask) {
    struct hk_cpu_mask mine = {0};
    *mask = mine;
    sched_getaffinity(getpid(), sizeof *mask, mask->sets);
    sched_getaffinity(0, sizeof mine, mine.sets);
    CPU_OR_S(sizeof *mask, mask->sets, mask->sets, mine.sets);
}

static unsigned worker_count;

static void count_workers(void) {
    worker_count = hk_env()->threads;
    if (worker_count)
        return;
    struct hk_cpu_mask mask;
    hk_cpus_allowed(&mask);
    const unsigned allowed = CPU_COUNT_S(sizeof mask, mask.sets);
    const uint64_t quota = allowed > 1 ? hk_cgroup_cpus(HK_OWN_CGROUP) : 1;
    const unsigned usable = HK_MIN(HK_MAX(allowed, 1), quota);
    worker_count = HK_MIN(usable, (unsigned)HK_MAX_WORKERS);
}

unsigned hk_pool_size(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_workers);
    return worker_count;
}
