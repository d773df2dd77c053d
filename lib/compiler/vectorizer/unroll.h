#pragma once

#include "compiler/vectorizer/shape.h"

/* `latch` is the branch that closes a loop. A count of 1 forbids unrolling. */
void kc_request_unrolling(const struct kc_ir *ir, LLVMValueRef latch, unsigned count);

/* Unrolling a loop over tiles or of plain arithmetic gains nothing, and the code that it adds rules out wider steps.
 * Needs: the simple form. */
void kc_keep_idle_loops_rolled(const struct kc_ir *ir, LLVMValueRef function);

/* Heeds `#pragma unroll` on scalar loops so short that counting is much of their work. Larger ones would only cost
 * compile time. Needs and keeps: the simple form. */
void kc_unroll_tight_loops(const struct kc_ir *ir, LLVMValueRef function);
