/* The machine code of one variant of a kernel, ready to run. */
#pragma once

#include "compiler/abi.h"
#include "device/contest.h"
#include "device/status.h"

#include <stdatomic.h>
#include <stddef.h>

struct dev_kernel;
struct dev_program;

struct dev_code {
    kc_entry_fn *entry;
    struct kc_code_info info;
    _Atomic float item_ns; /* As last measured on one thread; 0 until then. */
    bool final;            /* No better variant can replace it. */
    struct kc_variant variant;
    uint64_t compile_ns;
    struct dev_object *object;
    struct dev_code *rival; /* Of one lane, with the same promises; or NULL. */
    struct dev_contest contest;
};

static inline const char *dev_variant_kind(const struct kc_variant *variant) {
    if (variant->flags & KC_DEBUG)
        return "debug";
    return variant->flags & KC_HOT ? "hot" : "quick";
}

/* Reads the code from the disk cache or, unless `cached_only`, compiles it. */
enum dev_status dev_code_create(const struct dev_kernel *kernel, const struct kc_variant *variant, bool cached_only,
                                struct dev_code **out, char **reason);

/* Loads the variables of an executable, and gives the address and size of one. The address is NULL if it has none of
 * that name in global memory. */
enum dev_status dev_code_find_variable(struct dev_program *program, const char *name, void **address, size_t *size,
                                       char **reason);

void dev_code_destroy(struct dev_code *code);
