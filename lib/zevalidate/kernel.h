/* Kernels, and the objects that their arguments name. */
#pragma once

#include "zevalidate/object.h"

struct zev_kernel;

/* Makes the call hold what a launch needs, and reports what is gone. */
void zev_kernel_hold_arguments(struct zev_kernel *kernel, struct zev_call *call);

/* The arguments have been replaced by a call that does not say how large they are. */
void zev_kernel_forget_arguments(struct zev_kernel *kernel);
