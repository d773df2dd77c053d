/* Walks all that the kernels of an executable reach, once: reports what cannot run, and sums up the rest. */
#pragma once

#include "compiler/containers.h"

/* The tables start empty. */
struct kc_survey {
    struct kc_job *job;
    LLVMModuleRef module;
    struct kc_map nodes;
    struct kc_map judged_slots;
    struct kc_map plain_slots;
};

/* Fills in the flags and the local and private sizes. Reports faults with kc_error. */
void kc_survey_kernel(struct kc_survey *survey, LLVMValueRef kernel, struct kc_kernel_info *info);
