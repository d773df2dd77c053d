/* A sweep's progress on stderr: a bar on a terminal, else a line for each tenth. */
#pragma once

#include <stdint.h>

struct hist_progress {
    unsigned done, total;
    unsigned done_at_start;
    uint64_t start_ns, drawn_ns;
    bool on_terminal;
};

struct hist_progress hist_progress_start(unsigned done, unsigned total);
void hist_progress_step(struct hist_progress *progress, double best_gb_per_s);

/* Makes way for a message. */
void hist_progress_clear(const struct hist_progress *progress);
