/* What became of a design. */
#pragma once

#include "space.h"

#include "core/util.h"

enum { HIST_MAX_RUNS = 32 };

/* Its name in a CSV file, its "invalidity" in T4, and its meaning. */
#define HIST_STATUSES(X)                                                                           \
    X(CORRECT, "correct", "correct", "verified and timed")                                         \
    X(ABANDONED, "abandoned", "timeout", "verified on a part of the input, and too slow to go on") \
    X(UNFIT, "unfit", "constraints", "beyond the device's limits")                                 \
    X(UNBUILT, "unbuilt", "compile", "the build failed")                                           \
    X(FAILED, "failed", "runtime", "a launch failed, or the runtime crashed")                      \
    X(TIMEOUT, "timeout", "timeout", "a build or a launch did not end")                            \
    X(WRONG, "wrong", "correctness", "a count differs from the host's")

enum hist_status {
    HIST_UNTRIED,
#define X(id, ...) HIST_##id,
    HIST_STATUSES(X)
#undef X
        HIST_STATUS_COUNT
};

extern const struct hist_status_text {
    const char *name, *invalidity, *meaning;
} hist_statuses[HIST_STATUS_COUNT];

struct hist_result {
    enum hist_status status;
    unsigned measured_id; /* The design that ran. It may be another that is the same on the device. */
    uint64_t ns;          /* The shortest run. If abandoned, scaled to the whole input. 0 if there is none. */
    uint64_t build_ns;    /* 0 if the program had been built before. */
    uint64_t runs[HIST_MAX_RUNS];
    unsigned run_count;
    char detail[200];
    char timestamp[sizeof "2000-01-01T00:00:00Z"];
};

/* Sets the status and a detail of one line, and forgets any time. */
void hist_result_fail(struct hist_result *result, enum hist_status status, const char *format, ...) HK_PRINTF(3, 4);

/* A result for each design of a space. */
struct hist_results {
    const struct hist_space *space;
    uint64_t input_size;
    struct hist_result *by_id;
};

/* The fastest correct design; NULL if there is none. */
const struct hist_design *hist_results_best(const struct hist_results *results);

static inline double hist_gb_per_s(uint64_t bytes, uint64_t ns) {
    return ns ? (double)bytes / (double)ns : 0;
}

/* Prints the design and its speed on stdout. */
void hist_print_speed(const struct hist_design *design, uint64_t bytes, uint64_t ns);

/* Says on stderr what went wrong with a design. */
void hist_print_failure(const struct hist_design *design, const struct hist_result *result);
