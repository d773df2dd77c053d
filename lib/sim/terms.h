/* OpenCL's constants for images and samplers, as a .sim file spells them. */
#pragma once

#include <CL/cl.h>

struct sim_term {
    const char *name;
    cl_uint value;
    unsigned elements;   /* In a pixel: of an order, or of a channel type that packs all channels. Else 0. */
    const char *element; /* The type in which a channel type is stored. */
};

/* Each ends with a term that has no name. */
extern const struct sim_term sim_orders[], sim_channel_types[], sim_addressing_modes[], sim_filter_modes[];
