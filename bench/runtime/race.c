#include "race.h"

#include "data.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Long enough for a runtime to notice that a kernel is hot and to recompile it. */
static const double warm_up_seconds = 0.25;
static const double turn_seconds = 0.025;

enum { BANDWIDTH_TURNS_PER_ROUND = 20, MAX_BANDWIDTH_TURNS = 400 };

struct entry {
    struct contender *contender;
    int runtime;
    enum outcome outcome;
    double best;
};

struct heat {
    const struct row *row;
    struct request request;
    struct entry entries[MAX_RUNTIMES * MAX_SETTINGS];
    int entry_count;
    double share, bandwidth;
};

static void ask_all(struct heat *heat, int kind, double seconds, bool counts) {
    heat->request.kind = kind;
    heat->request.seconds = seconds;
    for (int i = 0; i < heat->entry_count; i++) {
        struct entry *entry = &heat->entries[i];
        if (entry->outcome != OUTCOME_RIGHT)
            continue;
        struct reply reply = contender_ask(entry->contender, heat->request);
        entry->outcome = reply.outcome;
        if (counts)
            entry->best = fmin(entry->best, reply.seconds);
    }
}

static int compare_doubles(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values, int count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* A shared machine's bandwidth changes within a tenth of a second, so each of the subject's turns is compared with the
 * yardstick's right after it. */
static void race_yardstick(struct heat *heat, struct entry *subject, int turns) {
    double shares[MAX_BANDWIDTH_TURNS];
    double times[MAX_BANDWIDTH_TURNS];
    struct bandwidth *bandwidth = bandwidth_create(heat->row->traffic);
    for (int turn = 0; turn < turns && subject->outcome == OUTCOME_RIGHT; turn++) {
        const struct reply reply = contender_ask(subject->contender, heat->request);
        subject->outcome = reply.outcome;
        times[turn] = bandwidth_turn(bandwidth, turn_seconds);
        shares[turn] = times[turn] / reply.seconds;
    }
    bandwidth_destroy(bandwidth);
    if (subject->outcome != OUTCOME_RIGHT)
        return;
    heat->share = median(shares, turns);
    heat->bandwidth = (double)traffic_bytes(heat->row->traffic) / median(times, turns);
}

static struct entry *best_entry_of_subject(struct heat *heat) {
    struct entry *best = &heat->entries[0];
    for (struct entry *entry = best; entry < heat->entries + heat->entry_count && entry->runtime == 0; entry++)
        if (entry->outcome == OUTCOME_RIGHT && (best->outcome != OUTCOME_RIGHT || entry->best < best->best))
            best = entry;
    return best;
}

static void race_in_running_processes(struct heat *heat, int rounds) {
    ask_all(heat, OPEN_ROW, 0, false);
    if (rounds)
        ask_all(heat, TIME_ROW, warm_up_seconds, false);
    for (int round = 0; round < rounds; round++)
        ask_all(heat, TIME_ROW, turn_seconds, true);
    if (rounds && heat->row->traffic.array_bytes)
        race_yardstick(heat, best_entry_of_subject(heat),
                       HK_MIN(rounds * BANDWIDTH_TURNS_PER_ROUND, MAX_BANDWIDTH_TURNS));
    ask_all(heat, CLOSE_ROW, 0, false);
}

static void run_in_new_process(const struct heat *heat, struct entry *entry) {
    const struct contender *model = entry->contender;
    struct contender fresh = contender_create(model->icd, model->setting, model->data_file);
    struct reply reply = contender_ask(&fresh, heat->request);
    if (heat->row->process == NEW_PROCESS_WARM_CACHE && reply.outcome == OUTCOME_RIGHT) {
        contender_end_process(&fresh);
        reply = contender_ask(&fresh, heat->request);
    }
    double figures[] = {
        [OPERATION_TIME] = reply.seconds,
        [TIME_SINCE_START] = (double)(reply.finished_ns - fresh.started_ns) * 1e-9,
        [PEAK_MEMORY] = reply.peak_bytes,
        [IDLE_CPU_TIME] = reply.idle_cpu_seconds,
        [IDLE_WAKE_UPS] = reply.idle_wake_ups,
    };
    entry->outcome = reply.outcome;
    entry->best = fmin(entry->best, figures[heat->row->figure]);
    contender_destroy(&fresh);
}

static void race_in_new_processes(struct heat *heat, int rounds) {
    heat->request.kind = OPEN_ROW;
    if (rounds == 0 || heat->row->figure == PEAK_MEMORY || row_is_idle(heat->row))
        rounds = 1;
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < heat->entry_count; i++)
            if (heat->entries[i].outcome == OUTCOME_RIGHT)
                run_in_new_process(heat, &heat->entries[i]);
}

/* Settings that only change a runtime's code are left out of the host's rows. */
static void choose_entries(struct heat *heat, struct race *race, enum class_kind kind) {
    for (int number = 0; number < race->runtime_count; number++) {
        struct runtime *runtime = &race->runtimes[number];
        for (int i = 0; i < runtime->contender_count; i++) {
            struct contender *contender = &runtime->contenders[i];
            if (i == 0 || contender->setting->host_rows_only == (kind == HOST_CLASS))
                heat->entries[heat->entry_count++] = (struct entry){contender, number, OUTCOME_RIGHT, INFINITY};
        }
    }
}

void race_row(struct race *race, int class_number, int row_number, struct result results[MAX_RUNTIMES]) {
    const struct row_class *class = row_classes[class_number];
    struct heat heat = {&class->rows[row_number], .request = {.class_number = class_number, .row_number = row_number}};
    choose_entries(&heat, race, class->kind);
    data_compute(heat.row, race->data_file);
    if (heat.row->process == RUNNING_PROCESS)
        race_in_running_processes(&heat, race->rounds);
    else
        race_in_new_processes(&heat, race->rounds);
    for (int i = 0; i < race->runtime_count; i++)
        results[i] = (struct result){.outcome = OUTCOME_UNSUPPORTED};
    for (int i = 0; i < heat.entry_count; i++) {
        const struct entry *entry = &heat.entries[i];
        struct result *result = &results[entry->runtime];
        const char *setting = entry->contender->setting->name;
        if (entry->outcome == OUTCOME_WRONG || entry->outcome == OUTCOME_FAILED)
            fprintf(stderr, "%s: %s (%s) is dropped\n", heat.row->name, race->runtimes[entry->runtime].name, setting);
        if (result->outcome != OUTCOME_RIGHT || (entry->outcome == OUTCOME_RIGHT && entry->best < result->figure))
            *result = (struct result){.outcome = entry->outcome, .figure = entry->best, .setting = setting};
    }
    results[0].share = heat.share;
    results[0].bandwidth = heat.bandwidth;
}
