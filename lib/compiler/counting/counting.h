#pragma once

#include "compiler/vectorizer/ir.h"

/* Has a routine do all but the last rounds of each long loop that only counts consecutive bytes. Returns whether there
 * is such a loop, and else has changed nothing. Needs: the simple form, after unrolling. Breaks: the simple form. */
bool kc_hand_over_counting(const struct kc_ir *ir, LLVMValueRef kernel);

/* False again once the optimiser has found every such loop to be short. */
bool kc_calls_counting_routine(const struct kc_ir *ir);
