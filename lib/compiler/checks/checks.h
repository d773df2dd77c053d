/* Instruments a kernel as it was written, so that the vectorizer takes the checks along with it. */
#pragma once

#include "compiler/vectorizer/ir.h"

/* Declares the built-ins that the check of unset values may call. Needs: to run before built-ins are linked. */
void kc_declare_shadow_functions(LLVMModuleRef module);

/* Inserts the checks that the variant asks for, and defines KC_CHECK_TABLE_SYMBOL.
 * Needs: built-ins linked, arguments bound, and no pass run yet. Inlines all of the program's functions. */
void kc_insert_checks(const struct kc_ir *ir, LLVMValueRef kernel, const struct kc_arg_info *args);

/* Removes the checks that optimisation has proven to hold. */
void kc_drop_idle_checks(const struct kc_ir *ir, LLVMValueRef kernel);
