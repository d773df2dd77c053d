/* Machine code. */
#pragma once

#include "compiler/job.h"

/* Sets the job's machine and CPU features. Code that is not `hot` is made quickly rather than well. */
void kc_choose_machine(struct kc_job *job, uint64_t cpu_features, bool hot);

/* Gives the module the machine's triple and layout, and C calling conventions. */
void kc_retarget(struct kc_job *job, LLVMModuleRef module);

/* Makes the module the job's object, and gives up the machine.
 * Returns false instead if a stack frame would exceed KC_MAX_FRAME_BYTES. */
bool kc_emit_object(struct kc_job *job, LLVMModuleRef module);
