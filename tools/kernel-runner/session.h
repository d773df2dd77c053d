/* The OpenCL device that kernels run on. Calls go through the platform's own dispatch table, so hetkit's needs no ICD
 * file. */
#pragma once

#include "error.h"
#include "options.h"

#include <CL/cl_icd.h>

struct sim_session {
    const struct sim_options *options;
    const cl_icd_dispatch *cl;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    char reason[512]; /* What the runtime last told the context's callback. */
};

/* Close the session whether or not this succeeds. It must not move meanwhile. */
bool sim_session_open(struct sim_session *session, const struct sim_options *options);
void sim_session_close(struct sim_session *session);

static inline bool sim_session_is_hetkit(const struct sim_session *session) {
    return !session->options->device.platform;
}

/* Reports a status other than CL_SUCCESS as "cannot ACTION", with the runtime's reason. */
bool sim_session_check(struct sim_session *session, cl_int status, struct sim_place place, const char *action);

/* A device query whose answer is a cl_ulong. */
cl_ulong sim_session_limit(const struct sim_session *session, cl_device_info name);
