/* Program-scope variables. Each kernel and variant is an object of its own, so variables that they share live in yet
 * another. A program without variables in global memory needs none: each object has its own copy of the constants. */
#pragma once

#include "compiler/job.h"

/* Reports undefined and oversized variables with kc_error. Returns the size of those in global memory. */
uint64_t kc_check_variables(struct kc_job *job, LLVMModuleRef module);

/* Gives shared variables their symbols and external linkage, and all others internal linkage. */
void kc_export_variables(struct kc_job *job, LLVMModuleRef module);

/* Turns exported variables into imports. The values of constants stay visible to the optimiser. */
void kc_import_variables(struct kc_job *job, LLVMModuleRef module);
