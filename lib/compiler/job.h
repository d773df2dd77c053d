/* One call into the compiler: its LLVM context, log and scratch memory. */
#pragma once

#include "compiler/compiler.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <setjmp.h>
#include <stdio.h>

struct kc_job {
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMTargetMachineRef machine; /* Only while generating code. */
    uint64_t cpu_features;
    bool hot;                /* The machine spends compile time on speed. */
    bool frame_is_too_large; /* LLVM has warned of a function's "warn-stack-size". */
    struct kc_output *out;
    bool inside_llvm; /* If the job ends now, it leaves LLVM's objects in a state that cannot be freed. */

    /* Private to job.c. */
    FILE *log;
    struct kc_chunk *chunks;
    unsigned error_count;
    enum kc_status status;
    jmp_buf end;
};

enum { KC_JOB_STACK_BYTES = 512 << 20 };

typedef void kc_job_fn(struct kc_job *job, const void *request);

/* Clears `out`, then runs `work` on this thread, on a large stack, in the C locale and the default floating-point
 * environment. Modules that `work` leaves behind are freed with the context. */
enum kc_status kc_job_run(kc_job_fn *work, const void *request, struct kc_output *out);

bool kc_job_is_running(void);

/* Ends this thread's job from within LLVM, whose memory is then lost. */
[[noreturn]] void kc_job_abandon(enum kc_status status, const char *reason);

/* Zeroed memory that is freed with the job. Never NULL: exhaustion ends the job with KC_NO_MEMORY. */
void *kc_alloc(struct kc_job *job, size_t count, size_t size);
#define KC_NEW(job, type, count) ((type *)kc_alloc(job, count, sizeof(type)))

/* Text in the job's memory. */
char *kc_format(struct kc_job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Bytes in the job's memory, which move as they grow. Starts as all zeros. */
struct kc_buffer {
    char *data;
    size_t size;
    size_t capacity;
};

/* Appends `size` bytes, zeros if `bytes` is NULL, and returns their offset. A zero byte always follows the data. */
size_t kc_append(struct kc_job *job, struct kc_buffer *buffer, const void *bytes, size_t size);

/* Gives the caller of the job a copy of some bytes. */
void kc_publish(struct kc_job *job, struct kc_blob *blob, const void *bytes, size_t size);

/* The same for a buffer of LLVM's, which it disposes of. */
void kc_publish_llvm_buffer(struct kc_job *job, struct kc_blob *blob, LLVMMemoryBufferRef buffer);

/* Appends a line to the build log. */
void kc_log(struct kc_job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Logs an error and ends the job. Call it only from our own frames, never from an LLVM callback. */
[[noreturn]] void kc_fail(struct kc_job *job, enum kc_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Logs an error and goes on, so that one build reports them all. LLVM's own errors arrive here too. */
void kc_error(struct kc_job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Ends the job, whose log already says why. */
[[noreturn]] void kc_end(struct kc_job *job, enum kc_status status);

/* Ends the job with `status` if there has been an error. */
void kc_stop_on_error(struct kc_job *job, enum kc_status status);

/* Runs a textual pass pipeline. */
void kc_run_passes(struct kc_job *job, LLVMModuleRef module, const char *pipeline);

/* Ends the job with `status` unless the module is valid. */
void kc_verify(struct kc_job *job, LLVMModuleRef module, const char *stage, enum kc_status status);

/* Prints the module under HK_DEBUG=ir, and checks it under HK_DEBUG=verify. */
void kc_checkpoint(struct kc_job *job, LLVMModuleRef module, const char *stage);
