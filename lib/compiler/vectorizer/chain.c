/* `a || b || c || d` is best one branch. LLVM merges a test into the branch before it only one at a time, so it cannot
 * finish a chain that another compiler has merged in parts. This hoists such a part, for LLVM to merge what is left. */
#include "compiler/vectorizer/flow.h"
#include "compiler/vectorizer/prepare.h"

enum { MAX_HOISTED = 8 };

static bool is_test(const struct kc_ir *ir, LLVMValueRef instr) {
    LLVMOpcode opcode = kc_opcode(instr);
    return LLVMTypeOf(instr) == ir->i1 &&
           (opcode == LLVMICmp || opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMSelect);
}

static bool only_tests(const struct kc_ir *ir, LLVMBasicBlockRef block) {
    unsigned count = 0;
    KC_EACH_INSTR (instr, block)
        if (LLVMGetNextInstruction(instr) && (!is_test(ir, instr) || ++count > MAX_HOISTED))
            return false;
    return count > 1;
}

static bool is_fork(LLVMValueRef terminator) {
    return kc_opcode(terminator) == LLVMBr && LLVMIsConditional(terminator);
}

/* The only branch to a block, if its other way is also one of the block's own. */
static LLVMValueRef previous_link(const struct kc_ir *ir, LLVMBasicBlockRef block) {
    struct kc_list branches = kc_users(ir, LLVMBasicBlockAsValue(block));
    LLVMValueRef own = LLVMGetBasicBlockTerminator(block);
    if (branches.count != 1 || !is_fork(branches.items[0]) || !is_fork(own))
        return NULL;
    LLVMValueRef previous = branches.items[0];
    LLVMBasicBlockRef other = LLVMGetSuccessor(previous, LLVMGetSuccessor(previous, 0) == block);
    return other == LLVMGetSuccessor(own, 0) || other == LLVMGetSuccessor(own, 1) ? previous : NULL;
}

void kc_merge_chained_tests(const struct kc_ir *ir, LLVMValueRef function) {
    bool changed = false;
    KC_EACH_BLOCK (block, function) {
        LLVMValueRef previous = only_tests(ir, block) ? previous_link(ir, block) : NULL;
        if (!previous)
            continue;
        LLVMPositionBuilderBefore(ir->builder, previous);
        for (LLVMValueRef test; is_test(ir, test = LLVMGetFirstInstruction(block));) {
            LLVMInstructionRemoveFromParent(test);
            LLVMInsertIntoBuilder(ir->builder, test);
        }
        changed = true;
    }
    if (changed)
        kc_simplify(ir, function, "simplifycfg");
}
