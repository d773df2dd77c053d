#include "compiler/emit.h"

#include "compiler/spir.h"
#include "compiler/target.h"
#include "core/env.h"

#include <stdatomic.h>

/* A machine builds large tables on first use, so one of each kind is kept for the next job. A process asks for one set
 * of features, bar tests; the first to be asked for is the one that is kept. There is no lock for a fork to catch. */
static _Atomic(LLVMTargetMachineRef) spare_machines[2];
static _Atomic uint64_t spare_features = UINT64_MAX;

static _Atomic(LLVMTargetMachineRef) *spare_place(uint64_t cpu_features, bool hot) {
    uint64_t kept = UINT64_MAX;
    bool is_kept = atomic_compare_exchange_strong(&spare_features, &kept, cpu_features) || kept == cpu_features;
    return is_kept ? &spare_machines[hot] : NULL;
}

void kc_choose_machine(struct kc_job *job, uint64_t cpu_features, bool hot) {
    _Atomic(LLVMTargetMachineRef) *place = spare_place(cpu_features, hot);
    job->cpu_features = cpu_features;
    job->hot = hot;
    job->machine = place ? atomic_exchange(place, NULL) : NULL;
    if (!job->machine)
        job->machine = kc_target_create(cpu_features, hot ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone);
}

void kc_retarget(struct kc_job *job, LLVMModuleRef module) {
    char *triple = LLVMGetTargetMachineTriple(job->machine);
    LLVMSetTarget(module, triple);
    LLVMDisposeMessage(triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(job->machine);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
    KC_EACH_FUNCTION (function, module) {
        LLVMSetFunctionCallConv(function, LLVMCCallConv);
        KC_EACH_USE (use, function) {
            if (LLVMIsACallInst(LLVMGetUser(use)))
                LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMCCallConv);
        }
    }
}

static LLVMMemoryBufferRef emit(struct kc_job *job, LLVMModuleRef module, LLVMCodeGenFileType type) {
    LLVMMemoryBufferRef buffer = NULL;
    char *message = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(job->machine, module, type, &message, &buffer))
        kc_error(job, "%s", message);
    LLVMDisposeMessage(message);
    return buffer;
}

/* Code generation changes the module, so the listing comes from a copy. */
static void print_assembly(struct kc_job *job, LLVMModuleRef module) {
    LLVMMemoryBufferRef text = emit(job, LLVMCloneModule(module), LLVMAssemblyFile);
    fprintf(stderr, "# hetkit: asm\n%.*s\n", (int)LLVMGetBufferSize(text), LLVMGetBufferStart(text));
    LLVMDisposeMemoryBuffer(text);
}

void kc_emit_object(struct kc_job *job, LLVMModuleRef module) {
    if (hk_debug_enabled(HK_DEBUG_ASM))
        print_assembly(job, module);
    kc_publish_llvm_buffer(job, &job->out->object, emit(job, module, LLVMObjectFile));
    kc_stop_on_error(job, KC_BAD_PROGRAM);
    _Atomic(LLVMTargetMachineRef) *place = spare_place(job->cpu_features, job->hot);
    if (place)
        job->machine = atomic_exchange(place, job->machine);
}
