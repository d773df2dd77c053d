/* The compiler's calls, each answered from the disk cache if it can be.
 * The caller frees `out` with dev_compiler_free_output(), whatever the status. */
#pragma once

#include "device/compiler.h"

[[gnu::nonnull]] enum dev_status dev_build_source(const struct kc_source *source, struct kc_output *out);

[[gnu::nonnull]] enum dev_status dev_build_il(const struct kc_il *il, struct kc_output *out);

[[gnu::nonnull]] enum dev_status dev_build_link(const struct kc_link *link, struct kc_output *out);

struct dev_code_request {
    struct kc_codegen codegen;
    struct dev_hash ir_hash;
    bool cached_only; /* Give DEV_NO_COMPILER rather than compile. */
};

/* `compile_ns` is how long the compiler took, now or when the cache entry was made. */
[[gnu::nonnull(1)]] enum dev_status dev_build_code(const struct dev_code_request *request, struct kc_output *out,
                                                   uint64_t *compile_ns);
