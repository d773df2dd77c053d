/* All that the API may ask about an executable before any machine code exists. */
#pragma once

#include "compiler/job.h"

/* Makes the job's struct kc_program_info, or ends the job with every reason why the program cannot run. */
void kc_publish_program_info(struct kc_job *job, LLVMModuleRef module);
