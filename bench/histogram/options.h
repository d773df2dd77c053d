#pragma once

#include "input.h"
#include "search.h"
#include "selection.h"
#include "worker.h"

enum hist_mode { HIST_NO_MODE, HIST_DEVICES, HIST_LIST, HIST_GENERATE, HIST_INPUT, HIST_RUN, HIST_SWEEP, HIST_REPORT };

/* For a number that is not on the command line. */
#define HIST_UNSET UINT64_MAX

struct hist_options {
    struct hk_operands operands;
    struct hk_device_choice device;
    const char *space;
    uint64_t id;
    const char *out;

    struct hist_input_request input;
    uint64_t repeats;
    double timeout_s;
    bool print_bins;

    enum hist_strategy strategy;
    uint64_t budget;
    double seconds; /* 0: no limit. */
    uint64_t search_seed;
    double abandon;
    struct hist_shard {
        unsigned index; /* From 0. */
        unsigned count;
    } shard;
    const char *replay;
};

/* All of these end the process on bad usage. */
struct hist_options hist_options_parse(int argc, char **argv);

/* The designs that --space, --id and the operands name. */
struct hist_selection hist_options_select(const struct hist_options *options);

void hist_options_open_input(const struct hist_options *options, uint64_t default_size, struct hist_input *input);

/* Counts the input and starts a worker on it. */
struct hist_worker hist_options_start_worker(const struct hist_options *options, struct hist_input *input);
