#include "compiler/job.h"

#include "core/env.h"
#include "core/stack.h"
#include "core/util.h"

#include <fenv.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <locale.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 32 << 10 };

struct kc_chunk {
    struct kc_chunk *next;
    size_t used;
    size_t capacity;
    alignas(max_align_t) char bytes[];
};

/* LLVM's handlers of fatal errors are global, and are not told whose error it is. */
static thread_local struct kc_job *current_job;

static void log_line(struct kc_job *job, const char *prefix, const char *format, va_list arguments) {
    fputs(prefix, job->log);
    vfprintf(job->log, format, arguments);
    fputc('\n', job->log);
}

void kc_log(struct kc_job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_line(job, "", format, arguments);
    va_end(arguments);
}

void kc_error(struct kc_job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_line(job, "error: ", format, arguments);
    va_end(arguments);
    job->error_count++;
}

void kc_end(struct kc_job *job, enum kc_status status) {
    job->status = status;
    longjmp(job->end, 1);
}

void kc_stop_on_error(struct kc_job *job, enum kc_status status) {
    if (job->error_count)
        kc_end(job, status);
}

void kc_fail(struct kc_job *job, enum kc_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_line(job, "error: ", format, arguments);
    va_end(arguments);
    kc_end(job, status);
}

bool kc_job_is_running(void) {
    return current_job;
}

void kc_job_abandon(enum kc_status status, const char *reason) {
    current_job->inside_llvm = true;
    kc_fail(current_job, status, "%s", reason);
}

[[noreturn]] static void fail_for_memory(struct kc_job *job) {
    kc_fail(job, KC_NO_MEMORY, "the compiler ran out of memory");
}

/* A large block gets a chunk of its own, second in the list, so that the first goes on serving small ones. */
static struct kc_chunk *add_chunk(struct kc_job *job, size_t bytes) {
    bool alone = bytes > CHUNK_BYTES / 4;
    size_t capacity = alone ? bytes : CHUNK_BYTES;
    struct kc_chunk *chunk = calloc(1, sizeof *chunk + capacity);
    if (!chunk)
        fail_for_memory(job);
    struct kc_chunk **place = alone && job->chunks ? &job->chunks->next : &job->chunks;
    chunk->capacity = capacity;
    chunk->next = *place;
    *place = chunk;
    return chunk;
}

void *kc_alloc(struct kc_job *job, size_t count, size_t size) {
    size_t bytes;
    if (ckd_mul(&bytes, count, size) || bytes > PTRDIFF_MAX)
        fail_for_memory(job);
    bytes = hk_align_up(bytes, alignof(max_align_t));
    struct kc_chunk *chunk = job->chunks;
    if (!chunk || bytes > chunk->capacity - chunk->used)
        chunk = add_chunk(job, bytes);
    chunk->used += bytes;
    return chunk->bytes + chunk->used - bytes;
}

char *kc_format(struct kc_job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = kc_alloc(job, size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

size_t kc_append(struct kc_job *job, struct kc_buffer *buffer, const void *bytes, size_t size) {
    size_t offset = buffer->size;
    if (offset + size >= buffer->capacity) {
        buffer->capacity = HK_MAX(2 * buffer->capacity, offset + size + 1);
        char *grown = kc_alloc(job, buffer->capacity, 1);
        buffer->data = offset ? memcpy(grown, buffer->data, offset) : grown;
    }
    if (bytes)
        memcpy(buffer->data + offset, bytes, size);
    buffer->size += size;
    return offset;
}

static bool copy_to_blob(struct kc_blob *blob, const void *bytes, size_t size) {
    if (!size)
        return true;
    blob->data = calloc(1, size); /* A failed malloc would abandon the job. */
    if (!blob->data)
        return false;
    memcpy(blob->data, bytes, size);
    blob->size = size;
    return true;
}

void kc_publish(struct kc_job *job, struct kc_blob *blob, const void *bytes, size_t size) {
    if (!copy_to_blob(blob, bytes, size))
        fail_for_memory(job);
}

void kc_publish_llvm_buffer(struct kc_job *job, struct kc_blob *blob, LLVMMemoryBufferRef buffer) {
    bool copied = copy_to_blob(blob, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
    if (!copied)
        fail_for_memory(job);
}

void kc_run_passes(struct kc_job *job, LLVMModuleRef module, const char *pipeline) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, pipeline, job->machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        char *message = LLVMGetErrorMessage(error);
        kc_error(job, "internal: %s", message);
        LLVMDisposeErrorMessage(message);
    }
    kc_stop_on_error(job, KC_BAD_IR);
}

void kc_verify(struct kc_job *job, LLVMModuleRef module, const char *stage, enum kc_status status) {
    char *message;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        kc_error(job, "invalid IR after %s: %s", stage, message);
    LLVMDisposeMessage(message);
    kc_stop_on_error(job, status);
}

void kc_checkpoint(struct kc_job *job, LLVMModuleRef module, const char *stage) {
    if (hk_debug_enabled(HK_DEBUG_IR)) {
        char *text = LLVMPrintModuleToString(module);
        fprintf(stderr, "; hetkit: ir: after %s\n%s\n", stage, text);
        LLVMDisposeMessage(text);
    }
    if (hk_debug_enabled(HK_DEBUG_VERIFY))
        kc_verify(job, module, stage, KC_BAD_IR);
}

/* Without a handler, LLVM prints its diagnostics and exits after an error. */
static void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *user) {
    struct kc_job *job = user;
    char *message = LLVMGetDiagInfoDescription(diagnostic);
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        kc_error(job, "%s", message);
    else if (strstr(message, "stack frame size"))
        job->frame_is_too_large = true;
    LLVMDisposeMessage(message);
}

static void free_job(struct kc_job *job) {
    if (!job->inside_llvm) {
        LLVMDisposeBuilder(job->builder);
        LLVMContextDispose(job->context);
        LLVMDisposeTargetMachine(job->machine);
    }
    while (job->chunks) {
        struct kc_chunk *next = job->chunks->next;
        free(job->chunks);
        job->chunks = next;
    }
}

struct call {
    struct kc_job job;
    kc_job_fn *work;
    const void *request;
};

static void run_call(void *argument) {
    struct call *call = argument;
    struct kc_job *job = &call->job;
    current_job = job;
    if (!setjmp(job->end)) {
        job->context = LLVMContextCreate();
        LLVMContextSetDiagnosticHandler(job->context, on_diagnostic, job);
        LLVMContextSetDiscardValueNames(job->context, !hk_debug_enabled(HK_DEBUG_IR));
        job->builder = LLVMCreateBuilderInContext(job->context);
        call->work(job, call->request);
    }
    free_job(job);
    current_job = NULL;
}

/* LLVM folds constants with the host's libm, and clears the exception flags to see whether that went well. */
static int run_in_default_environment(struct call *call) {
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", NULL);
    if (!c_locale)
        return -1;
    locale_t callers_locale = uselocale(c_locale);
    fenv_t callers_fenv;
    fegetenv(&callers_fenv);
    fesetenv(FE_DFL_ENV);
    int err = hk_stack_call(KC_JOB_STACK_BYTES, run_call, call);
    fesetenv(&callers_fenv);
    uselocale(callers_locale);
    freelocale(c_locale);
    return err;
}

/* A child must not inherit LLVM's locks held, so a fork waits for the jobs that are running. */
static pthread_rwlock_t fork_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static void before_fork(void) {
    pthread_rwlock_wrlock(&fork_lock);
}

static void after_fork_in_parent(void) {
    pthread_rwlock_unlock(&fork_lock);
}

/* The lock may count waiters that the child lacks, so it is made anew. ThreadSanitizer sees only the unlock. */
static void after_fork_in_child(void) {
    pthread_rwlock_unlock(&fork_lock);
    fork_lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

[[gnu::constructor]] static void watch_forks(void) {
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

enum kc_status kc_job_run(kc_job_fn *work, const void *request, struct kc_output *out) {
    *out = (struct kc_output){0};
    size_t log_size;
    struct call call = {.job = {.out = out, .log = open_memstream(&out->log, &log_size)}, work, request};
    if (!call.job.log)
        return KC_NO_MEMORY;
    pthread_rwlock_rdlock(&fork_lock);
    int err = run_in_default_environment(&call);
    pthread_rwlock_unlock(&fork_lock);
    err |= fclose(call.job.log);
    return err ? KC_NO_MEMORY : call.job.status;
}
