/* Rearrangements between the layout of memory and that of lanes. */
#include "compiler/vectorizer/emit.h"

LLVMValueRef kc_shuffle(const struct kc_emitter *emitter, LLVMValueRef a, LLVMValueRef b, const int *picks,
                        unsigned count) {
    LLVMValueRef *mask = KC_NEW(emitter->ir->job, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        mask[i] = picks[i] < 0 ? LLVMGetPoison(emitter->ir->i32) : kc_int(emitter->ir->i32, picks[i]);
    return LLVMBuildShuffleVector(emitter->builder, a, b ? b : LLVMGetPoison(LLVMTypeOf(a)),
                                  LLVMConstVector(mask, count), "");
}

LLVMValueRef kc_pick_evenly(const struct kc_emitter *emitter, LLVMValueRef a, LLVMValueRef b, int first, int step,
                            unsigned count) {
    int *picks = KC_NEW(emitter->ir->job, int, count);
    for (unsigned i = 0; i < count; i++)
        picks[i] = first + ((int)i * step);
    return kc_shuffle(emitter, a, b, picks, count);
}

static LLVMValueRef concatenate_padded(const struct kc_emitter *emitter, const LLVMValueRef *vectors, unsigned count,
                                       unsigned padded_count) {
    if (padded_count == 1)
        return vectors[0];
    unsigned half = padded_count / 2;
    LLVMValueRef low = concatenate_padded(emitter, vectors, HK_MIN(count, half), half);
    LLVMValueRef high = count > half ? concatenate_padded(emitter, vectors + half, count - half, half) : NULL;
    return kc_pick_evenly(emitter, low, high, 0, 1, 2 * LLVMGetVectorSize(LLVMTypeOf(low)));
}

LLVMValueRef kc_concatenate(const struct kc_emitter *emitter, const LLVMValueRef *vectors, unsigned count) {
    return concatenate_padded(emitter, vectors, count, count > 1 ? 1U << (32 - __builtin_clz(count - 1)) : 1);
}

void kc_transpose_blocks(const struct kc_emitter *emitter, LLVMValueRef *vectors, unsigned size) {
    for (unsigned stage = 1; stage < size; stage *= 2) {
        LLVMValueRef mixed[KC_MAX_BLOCK];
        for (unsigned out = 0; out < size; out++) {
            int picks[KC_MAX_LANES];
            for (unsigned i = 0; i < emitter->lanes; i++)
                picks[i] = (int)((i - (i % size)) + (out % 2 * size / 2) + (i % size / 2) + (i % 2 * emitter->lanes));
            mixed[out] = kc_shuffle(emitter, vectors[out / 2], vectors[(out / 2) + (size / 2)], picks, emitter->lanes);
        }
        memcpy(vectors, mixed, size * sizeof *vectors);
    }
}

/* LLVM turns this into one permute, by constants or by a register. */
LLVMValueRef kc_permute(const struct kc_emitter *emitter, LLVMValueRef values, LLVMValueRef sources) {
    if (!LLVMIsAConstant(sources))
        sources = LLVMBuildFreeze(emitter->builder, sources, "");
    sources = LLVMBuildAnd(emitter->builder, sources, kc_int(LLVMTypeOf(sources), emitter->lanes - 1), "");
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(values));
    if (LLVMIsAConstantDataVector(sources))
        return LLVMBuildShuffleVector(emitter->builder, values, result, sources, "");
    for (unsigned lane = 0; lane < emitter->lanes; lane++) {
        LLVMValueRef source = kc_extract_part(emitter->ir, sources, lane);
        result =
            kc_insert_part(emitter->ir, result, lane, LLVMBuildExtractElement(emitter->builder, values, source, ""));
    }
    return result;
}
