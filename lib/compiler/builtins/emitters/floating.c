/* The math functions that are single operations, and the common functions.
 * Those with several steps have no row for half, which goes through float and so rounds once. */
#include "compiler/builtins/emitters/emitter.h"

#include <math.h>

enum angle_unit { DEGREES, RADIANS };

/* In this form it is one x86 instruction. A NaN on either side gives `otherwise`. */
static LLVMValueRef pick(const struct kc_call *call, LLVMRealPredicate better, LLVMValueRef value,
                         LLVMValueRef otherwise) {
    LLVMValueRef chosen = LLVMBuildFCmp(call->builder, better, value, otherwise, "");
    return LLVMBuildSelect(call->builder, chosen, value, otherwise, "");
}

LLVMValueRef kc_clamp_floating(const struct kc_call *call, LLVMValueRef value, LLVMValueRef low, LLVMValueRef high) {
    return pick(call, LLVMRealOLT, pick(call, LLVMRealOGT, value, low), high);
}

/* a + b, with its last bit set if it is inexact, so that a second rounding gives what a single one would. The error
 * comes from Knuth's two-sum. */
static LLVMValueRef sum_rounded_to_odd(const struct kc_call *call, LLVMValueRef a, LLVMValueRef b) {
    LLVMBuilderRef builder = call->builder;
    LLVMValueRef sum = LLVMBuildFAdd(builder, a, b, "");
    LLVMValueRef part_of_b = LLVMBuildFSub(builder, sum, a, "");
    LLVMValueRef part_of_a = LLVMBuildFSub(builder, sum, part_of_b, "");
    LLVMValueRef error =
        LLVMBuildFAdd(builder, LLVMBuildFSub(builder, a, part_of_a, ""), LLVMBuildFSub(builder, b, part_of_b, ""), "");
    LLVMValueRef outward = LLVMBuildFMul(builder, error, sum, "");
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(sum));
    LLVMValueRef too_far = LLVMBuildFCmp(builder, LLVMRealOLT, outward, zero, "");
    LLVMValueRef inexact = LLVMBuildFCmp(builder, LLVMRealONE, outward, zero, "");
    LLVMValueRef bits = kc_ir_as_bits(call, sum);
    LLVMValueRef chopped = LLVMBuildAdd(builder, bits, LLVMBuildSExt(builder, too_far, LLVMTypeOf(bits), ""), "");
    LLVMValueRef odd = LLVMBuildOr(builder, chopped, LLVMBuildZExt(builder, inexact, LLVMTypeOf(bits), ""), "");
    return LLVMBuildBitCast(builder, odd, LLVMTypeOf(sum), "");
}

/* A product of halves is exact in float, and far from the ends of its range. */
static LLVMValueRef emit_fma(const struct kc_call *call, const struct kc_overload *overload) {
    if (overload->type.scalar != KC_SCALAR_HALF)
        return kc_emit_intrinsic(call, overload);
    LLVMTypeRef type = LLVMTypeOf(call->args[0]);
    LLVMTypeRef floats = kc_ir_reshape(LLVMFloatTypeInContext(call->job->context), type);
    LLVMValueRef wide[3];
    for (unsigned i = 0; i < 3; i++)
        wide[i] = LLVMBuildFPExt(call->builder, call->args[i], floats, "");
    LLVMValueRef product = LLVMBuildFMul(call->builder, wide[0], wide[1], "");
    return LLVMBuildFPTrunc(call->builder, sum_rounded_to_odd(call, product, wide[2]), type, "");
}

static LLVMValueRef emit_min_max(const struct kc_call *call, const struct kc_overload *overload) {
    return pick(call, overload->row->detail, call->args[1], call->args[0]);
}

/* As fmin or fmax, yet still one instruction for a constant bound. */
static LLVMValueRef limit(const struct kc_call *call, LLVMRealPredicate within, LLVMValueRef value,
                          LLVMValueRef bound) {
    LLVMValueRef is_nan = LLVMBuildFCmp(call->builder, LLVMRealUNO, bound, bound, "");
    return LLVMBuildSelect(call->builder, is_nan, value, pick(call, within, value, bound), "");
}

static LLVMValueRef emit_clamp(const struct kc_call *call, const struct kc_overload *overload) {
    (void)overload;
    return limit(call, LLVMRealOLT, limit(call, LLVMRealOGT, call->args[0], call->args[1]), call->args[2]);
}

static LLVMValueRef emit_angle(const struct kc_call *call, const struct kc_overload *overload) {
    double factor = overload->row->detail == DEGREES ? 180 / M_PI : M_PI / 180;
    return LLVMBuildFMul(call->builder, call->args[0], kc_ir_real(LLVMTypeOf(call->args[0]), factor), "");
}

static LLVMValueRef emit_mix(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMValueRef span = LLVMBuildFSub(call->builder, call->args[1], call->args[0], "");
    return KC_INTRINSIC(call, overload->row->intrinsic, span, call->args[2], call->args[0]);
}

static LLVMValueRef emit_step(const struct kc_call *call, const struct kc_overload *overload) {
    (void)overload;
    LLVMTypeRef type = LLVMTypeOf(call->args[1]);
    LLVMValueRef below = LLVMBuildFCmp(call->builder, LLVMRealOLT, call->args[1], call->args[0], "");
    return LLVMBuildSelect(call->builder, below, kc_ir_real(type, 0), kc_ir_real(type, 1), "");
}

static LLVMValueRef emit_smoothstep(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMBuilderRef builder = call->builder;
    LLVMTypeRef type = LLVMTypeOf(call->args[2]);
    LLVMValueRef offset = LLVMBuildFSub(builder, call->args[2], call->args[0], "");
    LLVMValueRef span = LLVMBuildFSub(builder, call->args[1], call->args[0], "");
    LLVMValueRef t =
        kc_clamp_floating(call, LLVMBuildFDiv(builder, offset, span, ""), kc_ir_real(type, 0), kc_ir_real(type, 1));
    LLVMValueRef slope = KC_INTRINSIC(call, overload->row->intrinsic, t, kc_ir_real(type, -2), kc_ir_real(type, 3));
    return LLVMBuildFMul(builder, LLVMBuildFMul(builder, t, t, ""), slope, "");
}

/* Zeros keep their sign, and NaN gives 0. */
static LLVMValueRef emit_sign(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMBuilderRef builder = call->builder;
    LLVMValueRef x = call->args[0];
    LLVMValueRef zero = kc_ir_real(LLVMTypeOf(x), 0);
    LLVMValueRef unit = KC_INTRINSIC(call, overload->row->intrinsic, kc_ir_real(LLVMTypeOf(x), 1), x);
    LLVMValueRef otherwise = LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealORD, x, x, ""), x, zero, "");
    return LLVMBuildSelect(builder, LLVMBuildFCmp(builder, LLVMRealONE, x, zero, ""), unit, otherwise, "");
}

const struct kc_emitter kc_floating_emitters[] = {
    {"mad", "FTT", kc_emit_intrinsic, .intrinsic = "llvm.fmuladd"},
    {"fma", "FTT", emit_fma, .intrinsic = "llvm.fma"},
    {"sqrt", "F", kc_emit_intrinsic, .intrinsic = "llvm.sqrt"},
    {"fabs", "F", kc_emit_intrinsic, .intrinsic = "llvm.fabs"},
    {"copysign", "FT", kc_emit_intrinsic, .intrinsic = "llvm.copysign"},
    {"floor", "F", kc_emit_intrinsic, .intrinsic = "llvm.floor"},
    {"ceil", "F", kc_emit_intrinsic, .intrinsic = "llvm.ceil"},
    {"trunc", "F", kc_emit_intrinsic, .intrinsic = "llvm.trunc"},
    {"rint", "F", kc_emit_intrinsic, .intrinsic = "llvm.rint"},
    {"fmin", "FS", kc_emit_intrinsic, .intrinsic = "llvm.minnum"},
    {"fmax", "FS", kc_emit_intrinsic, .intrinsic = "llvm.maxnum"},
    {"min", "FS", emit_min_max, .detail = LLVMRealOLT},
    {"max", "FS", emit_min_max, .detail = LLVMRealOGT},
    {"clamp", "FSS", .emit = emit_clamp},
    {"degrees", "G", emit_angle, .detail = DEGREES},
    {"radians", "G", emit_angle, .detail = RADIANS},
    {"mix", "GTS", emit_mix, .intrinsic = "llvm.fmuladd"},
    {"step", "SF", .emit = emit_step},
    {"smoothstep", "SSG", emit_smoothstep, .intrinsic = "llvm.fmuladd"},
    {"sign", "F", emit_sign, .intrinsic = "llvm.copysign"},
    {0},
};
