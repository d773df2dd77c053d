/* --interactive. */
#pragma once

#include "options.h"
#include "simfile.h"

/* Replaces this process by gdb, which runs the command anew. Returns only on failure. */
bool sim_become_debugger(const struct sim_options *options, const struct sim_file *file);
