#include "compiler/dump.h"

#include "core/env.h"

#include <errno.h>
#include <llvm-c/BitWriter.h>
#include <string.h>

static bool save(struct kc_job *job, const char *stem, const char *suffix, const char *bytes, size_t size) {
    FILE *file = fopen(kc_format(job, "%s.%s", stem, suffix), "we");
    if (!file)
        return false;
    bool written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

/* LLVM's own file streams end the job when a write fails. */
static bool save_module(struct kc_job *job, const char *stem, LLVMModuleRef module) {
    char *text = LLVMPrintModuleToString(module);
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    bool saved = save(job, stem, "ll", text, strlen(text)) &&
                 save(job, stem, "bc", LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
    LLVMDisposeMemoryBuffer(bitcode);
    LLVMDisposeMessage(text);
    return saved;
}

void kc_dump_program(struct kc_job *job, const struct kc_source *source, LLVMModuleRef module) {
    if (!hk_debug_enabled(HK_DEBUG_SPIR))
        return;
    const char *parent = getenv("TMPDIR") ?: P_tmpdir;
    const char *folder = mkdtemp(kc_format(job, "%s/hetkit-XXXXXX", parent));
    const char *stem = folder ? kc_format(job, "%s/program", folder) : NULL;
    if (stem && save(job, stem, "cl", source->text, source->size) && (!module || save_module(job, stem, module)))
        fprintf(stderr, "hetkit: spir: saved %s.%s\n", stem, module ? "{cl,ll,bc}" : "cl");
    else
        fprintf(stderr, "hetkit: spir: cannot save the program in %s: %s\n", parent, strerror(errno));
}
