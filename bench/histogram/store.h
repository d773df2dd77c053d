/* A sweep's directory. Each part of the sweep has STEM.csv, to which rows are only ever added, STEM.meta.json, which
 * says what they were measured on, and STEM.t4.json. A failure to write ends the process. */
#pragma once

#include "conditions.h"
#include "result.h"

/* Zeroed, it takes the conditions of the first results that it loads. */
struct hist_store {
    struct hist_conditions conditions;
    struct hist_results results; /* Of all parts. */

    const char *directory;
    char *journal_path;
    FILE *journal;
    int lock;
};

/* Adds the parts in a directory, of which there must be one, or says what is wrong. */
bool hist_store_load(struct hist_store *store, const char *directory);

/* Loads what is there, and takes a part for this process alone, or else ends it. If the time of reading is in neither
 * the store's conditions nor the directory, `time_reading` is asked. */
void hist_store_join(struct hist_store *store, const char *directory, const char *stem,
                     uint64_t (*time_reading)(void *context), void *context);

/* When this returns, the result will outlast the process. */
void hist_store_add(struct hist_store *store, unsigned id, const struct hist_result *result);

/* When this returns, the results will outlast the machine. */
void hist_store_sync(struct hist_store *store);

/* Writes all the results that the store holds. */
void hist_store_export_t4(const struct hist_store *store, const char *directory, const char *stem);
void hist_store_export_csv(const struct hist_store *store, const char *directory, const char *stem);

void hist_store_close(struct hist_store *store);
