/* One row set up on one OpenCL runtime. A failing call ends the process, which is a contender's own. */
#pragma once

#include "data.h"

struct device {
    cl_platform_id platform;
    cl_device_id id;
    cl_context context;
};

struct session {
    const struct device *device;
    const struct row_class *class;
    const struct row *row;
    struct data data;
    char *source;
    cl_command_queue queue;
    cl_mem memory[MAX_ARGS];
    cl_program program;
    cl_kernel kernel;
    /* What an operation keeps from one call to the next. */
    void *state;
    void (*release_state)(void *state);
};

#define CHECK(call) check_status(call, #call)
void check_status(cl_int status, const char *what);

void device_open(struct device *device);

/* False, with nothing to close, if the device lacks what the row needs. */
bool session_open(struct session *session, const struct device *device, const struct row_class *class,
                  const struct row *row, int data_file);
void session_close(struct session *session);
/* Replaces the kernel. The macro SALT differs in each build, so that a source which uses it misses every cache.
 * False if the command that was to compile it has failed. */
bool session_build(struct session *session);
/* Another kernel object with the row's arguments. */
cl_kernel session_new_kernel(const struct session *session);
cl_command_queue session_new_queue(const struct session *session);
void session_enqueue(const struct session *session, cl_uint wait_count, const cl_event *waits, cl_event *event);
void session_operate(struct session *session);
void session_reset_outputs(const struct session *session);
bool session_outputs_match(const struct session *session);
