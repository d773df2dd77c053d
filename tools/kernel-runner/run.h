/* One .sim file, from its text to its results. */
#pragma once

#include "options.h"

/* Call it once in a process. Findings go to the journal; the status that this returns tells only of errors. */
int sim_run(const struct sim_options *options, const char *path);
