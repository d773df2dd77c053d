/* An optimising front end joins the ways out of an unrolled search in one store, whose address a phi chooses. That
 * keeps a private array in memory, and LLVM splits it so that each element's address takes a register. With the store
 * back on each way, the elements themselves go into registers. */
#include "compiler/spirv/reader.h"

#include "compiler/vectorizer/ir.h"

enum { MAX_WAYS = 64, MAX_STEPS = 8 };

/* A block that begins with phis, a few steps towards an address, and a store. */
struct join {
    LLVMBasicBlockRef block;
    LLVMValueRef first_step, store;
};

static bool is_step(LLVMValueRef value) {
    return LLVMIsAGetElementPtrInst(value) || LLVMIsAZExtInst(value) || LLVMIsASExtInst(value);
}

static bool is_phi_of(LLVMValueRef value, LLVMBasicBlockRef block) {
    return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == block;
}

/* What a value is made of, as a set. */
enum { CHOICE = 1 << 0, UNKNOWN = 1 << 1 };

/* Private variables and integer constants add nothing. A phi of `block` among such is a CHOICE. */
static unsigned ingredients(LLVMValueRef value, LLVMBasicBlockRef block, unsigned steps) {
    if (LLVMIsAAllocaInst(value) || LLVMIsAConstantInt(value))
        return 0;
    bool chooses = is_phi_of(value, block);
    if (!steps || !(chooses || is_step(value)))
        return UNKNOWN;
    unsigned found = chooses ? CHOICE : 0;
    for (int i = 0; i < LLVMGetNumOperands(value) && !(found & UNKNOWN); i++)
        found |= ingredients(LLVMGetOperand(value, i), chooses ? NULL : block, steps - 1);
    return found;
}

static bool find_join(LLVMBasicBlockRef block, struct join *join) {
    LLVMValueRef at = LLVMGetFirstInstruction(block);
    if (!LLVMIsAPHINode(at) || LLVMCountIncoming(at) > MAX_WAYS)
        return false;
    while (LLVMIsAPHINode(at))
        at = LLVMGetNextInstruction(at);
    *join = (struct join){block, .first_step = at};
    for (unsigned steps = 0; steps < MAX_STEPS && is_step(at); steps++)
        at = LLVMGetNextInstruction(at);
    join->store = LLVMIsAStoreInst(at);
    return join->store && ingredients(kc_access_pointer(at), block, MAX_STEPS) == CHOICE;
}

/* A switch may have several edges to `to`. The new block takes over the first that is left. */
static LLVMBasicBlockRef split_edge(const struct kc_ir *ir, LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
    LLVMBasicBlockRef edge = LLVMInsertBasicBlockInContext(ir->context, to, "");
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(from);
    unsigned successor = 0;
    while (LLVMGetSuccessor(branch, successor) != to)
        successor++;
    LLVMSetSuccessor(branch, successor, edge);
    LLVMPositionBuilderAtEnd(ir->builder, edge);
    LLVMPositionBuilderBefore(ir->builder, LLVMBuildBr(ir->builder, to));
    return edge;
}

static void copy_store(const struct kc_ir *ir, const struct join *join, LLVMBasicBlockRef from) {
    struct kc_map copies = {};
    for (LLVMValueRef at = join->first_step; at != LLVMGetNextInstruction(join->store);
         at = LLVMGetNextInstruction(at)) {
        LLVMValueRef copy = LLVMInstructionClone(at);
        for (int i = 0; i < LLVMGetNumOperands(at); i++) {
            LLVMValueRef operand = LLVMGetOperand(at, i);
            operand = is_phi_of(operand, join->block) ? kc_incoming_from(operand, from) : kc_map_get(&copies, operand);
            if (operand)
                LLVMSetOperand(copy, i, operand);
        }
        LLVMInsertIntoBuilder(ir->builder, copy);
        kc_map_put(ir->job, &copies, at, copy);
    }
}

static void part_store(const struct kc_ir *ir, const struct join *join) {
    LLVMValueRef next = LLVMGetFirstInstruction(join->block);
    unsigned count = LLVMCountIncoming(next);
    LLVMBasicBlockRef sources[MAX_WAYS];
    LLVMBasicBlockRef edges[MAX_WAYS];
    LLVMPositionBuilderBefore(ir->builder, join->store); /* For its line. */
    for (unsigned way = 0; way < count; way++) {
        sources[way] = LLVMGetIncomingBlock(next, way);
        edges[way] = split_edge(ir, sources[way], join->block);
        copy_store(ir, join, sources[way]);
    }
    /* The C interface cannot change a phi's blocks. */
    while (next != join->first_step) {
        LLVMValueRef old = next;
        next = LLVMGetNextInstruction(old);
        LLVMPositionBuilderBefore(ir->builder, old);
        LLVMValueRef phi = LLVMBuildPhi(ir->builder, LLVMTypeOf(old), "");
        for (unsigned way = 0; way < count; way++)
            LLVMAddIncoming(phi, &(LLVMValueRef){kc_incoming_from(old, sources[way])}, &edges[way], 1);
        kc_replace(old, phi);
    }
    LLVMInstructionEraseFromParent(join->store);
}

void spv_part_stores(struct spv_reader *r) {
    const struct kc_ir ir = kc_ir_open(r->job, r->module, NULL);
    struct join join;
    KC_EACH_FUNCTION (function, r->module)
        KC_EACH_BLOCK (block, function)
            if (find_join(block, &join))
                part_store(&ir, &join);
    LLVMSetCurrentDebugLocation2(r->builder, NULL);
}
