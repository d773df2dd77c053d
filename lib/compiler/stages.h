/* The jobs behind struct kc_module. */
#pragma once

#include "compiler/job.h"

extern const struct kc_module kc_module __attribute__((visibility("default")));

kc_job_fn kc_run_compile;   /* Takes a struct kc_source. */
kc_job_fn kc_run_translate; /* Takes a struct kc_il. */
kc_job_fn kc_run_link;      /* Takes a struct kc_link. */
kc_job_fn kc_run_codegen;   /* Takes a struct kc_codegen. */

/* Publishes a linked module. For an executable, first reports all that is wrong with it, and publishes its info. */
void kc_finish_program(struct kc_job *job, LLVMModuleRef module, bool executable);
