/* The side of a contender that lives in its own process and calls the runtime. */
#pragma once

#include <stdint.h>

#define WORKER_FLAG "--worker"

struct api;

struct request {
    enum {
        ASK_NAME,
        OPEN_ROW, /* Runs the row once and verifies it. */
        TIME_ROW,
        CLOSE_ROW, /* Verifies again, since a runtime may have recompiled the kernel meanwhile. */
    } kind;
    int class_number, row_number;
    double seconds; /* How long TIME_ROW repeats the operation. */
};

enum outcome { OUTCOME_RIGHT, OUTCOME_UNSUPPORTED, OUTCOME_WRONG, OUTCOME_FAILED };

struct reply {
    enum outcome outcome;
    double seconds; /* The mean for one step. */
    uint64_t finished_ns;
    double peak_bytes;
    double idle_cpu_seconds, idle_wake_ups; /* Of the runtime's threads, in one second. */
    char platform_name[64];
};

/* Answers requests until the socket closes. */
void worker_serve(const struct api *api, int socket, int data_file);
