/* A sweep's directory. Each part of the sweep has STEM.csv, to which rows are only ever added, STEM.meta.json, which
 * says what they were measured on, and STEM.t4.json. Every failure here ends the process. */
#pragma once

#include "device.h"
#include "input.h"
#include "result.h"

/* Only results with the same conditions may meet. */
struct hist_conditions {
    const struct hist_space *space;
    struct hist_device device;
    char input_name[sizeof((struct hist_input *)0)->description];
    char input_hash[33];
    uint64_t input_size;
    uint64_t reading_ns; /* For a kernel that only reads the input; 0 if unknown. It need not be the same. */
};

struct hist_conditions hist_conditions_of(const struct hist_space *space, const struct hist_device *device,
                                          const struct hist_input *input);

/* Zeroed, it takes the conditions of the first results that it loads. */
struct hist_store {
    struct hist_conditions conditions;
    struct hist_results results; /* Of all parts. */

    const char *directory;
    char *journal_path;
    FILE *journal;
    int lock;
};

/* Adds the parts in a directory, of which there must be one. */
void hist_store_load(struct hist_store *store, const char *directory);

/* Loads what is there, and takes a part for this process alone. If the time of reading is in neither the store's
 * conditions nor the directory, `time_reading` is asked. */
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
