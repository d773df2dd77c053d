/* Only inlined code is vectorized, so nearly everything is inlined. But LLVM's time grows faster than a function's
 * size, so in a huge kernel the large functions with several callers stay calls, made once for each lane. */
#include "compiler/vectorizer/prepare.h"
#include "compiler/vectorizer/query.h"

/* Sizes are in instructions before any optimisation. */
enum { HUGE_KERNEL_SIZE = 80000, LARGE_FUNCTION_SIZE = 3000, MAX_CALLED_PRIVATE_BYTES = 1 << 16 };

/* A function with all that would be inlined into it. */
struct summary {
    uint64_t size, private_bytes;
    bool needs_kernel; /* It uses primitives, local variables or atomics, which only the vectorizer can handle. */
    bool stays_call;
};

struct inliner {
    const struct kc_ir *ir;
    struct kc_map summaries;
    bool keeps_calls;
};

static bool is_cold(LLVMValueRef function) {
    return kc_has_attribute(function, LLVMAttributeFunctionIndex, "cold") &&
           kc_has_attribute(function, LLVMAttributeFunctionIndex, "noinline");
}

static bool names_local_memory(LLVMValueRef constant) {
    if (LLVMIsAGlobalValue(constant))
        return kc_spir_space_of(constant) == KC_SPIR_LOCAL;
    for (int i = 0; LLVMIsAConstant(constant) && i < LLVMGetNumOperands(constant); i++)
        if (names_local_memory(LLVMGetOperand(constant, i)))
            return true;
    return false;
}

static bool needs_kernel(LLVMValueRef instr) {
    for (int i = 0; i < LLVMGetNumOperands(instr); i++)
        if (names_local_memory(LLVMGetOperand(instr, i)))
            return true;
    if (kc_access_pointer(instr))
        return LLVMIsAtomic(instr) || LLVMGetVolatile(instr);
    if (!kc_starts_with(kc_callee_name(instr), "__kc_") && !kc_lane_operation_of(instr))
        return false;
    int64_t what;
    return !kc_calls(instr, KC_PUBLIC_QUERY) || !kc_constant_value(LLVMGetOperand(instr, 0), &what) ||
           what != KC_HAS_FMA;
}

static const struct summary *summarise(struct inliner *inliner, LLVMValueRef function) {
    struct summary *summary = kc_map_get(&inliner->summaries, function);
    if (summary)
        return summary;
    summary = KC_NEW(inliner->ir->job, struct summary, 1);
    kc_map_put(inliner->ir->job, &inliner->summaries, function, summary);
    KC_EACH_INSTRUCTION (instr, function) {
        LLVMValueRef callee = kc_opcode(instr) == LLVMCall ? LLVMIsAFunction(LLVMGetCalledValue(instr)) : NULL;
        summary->size++;
        if (kc_opcode(instr) == LLVMAlloca)
            summary->private_bytes += kc_size_of(inliner->ir, LLVMGetAllocatedType(instr));
        if (!callee || LLVMIsDeclaration(callee)) {
            summary->needs_kernel |= needs_kernel(instr);
            continue;
        }
        const struct summary *inner = summarise(inliner, callee);
        summary->size += inner->stays_call ? 0 : inner->size;
        summary->private_bytes += inner->private_bytes;
        summary->needs_kernel |= inner->needs_kernel;
        for (unsigned i = 0; i < LLVMGetNumArgOperands(instr); i++)
            summary->needs_kernel |= names_local_memory(LLVMGetOperand(instr, i));
    }
    bool has_several_callers = LLVMGetFirstUse(function) && LLVMGetNextUse(LLVMGetFirstUse(function));
    summary->stays_call =
        is_cold(function) || (inliner->keeps_calls && has_several_callers && summary->size >= LARGE_FUNCTION_SIZE &&
                              !summary->needs_kernel && summary->private_bytes <= MAX_CALLED_PRIVATE_BYTES);
    return summary;
}

/* Or a call that is hardly ever made would keep the loop around it from holding vectors in registers. */
static void spare_callers_registers(const struct kc_ir *ir, LLVMValueRef function) {
    /* LLVM would restore the vectors, and then clear their upper halves before it returns. */
    char *features = LLVMGetTargetMachineFeatureString(ir->job->machine);
    LLVMAddTargetDependentFunctionAttr(function, "target-features", kc_format(ir->job, "%s,-vzeroupper", features));
    LLVMDisposeMessage(features);
    LLVMSetFunctionCallConv(function, LLVMPreserveAllCallConv);
    KC_EACH_USE (use, function)
        if (kc_opcode(LLVMGetUser(use)) == LLVMCall)
            LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMPreserveAllCallConv);
}

struct kc_list kc_mark_for_inlining(const struct kc_ir *ir, LLVMValueRef kernel) {
    struct inliner inliner = {.ir = ir};
    if (summarise(&inliner, kernel)->size > HUGE_KERNEL_SIZE)
        inliner = (struct inliner){.ir = ir, .keeps_calls = true};
    struct kc_list kept = {0};
    KC_EACH_FUNCTION (function, ir->module) {
        if (LLVMIsDeclaration(function))
            continue;
        /* To LLVM, `restrict` means that not even a barrier can change the memory. */
        for (unsigned i = 0; i < LLVMCountParams(function); i++)
            kc_remove_attribute(function, i + 1, "noalias");
        if (function == kernel)
            continue;
        if (is_cold(function)) {
            spare_callers_registers(ir, function);
            continue;
        }
        bool stays_call = summarise(&inliner, function)->stays_call;
        kc_remove_attribute(function, LLVMAttributeFunctionIndex, stays_call ? "alwaysinline" : "noinline");
        kc_add_attribute(function, LLVMAttributeFunctionIndex, stays_call ? "noinline" : "alwaysinline", 0);
        if (stays_call)
            kc_list_add(ir->job, &kept, kc_format(ir->job, "%s", kc_spir_symbol(function)));
    }
    return kept;
}
