/* Chooses the emitter for each instruction of a block. */
#include "compiler/vectorizer/debug.h"
#include "compiler/vectorizer/emit.h"
#include "compiler/vectorizer/regions.h"

static bool has_uniform_operands(const struct kc_emitter *emitter, LLVMValueRef instr) {
    for (unsigned i = 0; i < kc_operand_count(instr); i++)
        if (!kc_is_uniform(kc_shape_of(emitter->shapes, LLVMGetOperand(instr, i))))
            return false;
    return true;
}

static struct kc_row emit_row(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row) {
    if (kc_query_of(instr) >= 0)
        return kc_emit_query(emitter, instr, row);
    if (kc_lane_operation_of(instr))
        return kc_emit_lane_operation(emitter, instr);
    if (kc_shape_of(emitter->shapes, instr).kind == KC_LINEAR)
        return has_uniform_operands(emitter, instr) ? kc_emit_uniform(emitter, instr, row)
                                                    : kc_emit_linear(emitter, instr, row);
    LLVMOpcode opcode = kc_opcode(instr);
    if (opcode == LLVMLoad || opcode == LLVMStore)
        return (struct kc_row){.parts = kc_emit_access(emitter, instr, row)};
    LLVMValueRef *parts = kc_emit_vector(emitter, instr, row);
    return (struct kc_row){.parts = parts ? parts : kc_emit_each_lane(emitter, instr, row)};
}

static void emit_instruction(struct kc_emitter *emitter, LLVMValueRef instr) {
    if (kc_calls(instr, KC_SUSPEND)) {
        emitter->suspend(emitter, instr);
    } else if (!kc_emit_combined_atomic(emitter, instr) && !kc_emit_transposing_access(emitter, instr)) {
        struct kc_row *rows = kc_define(emitter, instr);
        KC_EACH_ROW (row, emitter, kc_shape_of(emitter->shapes, instr).row_bits)
            rows[row] = emit_row(emitter, instr, row);
    }
}

static bool has_effect(LLVMValueRef instr) {
    return kc_is_per_item(instr) ||
           (kc_opcode(instr) == LLVMStore && kc_query_of(kc_spir_base_of(kc_access_pointer(instr))) != KC_FRAME);
}

void kc_emit_block(struct kc_emitter *emitter, LLVMBasicBlockRef block) {
    kc_debug_enter_block(emitter, block);
    KC_EACH_INSTR (instr, block) {
        kc_debug_locate(emitter, instr);
        if (LLVMIsAPHINode(instr) || LLVMIsATerminatorInst(instr))
            continue;
        if (kc_is_conditional_call(instr)) {
            kc_emit_conditional_call(emitter, instr);
            continue;
        }
        /* A store with several rows has had an effect by the time that it tests the guard of its second. */
        if (has_effect(instr) && kc_shape_of(emitter->shapes, instr).row_bits)
            emitter->restart = NULL;
        kc_emit_prefetch(emitter, instr);
        emit_instruction(emitter, instr);
        if (has_effect(instr))
            emitter->restart = NULL;
    }
}

/* In a loop, a guard such as `i != k` may fail late and in every step. */
bool kc_insist_on(struct kc_emitter *emitter, LLVMValueRef guard) {
    if (!emitter->restart || emitter->in_loop)
        return false;
    LLVMBasicBlockRef holds = kc_new_block(emitter->ir, "holds");
    kc_branch_likely(emitter->ir, LLVMBuildFreeze(emitter->builder, guard, ""), holds, emitter->restart);
    LLVMPositionBuilderAtEnd(emitter->builder, holds);
    return true;
}
