/* What the host has mapped, and the uses of memory that clash with it. */
#include "check/launch.h"
#include "check/spans.h"

#include <search.h>

struct map {
    struct chk_span span;
    const void *object;
    uint64_t number; /* Tells equal maps apart. */
    bool for_writing;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *by_object;
static struct chk_span *by_address[2]; /* Those for reading, and those for writing. */
static uint64_t last_number;

/* A key matches any number if its own is 0, and likewise any start. */
static int compare_maps(const void *key, const void *member) {
    const struct map *a = key;
    const struct map *b = member;
    if (a->object != b->object)
        return (uintptr_t)a->object < (uintptr_t)b->object ? -1 : 1;
    if (a->span.start && a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    return a->number ? (a->number > b->number) - (a->number < b->number) : 0;
}

void chk_maps_add(const void *object, struct dev_extent memory, bool for_writing) {
    struct map *map = CHK_NEW(struct map, 1);
    pthread_mutex_lock(&lock);
    *map = (struct map){{.start = memory.start, .end = memory.start + memory.size}, object, ++last_number, for_writing};
    hk_allocated(tsearch(map, &by_object, compare_maps));
    chk_spans_add(&by_address[for_writing], &map->span);
    pthread_mutex_unlock(&lock);
}

void chk_maps_remove(const void *object, const void *start) {
    const struct map key = {.span.start = (uintptr_t)start, .object = object};
    pthread_mutex_lock(&lock);
    for (struct map **node; (node = (struct map **)tfind(&key, &by_object, compare_maps));) {
        struct map *map = *node;
        tdelete(map, &by_object, compare_maps);
        chk_spans_remove(&by_address[map->for_writing], &map->span);
        free(map);
        if (start)
            break;
    }
    pthread_mutex_unlock(&lock);
}

/* A copy, since another thread may unmap it; without an object if there is none. */
static struct map find_clash(struct dev_extent memory, bool writes) {
    pthread_mutex_lock(&lock);
    const struct chk_span *span = chk_spans_find(by_address[true], memory.start, memory.start + memory.size);
    if (!span && writes)
        span = chk_spans_find(by_address[false], memory.start, memory.start + memory.size);
    const struct map clash = span ? *HK_CONTAINER_OF(span, struct map, span) : (struct map){};
    pthread_mutex_unlock(&lock);
    return clash;
}

void chk_maps_check_use(struct dev_extent memory, bool writes, const char *user, struct hk_finding_key key) {
    const struct map clash = find_clash(memory, writes);
    struct hk_finding *finding;
    if (!clash.object || !hk_finding_begin(&finding, HK_FAULT, "mapped-buffer", key))
        return;
    const size_t size = clash.span.end - clash.span.start;
    hk_finding_line(finding, NULL, "%s while the host has it mapped for %s", user,
                    clash.for_writing ? "writing" : "reading");
    hk_finding_line(finding, NULL, "the map is of %zu byte%s at %p, of cl_mem %p", size, hk_plural(size),
                    (void *)clash.span.start, clash.object);
    hk_finding_end(finding);
}

void chk_maps_check_launch(const struct chk_launch *launch) {
    const struct dev_kernel *kernel = launch->what.kernel;
    for (size_t i = 0; i < kernel->info->arg_count; i++) {
        if (!launch->objects[i].start)
            continue;
        bool writes = chk_may_write(launch, i);
        char user[256];
        (void)snprintf(user, sizeof user, "kernel '%s' %s argument %zu ('%s')", kernel->name,
                       writes ? "may write" : "is given", i, launch->strings + launch->variables[i].name);
        chk_maps_check_use(chk_extent_of(&launch->objects[i]), writes, user,
                           (struct hk_finding_key){{&kernel->args[i]}});
    }
}
