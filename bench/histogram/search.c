/* The guided search starts at random, and then works in short rounds. Half of a round is neighbours of the best
 * designs. The rest is what a Parzen estimator favours (Bergstra et al., "Algorithms for hyper-parameter optimization",
 * 2011): designs whose values are commoner among the fast results than among the others. */
#include "search.h"

#include "cli/tool.h"
#include "random.h"

#include <math.h>
#include <stdlib.h>

enum { ROUND = 8, MAX_RANDOM_START = 64, FAST_SHARE = 6, MAX_FAST = 24 };

struct ranked {
    double rank; /* Lowest first. */
    const struct hist_design *design;
};

struct ranking {
    struct ranked *entries;
    unsigned count;
};

static int compare_ranked(const void *left, const void *right) {
    const struct ranked *a = left;
    const struct ranked *b = right;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank) : (int)a->design->id - (int)b->design->id;
}

static void sort(struct ranking ranking) {
    qsort(ranking.entries, ranking.count, sizeof *ranking.entries, compare_ranked);
}

/* The candidates with or without a result, in order of time. */
static struct ranking gather(const struct hist_search *search, bool tried) {
    struct ranking ranking = {.entries = hk_allocated(calloc(search->candidate_count + 1, sizeof(struct ranked)))};
    for (unsigned i = 0; i < search->candidate_count; i++) {
        const unsigned id = search->candidates[i];
        const struct hist_result *result = &search->results->by_id[id];
        if ((result->status != HIST_UNTRIED) == tried)
            ranking.entries[ranking.count++] =
                (struct ranked){result->ns ? (double)result->ns : INFINITY, &search->results->space->designs[id]};
    }
    sort(ranking);
    return ranking;
}

unsigned hist_search_spent(const struct hist_search *search) {
    unsigned spent = 0;
    for (unsigned i = 0; i < search->candidate_count; i++)
        spent += search->results->by_id[search->candidates[i]].status != HIST_UNTRIED;
    return spent;
}

/* Between 0 and 1, and always the same for the same arguments. */
static double chance(uint64_t seed, unsigned round, const struct hist_design *design) {
    uint64_t state = hist_random(&seed) + ((uint64_t)round << 32) + design->id;
    return ldexp((double)(hist_random(&state) >> 12) + 0.5, -52);
}

/* The logarithm of how much commoner each value is among the fast. */
struct model {
    double merits[HIST_MAX_KNOBS][HIST_MAX_VALUES];
};

static struct model fit(const struct hist_space *space, struct ranking tried, unsigned fast_count) {
    unsigned counts[2][HIST_MAX_KNOBS][HIST_MAX_VALUES] = {};
    for (unsigned i = 0; i < tried.count; i++)
        for (unsigned knob = 0; knob < space->knob_count; knob++)
            counts[i < fast_count][knob][tried.entries[i].design->choices[knob]]++;

    /* Each value starts with one trial's worth of the common rate, so that an untried one is neutral. */
    const double rate = (double)fast_count / tried.count;
    struct model model = {};
    for (unsigned knob = 0; knob < space->knob_count; knob++) {
        for (unsigned choice = 0; choice < HIST_MAX_VALUES; choice++) {
            const unsigned fast = counts[true][knob][choice];
            model.merits[knob][choice] = log((fast + rate) / (fast + counts[false][knob][choice] + 1) / rate);
        }
    }
    return model;
}

static double merit_of(const struct model *model, const struct hist_design *design) {
    double merit = 0;
    for (unsigned knob = 0; knob < design->space->knob_count; knob++)
        merit += model->merits[knob][design->choices[knob]];
    return merit;
}

static unsigned distance(const struct hist_design *a, const struct hist_design *b) {
    unsigned differences = 0;
    for (unsigned knob = 0; knob < a->space->knob_count; knob++)
        differences += a->choices[knob] != b->choices[knob];
    return differences;
}

/* Low near the best designs. Two changes to the best are as far as one change to the third. */
static double remoteness(struct ranking tried, unsigned fast_count, const struct hist_design *design) {
    double least = INFINITY;
    for (unsigned i = 0; i < fast_count; i++)
        least = fmin(least, distance(tried.entries[i].design, design) + (0.5 * i));
    return least;
}

/* Moves the `count` most promising designs to the front. */
static void rank_by_promise(const struct hist_search *search, struct ranking open, unsigned count) {
    const struct ranking tried = gather(search, true);
    const unsigned fast_count = HK_MIN(hk_div_up(tried.count, FAST_SHARE), MAX_FAST);
    const struct model model = fit(search->results->space, tried, fast_count);

    /* With Gumbel noise, taking the highest draws each design in proportion to e to the power of its merit. */
    for (struct ranked *entry = open.entries; entry < open.entries + open.count; entry++)
        entry->rank = log(-log(chance(search->seed, tried.count, entry->design))) - merit_of(&model, entry->design);
    sort(open);

    /* Among equally near designs, the order of merit stays. */
    const struct ranking rest = {open.entries + (count / 2), open.count - (count / 2)};
    for (unsigned i = 0; i < rest.count; i++)
        rest.entries[i].rank = (2 * remoteness(tried, fast_count, rest.entries[i].design)) + ((double)i / rest.count);
    sort(rest);
    free(tried.entries);
}

unsigned hist_search_propose(const struct hist_search *search, struct hist_design *designs, unsigned room) {
    const unsigned spent = hist_search_spent(search);
    if (spent >= search->budget)
        return 0;
    const struct ranking open = gather(search, false);
    unsigned count = HK_MIN(HK_MIN(room, open.count), search->budget - spent);
    const unsigned random_start = HK_MIN(hk_div_up(search->budget, 4), MAX_RANDOM_START);

    if (search->strategy == HIST_GUIDED && spent >= random_start) {
        count = HK_MIN(count, ROUND);
        rank_by_promise(search, open, count);
    } else if (search->strategy == HIST_FULL) {
        for (struct ranked *entry = open.entries; entry < open.entries + open.count; entry++)
            entry->rank = entry->design != search->opener;
        sort(open);
    } else {
        count = search->strategy == HIST_GUIDED ? HK_MIN(count, random_start - spent) : count;
        for (struct ranked *entry = open.entries; entry < open.entries + open.count; entry++)
            entry->rank = chance(search->seed, 0, entry->design);
        sort(open);
    }
    for (unsigned i = 0; i < count; i++)
        designs[i] = *open.entries[i].design;
    free(open.entries);
    return count;
}
