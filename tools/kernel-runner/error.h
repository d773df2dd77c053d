/* Errors in what the user gave, and findings. A function that fails has said why, and returns false or NULL. */
#pragma once

#include "findings/finding.h"

struct sim_place {
    const char *path; /* NULL: no file is at fault. */
    size_t line;      /* 0: the file as a whole. */
};

#define SIM_NOWHERE ((struct sim_place){})

/* Prints "kernel-runner: PATH:LINE: TEXT", and passes it to the journal. */
void sim_print_error(struct sim_place place, const char *format, ...) HK_PRINTF(2, 3);

#define SIM_FAIL(...) (sim_print_error(__VA_ARGS__), false)

/* Begins a finding of the runner's own, which the caller ends. Its summary ends with the place. */
struct hk_finding *sim_begin_finding(const char *kind, struct sim_place place, const char *format, ...) HK_PRINTF(3, 4);
