/* An address as a sum of scaled values and a constant. It is taken modulo 2^32, which is exact within a buffer below
 * 2 GiB and sees through any 32-bit index. */
#pragma once

#include "compiler/vectorizer/flow.h"

enum { KC_MAX_TERMS = 8 };

struct kc_sum {
    struct kc_term {
        LLVMValueRef value;
        uint32_t scale;
    } terms[KC_MAX_TERMS];
    unsigned count; /* Above KC_MAX_TERMS if there are too many. */
    uint32_t constant;
    bool ignores_clamps;
};

struct kc_sum kc_sum_of(const struct kc_ir *ir, LLVMValueRef value);

/* The same, as if no index met the limit that it is clamped to. */
struct kc_sum kc_usual_sum_of(const struct kc_ir *ir, LLVMValueRef value);

bool kc_have_same_terms(const struct kc_sum *a, const struct kc_sum *b);

/* Bytes from one round's address to the next, in the loop at `header`; 0 if that is not a constant. */
int32_t kc_advance_of(const struct kc_ir *ir, const struct kc_flow *flow, LLVMValueRef pointer, int header);
