/* A loop polls if it branches on what it reads, again and again, from one atomic or volatile place. */
#include "compiler/vectorizer/progress.h"

#include "compiler/vectorizer/regions.h"

enum { MAX_ADDRESS_DEPTH = 8 };

static bool is_invariant(const struct kc_flow *flow, LLVMValueRef value, int header, unsigned depth) {
    if (!kc_is_in_loop(flow, value, header))
        return true;
    if (!depth || !kc_is_pure(value))
        return false;
    for (unsigned i = 0; i < kc_operand_count(value); i++)
        if (!is_invariant(flow, LLVMGetOperand(value, i), header, depth - 1))
            return false;
    return true;
}

static bool decides_branch(const struct kc_ir *ir, const struct kc_flow *flow, LLVMValueRef read, int header) {
    struct kc_map seen = {0};
    struct kc_list work = kc_users(ir, read);
    while (work.count) {
        LLVMValueRef user = work.items[--work.count];
        if (!kc_is_in_loop(flow, user, header) || kc_map_get(&seen, user))
            continue;
        if (LLVMIsATerminatorInst(user))
            return true;
        kc_map_put(ir->job, &seen, user, user);
        KC_EACH_USE (use, user)
            kc_list_add(ir->job, &work, LLVMGetUser(use));
    }
    return false;
}

/* Counting claims work, and waits for nobody. */
static bool reads_shared_state(LLVMValueRef instr) {
    LLVMOpcode opcode = kc_opcode(instr);
    if (opcode == LLVMLoad)
        return LLVMIsAtomic(instr) || LLVMGetVolatile(instr);
    if (opcode != LLVMAtomicRMW)
        return opcode == LLVMAtomicCmpXchg;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(instr);
    return (operation != LLVMAtomicRMWBinOpAdd && operation != LLVMAtomicRMWBinOpSub) ||
           LLVMIsNull(LLVMGetOperand(instr, 1));
}

/* A loop with a barrier lets the other items run anyway. */
static bool has_barrier(const struct kc_flow *flow, int header) {
    for (int node = header; node < flow->nodes[header].end; node++)
        if (flow->nodes[node].block && flow->nodes[node].loop == header)
            KC_EACH_INSTR (instr, flow->nodes[node].block)
                if (kc_calls(instr, KC_BARRIER))
                    return true;
    return false;
}

static int polling_loop(const struct kc_ir *ir, const struct kc_flow *flow, LLVMValueRef read) {
    int node = kc_node_of(flow, LLVMGetInstructionParent(read));
    int header = node < 0 ? KC_NO_LOOP : flow->nodes[node].loop;
    bool polls = header != KC_NO_LOOP && is_invariant(flow, kc_access_pointer(read), header, MAX_ADDRESS_DEPTH) &&
                 decides_branch(ir, flow, read, header) && !has_barrier(flow, header);
    return polls ? header : KC_NO_LOOP;
}

static struct kc_list shared_reads(const struct kc_ir *ir, LLVMValueRef kernel) {
    struct kc_list reads = {0};
    KC_EACH_INSTRUCTION (instr, kernel)
        if (reads_shared_state(instr) && LLVMGetFirstUse(instr))
            kc_list_add(ir->job, &reads, instr);
    return reads;
}

bool kc_retries_exchange(const struct kc_ir *ir, LLVMValueRef kernel) {
    struct kc_list reads = shared_reads(ir, kernel);
    struct kc_flow flow = reads.count ? kc_flow_of(ir, kernel) : (struct kc_flow){0};
    for (unsigned i = 0; i < reads.count; i++)
        if (kc_is_per_item(reads.items[i]) && polling_loop(ir, &flow, reads.items[i]) != KC_NO_LOOP)
            return true;
    return false;
}

static void yield_on_edge(const struct kc_ir *ir, LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
    LLVMBasicBlockRef edge = LLVMInsertBasicBlockInContext(ir->context, to, "yield");
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(from);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        if (LLVMGetSuccessor(branch, i) == to)
            LLVMSetSuccessor(branch, i, edge);
    LLVMPositionBuilderAtEnd(ir->builder, edge);
    kc_build_cut(ir, KC_YIELD_CUT);
    LLVMBuildBr(ir->builder, to);
    for (LLVMValueRef phi = LLVMGetFirstInstruction(to), next; LLVMIsAPHINode(phi); phi = next) {
        next = LLVMGetNextInstruction(phi);
        LLVMPositionBuilderBefore(ir->builder, phi);
        LLVMValueRef moved = LLVMBuildPhi(ir->builder, LLVMTypeOf(phi), "");
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            LLVMValueRef value = LLVMGetIncomingValue(phi, i);
            LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i) == from ? edge : LLVMGetIncomingBlock(phi, i);
            LLVMAddIncoming(moved, &value, &block, 1);
        }
        kc_replace(phi, moved);
    }
}

void kc_yield_while_polling(const struct kc_ir *ir, LLVMValueRef kernel) {
    struct kc_list reads = shared_reads(ir, kernel);
    if (!reads.count)
        return;
    struct kc_flow flow = kc_flow_of(ir, kernel);
    bool *polls = KC_NEW(ir->job, bool, flow.end_node);
    for (unsigned i = 0; i < reads.count; i++) {
        int header = polling_loop(ir, &flow, reads.items[i]);
        if (header != KC_NO_LOOP)
            polls[header] = true;
    }
    for (int node = 0; node < flow.end_node; node++) {
        for (int i = 0; i < flow.nodes[node].successor_count; i++) {
            const struct kc_node *next = &flow.nodes[flow.nodes[node].successors[i]];
            if (!next->block && next->loop != KC_NO_LOOP && polls[next->loop])
                yield_on_edge(ir, flow.nodes[node].block, flow.nodes[next->loop].block);
        }
    }
}

/* Returns whether the lanes may still be apart at the end of the block. */
static bool rejoin_in_block(const struct kc_ir *ir, LLVMBasicBlockRef block, bool apart) {
    KC_EACH_INSTR (instr, block) {
        if (apart && kc_lane_operation_of(instr)) {
            LLVMPositionBuilderBefore(ir->builder, instr);
            kc_build_cut(ir, KC_JOIN_CUT);
        }
        enum kc_cut_kind cut = kc_cut_kind_of(instr);
        if (cut || kc_lane_operation_of(instr))
            apart = cut == KC_YIELD_CUT;
    }
    return apart;
}

void kc_rejoin_after_yields(const struct kc_ir *ir, LLVMValueRef kernel) {
    struct kc_map seen = {0};
    struct kc_list ends = {0};
    KC_EACH_BLOCK (block, kernel)
        if (rejoin_in_block(ir, block, false))
            kc_list_add(ir->job, &ends, LLVMGetBasicBlockTerminator(block));
    while (ends.count) {
        LLVMValueRef end = ends.items[--ends.count];
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
            LLVMBasicBlockRef next = LLVMGetSuccessor(end, i);
            if (kc_map_get(&seen, next))
                continue;
            kc_map_put(ir->job, &seen, next, next);
            rejoin_in_block(ir, next, true);
            /* A join in a branch holds up only the lanes that took it, so the search goes on. */
            kc_list_add(ir->job, &ends, LLVMGetBasicBlockTerminator(next));
        }
    }
}
