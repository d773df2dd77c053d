/* Small pieces of control flow for the code that the passes write. */
#include "compiler/vectorizer/ir.h"

void kc_branch_likely(const struct kc_ir *ir, LLVMValueRef condition, LLVMBasicBlockRef likely,
                      LLVMBasicBlockRef unlikely) {
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(ir->context, "branch_weights", strlen("branch_weights")),
                                 LLVMValueAsMetadata(kc_int(ir->i32, 200)), LLVMValueAsMetadata(kc_int(ir->i32, 1))};
    kc_set_metadata(ir, LLVMBuildCondBr(ir->builder, condition, likely, unlikely), "prof",
                    LLVMMDNodeInContext2(ir->context, weights, HK_COUNT(weights)));
}

struct kc_fork kc_if(const struct kc_ir *ir, LLVMValueRef condition, bool likely) {
    LLVMBasicBlockRef then = kc_new_block(ir, "then");
    struct kc_fork fork = {kc_new_block(ir, "else"), kc_new_block(ir, "join"), NULL};
    if (likely)
        kc_branch_likely(ir, condition, then, fork.otherwise);
    else
        LLVMBuildCondBr(ir->builder, condition, then, fork.otherwise);
    LLVMPositionBuilderAtEnd(ir->builder, then);
    return fork;
}

void kc_else(const struct kc_ir *ir, struct kc_fork *fork) {
    fork->then_end = LLVMGetInsertBlock(ir->builder);
    LLVMBuildBr(ir->builder, fork->join);
    LLVMPositionBuilderAtEnd(ir->builder, fork->otherwise);
}

void kc_end_if(const struct kc_ir *ir, struct kc_fork *fork, LLVMValueRef *then_values, const LLVMValueRef *else_values,
               unsigned count) {
    LLVMBasicBlockRef else_end = LLVMGetInsertBlock(ir->builder);
    LLVMBuildBr(ir->builder, fork->join);
    LLVMPositionBuilderAtEnd(ir->builder, fork->join);
    for (unsigned i = 0; i < count; i++)
        then_values[i] = kc_phi_of(ir, then_values[i], fork->then_end, else_values[i], else_end);
}

struct kc_counter kc_count_from(const struct kc_ir *ir, LLVMValueRef start) {
    LLVMBasicBlockRef before = LLVMGetInsertBlock(ir->builder);
    LLVMBasicBlockRef body = kc_new_block(ir, "loop");
    LLVMBuildBr(ir->builder, body);
    LLVMPositionBuilderAtEnd(ir->builder, body);
    return (struct kc_counter){kc_phi_of(ir, start, before, NULL, NULL), body};
}

void kc_count_until(const struct kc_ir *ir, const struct kc_counter *counter, uint64_t step, LLVMValueRef end) {
    LLVMValueRef next = LLVMBuildNUWAdd(ir->builder, counter->value, kc_int(ir->i64, (int64_t)step), "");
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(ir->builder);
    LLVMBasicBlockRef after = kc_new_block(ir, "loop.done");
    LLVMAddIncoming(counter->value, &next, &latch, 1);
    LLVMBuildCondBr(ir->builder, LLVMBuildICmp(ir->builder, LLVMIntULT, next, end, ""), counter->body, after);
    LLVMPositionBuilderAtEnd(ir->builder, after);
}
