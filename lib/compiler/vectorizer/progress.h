/* Lets work-items that wait for each other take turns. */
#pragma once

#include "compiler/vectorizer/shape.h"

/* Whether a loop retries an exchange. In lockstep, all but one lane would fail in every round. */
bool kc_retries_exchange(const struct kc_ir *ir, LLVMValueRef kernel);

/* Puts a yield on the back edge of each loop that polls. Needs and keeps: the simple form. */
void kc_yield_while_polling(const struct kc_ir *ir, LLVMValueRef kernel);

/* Lanes that a yield has parted must meet again before they act as a sub-group. */
void kc_rejoin_after_yields(const struct kc_ir *ir, LLVMValueRef kernel);
