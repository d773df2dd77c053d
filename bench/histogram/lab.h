/* Builds, times and verifies designs on a device. It lives in the worker's process, which a design may bring down. */
#pragma once

#include "result.h"
#include "target.h"

struct hist_lab_settings {
    struct hk_device_choice device;
    const struct hist_input *input; /* Already counted. */
    unsigned repeats;
    double abandon; /* How many times the best time a design may take. 0: any. */
};

/* The first may be called from any thread. */
struct hist_lab_listener {
    void (*on_progress)(void); /* A build or a launch has ended. */
    void (*on_built)(void);    /* From here on, designs run one at a time and in order. */
    void (*on_result)(const struct hist_result *result, const uint64_t bins[HIST_BINS]);
};

struct hist_lab {
    struct hist_lab_settings settings;
    struct hist_lab_listener listener;
    cl_device_id id;
    struct hist_device device;
    struct hist_site *sites;
};

/* These end the process if the device cannot be used at all. */
void hist_lab_open(struct hist_lab *lab, const struct hist_lab_settings *settings, struct hist_lab_listener listener);
void hist_lab_close(struct hist_lab *lab);

/* The shortest time in which a kernel reads the input, or 0 if none ran. */
uint64_t hist_lab_time_reading(struct hist_lab *lab);

/* Builds everything on the pool, and then times each design. `best_ns` is the time to beat, or 0. Stops after a
 * design that spoils the lab. */
void hist_lab_try(struct hist_lab *lab, const struct hist_design *designs, unsigned count, uint64_t best_ns);

/* Whether the design may have damaged the process's memory or the context. */
static inline bool hist_lab_is_spoilt_by(const struct hist_result *result) {
    return result->status == HIST_WRONG || result->status == HIST_FAILED;
}
