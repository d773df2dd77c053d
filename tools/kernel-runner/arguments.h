/* Joins the headers of a .sim file to the parameters of its kernel. */
#pragma once

#include "session.h"
#include "simfile.h"

struct sim_argument {
    const struct sim_header *header;
    char *name;
    char *declared_type;
    enum sim_argument_kind kind;
    struct sim_notation notation; /* No type for local and null arguments. */
    cl_mem buffer;                /* Or NULL. */
};

struct sim_arguments {
    struct sim_argument *items;
    size_t count;
};

/* Creates each argument's data and sets it on the kernel. Free the arguments whether or not this succeeds. */
bool sim_arguments_bind(struct sim_arguments *arguments, struct sim_session *session, const struct sim_file *file,
                        cl_kernel kernel);
void sim_arguments_free(struct sim_arguments *arguments, const struct sim_session *session);
