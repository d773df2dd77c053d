/* Which designs to try next. A search has no state but the results so far, so a sweep resumes it as it is. */
#pragma once

#include "result.h"

enum hist_strategy { HIST_FULL, HIST_RANDOM, HIST_GUIDED };

struct hist_search {
    enum hist_strategy strategy;
    uint64_t seed;
    const struct hist_results *results;
    const unsigned *candidates; /* IDs. */
    unsigned candidate_count;
    unsigned budget;                  /* How many of them may have a result. */
    const struct hist_design *opener; /* A candidate with which a full search starts, or NULL. */
};

/* How many candidates have a result. */
unsigned hist_search_spent(const struct hist_search *search);

/* Writes up to `room` designs, and returns how many: 0 when the search is over. */
unsigned hist_search_propose(const struct hist_search *search, struct hist_design *designs, unsigned room);
