/* Masks: tests on them, and their form between blocks. */
#include "compiler/cpu.h"
#include "compiler/vectorizer/emit.h"

bool kc_has_mask_registers(const struct kc_emitter *emitter) {
    return emitter->ir->job->cpu_features & KC_CPU_AVX512;
}

LLVMValueRef kc_both(const struct kc_emitter *emitter, LLVMValueRef a, LLVMValueRef b) {
    if (!a || !b || a == b)
        return a ? a : b;
    return LLVMBuildAnd(emitter->builder, a, b, "");
}

static LLVMValueRef compare_bits(const struct kc_emitter *emitter, LLVMValueRef mask, LLVMIntPredicate predicate,
                                 int64_t bits) {
    LLVMTypeRef type = LLVMIntTypeInContext(emitter->ir->context, emitter->lanes);
    return LLVMBuildICmp(emitter->builder, predicate, LLVMBuildBitCast(emitter->builder, mask, type, ""),
                         kc_int(type, bits), "");
}

LLVMValueRef kc_any(const struct kc_emitter *emitter, LLVMValueRef mask) {
    return compare_bits(emitter, mask, LLVMIntNE, 0);
}

LLVMValueRef kc_all(const struct kc_emitter *emitter, LLVMValueRef mask) {
    return compare_bits(emitter, mask, LLVMIntEQ, -1);
}

LLVMValueRef kc_row_mask(const struct kc_emitter *emitter, const struct kc_mask *mask, unsigned row_bits,
                         unsigned row) {
    if (!mask->rows[0])
        return NULL;
    LLVMValueRef merged = mask->rows[row];
    for (unsigned other = row + 1; other < emitter->rows; other++)
        if ((other & row_bits) == row)
            merged = LLVMBuildOr(emitter->builder, merged, mask->rows[other], "");
    return merged;
}

LLVMValueRef kc_row_is_live(const struct kc_emitter *emitter, unsigned row_bits, unsigned row) {
    if (!emitter->mask.rows[0] || !row_bits)
        return NULL;
    return kc_any(emitter, kc_row_mask(emitter, &emitter->mask, row_bits, row));
}

/* Without mask registers LLVM would pack a vector of i1 into narrow elements at the end of each block. */
LLVMTypeRef kc_held_mask_type(const struct kc_emitter *emitter) {
    bool as_bits = kc_has_mask_registers(emitter) || emitter->lanes == 1;
    return LLVMVectorType(as_bits ? emitter->ir->i1 : emitter->ir->i32, emitter->lanes);
}

LLVMValueRef kc_hold_mask(const struct kc_emitter *emitter, LLVMValueRef mask) {
    LLVMTypeRef type = kc_held_mask_type(emitter);
    return mask ? LLVMBuildSExt(emitter->builder, mask, type, "") : LLVMConstAllOnes(type);
}

LLVMValueRef kc_release_mask(const struct kc_emitter *emitter, LLVMValueRef held) {
    if (LLVMGetElementType(LLVMTypeOf(held)) == emitter->ir->i1)
        return held;
    return LLVMBuildICmp(emitter->builder, LLVMIntSLT, held, LLVMConstNull(LLVMTypeOf(held)), "");
}
