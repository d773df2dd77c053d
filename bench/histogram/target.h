/* A device or sub-device with the input on it, and the launches of one program there. */
#pragma once

#include "device.h"
#include "input.h"

struct hist_target {
    const struct hist_input *input;
    cl_device_id id;
    bool is_part;
    cl_context context;
    cl_command_queue queue;
    cl_mem_flags input_flags;
    uint64_t piece_bytes; /* What one launch counts. */
    uint64_t piece_count;
    unsigned copies; /* Of a small input, used in turn so that none stays in a GPU's cache. */
    cl_mem *pieces;  /* By copy and then by piece. NULL if they do not fit the device, and are sent when needed. */
    _Atomic unsigned turn;
};

/* `units` is the size of a sub-device, or 0. Close the target even after a failure. */
cl_int hist_target_open(struct hist_target *target, cl_device_id device, unsigned units,
                        const struct hist_input *input);
void hist_target_close(struct hist_target *target);

struct hist_launcher {
    struct hist_target *target;
    struct hist_plan plan;
    cl_command_queue queue;
    cl_kernel count, merge;
    cl_mem partials, bins, next_bins;
    const char *failed_call; /* If `error` is set. From then on, nothing is launched. */
    cl_int error;
};

/* Each kernel comes from the program of its name, and `merge` is used only if the plan has several partials.
 * Launchers that are open at the same time need queues of their own. Close the launcher even after a failure. */
bool hist_launcher_open(struct hist_launcher *launcher, struct hist_target *target, cl_program count, cl_program merge,
                        const struct hist_plan *plan, bool with_own_queue);
void hist_launcher_close(struct hist_launcher *launcher);

/* Counts the first `length` bytes of the input. The time is the device's, from the start of each piece's first kernel
 * to the end of its last. `on_piece` is called after each. */
bool hist_launcher_count(struct hist_launcher *launcher, uint64_t length, void (*on_piece)(void),
                         uint64_t bins[HIST_BINS], uint64_t *ns);
