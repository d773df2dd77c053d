/* One row set up on one runtime. A failing call ends the process, which is a contender's own. */
#pragma once

#include "data.h"

/* OpenCL C, which ends with a 0 beyond its size, or SPIR-V. */
struct program_text {
    void *bytes;
    size_t size;
    bool is_spirv;
};

struct device;

/* What differs between OpenCL and Level Zero. `number` is that of an argument. */
struct api {
    void (*open_device)(struct device *device);
    /* False, with nothing to end, if the device or the API lacks what the row needs. */
    bool (*begin)(struct session *session);
    void (*add_memory)(struct session *session, int number);
    /* Replaces the kernel, and sets its arguments. */
    void (*build)(struct session *session, const struct program_text *text);
    /* Does what the row times, and waits for it. */
    void (*operate)(struct session *session);
    void (*write_memory)(const struct session *session, int number, const void *from);
    void (*read_memory)(const struct session *session, int number, void *to);
    void (*end)(struct session *session);
};

struct device {
    const struct api *api;
    char name[64];
    /* Of OpenCL. */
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
    /* Of OpenCL, in which the rows' operations are written. */
    cl_command_queue queue;
    cl_mem memory[MAX_ARGS];
    cl_program program;
    cl_kernel kernel;
    /* What an operation keeps from one call to the next. */
    void *state;
    void (*release_state)(void *state);
};

/* False, with nothing to close, if the device lacks what the row needs. */
bool session_open(struct session *session, const struct device *device, const struct row_class *class,
                  const struct row *row, int data_file);
void session_close(struct session *session);
/* Replaces the kernel. The macro SALT differs in each build, so that a source which uses it misses every cache.
 * False if the command that was to compile it has failed. */
bool session_build(struct session *session);
void session_reset_outputs(const struct session *session);
bool session_outputs_match(const struct session *session);
