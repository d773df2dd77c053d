/* Writes random kernels that are free of races and of undefined behaviour, as OpenCL C and, after prelude.h, as C. */
#pragma once

#include "case.h"

struct generator_settings {
    int size; /* About the most statements in a kernel. */
    /* Leaves out what only hetkit defines: buffers that partly overlap, work-items that wait for each other's locks,
     * and those that return while others go on to a barrier. */
    bool portable;
};

void generate_case(struct kernel_case *test, uint64_t seed, struct generator_settings settings);
