/* The module's table of calls. */
#include "compiler/apart.h"
#include "compiler/clang.h"
#include "compiler/gdb.h"
#include "compiler/stages.h"
#include "core/env.h"

#include <llvm-c/ErrorHandling.h>

static void on_fatal_error(const char *reason) {
    kc_job_abandon(KC_BAD_PROGRAM, reason);
}

static void on_exhaustion(void *unused, const char *reason, bool wants_crash_report) {
    (void)unused;
    (void)wants_crash_report;
    kc_job_abandon(KC_NO_MEMORY, reason);
}

static void *checked(void *memory) {
    if (!memory && kc_job_is_running())
        kc_job_abandon(KC_NO_MEMORY, "the compiler ran out of memory");
    return memory;
}

/* LLVM allocates memory buffers and strings past that handler, and uses them unchecked. The linker sends them here. */
// NOLINTBEGIN(misc-use-internal-linkage)
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size);
char *__real_strdup(const char *text);
char *__wrap_strdup(const char *text);

void *__wrap_malloc(size_t size) {
    return checked(__real_malloc(size));
}

char *__wrap_strdup(const char *text) {
    return checked(__real_strdup(text));
}
// NOLINTEND(misc-use-internal-linkage)

/* LLVM's static objects are never destroyed: a worker may be compiling when the application exits, and so may the
 * application's own exit handlers. The linker sends their registration here. */
// NOLINTBEGIN(misc-use-internal-linkage)
int __wrap___cxa_atexit(void (*destructor)(void *), void *object, void *library);

int __wrap___cxa_atexit(void (*destructor)(void *), void *object, void *library) {
    (void)destructor, (void)object, (void)library;
    return 0;
}
// NOLINTEND(misc-use-internal-linkage)

/* These handlers belong to our private copies of LLVM and libstdc++; the application's are not touched. */
[[gnu::constructor]] static void start(void) {
    hk_env_silence();
    LLVMInstallFatalErrorHandler(on_fatal_error);
    kc_clang_on_exhaustion(on_exhaustion);
}

static enum kc_status run_compile(const struct kc_source *source, struct kc_output *out) {
    return kc_job_run(kc_run_compile, source, out);
}

static enum kc_status run_translate(const struct kc_il *il, struct kc_output *out) {
    return (il->format == KC_IL_BITCODE ? kc_job_run_apart : kc_job_run)(kc_run_translate, il, out);
}

static enum kc_status run_link(const struct kc_link *link, struct kc_output *out) {
    return kc_job_run(kc_run_link, link, out);
}

static enum kc_status run_codegen(const struct kc_codegen *request, struct kc_output *out) {
    return kc_job_run(kc_run_codegen, request, out);
}

const struct kc_module kc_module = {run_compile, run_translate,   run_link,
                                    run_codegen, kc_gdb_register, kc_gdb_unregister};
