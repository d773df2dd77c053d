/* The reader of SPIR 1.2, and of what later versions of Clang emit for spir64. */
#pragma once

#include "compiler/job.h"

/* Returns valid portable IR. Damaged bitcode can crash or hang LLVM's reader, so the job must be one that is run by
 * kc_job_run_apart(). */
LLVMModuleRef kc_bitcode_read(struct kc_job *job, struct kc_blob bitcode);
