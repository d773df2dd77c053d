/* What every way into a block does alike is better done once, in that block. A store then needs no mask, which for
 * bytes means a loop over the lanes, and an index stays linear, which it does not in a phi. */
#include "compiler/vectorizer/prepare.h"
#include "compiler/vectorizer/shape.h"

enum { MAX_DEPTH = 6 };

static bool is_arithmetic(LLVMValueRef value) {
    LLVMOpcode opcode = kc_opcode(value);
    return opcode == LLVMGetElementPtr || opcode == LLVMSExt || opcode == LLVMZExt || opcode == LLVMAdd ||
           opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl;
}

static bool have_equal_flags(LLVMValueRef a, LLVMValueRef b) {
    switch (kc_opcode(a)) {
    case LLVMGetElementPtr:
        return LLVMGetGEPSourceElementType(a) == LLVMGetGEPSourceElementType(b) &&
               LLVMGEPGetNoWrapFlags(a) == LLVMGEPGetNoWrapFlags(b);
    case LLVMSExt:
        return true;
    case LLVMZExt:
        return LLVMGetNNeg(a) == LLVMGetNNeg(b);
    default:
        return LLVMGetNSW(a) == LLVMGetNSW(b) && LLVMGetNUW(a) == LLVMGetNUW(b);
    }
}

static bool are_equal(LLVMValueRef a, LLVMValueRef b, int depth) {
    if (a == b)
        return true;
    if (!depth || !is_arithmetic(a) || kc_opcode(a) != kc_opcode(b) || LLVMTypeOf(a) != LLVMTypeOf(b) ||
        LLVMGetNumOperands(a) != LLVMGetNumOperands(b) || !have_equal_flags(a, b))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(a); i++)
        if (!are_equal(LLVMGetOperand(a, i), LLVMGetOperand(b, i), depth - 1))
            return false;
    return true;
}

/* Computes anew whatever the equal `values` do not share. */
static LLVMValueRef rebuild(const struct kc_ir *ir, const LLVMValueRef *values, unsigned count) {
    unsigned shared = 1;
    while (shared < count && values[shared] == values[0])
        shared++;
    if (shared == count)
        return values[0];
    LLVMValueRef copy = LLVMInstructionClone(values[0]);
    LLVMValueRef *operands = KC_NEW(ir->job, LLVMValueRef, count);
    for (int i = 0; i < LLVMGetNumOperands(copy); i++) {
        for (unsigned way = 0; way < count; way++)
            operands[way] = LLVMGetOperand(values[way], i);
        LLVMSetOperand(copy, i, rebuild(ir, operands, count));
    }
    LLVMInsertIntoBuilder(ir->builder, copy);
    return copy;
}

static bool join_value(const struct kc_ir *ir, LLVMValueRef phi) {
    unsigned count = LLVMCountIncoming(phi);
    LLVMValueRef *values = KC_NEW(ir->job, LLVMValueRef, count);
    for (unsigned way = 0; way < count; way++) {
        values[way] = LLVMGetIncomingValue(phi, way);
        if (!are_equal(values[way], values[0], MAX_DEPTH))
            return false;
    }
    if (count < 2 || values[0] == values[1])
        return false;
    kc_position_after_phis(ir, LLVMGetInstructionParent(phi));
    LLVMReplaceAllUsesWith(phi, rebuild(ir, values, count));
    return true;
}

/* NULL unless only pure operations lie between a plain store and the block's one successor. */
static LLVMValueRef last_store(LLVMValueRef branch) {
    LLVMValueRef instr = LLVMGetNumSuccessors(branch) == 1 ? LLVMGetPreviousInstruction(branch) : NULL;
    while (instr && kc_is_pure(instr))
        instr = LLVMGetPreviousInstruction(instr);
    return instr && kc_opcode(instr) == LLVMStore && !LLVMGetVolatile(instr) && !LLVMIsAtomic(instr) ? instr : NULL;
}

static bool join_one_store(const struct kc_ir *ir, LLVMBasicBlockRef block) {
    struct kc_list branches = kc_users(ir, LLVMBasicBlockAsValue(block));
    if (branches.count < 2)
        return false;
    LLVMValueRef *stores = KC_NEW(ir->job, LLVMValueRef, branches.count);
    LLVMValueRef *pointers = KC_NEW(ir->job, LLVMValueRef, branches.count);
    for (unsigned way = 0; way < branches.count; way++) {
        stores[way] = last_store(branches.items[way]);
        pointers[way] = stores[way] ? kc_access_pointer(stores[way]) : NULL;
        if (!stores[way] || kc_access_type(stores[way]) != kc_access_type(stores[0]) ||
            LLVMGetAlignment(stores[way]) != LLVMGetAlignment(stores[0]) ||
            !are_equal(pointers[way], pointers[0], MAX_DEPTH))
            return false;
    }
    kc_position_after_phis(ir, block);
    LLVMValueRef phi = LLVMBuildPhi(ir->builder, kc_access_type(stores[0]), "");
    LLVMValueRef joined = LLVMInstructionClone(stores[0]);
    LLVMSetOperand(joined, 0, phi);
    LLVMSetOperand(joined, 1, rebuild(ir, pointers, branches.count));
    LLVMInsertIntoBuilder(ir->builder, joined);
    for (unsigned way = 0; way < branches.count; way++) {
        LLVMValueRef value = LLVMGetOperand(stores[way], 0);
        LLVMBasicBlockRef from = LLVMGetInstructionParent(stores[way]);
        LLVMAddIncoming(phi, &value, &from, 1);
        LLVMInstructionEraseFromParent(stores[way]);
    }
    return true;
}

void kc_join_ways(const struct kc_ir *ir, LLVMValueRef function) {
    struct kc_flow flow = kc_flow_of(ir, function);
    bool changed = false;
    for (int node = 1; node < flow.end_node; node++) {
        if (!flow.nodes[node].block || kc_is_header(&flow, node))
            continue;
        KC_EACH_PHI (phi, flow.nodes[node].block)
            changed |= join_value(ir, phi);
        while (join_one_store(ir, flow.nodes[node].block))
            changed = true;
    }
    if (changed)
        kc_simplify(ir, function, "adce,simplifycfg,early-cse");
}
