#pragma once

#include "compiler/vectorizer/ir.h"

/* Turns a function's floating-point splat constants into loads, if it has many. Needs: no optimisation afterwards. */
void kc_widen_constants(const struct kc_ir *ir, LLVMValueRef function);
