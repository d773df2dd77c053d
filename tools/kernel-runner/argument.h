/* One parameter of a kernel, joined to its header. */
#pragma once

#include "header.h"
#include "npy.h"

#include <CL/cl.h>

struct sim_tolerance {
    double absolute, relative;
    size_t ulps;
};

struct sim_argument {
    const struct sim_header *header;
    cl_uint index;
    char *name;
    char *declared_type;
    enum sim_argument_kind kind;
    cl_mem_flags access;

    struct sim_array array; /* No size unless it has memory of its own, and no type unless it has data. */
    cl_image_format format;
    cl_image_desc image;
    const struct sim_argument *same; /* The argument whose memory it uses, or NULL. */

    cl_mem memory; /* Or NULL, as the next two may be. */
    cl_sampler sampler;
    char *expected;
    struct sim_tolerance tolerance;
};

static inline struct sim_notation sim_notation_of(const struct sim_argument *argument) {
    return (struct sim_notation){argument->array.type, sim_header_has(argument->header, SIM_HEX)};
}
