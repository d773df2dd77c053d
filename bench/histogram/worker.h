/* A lab in a child process, which is replaced when a design crashes it or hangs. The parent never calls OpenCL. */
#pragma once

#include "lab.h"

#include <sys/types.h>

enum { HIST_MAX_BATCH = 256 };

struct hist_worker {
    struct hist_lab_settings settings;
    double timeout_s; /* For any one build or launch. */
    struct hist_device device;
    pid_t process; /* 0 if there is none at present. */
    int socket;
};

/* Fills in the device. Ends the process if that cannot be opened. */
void hist_worker_start(struct hist_worker *worker);
void hist_worker_stop(struct hist_worker *worker);

uint64_t hist_worker_time_reading(struct hist_worker *worker);

struct hist_batch {
    const struct hist_design *designs;
    unsigned count;
    uint64_t best_ns; /* The time to beat, or 0. */
    /* Called for each design, in order, until it returns false. */
    bool (*on_result)(void *context, const struct hist_design *design, const struct hist_result *result,
                      const uint64_t bins[HIST_BINS]);
    void *context;
};

void hist_worker_try(struct hist_worker *worker, struct hist_batch batch);

struct hist_outcome {
    struct hist_result result;
    uint64_t bins[HIST_BINS];
};

struct hist_outcome hist_worker_try_one(struct hist_worker *worker, const struct hist_design *design);
