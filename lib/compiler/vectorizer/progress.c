/* A loop polls if it branches on what it reads, again and again, from the same atomic or volatile places. */
#include "compiler/vectorizer/progress.h"

#include "compiler/vectorizer/debug.h"
#include "compiler/vectorizer/prepare.h"
#include "compiler/vectorizer/regions.h"
#include "compiler/vectorizer/retry.h"

enum { MAX_ADDRESS_DEPTH = 8, MAX_PHI_DEPTH = 3 };

/* Whether some path through the loop hands the phi's own value back to it, as when an index moves on only once its
 * element is ready. */
static bool may_equal(const struct kc_flow *flow, LLVMValueRef value, LLVMValueRef phi, int header, unsigned depth) {
    if (value == phi)
        return true;
    if (!depth || !kc_is_in_loop(flow, value, header))
        return false;
    LLVMOpcode opcode = kc_opcode(value);
    if (opcode == LLVMAdd || opcode == LLVMSub) {
        LLVMValueRef step = LLVMGetOperand(value, 1);
        bool is_conditional = LLVMIsASelectInst(step) ||
                              (LLVMIsACastInst(step) && kc_integer_bits(LLVMTypeOf(LLVMGetOperand(step, 0))) == 1);
        return is_conditional && LLVMGetOperand(value, 0) == phi;
    }
    for (unsigned i = 0; (opcode == LLVMPHI || opcode == LLVMSelect) && i < kc_operand_count(value); i++)
        if (may_equal(flow, LLVMGetOperand(value, i), phi, header, depth - 1))
            return true;
    return false;
}

static LLVMValueRef incoming_from(const struct kc_flow *flow, LLVMValueRef phi, int header, bool inside) {
    bool first_is_inside = kc_is_in_loop(flow, LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(phi, 0)), header);
    return LLVMGetIncomingValue(phi, first_is_inside != inside);
}

static int node_of(const struct kc_flow *flow, LLVMValueRef instr) {
    return kc_node_of(flow, LLVMGetInstructionParent(instr));
}

/* Whether the value may be the same in one round of the loop as in the one before. */
static bool may_recur(const struct kc_flow *flow, LLVMValueRef value, int header, unsigned depth) {
    if (!kc_is_in_loop(flow, value, header))
        return true;
    if (!depth)
        return false;
    int node = node_of(flow, value);
    if (LLVMIsAPHINode(value) && node == header)
        return may_equal(flow, incoming_from(flow, value, header, true), value, header, MAX_PHI_DEPTH);
    if (LLVMIsAPHINode(value) && kc_is_header(flow, node))
        return may_recur(flow, incoming_from(flow, value, node, false), header, depth - 1);
    if (!kc_is_pure(value))
        return false;
    for (unsigned i = 0; i < kc_operand_count(value); i++)
        if (!may_recur(flow, LLVMGetOperand(value, i), header, depth - 1))
            return false;
    return true;
}

/* Whether the value comes from an operation that can lead a counter back to where it was. */
static bool goes_round(const struct kc_flow *flow, LLVMValueRef value, int header, unsigned depth) {
    if (!depth || !kc_is_in_loop(flow, value, header) || !(LLVMIsAPHINode(value) || kc_is_pure(value)))
        return false;
    LLVMOpcode opcode = kc_opcode(value);
    if (opcode == LLVMURem || opcode == LLVMSRem || opcode == LLVMAnd || opcode == LLVMXor || opcode == LLVMSelect)
        return true;
    if (opcode == LLVMSub && LLVMIsAPHINode(LLVMGetOperand(value, 1)))
        return true;
    for (unsigned i = 0; i < kc_operand_count(value); i++)
        if (goes_round(flow, LLVMGetOperand(value, i), header, depth - 1))
            return true;
    return false;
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

static bool reads_shared_state(LLVMValueRef instr) {
    LLVMOpcode opcode = kc_opcode(instr);
    if (opcode == LLVMLoad)
        return LLVMIsAtomic(instr) || LLVMGetVolatile(instr);
    return opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg;
}

static bool is_count(LLVMValueRef instr) {
    if (kc_opcode(instr) != LLVMAtomicRMW || LLVMIsNull(LLVMGetOperand(instr, 1)))
        return false;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(instr);
    return operation == LLVMAtomicRMWBinOpAdd || operation == LLVMAtomicRMWBinOpSub;
}

static bool may_undo(LLVMValueRef instr, LLVMValueRef count) {
    return is_count(instr) && kc_access_pointer(instr) == kc_access_pointer(count) &&
           (LLVMGetAtomicRMWBinOp(instr) != LLVMGetAtomicRMWBinOp(count) ||
            LLVMGetOperand(instr, 1) != LLVMGetOperand(count, 1));
}

/* Counting claims work and waits for nobody, unless the loop also takes its count back, as at a semaphore. */
static bool only_counts(const struct kc_flow *flow, LLVMValueRef read, int header) {
    if (!is_count(read))
        return false;
    for (int node = header; node < flow->nodes[header].end; node++)
        if (flow->nodes[node].block)
            KC_EACH_INSTR (instr, flow->nodes[node].block)
                if (may_undo(instr, read))
                    return false;
    return true;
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

/* If not, only memory can end the loop. */
static bool carries_values(const struct kc_flow *flow, int header) {
    return LLVMIsAPHINode(LLVMGetFirstInstruction(flow->nodes[header].block));
}

static bool writes_shared_state(LLVMValueRef instr) {
    LLVMOpcode opcode = kc_opcode(instr);
    if (opcode == LLVMStore)
        return LLVMIsAtomic(instr) || LLVMGetVolatile(instr);
    return opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg;
}

/* As in `flags[i++ % n]`. Probing a hash table looks the same, but there nothing outside the loop sets the array. */
static bool waits_in_a_circle(const struct kc_flow *flow, LLVMValueRef read, int header) {
    if (!goes_round(flow, kc_access_pointer(read), header, MAX_ADDRESS_DEPTH))
        return false;
    LLVMValueRef array = kc_object_of(kc_access_pointer(read));
    KC_EACH_INSTRUCTION (instr, LLVMGetBasicBlockParent(LLVMGetInstructionParent(read)))
        if (writes_shared_state(instr) && !kc_is_in_loop(flow, instr, header) &&
            kc_object_of(kc_access_pointer(instr)) == array)
            return true;
    return false;
}

static int polling_loop(const struct kc_ir *ir, const struct kc_flow *flow, LLVMValueRef read) {
    int node = node_of(flow, read);
    int header = node < 0 ? KC_NO_LOOP : flow->nodes[node].loop;
    /* With variables in memory, there is no telling where the address comes from or where the value goes. */
    if (kc_is_debugged(ir))
        return header != KC_NO_LOOP && !has_barrier(flow, header) ? header : KC_NO_LOOP;
    if (header != KC_NO_LOOP && !may_recur(flow, kc_access_pointer(read), header, MAX_ADDRESS_DEPTH) &&
        !waits_in_a_circle(flow, read, header)) {
        /* An outer loop may look over many places again. */
        header = flow->nodes[flow->nodes[header].parent].loop;
        if (header == KC_NO_LOOP || carries_values(flow, header) ||
            !may_recur(flow, kc_access_pointer(read), header, MAX_ADDRESS_DEPTH))
            return KC_NO_LOOP;
    }
    bool polls = header != KC_NO_LOOP && !only_counts(flow, read, header) &&
                 (!carries_values(flow, header) || decides_branch(ir, flow, read, header)) &&
                 !has_barrier(flow, header);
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
        if (header != KC_NO_LOOP && !kc_is_retry_loop(&flow, header))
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

static void join_before(const struct kc_ir *ir, LLVMValueRef instr) {
    LLVMPositionBuilderBefore(ir->builder, instr);
    kc_build_cut(ir, KC_JOIN_CUT);
}

/* Returns whether the lanes may be apart at the end of the block. A join holds up only the lanes that come to it, so
 * it serves the rest of its block and no more. */
static bool rejoin_in_block(const struct kc_ir *ir, LLVMBasicBlockRef block, bool apart) {
    bool joined = false;
    KC_EACH_INSTR (instr, block) {
        enum kc_cut_kind cut = kc_cut_kind_of(instr);
        if (cut) {
            apart = cut != KC_BARRIER_CUT;
            joined = cut == KC_JOIN_CUT;
        } else if (apart && !joined && kc_lane_operation_of(instr)) {
            join_before(ir, instr);
            joined = true;
        }
    }
    return apart;
}

static bool has_join(const struct kc_flow *flow, int first, int end) {
    for (int node = first; node < end; node++)
        if (flow->nodes[node].block)
            KC_EACH_INSTR (instr, flow->nodes[node].block)
                if (kc_cut_kind_of(instr) == KC_JOIN_CUT)
                    return true;
    return false;
}

/* A join waits only for lanes that are earlier in the program, so none may start the next round of a loop while others
 * are still at a join in this one. */
static void rejoin_at_back_edges(const struct kc_ir *ir, LLVMValueRef kernel) {
    struct kc_flow flow = kc_flow_of(ir, kernel);
    for (int node = 0; node < flow.end_node; node++) {
        for (int i = 0; i < flow.nodes[node].successor_count; i++) {
            const struct kc_node *next = &flow.nodes[flow.nodes[node].successors[i]];
            if (!next->block && next->loop != KC_NO_LOOP && has_join(&flow, next->loop, node) &&
                !has_join(&flow, node, node + 1))
                join_before(ir, LLVMGetBasicBlockTerminator(flow.nodes[node].block));
        }
    }
}

void kc_rejoin_after_yields(const struct kc_ir *ir, LLVMValueRef kernel) {
    struct kc_map seen = {0};
    struct kc_list ends = {0};
    KC_EACH_BLOCK (block, kernel)
        if (rejoin_in_block(ir, block, false))
            kc_list_add(ir->job, &ends, LLVMGetBasicBlockTerminator(block));
    if (!ends.count)
        return;
    while (ends.count) {
        LLVMValueRef end = ends.items[--ends.count];
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
            LLVMBasicBlockRef next = LLVMGetSuccessor(end, i);
            if (kc_map_get(&seen, next))
                continue;
            kc_map_put(ir->job, &seen, next, next);
            if (rejoin_in_block(ir, next, true))
                kc_list_add(ir->job, &ends, LLVMGetBasicBlockTerminator(next));
        }
    }
    rejoin_at_back_edges(ir, kernel);
}
