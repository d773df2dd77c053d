/* Requests to LLVM's loop unroller. */
#include "compiler/vectorizer/unroll.h"

#include "compiler/vectorizer/query.h"

#include <llvm-c/DebugInfo.h>

enum { MAX_IDLY_UNROLLED_SIZE = 12, MIN_TILE_WORK = 64, MAX_TIGHT_SIZE = 20 };

#define REQUESTED_UNROLLING \
    "loop-unroll<O1;no-partial;no-peeling;no-runtime;no-upperbound;full-unroll-max=0>,instsimplify,simplifycfg"

void kc_request_unrolling(const struct kc_ir *ir, LLVMValueRef latch, unsigned count) {
    static const char name[] = "llvm.loop.unroll.count";
    LLVMMetadataRef request[] = {LLVMMDStringInContext2(ir->context, name, strlen(name)),
                                 LLVMValueAsMetadata(kc_int(ir->i32, count))};
    LLVMMetadataRef itself = LLVMTemporaryMDNode(ir->context, NULL, 0);
    LLVMMetadataRef loop = LLVMMDNodeInContext2(
        ir->context, (LLVMMetadataRef[]){itself, LLVMMDNodeInContext2(ir->context, request, HK_COUNT(request))}, 2);
    LLVMMetadataReplaceAllUsesWith(itself, loop);
    kc_set_metadata(ir, latch, "llvm.loop", loop);
}

/* Whether nothing in the loop but its own test looks at a counter, so that unrolling would fold nothing. */
static bool ignores_counters(const struct kc_flow *flow, int header) {
    LLVMBasicBlockRef block = flow->nodes[header].block;
    KC_EACH_PHI (phi, block) {
        LLVMValueRef next = LLVMGetIncomingValue(phi, LLVMGetIncomingBlock(phi, 1) == block);
        bool counts = kc_opcode(next) == LLVMGetElementPtr ||
                      (kc_opcode(next) == LLVMAdd && LLVMIsAConstant(LLVMGetOperand(next, 1)));
        KC_EACH_USE (use, phi)
            if (counts && LLVMGetUser(use) != next && kc_opcode(LLVMGetUser(use)) != LLVMICmp)
                return false;
    }
    KC_EACH_INSTR (instr, block)
        if (!kc_is_pure(instr) && !LLVMIsAPHINode(instr) && !LLVMIsATerminatorInst(instr))
            return false;
    return true;
}

static bool has_barrier(const struct kc_flow *flow, int header) {
    for (int node = header; node < flow->nodes[header].end; node++)
        if (flow->nodes[node].block)
            KC_EACH_INSTR (instr, flow->nodes[node].block)
                if (kc_calls(instr, KC_BARRIER))
                    return true;
    return false;
}

/* Whether some private array is indexed by a variable, which unrolling may turn into registers. */
static bool indexes_private_array(const struct kc_flow *flow, int header) {
    for (int node = header; node < flow->nodes[header].end; node++)
        if (flow->nodes[node].block)
            KC_EACH_INSTR (instr, flow->nodes[node].block)
                if (kc_opcode(instr) == LLVMGetElementPtr && LLVMIsAAllocaInst(kc_spir_base_of(instr)))
                    return true;
    return false;
}

/* As opposed to the doubling or halving distance of a reduction, whose every value makes simpler code. */
static bool counts_evenly(const struct kc_flow *flow, int header) {
    bool adds = false;
    KC_EACH_PHI (phi, flow->nodes[header].block) {
        KC_EACH_USE (use, phi) {
            LLVMOpcode opcode = kc_opcode(LLVMGetUser(use));
            bool is_next =
                LLVMGetIncomingValue(phi, 0) == LLVMGetUser(use) || LLVMGetIncomingValue(phi, 1) == LLVMGetUser(use);
            if (is_next && (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr || opcode == LLVMSDiv))
                return false;
            adds |= is_next && opcode == LLVMAdd && LLVMIsAConstant(LLVMGetOperand(LLVMGetUser(use), 1));
        }
    }
    return adds;
}

/* A loop over tiles: the work between its barriers is an inner loop, or was one. */
static bool walks_tiles(const struct kc_flow *flow, int header) {
    if (flow->nodes[header].subtree_size > MIN_TILE_WORK && counts_evenly(flow, header) &&
        !indexes_private_array(flow, header))
        return has_barrier(flow, header);
    for (int node = header + 1; node < flow->nodes[header].end; node++)
        if (kc_is_header(flow, node) && !has_barrier(flow, node))
            return has_barrier(flow, header);
    return false;
}

static bool is_idle(const struct kc_flow *flow, int header) {
    return walks_tiles(flow, header) ||
           (kc_is_one_block_loop(flow, header) && flow->nodes[header].subtree_size > MAX_IDLY_UNROLLED_SIZE &&
            ignores_counters(flow, header));
}

static void keep_rolled(const struct kc_ir *ir, const struct kc_flow *flow,
                        bool (*stays_rolled)(const struct kc_flow *flow, int header)) {
    for (int node = 0; node < flow->end_node; node++) {
        for (int i = 0; i < flow->nodes[node].successor_count; i++) {
            const struct kc_node *next = &flow->nodes[flow->nodes[node].successors[i]];
            if (!next->block && next->loop != KC_NO_LOOP && stays_rolled(flow, next->loop))
                kc_request_unrolling(ir, LLVMGetBasicBlockTerminator(flow->nodes[node].block), 1);
        }
    }
}

void kc_keep_idle_loops_rolled(const struct kc_ir *ir, LLVMValueRef function) {
    struct kc_flow flow = kc_flow_of(ir, function);
    keep_rolled(ir, &flow, is_idle);
}

static bool is_loose(const struct kc_flow *flow, int header) {
    if (!kc_is_one_block_loop(flow, header) || flow->nodes[header].subtree_size > MAX_TIGHT_SIZE)
        return true;
    KC_EACH_INSTR (instr, flow->nodes[header].block)
        if (kc_access_pointer(instr) && (kc_access_is_atomic(instr) || LLVMGetVolatile(instr)))
            return true;
    return has_barrier(flow, header);
}

void kc_unroll_tight_loops(const struct kc_ir *ir, LLVMValueRef function) {
    struct kc_flow flow = kc_flow_of(ir, function);
    keep_rolled(ir, &flow, is_loose);
    kc_simplify(ir, function, REQUESTED_UNROLLING);
}
