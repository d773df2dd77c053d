/* The header of NumPy's .npy format, versions 1.0 to 3.0. */
#pragma once

#include "sim/types.h"

#include <stdio.h>

enum { SIM_MAX_AXES = 64 };

/* The last axis varies fastest. */
struct sim_shape {
    unsigned axes;
    size_t length[SIM_MAX_AXES];
};

struct sim_array {
    const struct sim_type *type;
    bool big_endian;
    struct sim_shape shape; /* A complex number is one more axis, of length 2. */
    size_t size;            /* In bytes. */
};

/* Leaves the file at the first element. Returns NULL, or what is wrong with the file. */
const char *sim_npy_read_header(FILE *file, struct sim_array *array);

void sim_npy_write_header(FILE *file, const struct sim_type *type, const struct sim_shape *shape);
