/* Fast-math flags, and fused multiply-adds. A module may leave the fusing to its reader. It is done here, not by the
 * code generator, so that every variant of a kernel gives the same bits. */
#include "compiler/spirv/reader.h"

/* Of spv_function.reached_by. */
enum { CONTRACTING_KERNEL = 1 << 0, EXACT_KERNEL = 1 << 1 };

static LLVMFastMathFlags decorated_flags(const struct spv_id *id) {
    static const struct {
        uint32_t mode;
        LLVMFastMathFlags flags;
    } modes[] = {
        {SpvFPFastMathModeNotNaNMask, LLVMFastMathNoNaNs},
        {SpvFPFastMathModeNotInfMask, LLVMFastMathNoInfs},
        {SpvFPFastMathModeNSZMask, LLVMFastMathNoSignedZeros},
        {SpvFPFastMathModeAllowRecipMask, LLVMFastMathAllowReciprocal},
        {SpvFPFastMathModeFastMask, LLVMFastMathAll},
        {SpvFPFastMathModeAllowContractFastINTELMask, LLVMFastMathAllowContract},
        {SpvFPFastMathModeAllowReassocINTELMask, LLVMFastMathAllowReassoc},
    };
    LLVMFastMathFlags flags = LLVMFastMathNone;
    for (size_t i = 0; i < HK_COUNT(modes); i++)
        if (spv_decoration(id, SPV_FPFastMathMode) & modes[i].mode)
            flags |= modes[i].flags;
    return flags;
}

LLVMValueRef spv_with_math_flags(struct spv_reader *r, LLVMValueRef value) {
    if (!LLVMIsAInstruction(value) || !LLVMCanValueUseFastMathFlags(value))
        return value;
    if (spv_has(r->result, SPV_NoContraction)) {
        kc_map_put(r->job, &r->exact_operations, value, value);
        return value;
    }
    LLVMFastMathFlags flags = decorated_flags(r->result) | r->math_flags;
    if (flags & LLVMFastMathAllowContract)
        kc_map_put(r->job, &r->contractible_operations, value, value);
    /* Only fast math lets the code generator fuse. */
    LLVMSetFastMathFlags(value, flags & LLVMFastMathAllowReassoc ? flags : flags & ~LLVMFastMathAllowContract);
    return value;
}

void spv_note_entry_point(struct spv_reader *r, struct spv_function *function, bool contracts) {
    unsigned mark = contracts ? CONTRACTING_KERNEL : EXACT_KERNEL;
    struct kc_list pending = {0};
    kc_list_add(r->job, &pending, function);
    while (pending.count) {
        function = pending.items[--pending.count];
        for (unsigned i = 0; !(function->reached_by & mark) && i < function->callees.count; i++)
            kc_list_add(r->job, &pending, function->callees.items[i]);
        function->reached_by |= mark;
    }
}

static bool is_fusible(const struct spv_reader *r, LLVMValueRef value, LLVMOpcode opcode) {
    return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == opcode &&
           !kc_map_get(&r->exact_operations, value) &&
           (r->function->reached_by == CONTRACTING_KERNEL || kc_map_get(&r->contractible_operations, value));
}

static bool is_own_product(const struct spv_reader *r, LLVMValueRef sum, unsigned side) {
    LLVMValueRef product = LLVMGetOperand(sum, side);
    return is_fusible(r, product, LLVMFMul) && !LLVMGetNextUse(LLVMGetFirstUse(product)) &&
           LLVMGetInstructionParent(product) == LLVMGetInstructionParent(sum);
}

static void fuse(struct spv_reader *r, LLVMValueRef sum, unsigned side) {
    LLVMValueRef product = LLVMGetOperand(sum, side);
    LLVMValueRef operands[] = {LLVMGetOperand(product, 0), LLVMGetOperand(product, 1), LLVMGetOperand(sum, !side)};
    LLVMPositionBuilderBefore(r->builder, sum);
    if (LLVMGetInstructionOpcode(sum) == LLVMFSub) {
        LLVMValueRef *subtracted = &operands[side ? 0 : 2];
        *subtracted = LLVMBuildFNeg(r->builder, *subtracted, "");
    }
    LLVMValueRef fused = spv_intrinsic(r, "llvm.fmuladd", operands, HK_COUNT(operands));
    LLVMSetFastMathFlags(fused, LLVMGetFastMathFlags(sum) & LLVMGetFastMathFlags(product));
    LLVMReplaceAllUsesWith(sum, fused);
    LLVMInstructionEraseFromParent(sum);
    LLVMInstructionEraseFromParent(product);
}

static void fuse_sums(struct spv_reader *r) {
    for (LLVMValueRef at = kc_spir_first_instruction(r->function->ir), next; at; at = next) {
        next = kc_spir_next_instruction(at);
        if (!is_fusible(r, at, LLVMFAdd) && !is_fusible(r, at, LLVMFSub))
            continue;
        if (is_own_product(r, at, 0))
            fuse(r, at, 0);
        else if (is_own_product(r, at, 1))
            fuse(r, at, 1);
    }
}

void spv_contract(struct spv_reader *r) {
    for (unsigned i = 0; i < r->functions.count; i++) {
        r->function = r->functions.items[i];
        fuse_sums(r);
    }
    LLVMSetCurrentDebugLocation2(r->builder, NULL);
}
