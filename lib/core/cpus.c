#include "core/cpus.h"

#include "core/env.h"
#include "core/pool.h"
#include "core/util.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void hk_cpus_allowed(struct hk_cpu_mask *mask) {
    struct hk_cpu_mask mine = {0};
    *mask = mine;
    sched_getaffinity(getpid(), sizeof *mask, mask->sets);
    sched_getaffinity(0, sizeof mine, mine.sets);
    CPU_OR_S(sizeof *mask, mask->sets, mask->sets, mine.sets);
}

/* Reads up to two numbers. "max", -1 and a missing file all give something that is not positive. */
static long long read_numbers(const char *directory, const char *name, long long *second) {
    char *path;
    if (asprintf(&path, "%s/%s", directory, name) < 0)
        return 0;
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return 0;
    char line[64];
    char *rest = fgets(line, sizeof line, file);
    fclose(file);
    if (!rest)
        return 0;
    const long long first = strtoll(line, &rest, 10);
    if (second)
        *second = strtoll(rest, NULL, 10);
    return first;
}

static unsigned group_quota(const char *directory, bool unified) {
    long long period = 0;
    const long long quota = read_numbers(directory, unified ? "cpu.max" : "cpu.cfs_quota_us", &period);
    if (quota > 0 && !unified)
        period = read_numbers(directory, "cpu.cfs_period_us", NULL);
    return quota > 0 && period > 0 ? HK_MIN(hk_div_up(quota, period), UINT_MAX) : UINT_MAX;
}

/* Going all the way up also serves a container, which sees its own group at the root whatever the path says. */
static unsigned hierarchy_quota(const char *mount, const char *group, bool unified) {
    char *directory;
    if (asprintf(&directory, "%s%s%s", mount, unified ? "" : "/cpu", strcmp(group, "/") != 0 ? group : "") < 0)
        return UINT_MAX;
    char *below_root = directory + strlen(mount) + (unified ? 0 : strlen("/cpu"));
    unsigned tightest = UINT_MAX;
    for (;;) {
        const unsigned quota = group_quota(directory, unified);
        tightest = HK_MIN(tightest, quota);
        char *slash = strrchr(below_root, '/');
        if (!slash)
            break;
        *slash = '\0';
    }
    free(directory);
    return tightest;
}

static bool lists_cpu(char *controllers) {
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

unsigned hk_cpus_quota(const char *membership, const char *mount) {
    FILE *file = fopen(membership, "re");
    if (!file)
        return UINT_MAX;
    unsigned tightest = UINT_MAX;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0) { /* ID:CONTROLLERS:GROUP, with no controllers for version 2. */
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        if (!group)
            continue;
        const bool unified = !*controllers;
        const unsigned quota = unified || lists_cpu(controllers) ? hierarchy_quota(mount, group, unified) : UINT_MAX;
        tightest = HK_MIN(tightest, quota);
    }
    free(line);
    fclose(file);
    return tightest;
}

static unsigned worker_count;

static void count_workers(void) {
    worker_count = hk_env()->threads;
    if (worker_count)
        return;
    struct hk_cpu_mask mask;
    hk_cpus_allowed(&mask);
    const unsigned allowed = CPU_COUNT_S(sizeof mask, mask.sets);
    const unsigned quota = allowed > 1 ? hk_cpus_quota("/proc/self/cgroup", "/sys/fs/cgroup") : 1;
    const unsigned usable = HK_MIN(HK_MAX(allowed, 1), quota);
    worker_count = HK_MIN(usable, (unsigned)HK_MAX_WORKERS);
}

unsigned hk_pool_size(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_workers);
    return worker_count;
}
