/* The run-time side of the kernel checks, for a tool to link. It prints findings through findings/finding.h.
 *
 *     set_checker(chk_start(&(struct chk_options){.data_races = true}));
 *
 * where set_checker is clrt's CLRT_SET_CHECKER. A launch's findings are printed before its event completes. */
#pragma once

#include "device/checker.h"

/* For the tool's table of kinds. The second is for one whose kernels can meet a map. */
// clang-format off
#define CHK_KINDS                                                                                       \
    {"invalid-read", "A kernel reads outside a buffer, array or image, or reads write-only memory."},   \
    {"invalid-write", "A kernel writes outside a buffer, array or image, or writes read-only memory."}, \
    {"misaligned", "A kernel accesses memory through a pointer that is not aligned to its type."},      \
    {"barrier-divergence", "The work-items of a group do not all come to the same barrier."},           \
    {"trap", "A work-item traps, or comes to code that is marked unreachable."},                        \
    {"async-copy", "The work-items of a group disagree on an asynchronous copy, or do not await it."},  \
    {"data-race", "Two work-items access the same bytes, one of them writing, in no defined order."},   \
    {"uninitialized", "A value that was never set decides a branch or an address, or becomes output."}
#define CHK_MAP_KIND {"mapped-buffer", "A command uses a memory object that the host has mapped."}
// clang-format on

struct chk_options {
    bool data_races;
    bool uniform_writes;     /* Writes of one same value race too. Needs `data_races`. */
    bool uninitialized;      /* A buffer that is created without contents then reads as zeros, and as never set. */
    bool instruction_counts; /* Printed on stdout after each launch, following its printf output. */
    bool quick;              /* Run only the first and the last group of each launch. */
    bool at_once;            /* Print a finding when it happens, without a count, and then call chk_found(). */
    size_t max_reports;      /* 0: no limit. */
    /* Optional. The first sees each launch before it runs. If it returns a note, the second gets that afterwards. */
    void *(*before_launch)(const struct dev_checked_launch *launch);
    void (*after_launch)(const struct dev_checked_launch *launch, void *note);
};

/* Call it once. */
const struct dev_checker *chk_start(const struct chk_options *options);

/* Prints what the launches that are still running have found, for a tool that is about to give up on them. */
void chk_flush(void);

/* Does nothing. A debugger that stops here has the kernel's frames above it. */
[[gnu::visibility("default")]] void chk_found(void);
