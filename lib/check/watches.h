/* The memory in which races.c keeps earlier accesses: a cell for each piece of what may be written. */
#pragma once

#include "check/launch.h"

enum { CHK_RECORDS = 3, CHK_ITEM_BITS = 13 };
static_assert(CHK_WHOLE_GROUP < 1 << CHK_ITEM_BITS && KC_MAX_CHECK_SITES <= 1 << (32 - CHK_ITEM_BITS));

struct chk_record {
    uint32_t group; /* Plus 1; 0 if the record is empty. */
    uint32_t time : 31;
    uint32_t wavers : 1; /* It also stands for a write of another value, made at the same time. */
    uint32_t item : CHK_ITEM_BITS;
    uint32_t site : 32 - CHK_ITEM_BITS;
};

struct chk_cell {
    struct chk_record records[CHK_RECORDS];
};

/* Arguments that overlap share their cells. */
struct chk_watch {
    struct chk_cell *cells;
    uint64_t bias;      /* The offset of the object within what the cells cover. */
    size_t owned_bytes; /* Of the cells; 0 if another watch frees them. */
    unsigned shift;
    enum kc_fence fence;
};

/* These two give a watch for each of the launch's objects. The first has cells for global memory, and sets
 * KC_OBJECT_WATCHED. The second shares those, and adds its own for local memory. */
struct chk_watch *chk_watch_launch(struct chk_launch *launch);
struct chk_watch *chk_watch_worker(const struct chk_launch *launch, const struct chk_watch *shared);
void chk_watches_free(struct chk_watch *watches, size_t count, bool of_worker);

/* For global memory that is none of those objects. */
struct chk_watch *chk_watch_create(const struct chk_launch *launch, uint64_t size);
void chk_watch_destroy(struct chk_watch *watch);
