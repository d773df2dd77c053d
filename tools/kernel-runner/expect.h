/* <expect>: the values that an argument should hold after the run. */
#pragma once

#include "argument.h"

/* Sets `expected` and `tolerance`, for an argument that has an expectation. */
bool sim_expectation_read(struct sim_argument *argument);

/* Reports a difference as a finding. */
void sim_expectation_verify(const struct sim_argument *argument, const unsigned char *data);
