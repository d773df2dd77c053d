/* The designs that a command line names, with words such as NUM_HIST=4, SIMD=4,16 or NUM_WORK_ITEMS=8..64. */
#pragma once

#include "space.h"

struct hist_selection {
    const struct hist_space *space;
    uint32_t excluded[HIST_MAX_KNOBS]; /* A bit for each choice. */
    const struct hist_design *first;
    bool has_range; /* Some word names several values. */
};

/* Without a `space_name`, takes the first space that has all the knobs. Returns NULL if some design matches,
 * else the reason, from malloc. */
char *hist_select(struct hist_selection *selection, const char *space_name, char *const *words, unsigned word_count);

bool hist_selection_has(const struct hist_selection *selection, const struct hist_design *design);
