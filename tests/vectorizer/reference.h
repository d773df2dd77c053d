/* Runs kernels compiled as plain C, one work-item at a time. */
#pragma once

#include "memory.h"

/* Compiles the cases into one library, for dlclose(). */
void *reference_compile(const struct kernel_case *tests, int count);

/* Creates `expected` and runs the case on it. Fails, saying why, if the result depends on the order of work-items. */
bool reference_run(void *library, const struct kernel_case *test, struct memory *expected);
