#include "core/cgroup.h"

#include "core/util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct controller {
    const char *name;
    uint64_t (*limit_of)(const char *directory, bool unified);
};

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

static uint64_t cpus_of(const char *directory, bool unified) {
    long long period = 0;
    const long long quota = read_numbers(directory, unified ? "cpu.max" : "cpu.cfs_quota_us", &period);
    if (quota > 0 && !unified)
        period = read_numbers(directory, "cpu.cfs_period_us", NULL);
    return quota > 0 && period > 0 ? hk_div_up(quota, period) : UINT64_MAX;
}

static uint64_t memory_of(const char *directory, bool unified) {
    const long long bytes = read_numbers(directory, unified ? "memory.max" : "memory.limit_in_bytes", NULL);
    return bytes > 0 ? (uint64_t)bytes : UINT64_MAX;
}

/* Going all the way up also serves a container, which sees its own group at the root whatever the path says. */
static uint64_t hierarchy_limit(const char *mount, struct controller controller, const char *group, bool unified) {
    const char *below_root = strcmp(group, "/") != 0 ? group : "";
    char *directory;
    const int length = asprintf(&directory, "%s/%s%s", mount, unified ? "" : controller.name, below_root);
    if (length < 0)
        return UINT64_MAX;
    char *ancestors = directory + length - strlen(below_root);
    uint64_t tightest = controller.limit_of(directory, unified);
    for (char *slash; (slash = strrchr(ancestors, '/'));) {
        *slash = '\0';
        const uint64_t limit = controller.limit_of(directory, unified);
        tightest = HK_MIN(tightest, limit);
    }
    free(directory);
    return tightest;
}

static bool lists(char *names, const char *wanted) {
    for (const char *name; (name = strsep(&names, ","));)
        if (strcmp(name, wanted) == 0)
            return true;
    return false;
}

static uint64_t tightest_limit(struct hk_cgroup cgroup, struct controller controller) {
    FILE *file = fopen(cgroup.membership, "re");
    if (!file)
        return UINT64_MAX;
    uint64_t tightest = UINT64_MAX;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0) { /* ID:CONTROLLERS:GROUP, with no controllers for version 2. */
        char *rest = line;
        strsep(&rest, ":");
        char *names = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        const bool unified = group && !*names;
        if (!group || !(unified || lists(names, controller.name)))
            continue;
        const uint64_t limit = hierarchy_limit(cgroup.mount, controller, group, unified);
        tightest = HK_MIN(tightest, limit);
    }
    free(line);
    fclose(file);
    return tightest;
}

uint64_t hk_cgroup_cpus(struct hk_cgroup cgroup) {
    return tightest_limit(cgroup, (struct controller){"cpu", cpus_of});
}

uint64_t hk_cgroup_memory_bytes(struct hk_cgroup cgroup) {
    return tightest_limit(cgroup, (struct controller){"memory", memory_of});
}
