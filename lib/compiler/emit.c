#include "compiler/emit.h"

#include "compiler/bounds.h"
#include "compiler/spir.h"
#include "compiler/target.h"
#include "compiler/vectorizer/ir.h"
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
    LLVMDisposeTargetMachine(job->machine);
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

/* Instruction selection takes time that grows much faster than a block, so long blocks are cut. A cut costs quick code
 * some spills, and hot code a few lost patterns. */
static void cut_long_block(const struct kc_ir *ir, LLVMBasicBlockRef block) {
    const unsigned piece = ir->job->hot ? 512 : 64;
    LLVMValueRef start = NULL;
    unsigned length = 0;
    for (LLVMValueRef at = LLVMGetLastInstruction(block); at && !LLVMIsAPHINode(at) && !LLVMIsAAllocaInst(at);
         at = LLVMGetPreviousInstruction(at), length++)
        start = at;
    unsigned cuts = length < 2 * piece ? 0 : (length / piece) - 1;
    for (unsigned cut = 0; cut < cuts; cut++) {
        for (unsigned i = 0; i < piece; i++)
            start = LLVMGetNextInstruction(start);
        LLVMBasicBlockRef head = kc_split_before(ir, start);
        LLVMBuildBr(ir->builder, block);
        if (ir->job->hot && cut > 0) /* A block whose address is taken is not merged into the one before. */
            LLVMBlockAddress(LLVMGetBasicBlockParent(head), head);
    }
}

static void prepare_functions(struct kc_job *job, LLVMModuleRef module) {
    const struct kc_ir ir = kc_ir_open(job, module, NULL);
    const char *limit = kc_format(job, "%d", KC_MAX_FRAME_BYTES);
    KC_EACH_FUNCTION (function, module) {
        if (LLVMIsDeclaration(function))
            continue;
        LLVMAddTargetDependentFunctionAttr(function, "warn-stack-size", limit);
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
            cut_long_block(&ir, block);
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

bool kc_emit_object(struct kc_job *job, LLVMModuleRef module) {
    prepare_functions(job, module);
    kc_target_avoid_faults(module);
    kc_checkpoint(job, module, "optimisation");
    if (hk_debug_enabled(HK_DEBUG_ASM))
        print_assembly(job, module);
    job->frame_is_too_large = false;
    LLVMMemoryBufferRef object = emit(job, module, LLVMObjectFile);
    if (job->frame_is_too_large) {
        LLVMDisposeMemoryBuffer(object);
        return false;
    }
    kc_publish_llvm_buffer(job, &job->out->object, object);
    kc_stop_on_error(job, KC_BAD_PROGRAM);
    _Atomic(LLVMTargetMachineRef) *place = spare_place(job->cpu_features, job->hot);
    if (place)
        job->machine = atomic_exchange(place, job->machine);
    return true;
}
