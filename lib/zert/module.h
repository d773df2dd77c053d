/* Modules and their kernels. */
#pragma once

#include "device/launch.h"
#include "zert/context.h"
#include "zert/image.h"

struct zert_module {
    struct hk_object base;
    struct zert_context *context;
    struct dev_program *own; /* As it was created: an executable, or else an object that has imports. */
    /* Where its kernels and variables are: `own`, or the result of a link. NULL while it has unresolved imports. */
    struct dev_program *executable;
    struct zert_link *link; /* What the executable was made of. NULL unless a link made it. */
    bool in_use; /* A kernel or a variable of the executable has been handed out, so no link can replace it. */
};

struct zert_kernel_arg {
    bool is_set;
    const void *pointer; /* As last looked up, when the context had had this many frees. */
    uint64_t frees;
    struct zert_image *image; /* Held, or NULL. */
};

struct zert_kernel {
    struct hk_object base; /* The parent is its module. */
    struct zert_context *context;
    struct dev_args values;
    struct zert_kernel_arg *args;
    uint32_t unset_count;
    uint32_t group_size[3];
    uint32_t global_offset[3];
    ze_kernel_indirect_access_flags_t indirect_access;
};

extern struct hk_type zert_module_type;
extern struct hk_type zert_kernel_type;

static inline bool zert_module_has_imports(const struct zert_module *module) {
    return module->own->kind != DEV_PROGRAM_EXECUTABLE;
}

/* Gives the executable, which the module keeps from then on. */
ze_result_t zert_module_use(struct zert_module *module, struct dev_program **executable);

/* A copy with one internal reference, whose arguments and sizes stay as they are now. NULL if there is no memory. */
struct zert_kernel *zert_kernel_clone(const struct zert_kernel *kernel);

/* Sets all of the arguments from the address of each one's value, which for local memory is its size. */
ze_result_t zert_kernel_set_arguments(struct zert_kernel *kernel, void *const *values);
