#pragma once

#include "clrt/context.h"
#include "device/program.h"

/* A program's state for one of its devices. */
struct clrt_build {
    struct clrt_device *device;
    bool claimed; /* By a call that builds it, from start to end. */
    cl_build_status status;
    char *options;
    char *log;
    /* What the program was created from, if from a binary: one of ours, or one in an intermediate language. */
    struct dev_program *binary;
    struct dev_il *portable_binary;
    struct dev_program *result; /* Of the last build, if that succeeded. */
};

struct clrt_program {
    struct hk_object base;
    struct clrt_context *context; /* The parent. */
    char *source;
    struct dev_il *il; /* The lock guards the values of its constants. */
    cl_uint build_count;
    struct clrt_build *builds;

    /* Guards the builds' contents and what follows. While there are kernels, the builds cannot change. */
    pthread_mutex_t lock;
    size_t kernel_count;
};

CLRT_DECLARE_TYPE(clrt_program)

/* A program for the listed devices, which the caller has checked, or if there are none for all of the context's.
 * NULL if there is no memory. */
struct clrt_program *clrt_program_create(struct clrt_context *context, cl_uint device_count,
                                         const cl_device_id *devices, const void *site);

/* Checks a list of the context's devices, which may be absent. */
cl_int clrt_program_check_devices(const struct clrt_context *context, cl_uint count, const cl_device_id *devices);

/* NULL if the program is not for that device. Any pointer may be passed. */
struct clrt_build *clrt_program_build_for(const struct clrt_program *program, const void *device);

/* The same, but a sub-device that has not been built for is served by the nearest device above it that has.
 * The caller holds the lock, or a kernel. */
const struct clrt_build *clrt_program_build_serving(const struct clrt_program *program, const void *device);

/* The same for a caller that holds neither. */
const struct clrt_build *clrt_program_find_serving(struct clrt_program *program, const void *device);

/* NULL unless the last build made an executable. */
static inline struct dev_program *clrt_build_executable(const struct clrt_build *build) {
    return build->result && build->result->kind == DEV_PROGRAM_EXECUTABLE ? build->result : NULL;
}

/* What the build is made from, if that is in an intermediate language. */
static inline const struct dev_il *clrt_build_il(const struct clrt_program *program, const struct clrt_build *build) {
    return program->il ? program->il : build->portable_binary;
}

/* The executable of the first device that has one, or NULL. The caller holds the lock, or a kernel. */
struct dev_program *clrt_program_executable(const struct clrt_program *program);

/* The same with a reference, for a caller that holds neither; else CL_INVALID_PROGRAM_EXECUTABLE. */
cl_int clrt_program_take_executable(struct clrt_program *program, struct dev_program **out);

/* A new reference to the build's result, or else to the binary that it was given, or NULL. */
struct dev_program *clrt_program_take_binary(struct clrt_program *program, const struct clrt_build *build);
