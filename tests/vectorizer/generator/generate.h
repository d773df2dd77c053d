/* Writes random kernels that are free of races and of undefined behaviour, as OpenCL C and, after prelude.h, as C. */
#pragma once

#include "case.h"

struct generator_settings {
    int size;      /* About the most statements in a kernel. */
    bool portable; /* Leaves out what only hetkit defines: work-items that return while others go on to a barrier. */
};

void generate_case(struct kernel_case *test, uint64_t seed, struct generator_settings settings);
