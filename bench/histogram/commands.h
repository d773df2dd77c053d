/* The larger commands. Each returns the exit status. */
#pragma once

#include "options.h"

int hist_sweep(const struct hist_options *options);
int hist_report(const struct hist_options *options);

/* Prints the design and its speed on stdout. */
void hist_print_speed(const struct hist_design *design, uint64_t bytes, uint64_t ns);

/* Says on stderr what went wrong with a design. */
void hist_print_failure(const struct hist_design *design, const struct hist_result *result);
