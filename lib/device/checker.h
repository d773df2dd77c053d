/* The hooks by which a tool checks kernels and the use of memory. A process that installs none pays one test for each.
 */
#pragma once

#include "compiler/check_abi.h"
#include "device/launch.h"
#include "device/loader.h"
#include "device/memory/transfer.h"

/* All of it lasts until the launch ends. */
struct dev_checked_launch {
    const struct dev_kernel *kernel;
    const struct dev_range *range;
    bool names_local_size; /* Else the device has chosen any that the range has. */
    const unsigned char *args;
    const struct dev_extent *extents;
    const struct kc_check_table *table;
    struct dev_symbols variables; /* Those that the program's kernels share. */
};

/* One call of a kernel's entry function. */
struct dev_checked_call {
    kc_entry_fn *entry;
    const struct kc_launch *grid;
    void *arena, *local_args;
    uint64_t first_group, end_group;
    struct dev_symbols constants; /* The code's own. */
};

/* Any thread may call these. */
struct dev_checker {
    uint32_t variant_flags;
    bool needs_groups; /* Groups must be the application's, even if the kernel cannot tell. */
    /* One of KC_CHECK_CALLS by its symbol, or NULL. */
    void *(*import)(const char *symbol);

    struct chk_launch *(*begin)(const struct dev_checked_launch *launch);
    void (*run)(struct chk_launch *launch, const struct dev_checked_call *call);
    void (*end)(struct chk_launch *launch);

    /* `is_unset`: the host can fill it only through commands, and has not yet. */
    void (*created)(struct dev_extent memory, bool is_unset);
    void (*destroyed)(const void *start);
    /* As commands run. `objects` tells whether the destination and the source are those of memory objects. */
    void (*transferred)(const struct dev_transfer *transfer, const bool objects[2]);
    void (*mapped)(const void *object, struct dev_extent memory, bool for_writing);
    /* `start` is NULL for all of the object's maps. */
    void (*unmapped)(const void *object, const void *start);
};

/* Set once, before any program or memory object exists. */
extern const struct dev_checker *dev_checker;
