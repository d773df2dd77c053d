/* Masks are vectors of i1. Without mask registers LLVM packs those into narrow elements at the end of each block, and
 * unpacks them for every use. So there a mask is held, and combined, as the sign bits of 32-bit lanes. */
#include "compiler/cpu.h"
#include "compiler/vectorizer/emit.h"

#define CONCEAL_PREFIX "__kc_mask."

bool kc_has_mask_registers(const struct kc_emitter *emitter) {
    return emitter->ir->job->cpu_features & KC_CPU_AVX512;
}

static bool is_held_as_bits(const struct kc_emitter *emitter) {
    return kc_has_mask_registers(emitter) || emitter->lanes == 1;
}

LLVMValueRef kc_combine_masks(const struct kc_emitter *emitter, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b) {
    return kc_release_mask(
        emitter, LLVMBuildBinOp(emitter->builder, opcode, kc_hold_mask(emitter, a), kc_hold_mask(emitter, b), ""));
}

LLVMValueRef kc_both(const struct kc_emitter *emitter, LLVMValueRef a, LLVMValueRef b) {
    if (!a || !b || a == b)
        return a ? a : b;
    return LLVMTypeOf(a) == emitter->ir->i1 ? LLVMBuildAnd(emitter->builder, a, b, "")
                                            : kc_combine_masks(emitter, LLVMAnd, a, b);
}

/* Folds the registers of a held mask into one before taking its bits. */
static LLVMValueRef reduce(const struct kc_emitter *emitter, LLVMValueRef mask, LLVMOpcode opcode) {
    unsigned lanes = emitter->lanes;
    if (!is_held_as_bits(emitter) && lanes > kc_native_lanes(emitter->ir)) {
        LLVMValueRef held = kc_hold_mask(emitter, mask);
        for (; lanes > kc_native_lanes(emitter->ir); lanes /= 2)
            held = LLVMBuildBinOp(emitter->builder, opcode, kc_pick_evenly(emitter, held, NULL, 0, 1, lanes / 2),
                                  kc_pick_evenly(emitter, held, NULL, (int)lanes / 2, 1, lanes / 2), "");
        mask = kc_release_mask(emitter, held);
    }
    LLVMTypeRef type = LLVMIntTypeInContext(emitter->ir->context, lanes);
    return LLVMBuildICmp(emitter->builder, opcode == LLVMOr ? LLVMIntNE : LLVMIntEQ,
                         LLVMBuildBitCast(emitter->builder, mask, type, ""), kc_int(type, opcode == LLVMOr ? 0 : -1),
                         "");
}

LLVMValueRef kc_any(const struct kc_emitter *emitter, LLVMValueRef mask) {
    return reduce(emitter, mask, LLVMOr);
}

LLVMValueRef kc_all(const struct kc_emitter *emitter, LLVMValueRef mask) {
    return reduce(emitter, mask, LLVMAnd);
}

LLVMValueRef kc_row_mask(const struct kc_emitter *emitter, const struct kc_mask *mask, unsigned row_bits,
                         unsigned row) {
    if (!mask->rows[0])
        return NULL;
    LLVMValueRef merged = mask->rows[row];
    for (unsigned other = row + 1; other < emitter->rows; other++)
        if ((other & row_bits) == row)
            merged = kc_combine_masks(emitter, LLVMOr, merged, mask->rows[other]);
    return merged;
}

LLVMValueRef kc_row_is_live(const struct kc_emitter *emitter, unsigned row_bits, unsigned row) {
    if (!emitter->mask.rows[0] || !row_bits)
        return NULL;
    return kc_any(emitter, kc_row_mask(emitter, &emitter->mask, row_bits, row));
}

LLVMTypeRef kc_held_mask_type(const struct kc_emitter *emitter) {
    return LLVMVectorType(is_held_as_bits(emitter) ? emitter->ir->i1 : emitter->ir->i32, emitter->lanes);
}

/* A call that LLVM's passes cannot see through, or they would turn held masks back into vectors of i1. */
static LLVMValueRef conceal(const struct kc_ir *ir, LLVMValueRef held) {
    LLVMTypeRef type = LLVMTypeOf(held);
    const char *name = kc_format(ir->job, CONCEAL_PREFIX "%u", LLVMGetVectorSize(type));
    return kc_call(ir, kc_declare_pure(ir, name, LLVMFunctionType(type, &type, 1, false)), &held, 1);
}

static struct kc_list concealing_calls(const struct kc_ir *ir) {
    struct kc_list calls = {};
    KC_EACH_FUNCTION (function, ir->module)
        if (kc_starts_with(kc_spir_symbol(function), CONCEAL_PREFIX))
            KC_EACH_USE (use, function)
                kc_list_add(ir->job, &calls, LLVMGetUser(use));
    return calls;
}

static LLVMValueRef without_poison(const struct kc_ir *ir, LLVMValueRef held) {
    LLVMValueRef lanes[KC_MAX_LANES];
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(held));
    for (unsigned lane = 0; lane < count; lane++) {
        LLVMValueRef element = LLVMGetAggregateElement(held, lane);
        lanes[lane] = LLVMIsUndef(element) ? kc_int(ir->i32, 0) : element;
    }
    return LLVMConstVector(lanes, count);
}

/* Returns whether there were any. */
static bool reveal_constants(const struct kc_ir *ir) {
    struct kc_list calls = concealing_calls(ir);
    bool found = false;
    for (unsigned i = 0; i < calls.count; i++) {
        LLVMValueRef held = LLVMGetOperand(calls.items[i], 0);
        if (LLVMIsAConstant(held) && !LLVMIsAConstantExpr(held)) {
            kc_replace(calls.items[i], without_poison(ir, held));
            found = true;
        }
    }
    return found;
}

/* Where ids are constants, a condition may fold to poison in the lanes that never test it, as `h & 1 << id` does under
 * `id < 32`. That would spread to every mask made from it. So constants come out first, and all that they fold. */
void kc_reveal_masks(const struct kc_ir *ir) {
    while (reveal_constants(ir))
        kc_optimise_function(ir, LLVMGetNamedFunction(ir->module, KC_ENTRY_SYMBOL), "instsimplify");
    struct kc_list calls = concealing_calls(ir);
    for (unsigned i = 0; i < calls.count; i++)
        kc_replace(calls.items[i], LLVMGetOperand(calls.items[i], 0));
}

LLVMValueRef kc_hold_mask(const struct kc_emitter *emitter, LLVMValueRef mask) {
    LLVMTypeRef type = kc_held_mask_type(emitter);
    if (!mask || is_held_as_bits(emitter))
        return mask ? mask : LLVMConstAllOnes(type);
    if (kc_opcode(mask) == LLVMICmp && LLVMGetICmpPredicate(mask) == LLVMIntSLT &&
        LLVMGetOperand(mask, 1) == LLVMConstNull(type))
        return LLVMGetOperand(mask, 0);
    LLVMValueRef held = LLVMBuildSExt(emitter->builder, mask, type, "");
    return LLVMIsAConstant(held) ? held : conceal(emitter->ir, held);
}

LLVMValueRef kc_freeze_mask(const struct kc_emitter *emitter, LLVMValueRef mask) {
    if (is_held_as_bits(emitter) || LLVMIsAConstant(mask))
        return LLVMBuildFreeze(emitter->builder, mask, "");
    /* Concealing does as well, and unlike a freeze lets the code generator see that the lanes are all ones or none. */
    LLVMValueRef held = kc_hold_mask(emitter, mask);
    return kc_release_mask(emitter,
                           kc_starts_with(kc_callee_name(held), CONCEAL_PREFIX) ? held : conceal(emitter->ir, held));
}

LLVMValueRef kc_release_mask(const struct kc_emitter *emitter, LLVMValueRef held) {
    if (LLVMGetElementType(LLVMTypeOf(held)) == emitter->ir->i1)
        return held;
    return LLVMBuildICmp(emitter->builder, LLVMIntSLT, held, LLVMConstNull(LLVMTypeOf(held)), "");
}
