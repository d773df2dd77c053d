#include "commands.h"
#include "known.h"
#include "progress.h"
#include "store.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

enum {
    NONE = -1,
    DEFAULT_BUDGET_SHARE = 10,
    LEAST_TELLING_INPUT = 16 << 20, /* Below this, the cost of a launch may decide the winner. */
    BATCH_UNDER_TIME_LIMIT = 16,    /* A batch's builds cannot be interrupted. */
};

struct sweep {
    const struct hist_options *options;
    struct hist_selection selection;
    struct hist_input input;
    struct hist_worker worker;  /* Unused in a replay. */
    struct hist_store recorded; /* What a replay reads. */
    struct hist_store store;

    /* Of the selected designs that are the same on the device, the first is a candidate and the rest are its twins. */
    unsigned *candidates;
    int *next_twin;
    struct hist_search search;

    struct hist_progress progress;
    uint64_t best_ns;
    uint64_t deadline_ns;
};

static uint64_t time_reading(void *worker) {
    return hist_worker_time_reading(worker);
}

static void open_source_of_results(struct sweep *sweep) {
    const struct hist_options *options = sweep->options;
    if (options->replay) {
        if (!hist_store_load(&sweep->recorded, options->replay))
            exit(HK_EXIT_ERROR);
        sweep->store.conditions = sweep->recorded.conditions;
        struct hist_options adjusted = *options;
        adjusted.space = options->space ? options->space : sweep->recorded.conditions.space->name;
        sweep->selection = hist_options_select(&adjusted);
        if (sweep->selection.space != sweep->recorded.conditions.space)
            errx(HK_EXIT_ERROR, "%s is of another space: %s", options->replay, sweep->recorded.conditions.space->name);
        return;
    }
    sweep->selection = hist_options_select(options);
    hist_options_open_input(options, sweep->selection.space->default_input_size, &sweep->input);
    sweep->worker = hist_options_start_worker(options, &sweep->input);
    sweep->store.conditions = hist_conditions_of(sweep->selection.space, &sweep->worker.device, &sweep->input);
}

static bool is_wanted(const struct sweep *sweep, const struct hist_design *design) {
    return hist_selection_has(&sweep->selection, design) &&
           (!sweep->options->replay || sweep->recorded.results.by_id[design->id].status != HIST_UNTRIED);
}

/* Returns the number of candidates. */
static unsigned find_twins(struct sweep *sweep) {
    const struct hist_space *space = sweep->selection.space;
    struct family {
        struct hist_identity identity;
        unsigned last;
        UT_hash_handle hh;
    } *families = hk_allocated(calloc(space->design_count, sizeof *families)), *table = NULL, *family;
    sweep->candidates = hk_allocated(calloc(space->design_count, sizeof *sweep->candidates));
    sweep->next_twin = hk_allocated(calloc(space->design_count, sizeof *sweep->next_twin));
    unsigned count = 0;
    for (unsigned id = 0; id < space->design_count; id++) {
        sweep->next_twin[id] = NONE;
        if (!is_wanted(sweep, &space->designs[id]))
            continue;
        const struct hist_identity identity =
            hist_device_identify(&sweep->store.conditions.device, &space->designs[id]);
        HASH_FIND(hh, table, &identity, sizeof identity, family);
        if (family) {
            sweep->next_twin[family->last] = id;
        } else {
            family = &families[count];
            family->identity = identity;
            HASH_ADD(hh, table, identity, sizeof identity, family);
            sweep->candidates[count++] = id;
        }
        family->last = id;
    }
    HASH_CLEAR(hh, table);
    free(families);
    return count;
}

/* The candidate for the best design known for the device, whose time lets slow designs be abandoned from the start. */
static const struct hist_design *find_opener(const struct sweep *sweep) {
    const struct hist_space *space = sweep->selection.space;
    const struct hist_design *known = hist_known_design(&sweep->worker.device, space);
    for (unsigned i = 0; i < sweep->search.candidate_count; i++)
        for (int id = sweep->search.candidates[i]; id != NONE; id = sweep->next_twin[id])
            if (&space->designs[id] == known)
                return &space->designs[sweep->search.candidates[i]];
    return NULL;
}

/* A part is a stretch of the candidates, since neighbours share programs. The parts share the budget likewise. */
static void plan_search(struct sweep *sweep) {
    const struct hist_options *options = sweep->options;
    const uint64_t count = find_twins(sweep);
    uint64_t budget = HK_MIN(options->budget, count);
    if (options->budget == HIST_UNSET && options->strategy != HIST_FULL)
        budget = hk_div_up(count, DEFAULT_BUDGET_SHARE);
    const uint64_t begin = count * options->shard.index / options->shard.count;
    const uint64_t end = count * (options->shard.index + 1) / options->shard.count;
    sweep->search = (struct hist_search){
        .strategy = options->strategy,
        .seed = options->search_seed,
        .results = &sweep->store.results,
        .candidates = sweep->candidates + begin,
        .candidate_count = end - begin,
        .budget = count ? (budget * end / count) - (budget * begin / count) : 0,
    };
    sweep->search.opener = options->replay ? NULL : find_opener(sweep);
}

/* Gives the result to the candidate and to each of its twins that has none. */
static void share(struct sweep *sweep, unsigned candidate, struct hist_result result) {
    for (int id = candidate; id != NONE; id = sweep->next_twin[id])
        if (sweep->store.results.by_id[id].status == HIST_UNTRIED)
            hist_store_add(&sweep->store, id, &result);
}

/* An earlier sweep may have been killed among twins, or have selected only some of them. */
static void complete_families(struct sweep *sweep) {
    for (unsigned i = 0; i < sweep->search.candidate_count; i++) {
        int id = sweep->search.candidates[i];
        while (id != NONE && sweep->store.results.by_id[id].status == HIST_UNTRIED)
            id = sweep->next_twin[id];
        if (id != NONE)
            share(sweep, sweep->search.candidates[i], sweep->store.results.by_id[id]);
    }
}

static bool has_time(const struct sweep *sweep) {
    return !sweep->deadline_ns || hk_now_ns() < sweep->deadline_ns;
}

static bool take_result(void *context, const struct hist_design *design, const struct hist_result *result,
                        [[maybe_unused]] const uint64_t bins[HIST_BINS]) {
    struct sweep *sweep = context;
    share(sweep, design->id, *result);
    if (result->status == HIST_CORRECT && (!sweep->best_ns || result->ns < sweep->best_ns))
        sweep->best_ns = result->ns;
    if (result->status > HIST_UNFIT) {
        hist_progress_clear(&sweep->progress);
        hist_print_failure(design, result);
    }
    hist_progress_step(&sweep->progress, hist_gb_per_s(sweep->store.conditions.input_size, sweep->best_ns));
    return has_time(sweep);
}

static void search(struct sweep *sweep) {
    const struct hist_options *options = sweep->options;
    const struct hist_design *best = hist_results_best(&sweep->store.results);
    sweep->best_ns = best ? sweep->store.results.by_id[best->id].ns : 0;
    sweep->deadline_ns = options->seconds > 0 ? hk_now_ns() + (uint64_t)(options->seconds * 1e9) : 0;
    sweep->progress = hist_progress_start(hist_search_spent(&sweep->search), sweep->search.budget);

    struct hist_design designs[HIST_MAX_BATCH];
    const unsigned room = sweep->deadline_ns ? BATCH_UNDER_TIME_LIMIT : HIST_MAX_BATCH;
    for (unsigned count; (count = hist_search_propose(&sweep->search, designs, room));) {
        if (options->replay)
            for (unsigned i = 0; i < count; i++)
                take_result(sweep, &designs[i], &sweep->recorded.results.by_id[designs[i].id], NULL);
        else
            hist_worker_try(&sweep->worker, (struct hist_batch){designs, count, sweep->best_ns, take_result, sweep});
        hist_store_sync(&sweep->store);
        if (!has_time(sweep))
            break;
    }
    hist_progress_clear(&sweep->progress);
}

/* The winner becomes what `run` uses, if it beats the present choice on this input. It is timed afresh, since the
 * shortest of thousands of times owes something to luck. */
static void challenge_known_design(struct sweep *sweep) {
    const struct hist_design *best = hist_results_best(&sweep->store.results);
    const struct hist_design *known = hist_known_design(&sweep->worker.device, NULL);
    if (!best || best == known)
        return;
    const struct hist_result holder = hist_worker_try_one(&sweep->worker, known).result;
    const struct hist_result challenger = hist_worker_try_one(&sweep->worker, best).result;
    if (challenger.status == HIST_CORRECT && (holder.status != HIST_CORRECT || challenger.ns < holder.ns))
        hist_known_remember(&sweep->worker.device, best);
}

/* Covers the designs of this part, whenever they were tried. Returns the exit status. */
static int summarise(const struct sweep *sweep) {
    const struct hist_results *results = &sweep->store.results;
    unsigned counts[HIST_STATUS_COUNT] = {};
    unsigned total = 0;
    for (unsigned i = 0; i < sweep->search.candidate_count; i++)
        for (int id = sweep->search.candidates[i]; id != NONE; id = sweep->next_twin[id], total++)
            counts[results->by_id[id].status]++;
    const unsigned tried = total - counts[HIST_UNTRIED];
    printf("%u of %u design%s, %u of them distinct on %s", tried, total, hk_plural(total),
           hist_search_spent(&sweep->search), sweep->store.conditions.device.name);
    for (enum hist_status status = HIST_CORRECT; status < HIST_STATUS_COUNT; status++)
        if (counts[status])
            printf("; %u %s", counts[status], hist_statuses[status].name);
    putchar('\n');

    const struct hist_design *best = hist_results_best(results);
    if (best)
        hist_print_speed(best, results->input_size, results->by_id[best->id].ns);
    if (best && sweep->store.conditions.reading_ns)
        printf("%.1f%% of the read bandwidth, %.3f GB/s\n",
               100.0 * (double)sweep->store.conditions.reading_ns / (double)results->by_id[best->id].ns,
               hist_gb_per_s(results->input_size, sweep->store.conditions.reading_ns));
    if (counts[HIST_WRONG])
        return HK_EXIT_FINDINGS;
    return tried && !counts[HIST_CORRECT] && !counts[HIST_ABANDONED] ? HK_EXIT_ERROR : HK_EXIT_CLEAN;
}

int hist_sweep(const struct hist_options *options) {
    struct sweep sweep = {.options = options};
    const struct hist_shard shard = options->shard;
    char *stem = shard.count == 1 ? hk_format("results") : hk_format("results-%u-of-%u", shard.index + 1, shard.count);
    open_source_of_results(&sweep);
    hist_store_join(&sweep.store, options->out, stem, sweep.input.size ? time_reading : NULL, &sweep.worker);
    plan_search(&sweep);
    complete_families(&sweep);
    search(&sweep);
    hist_store_export_t4(&sweep.store, options->out, stem);
    if (sweep.input.size >= LEAST_TELLING_INPUT && sweep.progress.done > sweep.progress.done_at_start)
        challenge_known_design(&sweep);
    hist_worker_stop(&sweep.worker);

    const int status = summarise(&sweep);
    hist_store_close(&sweep.store);
    hist_store_close(&sweep.recorded);
    free(sweep.next_twin);
    free(sweep.candidates);
    free(stem);
    return status;
}
