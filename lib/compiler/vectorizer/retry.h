/* Loops that try a compare-and-exchange again until it succeeds, which is how OpenCL C 1.2 adds floats atomically. */
#pragma once

#include "compiler/vectorizer/flow.h"

/* Whether the loop is one such. It repeats only because another thread got ahead, so it waits for nobody. */
bool kc_is_retry_loop(const struct kc_flow *flow, int header);

/* Turns those that add or subtract a float into one atomic operation, which lanes can do in turn without failing.
 * Needs and keeps: the simple form. */
void kc_fold_retried_sums(const struct kc_ir *ir, LLVMValueRef kernel);
