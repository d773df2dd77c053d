/* A .sim file, parsed as far as it can be without its kernel. */
#pragma once

#include "header.h"

enum { SIM_MAX_DIMENSIONS = 3, SIM_MAX_ARGUMENTS = 4096 };

struct sim_name {
    char *text;
    struct sim_place place;
};

struct sim_extent {
    size_t size[SIM_MAX_DIMENSIONS];
    unsigned dimensions;
    struct sim_place place;
};

struct sim_file {
    const char *path;
    struct sim_contents contents;
    struct sim_name program;
    struct sim_name kernel;
    struct sim_extent global;
    struct sim_extent local;  /* No dimensions: the runtime chooses. */
    struct sim_extent offset; /* No dimensions: none is given. */
    char *build_options;      /* Or NULL. */
    struct sim_header *headers;
    size_t header_count;
};

/* Free the file whether or not this succeeds. */
bool sim_file_load(struct sim_file *file, const char *path);
void sim_file_free(struct sim_file *file);
