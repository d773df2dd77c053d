/* Joins the headers of a .sim file to the parameters of its kernel. */
#pragma once

#include "argument.h"
#include "session.h"
#include "simfile.h"

struct sim_arguments {
    struct sim_argument *items;
    size_t count;
};

/* Creates each argument's data and sets it on the kernel. Free the arguments whether or not this succeeds. */
bool sim_arguments_bind(struct sim_arguments *arguments, struct sim_session *session, const struct sim_file *file,
                        cl_kernel kernel);
void sim_arguments_free(struct sim_arguments *arguments, const struct sim_session *session);
