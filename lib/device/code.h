/* The machine code of one variant of a kernel, ready to run. */
#pragma once

#include "compiler/abi.h"
#include "device/status.h"

#include <stdatomic.h>

struct dev_kernel;

struct dev_code {
    kc_entry_fn *entry;
    struct kc_code_info info;
    _Atomic float item_ns; /* As last measured on one thread; 0 until then. */
    bool final;            /* No better variant can replace it. */
    struct kc_variant variant;
    uint64_t compile_ns;
    struct dev_object *object;
};

/* Reads the code from the disk cache or, unless `cached_only`, compiles it. */
enum dev_status dev_code_create(const struct dev_kernel *kernel, const struct kc_variant *variant, bool cached_only,
                                struct dev_code **out, char **reason);

void dev_code_destroy(struct dev_code *code);
