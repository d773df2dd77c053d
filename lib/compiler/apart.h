/* Runs a job in a child process, for input that LLVM cannot be trusted with. */
#pragma once

#include "compiler/job.h"

/* As kc_job_run(), for a job that makes IR and its info. If it crashes, or passes its limits of time and memory, the
 * result is KC_BAD_PROGRAM. */
enum kc_status kc_job_run_apart(kc_job_fn *work, const void *request, struct kc_output *out);
