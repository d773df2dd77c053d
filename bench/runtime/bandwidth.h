/* What the machine's memory can do without a runtime: the yardstick for transfers. */
#pragma once

#include <stddef.h>

struct traffic {
    size_t bytes; /* Written. */
    bool copies;  /* As many are read. */
};

/* The least time that any of a few plain methods takes, on all allowed CPUs at once. */
double bandwidth_seconds(struct traffic traffic, int rounds);
