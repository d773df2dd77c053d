/* The reader of SPIR-V's Kernel flavour. docs/spirv.md says what it takes. */
#pragma once

#include "compiler/job.h"

/* Returns valid portable IR, or ends the job with an error that names the instruction.
 * Every operation gets `math_flags`, beside its own. */
LLVMModuleRef kc_spirv_read(struct kc_job *job, const struct kc_il *il, LLVMFastMathFlags math_flags);
