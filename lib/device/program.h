/* Built programs: portable IR and, for an executable, its kernels and variables. They are immutable and counted.
 * Each call that builds one sets `*log` to malloc'ed text or NULL, whatever the status. */
#pragma once

#include "compiler/compiler.h"
#include "device/hash.h"
#include "device/il.h"
#include "device/tuning.h"
#include "device/variants.h"

/* Binaries hold these numbers. */
enum dev_program_kind { DEV_PROGRAM_OBJECT = 1, DEV_PROGRAM_LIBRARY = 2, DEV_PROGRAM_EXECUTABLE = 3 };

struct dev_kernel {
    struct dev_program *program;
    const char *name;
    const struct kc_kernel_info *info;
    const struct kc_arg_info *args;
    struct dev_variants variants;
};

static inline bool dev_kernel_has(const struct dev_kernel *kernel, enum kc_kernel_flags flag) {
    return kernel->info->flags & flag;
}

struct dev_program {
    atomic_size_t references;
    enum dev_program_kind kind;
    struct dev_tuning tuning;
    struct kc_blob ir;
    struct dev_hash ir_hash;

    /* Of an executable. One that was read from the binary of another compiler has none until it is finished. */
    struct kc_program_info *info;
    size_t info_size;
    struct dev_kernel *kernels;
    struct hk_lock variables_lock;
    struct dev_object *variables; /* Loaded with the first kernel. */
};

/* `source->options` may be NULL. */
enum dev_status dev_program_compile(const struct kc_source *source, struct dev_program **out, char **log);

/* Makes an executable, or an object that may import functions and variables from those that it is linked with.
 * `options` are those of a compile, and may be NULL. A module that is malformed or unsupported is DEV_BAD_PROGRAM. */
enum dev_status dev_program_translate(const struct dev_il *il, const char *options, bool executable,
                                      struct dev_program **out, char **log);

/* Makes an executable of a program that was read from a binary. It is compiled already, so of `options` only the -hk-*
 * ones count. */
enum dev_status dev_program_finish(const struct dev_program *program, const char *options, struct dev_program **out,
                                   char **log);

/* Makes an executable or a library. */
enum dev_status dev_program_link(struct dev_program *const *units, size_t count, const char *options, bool executable,
                                 struct dev_program **out, char **log);

/* Takes the IR and the info out of `output`. NULL if there is no memory. */
struct dev_program *dev_program_create(enum dev_program_kind kind, struct dev_tuning tuning, struct kc_output *output);

/* Both accept NULL. */
void dev_program_unref(struct dev_program *program);

static inline struct dev_program *dev_program_ref(struct dev_program *program) {
    if (program)
        atomic_fetch_add_explicit(&program->references, 1, memory_order_relaxed);
    return program;
}

/* NULL if the executable has no such kernel. */
struct dev_kernel *dev_program_find_kernel(const struct dev_program *program, const char *name);
