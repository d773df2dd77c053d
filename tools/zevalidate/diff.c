/* zevalidate diff: compares two runs. What is leaked or left over must not grow at all; a peak has a tolerance. */
#include "cli/tool.h"
#include "options.h"
#include "record.h"

#include <math.h>
#include <stdlib.h>

/* Resident memory differs by about this much between equal runs. */
static const double RSS_NOISE_KB = 1024;

/* Prints a line unless both are zero. Returns whether it grew by more than `allowed`. */
static bool compare(const char *what, const char *column, double before, double after, double allowed) {
    const bool grew = after - before > allowed;
    char *label = hk_format("%s%s", what, column);
    if (before || after)
        printf("%-32s %14.0f %14.0f %+14.0f%s\n", label, before, after, after - before, grew ? "  GREW" : "");
    free(label);
    return grew;
}

static size_t count_growth(const struct zev_record *before, const struct zev_record *after, double tolerance) {
    printf("%-32s %14s %14s %14s\n", "", "before", "after", "change");
    const double *old = before->whole.highest;
    const double *new = after->whole.highest;
    size_t grown = compare("Leak events", "", (double)before->leak_events, (double)after->leak_events, 0);
    grown += compare("Leaked KB", "", before->whole.leaked, after->whole.leaked, tolerance * before->whole.leaked);
    for (int column = ZEV_COLUMN_LIVE; column < ZEV_COLUMN_COUNT; column++)
        grown += compare("Left at end: ", zev_column_name(column), before->last[column], after->last[column], 0);
    for (int column = ZEV_COLUMN_LIVE; column < ZEV_COLUMN_COUNT; column++)
        grown += compare("Peak: ", zev_column_name(column), old[column], new[column], tolerance * old[column]);
    grown += compare("Peak: ", zev_column_name(ZEV_COLUMN_RSS), old[ZEV_COLUMN_RSS], new[ZEV_COLUMN_RSS],
                     fmax(tolerance * old[ZEV_COLUMN_RSS], RSS_NOISE_KB));
    /* These depend on the machine and on timing, so they are only shown. */
    static const int shown[] = {ZEV_COLUMN_SIZE, ZEV_COLUMN_DATA, ZEV_COLUMN_THREADS};
    for (size_t i = 0; i < HK_COUNT(shown); i++)
        compare("Peak: ", zev_column_name(shown[i]), old[shown[i]], new[shown[i]], INFINITY);
    compare("Calls", "", (double)before->row_count, (double)after->row_count, INFINITY);
    return grown;
}

/* A run that never got as far as a call would pass any comparison. */
static struct zev_record *load(const char *path, const struct zev_options *options) {
    struct zev_record *record = zev_record_load(path, options->threshold_kb);
    if (!record || record->row_count)
        return record;
    hk_tool_say("%s has no rows, so there is nothing to compare", path);
    zev_record_free(record);
    return NULL;
}

int zev_diff(const struct zev_options *options) {
    struct zev_record *before = load(options->operands[0], options);
    struct zev_record *after = before ? load(options->operands[1], options) : NULL;
    int status = HK_EXIT_ERROR;
    if (after) {
        const size_t grown = count_growth(before, after, options->tolerance_percent / 100);
        if (grown)
            printf("\n%zu measure%s grew.\n", grown, hk_plural(grown));
        else
            puts("\nNothing grew beyond its tolerance.");
        status = grown ? zev_findings_status(options, HK_EXIT_FINDINGS) : HK_EXIT_CLEAN;
    }
    zev_record_free(before);
    zev_record_free(after);
    return status;
}
