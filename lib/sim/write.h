/* Saves a launch as a .sim file that kernel-runner replays. */
#pragma once

#include <CL/cl.h>

enum sim_saved_kind {
    SIM_SAVED_BUFFER,
    SIM_SAVED_IMAGE,
    SIM_SAVED_VALUE,
    SIM_SAVED_LOCAL,
    SIM_SAVED_NULL,
    SIM_SAVED_SAME, /* The buffer or image of an earlier argument. */
    SIM_SAVED_SAMPLER,
};

/* Members that the kind has no use for are ignored. */
struct sim_saved_argument {
    enum sim_saved_kind kind;
    const char *name;   /* For a comment. */
    const char *type;   /* Such as "float4*", with typedefs resolved. */
    size_t size;        /* In bytes. */
    const void *data;   /* Before the launch; an image's rows have no padding. NULL if it was never set. */
    const void *result; /* The same after the launch, to be expected of the replay. May be NULL. */
    cl_mem_flags flags;
    unsigned same; /* The earlier argument's index. */

    cl_image_format format;
    size_t extent[3]; /* Width, then height and depth or layers. 0 for those that the image's type lacks. */

    bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
};

struct sim_launch {
    const void *program; /* OpenCL C, SPIR-V, SPIR or a program binary of hetkit's. */
    size_t program_size;
    const char *program_suffix; /* Such as ".cl". */
    const char *options;        /* Of its build. May be NULL. */
    const char *kernel;
    unsigned dimensions;
    size_t global[3], offset[3];
    size_t local[3]; /* Zeros leave the choice to the runtime. */
    const struct sim_saved_argument *arguments;
    size_t argument_count;
};

/* Writes STEM.sim, and beside it the program and the data, or says why not. The last part of `stem` must hold no
 * blank, '#', '<' or '>'. */
bool sim_write(const char *stem, const struct sim_launch *launch);
