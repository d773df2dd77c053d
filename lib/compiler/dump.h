#pragma once

#include "compiler/job.h"

/* Under HK_DEBUG=spir, saves a source and its module in a new temporary folder. `module` is NULL if there is none. */
void kc_dump_program(struct kc_job *job, const struct kc_source *source, LLVMModuleRef module);
