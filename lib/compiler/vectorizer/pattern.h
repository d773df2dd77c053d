/* Addresses such as `&a[id / 4 + id % 4 * 64]` are not linear, yet their lanes lie at constant distances. */
#pragma once

#include "compiler/vectorizer/shape.h"

struct kc_pattern {
    int64_t offsets[KC_MAX_LANES]; /* In bytes from lane 0. */
    int64_t least, most;
    bool needs_aligned_group; /* It holds only if the group's origin is a multiple of the lanes. */
};

/* Holds where all lanes are active. NULL if no pattern is known. */
const struct kc_pattern *kc_pattern_of(const struct kc_shapes *shapes, LLVMValueRef pointer);

/* Whether the lanes are whole elements within two vectors of them. */
bool kc_pattern_is_dense(const struct kc_pattern *pattern, unsigned lanes, int64_t element_size);

/* Whether a load or store has its lanes far apart, and its layers probably side by side. */
bool kc_transposes(const struct kc_shapes *shapes, LLVMValueRef instr);

/* Bytes from one work-item's address to the next along the layers' dimension; 0 if that is not a constant. */
int64_t kc_stride_across(const struct kc_shapes *shapes, LLVMValueRef pointer);
