/* One call into the compiler: its LLVM context, log and scratch memory. */
#pragma once

#include "compiler/compiler.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

struct kc_job {
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMTargetMachineRef machine; /* Only while generating code. */
    uint64_t cpu_features;
};

/* Zeroed memory that is freed with the job. Never NULL: exhaustion ends the job with KC_NO_MEMORY. */
void *kc_alloc(struct kc_job *job, size_t count, size_t size);
#define KC_NEW(job, type, count) ((type *)kc_alloc(job, count, sizeof(type)))

/* Appends a line to the build log. */
void kc_log(struct kc_job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Logs an error and ends the job. Call it only from our own frames, never from an LLVM callback. */
_Noreturn void kc_fail(struct kc_job *job, enum kc_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Runs a textual pass pipeline. */
void kc_run_passes(struct kc_job *job, LLVMModuleRef module, const char *pipeline);

/* Prints the module under HK_DEBUG=ir, and checks it under HK_DEBUG=verify. */
void kc_checkpoint(struct kc_job *job, LLVMModuleRef module, const char *stage);
