/* Requests to LLVM's loop unroller. */
#include "compiler/vectorizer/unroll.h"

#include <llvm-c/DebugInfo.h>

enum { MAX_IDLY_UNROLLED_SIZE = 12 };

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

void kc_keep_idle_loops_rolled(const struct kc_ir *ir, LLVMValueRef function) {
    struct kc_flow flow = kc_flow_of(ir, function);
    for (int node = 0; node < flow.end_node; node++)
        if (kc_is_one_block_loop(&flow, node) && flow.nodes[node].subtree_size > MAX_IDLY_UNROLLED_SIZE &&
            ignores_counters(&flow, node))
            kc_request_unrolling(ir, LLVMGetBasicBlockTerminator(flow.nodes[node].block), 1);
}
