#include "page.h"

#include "chart.h"
#include "cli/text.h"
#include "templates.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { BEST_ROWS = 10, FAILURE_ROWS = 100 };

struct report {
    const struct hist_store *store;
    const struct hist_space *space;
    struct hist_point *points; /* The designs that have a time, fastest first. */
    unsigned count;
    struct hist_point *distinct; /* The same without the twins of others. */
    unsigned distinct_count;
    FILE *page;
};

static int compare_points(const void *left, const void *right) {
    const struct hist_point *a = left;
    const struct hist_point *b = right;
    if (a->ns != b->ns)
        return a->ns < b->ns ? -1 : 1;
    return a->bytes != b->bytes ? (int)a->bytes - (int)b->bytes : (int)a->design->id - (int)b->design->id;
}

static void gather_points(struct report *report) {
    const struct hist_result *results = report->store->results.by_id;
    report->points = hk_allocated(calloc(report->space->design_count, sizeof *report->points));
    report->distinct = hk_allocated(calloc(report->space->design_count, sizeof *report->distinct));
    for (unsigned id = 0; id < report->space->design_count; id++) {
        const struct hist_design *design = &report->space->designs[id];
        if (results[id].ns && results[id].status <= HIST_ABANDONED)
            report->points[report->count++] = (struct hist_point){design, results[id].ns, hist_on_chip_bytes(design),
                                                                  .is_estimate = results[id].status == HIST_ABANDONED};
    }
    qsort(report->points, report->count, sizeof *report->points, compare_points);

    unsigned least_bytes = UINT_MAX;
    for (struct hist_point *point = report->points; point < report->points + report->count; point++) {
        if (point > report->points &&
            results[point->design->id].measured_id == results[point[-1].design->id].measured_id)
            continue;
        point->on_front = !point->is_estimate && point->bytes < least_bytes;
        least_bytes = point->on_front ? point->bytes : least_bytes;
        report->distinct[report->distinct_count++] = *point;
    }
}

static void write_text(const struct report *report, const char *text) {
    hk_write_markup(report->page, text, strlen(text));
}

static double speed(const struct report *report, uint64_t ns) {
    return hist_gb_per_s(report->store->conditions.input_size, ns);
}

static double percent_of_reading(const struct report *report, uint64_t ns) {
    return 100 * (double)report->store->conditions.reading_ns / (double)ns;
}

static void write_heading(const struct report *report) {
    const struct hist_conditions *conditions = &report->store->conditions;
    fprintf(report->page,
            "<!DOCTYPE html>\n<html lang='en'><meta charset='utf-8'><meta name='viewport' content='width=device-width'>"
            "\n<title>Histogram sweep</title>\n<style>\n%s</style>\n<h1>The %s space on ",
            TEMPLATE_REPORT, report->space->name);
    write_text(report, conditions->device.name);
    char *note = hk_format("%s %s, %u compute unit%s. Input: %s, %" PRIu64 " bytes.", conditions->device.platform,
                           conditions->device.driver, conditions->device.units, hk_plural(conditions->device.units),
                           conditions->input_name, conditions->input_size);
    fputs("</h1>\n<p class='note'>", report->page);
    write_text(report, note);
    fputs("</p>\n", report->page);
    free(note);
}

static void write_figures(const struct report *report, uint64_t best_ns) {
    const uint64_t reading_ns = report->store->conditions.reading_ns;
    const uint64_t median_ns = report->distinct[report->distinct_count / 2].ns;
    fprintf(report->page, "<div class='figures'><div><b>%.2f GB/s</b>the best design</div>\n", speed(report, best_ns));
    if (reading_ns)
        fprintf(report->page, "<div><b>%.1f%%</b>of the read bandwidth, %.2f GB/s</div>\n",
                percent_of_reading(report, best_ns), speed(report, reading_ns));
    fprintf(report->page, "<div><b>%.2f&times;</b>the median design</div></div>\n",
            (double)median_ns / (double)best_ns);
}

/* The figures come first, since a narrow window hides the last columns. */
static void write_designs(const struct report *report, bool only_front, unsigned most) {
    FILE *page = report->page;
    fputs("<div class='wide'><table><tr><th>ID<th>GB/s<th>of reading<th>ms<th>KiB", page);
    for (unsigned knob = 0; knob < report->space->knob_count; knob++)
        fprintf(page, "<th>%s", report->space->knobs[knob].name);
    fputc('\n', page);
    for (const struct hist_point *point = report->distinct; point < report->distinct + report->distinct_count;
         point++) {
        if (point->is_estimate || (only_front && !point->on_front))
            continue;
        fprintf(page, "<tr><td>%u<td><b>%.2f</b><td>", point->design->id, speed(report, point->ns));
        if (report->store->conditions.reading_ns)
            fprintf(page, "%.1f%%", percent_of_reading(report, point->ns));
        fprintf(page, "<td>%.4g<td>%.1f", (double)point->ns / 1e6, point->bytes / 1024.0);
        for (unsigned knob = 0; knob < report->space->knob_count; knob++)
            fprintf(page, "<td>%s", hist_value(point->design, knob));
        fputc('\n', page);
        if (--most == 0)
            break;
    }
    fputs("</table></div>\n", page);
}

/* The time of the design of this rank among those with the choice. */
static uint64_t time_at(const struct report *report, unsigned knob, unsigned choice, unsigned rank) {
    const struct hist_point *point = report->points;
    while (point->design->choices[knob] != choice || rank-- > 0)
        point++;
    return point->ns;
}

static void write_knob(const struct report *report, unsigned index) {
    const struct hist_knob *knob = &report->space->knobs[index];
    unsigned counts[HIST_MAX_VALUES] = {};
    for (unsigned i = 0; i < report->count; i++)
        counts[report->points[i].design->choices[index]]++;
    if (counts[report->points[0].design->choices[index]] == report->count)
        return;

    fprintf(report->page,
            "<div><h3>%s</h3><p class='note'>%s</p><table><tr><th>value<th><th>median<th>best<th>designs\n", knob->name,
            knob->meaning);
    for (unsigned choice = 0; knob->values[choice]; choice++) {
        if (!counts[choice])
            continue;
        const uint64_t best = time_at(report, index, choice, 0);
        const uint64_t median = time_at(report, index, choice, counts[choice] / 2);
        fprintf(report->page,
                "<tr><td>%s<td class='bars'><div style='width:%.1f%%'><div style='width:%.1f%%'></div></div>"
                "<td>%.2f<td>%.2f<td>%u\n",
                knob->values[choice], 100 * (double)report->points[0].ns / (double)best,
                100 * (double)best / (double)median, speed(report, median), speed(report, best), counts[choice]);
    }
    fputs("</table></div>\n", report->page);
}

static void write_speeds(const struct report *report, uint64_t best_ns) {
    FILE *page = report->page;
    write_figures(report, best_ns);
    fputs("<h2>Best designs</h2>\n", page);
    write_designs(report, false, BEST_ROWS);
    fputs("<h2>Pareto front</h2>\n<p class='note'>No design is both faster and smaller than a red one. Grey ones were "
          "abandoned, and their times are estimates. Point at one for its knobs.</p>\n",
          page);
    hist_chart_write(report->distinct, report->distinct_count, report->store->conditions.reading_ns, page);
    write_designs(report, true, UINT_MAX);
    fputs("<h2>Each knob's effect</h2>\n<p class='note'>GB/s of the designs with each value: the median (dark) and the "
          "best (light). Knobs that did not vary are left out.</p>\n<div class='knobs'>\n",
          page);
    for (unsigned knob = 0; knob < report->space->knob_count; knob++)
        write_knob(report, knob);
    fputs("</div>\n", page);
}

static void write_outcomes(const struct report *report) {
    const struct hist_result *results = report->store->results.by_id;
    unsigned counts[HIST_STATUS_COUNT] = {};
    for (unsigned id = 0; id < report->space->design_count; id++)
        counts[results[id].status]++;
    fprintf(report->page, "<h2>Outcomes</h2>\n<p>%u of the space's %u designs have a result.</p>\n<table>\n",
            report->space->design_count - counts[HIST_UNTRIED], report->space->design_count);
    unsigned rows = 0;
    for (enum hist_status status = HIST_STATUS_COUNT - 1; status > HIST_UNTRIED; status--) {
        if (counts[status])
            fprintf(report->page, "<tr><td class='text'><b>%u %s</b><td class='text'>%s\n", counts[status],
                    hist_statuses[status].name, hist_statuses[status].meaning);
        for (unsigned id = 0; id < report->space->design_count && status > HIST_UNFIT; id++) {
            if (results[id].status != status || rows++ >= FAILURE_ROWS)
                continue;
            fprintf(report->page, "<tr><td>%u<td class='text'>", id);
            write_text(report, results[id].detail);
            fputc('\n', report->page);
        }
    }
    fputs("</table>\n", report->page);
}

void hist_page_write(const struct hist_store *store, FILE *page) {
    struct report report = {.store = store, .space = store->conditions.space, .page = page};
    const struct hist_design *best = hist_results_best(&store->results);
    gather_points(&report);
    write_heading(&report);
    if (best)
        write_speeds(&report, store->results.by_id[best->id].ns);
    write_outcomes(&report);
    free(report.distinct);
    free(report.points);
}
