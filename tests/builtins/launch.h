/* Runs a kernel whose only argument is one buffer. */
#pragma once

#include "support.h"

struct range {
    cl_uint dimensions;
    size_t global[3];
    size_t local[3];
    size_t offset[3];
};

/* The kernel is named `run`. The buffer starts as a copy of `data`, and is copied back. */
void launch_on(const struct cl_test *cl, const char *source, const char *options, struct range range, void *data,
               size_t size);
