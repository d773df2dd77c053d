#include "findings/leaks.h"

#include "findings/finding.h"

#include <stdlib.h>
#include <uthash.h>

struct group {
    struct {
        const struct hk_type *type;
        const void *site;
    } key;
    struct hk_leak oldest;
    size_t count;
    uint64_t bytes;
    UT_hash_handle hh;
};

struct census {
    hk_leak_describer *describe;
    struct group *groups;
};

static void add_to_group(struct census *census, const struct hk_type *type, const void *site,
                         const struct hk_leak *leak) {
    const struct group wanted = {.key = {type, site}, .oldest = *leak};
    struct group *group;
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it cannot read a struct as bytes. */
    HASH_FIND(hh, census->groups, &wanted.key, sizeof wanted.key, group);
    if (!group) {
        group = hk_allocated(malloc(sizeof *group));
        *group = wanted;
        HASH_ADD(hh, census->groups, key, sizeof wanted.key, group);
    }
    if (leak->serial < group->oldest.serial)
        group->oldest = *leak;
    group->count++;
    group->bytes += leak->bytes;
}

static void count_object(struct hk_object *object, const struct hk_type *type, void *context) {
    struct census *census = context;
    if (!hk_object_try_ref(object))
        return;
    struct hk_leak leak = {};
    if (hk_object_user_count(object) && census->describe(object, &leak))
        add_to_group(census, type, object->site, &leak);
    hk_object_unref(object);
}

static int by_age(const struct group *a, const struct group *b) {
    return (a->oldest.serial > b->oldest.serial) - (a->oldest.serial < b->oldest.serial);
}

static void report(const struct group *group) {
    struct hk_finding *finding;
    if (!hk_finding_begin(&finding, HK_FAULT, "leak", (struct hk_finding_key){{group->key.type, group->key.site}}))
        return;
    char size[48] = "";
    if (group->bytes)
        snprintf(size, sizeof size, " of %ju bytes%s", (uintmax_t)group->bytes, group->count > 1 ? " in all" : "");
    hk_finding_line(finding, NULL, "%zu %s%s%s %s alive at exit", group->count, group->key.type->name,
                    hk_plural(group->count), size, group->count > 1 ? "are" : "is");
    hk_finding_line(finding, group->key.site, "%s%s was created by %s", group->count > 1 ? "the first, " : "",
                    group->oldest.name, group->oldest.creator);
    hk_finding_end(finding);
}

void hk_report_leaks(hk_leak_describer *describe) {
    struct census census = {describe, NULL};
    hk_registry_walk(count_object, &census);
    HASH_SORT(census.groups, by_age);
    struct group *group = census.groups;
    HASH_CLEAR(hh, census.groups);
    for (struct group *next; group; group = next) {
        next = group->hh.next;
        report(group);
        free(group);
    }
}
