/* What the checker keeps while one launch runs. */
#pragma once

#include "check/check.h"
#include "cli/tool.h"
#include "compiler/image.h"
#include "findings/finding.h"

#include <pthread.h>
#include <stdlib.h>

#define CHK_NEW(type, count) ((type *)hk_allocated(calloc((count) ? (count) : 1, sizeof(type))))

extern struct chk_options chk_options;

#define CHK_DECLARE_CALL(name) kc_check_##name##_fn chk_##name;
KC_CHECK_CALLS(CHK_DECLARE_CALL)

/* What the site alone does not tell. */
enum chk_problem {
    CHK_AS_THE_SITE_SAYS,
    CHK_RACE,
    CHK_BARRIERS_DIFFER,
    CHK_FENCES_DIFFER,
    CHK_EVENTS_DIFFER,
    CHK_UNSET_COPIED,
    CHK_COPY_DIFFERS,
    CHK_COPY_SKIPPED,
    CHK_NOT_AWAITED,
    CHK_NO_SUCH_EVENT,
};

struct chk_side {
    uint32_t site;
    bool is_group; /* An asynchronous copy. The id is that of the group's first work-item. */
    uint64_t id[3];
};

struct chk_event {
    enum chk_problem problem;
    struct chk_side sides[2]; /* A race or a disagreement has two, the later first. A copy's second is its wait. */
    struct kc_check_object object;
    uint64_t value, limit;
};

/* The repeats of an event, and the one of the earliest work-item. */
struct chk_fault {
    enum chk_problem problem;
    uint32_t other_site;
    struct chk_event first;
    _Atomic uint64_t rank, count;
    uint64_t reported_count;
    struct chk_fault *next;
};

/* Memory that a launch reaches only through a stored pointer. Its number is its address, with CHK_OTHER_BIT. */
struct chk_other {
    struct kc_check_object object;
    struct chk_watch *watch; /* NULL unless it is watched for races. */
};

static constexpr uint64_t CHK_OTHER_BIT = UINT64_C(1) << 63;

static inline const struct chk_other *chk_other_of(uint64_t number) {
    return (const struct chk_other *)(number ^ CHK_OTHER_BIT);
}

struct chk_launch {
    struct dev_checked_launch what;
    const struct kc_check_site *sites;
    const struct kc_check_place *places;
    const struct kc_check_variable *variables;
    const char *strings;
    size_t site_count, object_count;
    uint64_t start_ns;
    void *note;

    struct kc_check_object *objects; /* Each worker has a copy, with its own shadows of local memory. */
    unsigned char *zeros;
    bool reaches_host; /* An argument points to memory that is not OpenCL's. */
    struct chk_shared_races *races;
    _Atomic(struct chk_fault *) *faults; /* A list for each site. */

    pthread_mutex_t lock;
    struct chk_worker *idle_workers;
    void *others; /* A tree of struct chk_other. */
    struct chk_launch *prev, *next;
};

/* What one thread needs to run groups. */
struct chk_worker {
    struct chk_launch *launch;
    struct chk_worker *next;
    const struct dev_checked_call *call;
    uint64_t group;
    bool group_diverged;
    bool awaits_dissenter; /* The group has split among barriers, and only `divergence` is known yet. */
    struct chk_side divergence;
    uint64_t divergence_value;
    struct chk_races *races;
    struct chk_copies *copies;
    struct chk_pointers *pointers;
    struct kc_check_state state;
};

static inline struct chk_worker *chk_worker_of(struct kc_check_state *state) {
    return HK_CONTAINER_OF(state, struct chk_worker, state);
}

static inline const void *chk_table_list(const struct kc_check_table *table, enum kc_check_list list) {
    return (const char *)table + table->lists[list].offset;
}

static inline struct dev_extent chk_extent_of(const struct kc_check_object *object) {
    return (struct dev_extent){.start = object->start, .size = object->size};
}

/* For a tree of extents that do not overlap, in which a key finds the one that it does. */
static inline int chk_compare_extents(struct dev_extent a, struct dev_extent b) {
    return dev_extents_overlap(a, b) ? 0 : (a.start > b.start) - (a.start < b.start);
}

static inline bool chk_site_writes(const struct kc_check_site *site) {
    return site->kind == KC_SITE_WRITE || site->kind == KC_SITE_ATOMIC_WRITE || site->kind == KC_SITE_ARRAY_WRITE ||
           site->kind == KC_SITE_IMAGE_WRITE || site->kind == KC_SITE_COPY_WRITE;
}

static inline bool chk_site_is_atomic(const struct kc_check_site *site) {
    return site->kind == KC_SITE_ATOMIC_READ || site->kind == KC_SITE_ATOMIC_WRITE;
}

static inline bool chk_fits(uint64_t offset, uint64_t size, uint64_t room) {
    return offset <= room && size <= room - offset;
}

/* launch.c */
struct chk_launch *chk_launch_begin(const struct dev_checked_launch *what);
void chk_launch_run(struct chk_launch *launch, const struct dev_checked_call *call);
void chk_launch_end(struct chk_launch *launch);
/* Whether the kernel has a way to write through this argument. */
bool chk_may_write(const struct chk_launch *launch, size_t argument);
/* The group's size, which may be short at an edge, and the global id of its first work-item. */
void chk_group_box(const struct chk_worker *worker, uint64_t group, uint64_t size[3], uint64_t origin[3]);
enum { CHK_WHOLE_GROUP = KC_MAX_GROUP_ITEMS }; /* In place of a local linear id. */
struct chk_side chk_side_of(const struct chk_worker *worker, uint32_t site, uint64_t group, uint32_t item);

/* faults.c */
void chk_faults_open(struct chk_launch *launch);
void chk_faults_add(struct chk_launch *launch, const struct chk_event *event);
/* Prints them. */
void chk_faults_close(struct chk_launch *launch);

/* report.c. `count` is 0 if more may follow. */
void chk_report(const struct chk_launch *launch, const struct chk_event *event, uint64_t count);

/* memory.c: the device's hooks, and what they have learnt. */
void chk_memory_created(struct dev_extent memory, bool is_unset);
void chk_memory_destroyed(const void *start);
void chk_memory_transferred(const struct dev_transfer *transfer, const bool objects[2]);
void chk_memory_mapped(const void *object, struct dev_extent memory, bool for_writing);
/* The allocation around an address; empty if there is none. */
struct dev_extent chk_memory_find(uintptr_t address);
/* The same for whatever memory the process may read and write. */
struct dev_extent chk_memory_find_host(uintptr_t address);
/* NULL if all of it is known to be set. */
unsigned char *chk_memory_shadow(struct dev_extent memory);
/* What stands in for the shadow of such memory. It lasts as long as the process. */
unsigned char *chk_memory_blank_shadow(uint64_t size);
/* Pages that cost nothing until they are touched. */
void *chk_map_zeros(size_t bytes);

/* maps.c */
void chk_maps_add(const void *object, struct dev_extent memory, bool for_writing);
/* All of the object's, if `start` is NULL. */
void chk_maps_remove(const void *object, const void *start);
/* `user` is a phrase, and `key` tells its repeats. */
void chk_maps_check_use(struct dev_extent memory, bool writes, const char *user, struct hk_finding_key key);
void chk_maps_check_launch(const struct chk_launch *launch);

/* pointers.c */
struct kc_check_object chk_object(const struct chk_worker *worker, uint64_t number);
void chk_pointers_destroy(struct chk_pointers *pointers);
void chk_others_destroy(struct chk_launch *launch);

/* pixels.c. NULL unless the object is an image. */
const struct kc_image *chk_image_of(const struct chk_launch *launch, uint64_t object);

/* races.c */
void chk_races_open(struct chk_launch *launch);
void chk_races_close(struct chk_launch *launch);
void chk_races_begin_group(struct chk_worker *worker);
void chk_races_destroy(struct chk_worker *worker);

/* copies.c */
void chk_copies_end_group(struct chk_worker *worker);
void chk_copies_destroy(struct chk_copies *copies);

/* counts.c */
void chk_print_counts(const struct chk_launch *launch);
