/* Overloads that are made from others: vectors from scalars, and half from float.
 * Pointer parameters of such a function must be outputs. */
#pragma once

#include "compiler/builtins/call.h"

/* Each changes `signature` to that of the overload to start from, or returns false if there can be none. */
bool kc_signature_to_scalar(struct kc_signature *signature);
bool kc_signature_to_float(struct kc_signature *signature);

LLVMValueRef kc_derive_from_scalar(const struct kc_call *call);
LLVMValueRef kc_derive_from_float(const struct kc_call *call);
