/* A call that a work-item makes unless its first argument is true. The checks use it in place of a branch, so that they
 * cost one test for the whole step and leave the kernel's blocks, loops and masks as they are. */
#include "compiler/vectorizer/emit.h"

static LLVMValueRef calling_lanes(struct kc_emitter *emitter, LLVMValueRef skip, unsigned row) {
    LLVMValueRef skipping = kc_freeze_mask(emitter, kc_parts(emitter, skip, row)[0]);
    return kc_both(emitter, emitter->mask.rows[row], kc_combine_masks(emitter, LLVMXor, skipping, NULL));
}

/* Of a linear condition, this may be false even though only inactive lanes would call. */
static LLVMValueRef all_skip(struct kc_emitter *emitter, LLVMValueRef skip) {
    struct kc_shape shape = kc_shape_of(emitter->shapes, skip);
    LLVMValueRef all = NULL;
    if (shape.kind == KC_LINEAR) {
        KC_EACH_ROW (row, emitter, shape.row_bits) {
            struct kc_row forms = kc_row_of(emitter, skip, row);
            all = kc_both(emitter, all, kc_both(emitter, forms.base, kc_both(emitter, forms.guard, forms.wrap_guard)));
        }
        return LLVMBuildFreeze(emitter->builder, all, "");
    }
    LLVMValueRef calling = NULL;
    for (unsigned row = 0; row < emitter->rows; row++) {
        LLVMValueRef lanes = calling_lanes(emitter, skip, row);
        calling = calling ? kc_combine_masks(emitter, LLVMOr, calling, lanes) : lanes;
    }
    return LLVMBuildNot(emitter->builder, kc_any(emitter, calling), "");
}

void kc_emit_conditional_call(struct kc_emitter *emitter, LLVMValueRef call) {
    LLVMValueRef skip = LLVMGetOperand(call, 0);
    LLVMValueRef none_calls = all_skip(emitter, skip);
    bool is_rare = kc_has_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, "cold");
    if (is_rare && kc_insist_on(emitter, none_calls))
        return;
    emitter->restart = NULL;
    struct kc_fork fork = kc_if(emitter->ir, none_calls, is_rare);
    kc_else(emitter->ir, &fork);
    const struct kc_mask active = emitter->mask;
    for (unsigned row = 0; row < emitter->rows; row++) {
        LLVMValueRef lanes = calling_lanes(emitter, skip, row);
        emitter->mask.rows[0] = emitter->mask.rows[row] = lanes;
        kc_emit_each_lane(emitter, call, row);
        emitter->mask = active;
    }
    kc_end_if(emitter->ir, &fork, NULL, NULL, 0);
}
