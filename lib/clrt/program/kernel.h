#pragma once

#include "clrt/program/program.h"
#include "device/args.h"

struct clrt_kernel_arg {
    struct clrt_mem *mem; /* A kernel holds no reference to it, so it may have died. */
    bool is_set;
};

struct clrt_kernel {
    struct hk_object base;
    struct clrt_program *program; /* The parent. */
    struct clrt_context *context;
    struct dev_kernel **compiled; /* For each build of the program; NULL where that has no executable. */
    struct dev_args values;
    struct clrt_kernel_arg *args;
    cl_uint arg_count;
};

CLRT_DECLARE_TYPE(clrt_kernel)

/* The kernel as it was built for `device`, or NULL. Any pointer may be passed. */
struct dev_kernel *clrt_kernel_for_device(const struct clrt_kernel *kernel, const void *device);

/* Whether every argument is set, and every memory object among them is still alive. */
cl_int clrt_kernel_check_args(const struct clrt_kernel *kernel);

static inline const char *clrt_kernel_name(const struct clrt_kernel *kernel) {
    return kernel->values.kernel->name;
}

/* Finds the argument of that index, or gives CL_INVALID_KERNEL or CL_INVALID_ARG_INDEX. */
static inline cl_int clrt_kernel_find_arg(cl_kernel handle, cl_uint index, struct clrt_kernel **kernel,
                                          const struct kc_arg_info **arg) {
    *kernel = clrt_kernel_from_handle(handle);
    if (!*kernel)
        return clrt_bad_handle(NULL, &clrt_kernel_type, "kernel", handle);
    if (index >= (*kernel)->arg_count)
        return clrt_fail((*kernel)->context, CL_INVALID_ARG_INDEX, "arg_index is %u, but kernel '%s' has %u arguments",
                         index, clrt_kernel_name(*kernel), (*kernel)->arg_count);
    *arg = &(*kernel)->values.kernel->args[index];
    return CL_SUCCESS;
}
