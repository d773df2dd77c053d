/* What the runtime knows of a kernel's parameter. */
#pragma once

#include "argument.h"
#include "session.h"

/* Sets `name`, `declared_type`, `kind` and `access`, from `index`. */
bool sim_parameter_describe(const struct sim_session *session, cl_kernel kernel, struct sim_argument *argument);
