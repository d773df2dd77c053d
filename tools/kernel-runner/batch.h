/* Runs each file in a process of its own, so that a kernel that crashes or never ends spoils no other's result. */
#pragma once

#include "options.h"

/* Returns the exit status. */
int sim_run_batch(const struct sim_options *options);
