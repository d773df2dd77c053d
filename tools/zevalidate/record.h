/* What a tracker's file says, summed up. */
#pragma once

#include "rows.h"

#include <stddef.h>
#include <uthash.h>

enum { ZEV_MAX_POINTS = 1024 };

enum zev_measure { ZEV_CALLS, ZEV_GROWTH, ZEV_MEAN_GROWTH, ZEV_LEAKED, ZEV_LEAK_EVENTS, ZEV_MEASURE_COUNT };

/* One function of the API. Memory is VmRSS, in KB. */
struct zev_function {
    char *name;
    double measures[ZEV_MEASURE_COUNT];
    UT_hash_handle hh;
};

/* Some consecutive rows, by their extremes, so that no peak is lost in a plot. */
struct zev_point {
    double highest[ZEV_COLUMN_COUNT];
    double lowest_delta; /* Of VmRSS. */
    double leaked, leaked_so_far;
};

struct zev_record {
    double threshold_kb;
    size_t row_count;
    size_t leak_events;
    struct zev_point whole;
    double last[ZEV_COLUMN_COUNT];
    struct zev_function *functions;
    size_t rows_per_point, point_count;
    struct zev_point points[ZEV_MAX_POINTS];
};

/* NULL after saying what is wrong. */
struct zev_record *zev_record_load(const char *path, double threshold_kb);
void zev_record_free(struct zev_record *record);

/* Sorts the functions, the greatest first, and returns the first. */
const struct zev_function *zev_record_rank(struct zev_record *record, enum zev_measure measure);
