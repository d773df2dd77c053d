/* From the program that a .sim file names to its kernel. */
#pragma once

#include "session.h"
#include "simfile.h"

/* The caller releases the kernel. */
cl_kernel sim_build_kernel(struct sim_session *session, const struct sim_file *file);
