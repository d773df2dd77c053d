/* The OpenCL device that kernels run on. Calls go through the platform's own dispatch table, so no ICD loader or
 * vendor file is needed. */
#pragma once

#include "error.h"

#include <CL/cl_icd.h>

struct sim_session {
    const cl_icd_dispatch *cl;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    char reason[512]; /* What the runtime last told the context's callback. */
};

/* Close the session whether or not this succeeds. It must not move meanwhile. */
bool sim_session_open(struct sim_session *session);
void sim_session_close(struct sim_session *session);

/* Reports a status other than CL_SUCCESS as "cannot ACTION", with the runtime's reason. */
bool sim_session_check(struct sim_session *session, cl_int status, struct sim_place place, const char *action);

/* A device query whose answer is a cl_ulong. */
cl_ulong sim_session_limit(const struct sim_session *session, cl_device_info name);

/* Maps a whole buffer. */
void *sim_session_map(struct sim_session *session, cl_mem buffer, size_t size, cl_map_flags flags,
                      struct sim_place place);
bool sim_session_unmap(struct sim_session *session, cl_mem buffer, void *mapped, struct sim_place place);
