/* Sessions on OpenCL, and what the rows' operations use. */
#pragma once

#include "session.h"

extern const struct api opencl_api;

#define CHECK(call) check_status(call, #call)
void check_status(cl_int status, const char *what);

/* Another kernel object with the row's arguments. */
cl_kernel session_new_kernel(const struct session *session);
cl_command_queue session_new_queue(const struct session *session);
void session_enqueue(const struct session *session, cl_uint wait_count, const cl_event *waits, cl_event *event);
