/* Time against on-chip memory, as SVG. */
#pragma once

#include "space.h"

struct hist_point {
    const struct hist_design *design;
    uint64_t ns;
    unsigned bytes;
    bool is_estimate;
    bool on_front;
};

/* The points are in order of time, and there is at least one. `reading_ns` may be 0. */
void hist_chart_write(const struct hist_point *points, unsigned count, uint64_t reading_ns, FILE *page);
