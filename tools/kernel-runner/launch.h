/* The launch itself, within the limits of the command line. */
#pragma once

#include "session.h"
#include "simfile.h"

/* Waits for the kernel, and sets `kernel_ns` under --time. Ends the process when --timeout passes. */
bool sim_launch(struct sim_session *session, const struct sim_file *file, cl_kernel kernel, uint64_t *kernel_ns);
