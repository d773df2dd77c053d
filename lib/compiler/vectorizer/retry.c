#include "compiler/vectorizer/retry.h"

#include "compiler/vectorizer/shape.h"

struct retry {
    LLVMValueRef exchange; /* NULL if the loop is no retry. */
    LLVMValueRef old;      /* What it expects: a phi of what the last round saw, or a fresh load. */
};

static LLVMValueRef without_bitcasts(LLVMValueRef value) {
    while (kc_opcode(value) == LLVMBitCast)
        value = LLVMGetOperand(value, 0);
    return value;
}

static bool is_result(LLVMValueRef value, LLVMValueRef exchange, unsigned member) {
    value = without_bitcasts(value);
    return kc_opcode(value) == LLVMExtractValue && LLVMGetOperand(value, 0) == exchange &&
           LLVMGetIndices(value)[0] == member;
}

static bool ends_on_success(LLVMBasicBlockRef block, struct retry retry) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    if (!LLVMIsConditional(branch))
        return false;
    LLVMValueRef test = LLVMGetCondition(branch);
    bool leaves_if_true = LLVMGetSuccessor(branch, 0) != block;
    if (kc_opcode(test) != LLVMICmp)
        return leaves_if_true && is_result(test, retry.exchange, 1);
    unsigned seen = is_result(LLVMGetOperand(test, 1), retry.exchange, 0);
    return LLVMGetICmpPredicate(test) == (leaves_if_true ? LLVMIntEQ : LLVMIntNE) &&
           is_result(LLVMGetOperand(test, seen), retry.exchange, 0) &&
           without_bitcasts(LLVMGetOperand(test, !seen)) == retry.old;
}

static bool expects_the_latest(LLVMBasicBlockRef block, struct retry retry) {
    if (!LLVMIsAInstruction(retry.old) || LLVMGetInstructionParent(retry.old) != block)
        return false;
    if (LLVMIsAPHINode(retry.old))
        return is_result(kc_incoming_from(retry.old, block), retry.exchange, 0);
    return kc_opcode(retry.old) == LLVMLoad && kc_access_pointer(retry.old) == kc_access_pointer(retry.exchange);
}

static struct retry retry_of(const struct kc_flow *flow, int header) {
    if (!kc_is_one_block_loop(flow, header))
        return (struct retry){};
    LLVMBasicBlockRef block = flow->nodes[header].block;
    KC_EACH_INSTR (instr, block) {
        if (kc_opcode(instr) != LLVMAtomicCmpXchg)
            continue;
        struct retry retry = {instr, without_bitcasts(LLVMGetOperand(instr, 1))};
        if (expects_the_latest(block, retry) && ends_on_success(block, retry))
            return retry;
    }
    return (struct retry){};
}

bool kc_is_retry_loop(const struct kc_flow *flow, int header) {
    return retry_of(flow, header).exchange;
}

/* Then the rounds that fail leave no trace. */
static bool does_nothing_else(struct retry retry) {
    KC_EACH_INSTR (instr, LLVMGetInstructionParent(retry.exchange))
        if (instr != retry.exchange && instr != retry.old && !kc_is_pure(instr) && !LLVMIsATerminatorInst(instr))
            return false;
    return true;
}

/* The update reads the place itself, so a volatile read for the first round may go. */
static void release_first_read(struct retry retry) {
    for (unsigned i = 0; LLVMIsAPHINode(retry.old) && i < LLVMCountIncoming(retry.old); i++) {
        LLVMValueRef read = without_bitcasts(LLVMGetIncomingValue(retry.old, i));
        if (kc_opcode(read) == LLVMLoad && kc_has_one_use(read) && kc_has_one_use(LLVMGetIncomingValue(retry.old, i)) &&
            kc_access_pointer(read) == kc_access_pointer(retry.exchange))
            LLVMSetVolatile(read, false);
    }
}

static void fold(const struct kc_ir *ir, const struct kc_flow *flow, int header) {
    struct retry retry = retry_of(flow, header);
    if (!retry.exchange || !does_nothing_else(retry))
        return;
    LLVMValueRef sum = without_bitcasts(LLVMGetOperand(retry.exchange, 2));
    LLVMOpcode opcode = kc_opcode(sum);
    if ((opcode != LLVMFAdd && opcode != LLVMFSub) || kc_part_count(LLVMTypeOf(sum)) > 1)
        return;
    unsigned old_side = opcode == LLVMFAdd && without_bitcasts(LLVMGetOperand(sum, 1)) == retry.old;
    LLVMValueRef amount = LLVMGetOperand(sum, !old_side);
    LLVMValueRef pointer = kc_access_pointer(retry.exchange);
    if (without_bitcasts(LLVMGetOperand(sum, old_side)) != retry.old || kc_is_in_loop(flow, amount, header) ||
        kc_is_in_loop(flow, pointer, header))
        return;

    release_first_read(retry);
    LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(retry.old));
    LLVMValueRef update =
        LLVMBuildAtomicRMW(ir->builder, opcode == LLVMFAdd ? LLVMAtomicRMWBinOpFAdd : LLVMAtomicRMWBinOpFSub, pointer,
                           amount, LLVMGetCmpXchgSuccessOrdering(retry.exchange), false);
    LLVMSetAlignment(update, LLVMGetAlignment(retry.exchange));
    kc_replace(retry.old, LLVMBuildBitCast(ir->builder, update, LLVMTypeOf(retry.old), ""));
    LLVMPositionBuilderBefore(ir->builder, retry.exchange);
    LLVMValueRef seen =
        kc_insert_part(ir, LLVMGetPoison(LLVMTypeOf(retry.exchange)), 0, LLVMGetOperand(retry.exchange, 1));
    kc_replace(retry.exchange, kc_insert_part(ir, seen, 1, kc_int(ir->i1, 1)));
}

static bool has_exchange(LLVMValueRef kernel) {
    KC_EACH_INSTRUCTION (instr, kernel)
        if (kc_opcode(instr) == LLVMAtomicCmpXchg)
            return true;
    return false;
}

void kc_fold_retried_sums(const struct kc_ir *ir, LLVMValueRef kernel) {
    if (!has_exchange(kernel))
        return;
    struct kc_flow flow = kc_flow_of(ir, kernel);
    for (int node = 0; node < flow.end_node; node++)
        fold(ir, &flow, node);
    kc_simplify(ir, kernel, "early-cse,instsimplify,simplifycfg,adce");
}
