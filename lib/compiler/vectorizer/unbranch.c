/* In scalar code, `if (table[i] > limit) flags[i] = 1;` spends its time on mispredicted branches. Here the accesses
 * always happen, and go to a spare word when the condition is false. A branch with weights is foreseeable. */
#include "compiler/vectorizer/unbranch.h"

#include "compiler/vectorizer/shape.h"

enum { MAX_INSTRUCTIONS = 8, MAX_DEPTH = 3 };

/* Whether the value comes from what the block has just loaded, which no history of branches foretells. */
static bool is_fresh_data(LLVMValueRef value, LLVMBasicBlockRef block, int depth) {
    if (!depth || !LLVMIsAInstruction(value) || LLVMGetInstructionParent(value) != block)
        return false;
    if (kc_opcode(value) == LLVMLoad)
        return true;
    for (unsigned i = 0; kc_is_pure(value) && i < kc_operand_count(value); i++)
        if (is_fresh_data(LLVMGetOperand(value, i), block, depth - 1))
            return true;
    return false;
}

static bool is_plain_word_access(const struct kc_ir *ir, LLVMValueRef instr) {
    return kc_access_pointer(instr) && !kc_access_is_atomic(instr) && !LLVMGetVolatile(instr) &&
           kc_size_of(ir, kc_access_type(instr)) <= sizeof(uint64_t) && LLVMGetAlignment(instr) <= sizeof(uint64_t);
}

static bool is_cheap_and_harmless(LLVMValueRef instr) {
    switch (kc_opcode(instr)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMShl:
    case LLVMAnd:
    case LLVMOr:
    case LLVMSExt:
    case LLVMZExt:
    case LLVMTrunc:
    case LLVMGetElementPtr:
        return true;
    default:
        return false;
    }
}

/* Whether `side` is a few accesses that lead on to `join`, where nothing tells which way was taken. */
static bool is_short_detour(const struct kc_ir *ir, LLVMBasicBlockRef from, LLVMBasicBlockRef side,
                            LLVMBasicBlockRef join) {
    LLVMValueRef exit = LLVMGetBasicBlockTerminator(side);
    if (LLVMGetNumSuccessors(exit) != 1 || LLVMGetSuccessor(exit, 0) != join ||
        LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(side))))
        return false;
    KC_EACH_PHI (phi, join)
        if (kc_incoming_from(phi, from) != kc_incoming_from(phi, side))
            return false;
    int count = 0;
    KC_EACH_INSTR (instr, side)
        if (instr != exit &&
            (++count > MAX_INSTRUCTIONS || !(is_plain_word_access(ir, instr) || is_cheap_and_harmless(instr))))
            return false;
    return true;
}

static void take_always(const struct kc_ir *ir, LLVMValueRef branch, unsigned successor) {
    LLVMPositionBuilderBefore(ir->builder, branch);
    LLVMValueRef spare = kc_new_variable(ir, ir->i64);
    KC_EACH_INSTR (instr, LLVMGetSuccessor(branch, successor)) {
        LLVMValueRef pointer = kc_access_pointer(instr);
        if (!pointer)
            continue;
        LLVMPositionBuilderBefore(ir->builder, instr);
        LLVMValueRef choices[2];
        choices[successor] = pointer;
        choices[!successor] = LLVMBuildPointerCast(ir->builder, spare, LLVMTypeOf(pointer), "");
        LLVMSetOperand(instr, kc_opcode(instr) == LLVMStore,
                       LLVMBuildSelect(ir->builder, LLVMGetCondition(branch), choices[0], choices[1], ""));
    }
    LLVMSetCondition(branch, kc_int(ir->i1, !successor));
}

void kc_unbranch_accesses(const struct kc_ir *ir) {
    KC_EACH_FUNCTION (function, ir->module) {
        KC_EACH_BLOCK (block, function) {
            LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
            if (kc_opcode(branch) != LLVMBr || !LLVMIsConditional(branch) || kc_get_metadata(ir, branch, "prof") ||
                !is_fresh_data(LLVMGetCondition(branch), block, MAX_DEPTH))
                continue;
            for (unsigned side = 0; side < 2; side++)
                if (is_short_detour(ir, block, LLVMGetSuccessor(branch, side), LLVMGetSuccessor(branch, !side)))
                    take_always(ir, branch, side);
        }
    }
}
