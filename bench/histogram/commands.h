/* The larger commands. Each returns the exit status. */
#pragma once

#include "options.h"

int hist_sweep(const struct hist_options *options);
int hist_report(const struct hist_options *options);
