#include "record.h"

#include "cli/tool.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool destroys(const char *call) {
    return strstr(call, "Destroy") || strstr(call, "MemFree") || strstr(call, "CloseIpcHandle");
}

static void extend(struct zev_point *point, const struct zev_point *later) {
    for (int column = 0; column < ZEV_COLUMN_COUNT; column++)
        point->highest[column] = fmax(point->highest[column], later->highest[column]);
    point->lowest_delta = fmin(point->lowest_delta, later->lowest_delta);
    point->leaked += later->leaked;
    point->leaked_so_far = later->leaked_so_far;
}

static void add_point(struct zev_record *record, const struct zev_point *point) {
    if (record->row_count % record->rows_per_point) {
        extend(&record->points[record->point_count - 1], point);
        return;
    }
    if (record->point_count == ZEV_MAX_POINTS) {
        for (size_t i = 0; i < ZEV_MAX_POINTS / 2; i++) {
            record->points[i] = record->points[2 * i];
            extend(&record->points[i], &record->points[(2 * i) + 1]);
        }
        record->point_count /= 2;
        record->rows_per_point *= 2;
    }
    record->points[record->point_count++] = *point;
}

static struct zev_function *function_named(struct zev_record *record, const char *name) {
    struct zev_function *function;
    HASH_FIND_STR(record->functions, name, function);
    if (!function) {
        function = hk_allocated(calloc(1, sizeof *function));
        function->name = hk_format("%s", name);
        HASH_ADD_STR(record->functions, name, function);
    }
    return function;
}

static void add_row(const struct zev_row *row, void *context) {
    struct zev_record *record = context;
    const double growth = row->values[ZEV_COLUMN_DELTA_RSS];
    const bool leaks = growth > record->threshold_kb && destroys(row->call);
    struct zev_point point = {.lowest_delta = growth, .leaked = leaks ? growth : 0};
    point.leaked_so_far = record->whole.leaked + point.leaked;
    memcpy(point.highest, row->values, sizeof point.highest);
    memcpy(record->last, row->values, sizeof record->last);
    extend(&record->whole, &point);
    add_point(record, &point);
    record->row_count++;
    record->leak_events += leaks;

    double *measures = function_named(record, row->call)->measures;
    measures[ZEV_CALLS]++;
    measures[ZEV_GROWTH] += growth;
    measures[ZEV_MEAN_GROWTH] = measures[ZEV_GROWTH] / measures[ZEV_CALLS];
    measures[ZEV_LEAKED] += point.leaked;
    measures[ZEV_LEAK_EVENTS] += leaks;
}

struct zev_record *zev_record_load(const char *path, double threshold_kb) {
    struct zev_record *record = hk_allocated(calloc(1, sizeof *record));
    record->threshold_kb = threshold_kb;
    record->rows_per_point = 1;
    if (zev_rows_read(path, add_row, record))
        return record;
    zev_record_free(record);
    return NULL;
}

void zev_record_free(struct zev_record *record) {
    if (!record)
        return;
    struct zev_function *function = record->functions;
    HASH_CLEAR(hh, record->functions);
    for (struct zev_function *next; function; function = next) {
        next = function->hh.next;
        free(function->name);
        free(function);
    }
    free(record);
}

static int compare(const struct zev_function *a, const struct zev_function *b, enum zev_measure measure) {
    if (a->measures[measure] == b->measures[measure])
        return strcmp(a->name, b->name);
    return a->measures[measure] > b->measures[measure] ? -1 : 1;
}

const struct zev_function *zev_record_rank(struct zev_record *record, enum zev_measure measure) {
#define BY_MEASURE(a, b) compare(a, b, measure)
    HASH_SORT(record->functions, BY_MEASURE);
#undef BY_MEASURE
    return record->functions;
}
