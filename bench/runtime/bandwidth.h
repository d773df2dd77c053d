/* What the machine's memory can do without a runtime: the yardstick for transfers and memory-bound kernels. */
#pragma once

#include <stddef.h>

struct traffic {
    size_t bytes; /* Written. */
    bool copies;  /* As many are read. */
};

/* The copy that a kernel is measured against, if it reads and writes so many bytes in all. */
#define MOVES(total) {(total) / 2, true}

/* The least time that any of a few plain methods takes, on all allowed CPUs at once. */
double bandwidth_seconds(struct traffic traffic, int rounds);
