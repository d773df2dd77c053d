/* Where a kernel's arguments lie in its argument block, and what it does with them. */
#pragma once

#include "compiler/job.h"

/* One entry for each parameter, complete but for the names. Needs the portable IR, with the bodies that the kernel
 * reaches. Reports faults with kc_error. */
struct kc_arg_info *kc_lay_out_arguments(struct kc_job *job, LLVMValueRef kernel, uint32_t *block_size);

/* What Clang recorded of each parameter as `kind`, such as "kernel_arg_name". */
const char **kc_argument_strings(struct kc_job *job, LLVMValueRef kernel, const char *kind);
