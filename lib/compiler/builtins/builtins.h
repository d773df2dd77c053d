/* OpenCL C's built-in functions. */
#pragma once

#include "compiler/job.h"

/* Whether a declared function is a built-in that we provide. Costs no more than a look-up. */
bool kc_builtin_exists(LLVMValueRef declaration);

/* Ends the job unless a built-in that exists is declared with the types that it has. */
void kc_builtin_check_types(struct kc_job *job, LLVMValueRef declaration);

/* Gives an internal body to every built-in that the module calls, directly or through another. Afterwards only LLVM
 * intrinsics, printf and the primitives of primitives.h are left undefined. */
void kc_link_builtins(struct kc_job *job, LLVMModuleRef module);
