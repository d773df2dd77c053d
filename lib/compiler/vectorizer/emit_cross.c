/* The primitives that move data between the lanes of a sub-group, which is one row. */
#include "compiler/vectorizer/emit.h"

static LLVMValueRef emit_ballot(struct kc_emitter *emitter, LLVMValueRef call) {
    LLVMValueRef votes = LLVMBuildFreeze(emitter->builder, kc_parts(emitter, LLVMGetOperand(call, 0), 0)[0], "");
    LLVMValueRef bits = LLVMBuildBitCast(emitter->builder, kc_both(emitter, emitter->mask.rows[0], votes),
                                         LLVMIntTypeInContext(emitter->ir->context, emitter->lanes), "");
    return LLVMBuildZExt(emitter->builder, bits, emitter->ir->i64, "");
}

static LLVMValueRef emit_fill(struct kc_emitter *emitter, LLVMValueRef call) {
    LLVMValueRef values = kc_parts(emitter, LLVMGetOperand(call, 0), 0)[0];
    if (!emitter->mask.rows[0])
        return values;
    return LLVMBuildSelect(emitter->builder, emitter->mask.rows[0], values,
                           kc_parts(emitter, LLVMGetOperand(call, 1), 0)[0], "");
}

static LLVMValueRef read_lane(const struct kc_emitter *emitter, LLVMValueRef values, LLVMValueRef lane) {
    lane = LLVMBuildAnd(emitter->builder, lane, kc_int(LLVMTypeOf(lane), emitter->lanes - 1), "");
    return LLVMBuildExtractElement(emitter->builder, values, lane, "");
}

struct kc_row kc_emit_lane_operation(struct kc_emitter *emitter, LLVMValueRef call) {
    struct kc_row result = {.parts = kc_new_parts(emitter, LLVMTypeOf(call))};
    enum kc_lane_operation operation = kc_lane_operation_of(call);
    if (operation == KC_LANES_BALLOT) {
        result.base = emit_ballot(emitter, call);
    } else if (operation == KC_LANES_ID) {
        result.parts[0] = kc_ramp(emitter, emitter->ir->i32, 0, 1);
    } else if (operation == KC_LANES_FILL) {
        result.parts[0] = emit_fill(emitter, call);
    } else if (operation == KC_LANES_SHUFFLE) {
        LLVMValueRef values = LLVMBuildFreeze(emitter->builder, kc_parts(emitter, LLVMGetOperand(call, 0), 0)[0], "");
        LLVMValueRef source = LLVMGetOperand(call, 1);
        if (kc_shape_of(emitter->shapes, call).kind == KC_LINEAR)
            result.base = read_lane(emitter, values, kc_base(emitter, source, 0));
        else
            result.parts[0] = kc_permute(emitter, values, kc_parts(emitter, source, 0)[0]);
    }
    if (result.base)
        result.parts = NULL;
    return result;
}
