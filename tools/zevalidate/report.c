/* zevalidate report: a summary on stdout, and a page with that and the plots. */
#include "cli/text.h"
#include "cli/tool.h"
#include "options.h"
#include "plots.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { TOP = 10 };
static const double KB_PER_MB = 1024;

/* A file's text must not steer the terminal. */
static void print_name(FILE *out, const struct zev_function *function) {
    fputs("  ", out);
    for (const char *c = function->name; *c; c++)
        fputc(iscntrl((unsigned char)*c) ? '?' : *c, out);
    fputs(": ", out);
}

static void print_statistics(FILE *out, const struct zev_record *record) {
    const double *peak = record->whole.highest;
    fprintf(out, "=== Summary Statistics ===\nTotal API calls tracked: %zu\n", record->row_count);
    fprintf(out, "Time span: %.2f seconds (%.2f ms)\n", peak[ZEV_COLUMN_TIME] / 1000, peak[ZEV_COLUMN_TIME]);
    fprintf(out, "Peak VmRSS: %.2f KB (%.2f MB)\n", peak[ZEV_COLUMN_RSS], peak[ZEV_COLUMN_RSS] / KB_PER_MB);
    fprintf(out, "Peak VmSize: %.2f KB (%.2f MB)\n", peak[ZEV_COLUMN_SIZE], peak[ZEV_COLUMN_SIZE] / KB_PER_MB);
    fprintf(out, "Peak VmData: %.2f KB (%.2f MB)\n", peak[ZEV_COLUMN_DATA], peak[ZEV_COLUMN_DATA] / KB_PER_MB);
    fprintf(out, "Peak memory allocated: %.0f bytes (%.2f MB)\n", peak[ZEV_COLUMN_BYTES],
            peak[ZEV_COLUMN_BYTES] / 1024 / KB_PER_MB);
    fprintf(out, "Number of threads: %.0f\n", peak[ZEV_COLUMN_THREADS]);
}

static void print_leaks(FILE *out, struct zev_record *record) {
    fputs("\n=== MEMORY LEAK DETECTION ===\n", out);
    if (!record->leak_events) {
        fprintf(out, "✓ No memory leaks detected!\n  No destroy call grew memory by more than %.0f KB.\n",
                record->threshold_kb);
        return;
    }
    fprintf(out, "⚠️  LEAKS DETECTED!\nTotal leaked memory: %.2f MB (%.2f KB)\nNumber of leak events: %zu\n",
            record->whole.leaked / KB_PER_MB, record->whole.leaked, record->leak_events);
    fputs("\nLeak events by API:\n", out);
    for (const struct zev_function *function = zev_record_rank(record, ZEV_LEAKED);
         function && function->measures[ZEV_LEAK_EVENTS]; function = function->hh.next) {
        const double megabytes = function->measures[ZEV_LEAKED] / KB_PER_MB;
        print_name(out, function);
        fprintf(out, "%.0f events, %.2f MB total, %.2f MB avg\n", function->measures[ZEV_LEAK_EVENTS], megabytes,
                megabytes / function->measures[ZEV_LEAK_EVENTS]);
    }
}

static void print_objects(FILE *out, const struct zev_record *record) {
    fputs("\nPeak resource counts:\n", out);
    for (int column = ZEV_COLUMN_LIVE; column < ZEV_COLUMN_COUNT; column++) {
        fprintf(out, "  %s: %.0f", zev_column_name(column), record->whole.highest[column]);
        if (record->last[column])
            fprintf(out, " (%.0f left at the end)", record->last[column]);
        fputc('\n', out);
    }
}

static void print_ranking(FILE *out, struct zev_record *record, const char *title, enum zev_measure measure) {
    fprintf(out, "\n=== Top %d API Calls by %s ===\n", TOP, title);
    const struct zev_function *function = zev_record_rank(record, measure);
    for (int rank = 0; function && rank < TOP; rank++, function = function->hh.next) {
        print_name(out, function);
        fprintf(out, "%.0f calls, %.2f KB in all, %.2f KB/call\n", function->measures[ZEV_CALLS],
                function->measures[ZEV_GROWTH], function->measures[ZEV_MEAN_GROWTH]);
    }
}

static char *summarise(struct zev_record *record) {
    char *text;
    size_t size;
    FILE *out = hk_allocated(open_memstream(&text, &size));
    print_statistics(out, record);
    print_leaks(out, record);
    print_objects(out, record);
    print_ranking(out, record, "Frequency", ZEV_CALLS);
    print_ranking(out, record, "Total Memory Impact", ZEV_GROWTH);
    print_ranking(out, record, "Average Memory per Call", ZEV_MEAN_GROWTH);
    fclose(out);
    return text;
}

static void write_page(FILE *page, const char *name, const struct zev_record *record, const char *summary,
                       const char *pictures) {
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>",
          page);
    hk_write_markup(page, name, strlen(name));
    fputs("</title>\n<style>\n"
          "body { font-family: sans-serif; margin: 1.5em; background: white; color: #222 }\n"
          "h1 { font-size: 1.4em; overflow-wrap: anywhere }\n"
          "p { padding: 0.7em 1em; background: #e9f6e9 }\n"
          "p.leaks { background: #fdeaea; color: #a11 }\n"
          "main { display: grid; gap: 1em; grid-template-columns: repeat(auto-fill, minmax(min(520px, 100%), 1fr)) }\n"
          "pre { overflow-x: auto }\n"
          "</style>\n<h1>Level Zero resources: ",
          page);
    hk_write_markup(page, name, strlen(name));
    if (record->leak_events)
        fprintf(page, "</h1>\n<p class=\"leaks\">%.2f MB leaked: %zu destroy call%s", record->whole.leaked / KB_PER_MB,
                record->leak_events, hk_plural(record->leak_events));
    else
        fputs("</h1>\n<p>No destroy call", page);
    fprintf(page, " grew resident memory by more than %.0f KB.</p>\n<main>\n%s</main>\n<pre>", record->threshold_kb,
            pictures);
    hk_write_markup(page, summary, strlen(summary));
    fputs("</pre>\n</html>\n", page);
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool save_page(const char *path, const char *source, struct zev_record *record, const char *summary) {
    if (is_same_file(path, source))
        return hk_tool_say("the page would replace %s; choose another name with --output", source);
    char *pictures = zev_plots_draw(record);
    FILE *page = pictures ? hk_output_open(path, "w") : NULL;
    if (page)
        write_page(page, basename(source), record, summary, pictures);
    free(pictures);
    return page && hk_output_close(page, path);
}

static char *page_path(const struct zev_options *options, const char *source) {
    if (options->output)
        return hk_format("%s", options->output);
    const char *dot = strrchr(basename(source), '.');
    return hk_format("%.*s.html", (int)(dot ? (size_t)(dot - source) : strlen(source)), source);
}

int zev_report(const struct zev_options *options) {
    const char *source = options->operands[0];
    struct zev_record *record = zev_record_load(source, options->threshold_kb);
    if (!record)
        return HK_EXIT_ERROR;
    char *summary = summarise(record);
    fputs(summary, stdout);
    char *path = page_path(options, source);
    int status = record->leak_events ? zev_findings_status(options, HK_EXIT_CLEAN) : HK_EXIT_CLEAN;
    if (save_page(path, source, record, summary))
        printf("\nThe plots are in %s\n", path);
    else
        status = HK_EXIT_ERROR;
    free(path);
    free(summary);
    zev_record_free(record);
    return status;
}
