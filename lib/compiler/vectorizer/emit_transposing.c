/* An access whose lanes are far apart, but whose layers lie side by side, moves blocks and transposes them. */
#include "compiler/vectorizer/access.h"
#include "compiler/vectorizer/pattern.h"

/* Each lane's layers lie side by side, as the fields of a vector type would. `parts` has a vector for each row. */
static void access_across_layers(struct kc_emitter *emitter, LLVMValueRef instr, LLVMValueRef *parts) {
    const struct kc_plan *plan = emitter->plan;
    const struct kc_ir *ir = emitter->ir;
    LLVMTypeRef type = kc_access_type(instr);
    struct kc_access access = {emitter, instr, kc_access_pointer(instr), .fields = plan->layers};
    access.element_size = kc_size_of(ir, type);
    access.element = LLVMIntTypeInContext(ir->context, 8 * access.element_size);
    access.type = LLVMVectorType(access.element, access.fields);
    access.alignment = LLVMGetAlignment(instr) < access.element_size ? 1 : access.element_size;
    access.stored = kc_opcode(instr) == LLVMStore ? kc_new_parts(emitter, access.type) : NULL;
    for (unsigned repeat = 0; repeat < plan->repeats; repeat++) {
        for (unsigned layer = 0; access.stored && layer < plan->layers; layer++)
            access.stored[layer] =
                kc_bitcast_parts(emitter, kc_parts(emitter, LLVMGetOperand(instr, 0), (layer * plan->repeats) + repeat),
                                 type, access.element)[0];
        LLVMValueRef *fields = kc_access_strided(&access, kc_base(emitter, access.pointer, repeat),
                                                 kc_shape_of(emitter->shapes, access.pointer).stride);
        for (unsigned layer = 0; !access.stored && layer < plan->layers; layer++)
            parts[(layer * plan->repeats) + repeat] =
                LLVMBuildBitCast(ir->builder, fields[layer], LLVMVectorType(type, emitter->lanes), "");
    }
}

static LLVMValueRef layers_are_adjacent(struct kc_emitter *emitter, LLVMValueRef instr) {
    const struct kc_ir *ir = emitter->ir;
    LLVMValueRef pointer = kc_access_pointer(instr);
    LLVMValueRef all = kc_int(ir->i1, 1);
    for (unsigned row = 0; row < emitter->rows; row++) {
        int64_t distance = (int64_t)(row / emitter->plan->repeats * kc_size_of(ir, kc_access_type(instr)));
        LLVMValueRef wanted =
            kc_offset_pointer(ir, kc_base(emitter, pointer, row % emitter->plan->repeats), kc_int(ir->i64, distance));
        all = kc_both(emitter, all, LLVMBuildICmp(ir->builder, LLVMIntEQ, kc_base(emitter, pointer, row), wanted, ""));
        all = kc_both(emitter, all, kc_row_of(emitter, pointer, row).guard);
    }
    return LLVMBuildFreeze(ir->builder, all, "");
}

bool kc_emit_transposing_access(struct kc_emitter *emitter, LLVMValueRef instr) {
    if (emitter->mask.rows[0] || !kc_transposes(emitter->shapes, instr))
        return false;
    unsigned results = kc_opcode(instr) == LLVMLoad ? emitter->rows : 0;
    LLVMValueRef parts[2][KC_MAX_ROWS] = {};
    struct kc_fork fork = kc_if(emitter->ir, layers_are_adjacent(emitter, instr), true);
    access_across_layers(emitter, instr, parts[0]);
    kc_else(emitter->ir, &fork);
    for (unsigned row = 0; row < emitter->rows; row++) {
        LLVMValueRef *loaded = kc_emit_each_lane(emitter, instr, row);
        parts[1][row] = results ? loaded[0] : NULL;
    }
    kc_end_if(emitter->ir, &fork, parts[0], parts[1], results);
    struct kc_row *rows = kc_define(emitter, instr);
    for (unsigned row = 0; row < results; row++) {
        rows[row].parts = kc_new_parts(emitter, LLVMTypeOf(instr));
        rows[row].parts[0] = parts[0][row];
    }
    emitter->stats.transposing++;
    return true;
}
