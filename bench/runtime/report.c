#include "report.h"

#include <math.h>
#include <stdio.h>

enum { NAME_COLUMNS = 34, CELL_COLUMNS = 21 };

/* Keeps one lucky row from carrying the weighted mean. */
static const double ratio_cap = 10;

static void mean_add(struct mean *mean, double ratio) {
    mean->log_sum += log(ratio);
    mean->count++;
}

static double mean_value(struct mean mean) {
    return exp(mean.log_sum / mean.count);
}

void report_begin(struct report *report, const struct race *race) {
    *report = (struct report){.race = race, .worst_ratio = INFINITY};
    printf("%-*s", NAME_COLUMNS, "row");
    for (int i = 0; i < race->runtime_count; i++)
        printf(" %-*.*s", CELL_COLUMNS, CELL_COLUMNS - 1, race->runtimes[i].name);
    puts(race->runtime_count > 1 && race->rounds ? "    ratio" : "");
}

static void print_cell(const struct report *report, const struct row *row, const struct result *result, bool is_tuned) {
    static const char *const outcomes[] = {"right", "unsupported", "WRONG", "FAILED"};
    const char *setting = is_tuned ? result->setting : "";
    char cell[64];
    if (result->outcome != OUTCOME_RIGHT || !report->race->rounds)
        snprintf(cell, sizeof cell, "%s", outcomes[result->outcome]);
    else if (row->figure == PEAK_MEMORY)
        snprintf(cell, sizeof cell, "%7.1f MiB %s", result->figure / (1 << 20), setting);
    else if (row->figure == IDLE_WAKE_UPS)
        snprintf(cell, sizeof cell, "%7.0f     %s", result->figure, setting);
    else if (result->figure < 1e-3)
        snprintf(cell, sizeof cell, "%7.3f us  %s", result->figure * 1e6, setting);
    else
        snprintf(cell, sizeof cell, "%7.3f ms  %s", result->figure * 1e3, setting);
    printf(" %-*s", CELL_COLUMNS, cell);
}

static void count_ratio(struct report *report, const struct row_class *class, const struct row *row, double ratio) {
    mean_add(&report->class_rows, ratio);
    mean_add(&report->class_capped_rows, fmin(ratio, ratio_cap));
    if (class->kind != KERNEL_CLASS)
        return;
    mean_add(&report->kernel_rows, ratio);
    if (ratio < report->worst_ratio) {
        report->worst_ratio = ratio;
        report->worst_kernel = row->name;
    }
}

void report_row(struct report *report, const struct row_class *class, const struct row *row,
                const struct result *results) {
    char name[128];
    snprintf(name, sizeof name, "%s/%s", class->name, row->name);
    printf("%-*s", NAME_COLUMNS, name);
    double best_peer = INFINITY;
    for (int i = 0; i < report->race->runtime_count; i++) {
        print_cell(report, row, &results[i], report->race->runtimes[i].contender_count > 1);
        if (i > 0 && results[i].outcome == OUTCOME_RIGHT)
            best_peer = fmin(best_peer, results[i].figure);
    }
    report->subject_faults += results[0].outcome == OUTCOME_WRONG || results[0].outcome == OUTCOME_FAILED;
    bool is_rated = report->race->rounds && results[0].outcome == OUTCOME_RIGHT && !row_is_idle(row);
    if (is_rated && isfinite(best_peer)) {
        printf(" %7.2fx", best_peer / results[0].figure);
        count_ratio(report, class, row, best_peer / results[0].figure);
    }
    if (is_rated && results[0].bandwidth > 0)
        printf("  %.0f%% of %.1f GB/s", 100 * results[0].share, results[0].bandwidth * 1e-9);
    putchar('\n');
    fflush(stdout);
}

void report_end_class(struct report *report, const struct row_class *class) {
    if (!report->class_rows.count)
        return;
    char label[128];
    snprintf(label, sizeof label, "%s: geometric mean of %d", class->name, report->class_rows.count);
    printf("%-*s %7.2fx\n\n", NAME_COLUMNS + (report->race->runtime_count * (CELL_COLUMNS + 1)), label,
           mean_value(report->class_rows));
    if (class->kind == KERNEL_CLASS)
        mean_add(&report->kernel_classes, mean_value(report->class_capped_rows));
    report->class_rows = report->class_capped_rows = (struct mean){0};
}

void report_end(const struct report *report) {
    if (report->kernel_rows.count) {
        printf("kernels: geometric mean of %d rows: %.2fx\n", report->kernel_rows.count,
               mean_value(report->kernel_rows));
        printf("kernels: %d classes weighted equally, rows capped at %.0fx: %.2fx\n", report->kernel_classes.count,
               ratio_cap, mean_value(report->kernel_classes));
        printf("kernels: the worst row is %s: %.2fx\n", report->worst_kernel, report->worst_ratio);
    }
    if (report->subject_faults)
        printf("%s was wrong or failed in %d rows, which no mean counts\n", report->race->runtimes[0].name,
               report->subject_faults);
}
