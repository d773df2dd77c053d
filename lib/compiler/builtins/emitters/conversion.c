/* convert_*. The CPU always rounds to nearest, so a directed rounding takes that result and, if it fell on the wrong
 * side of the exact value, moves to its neighbour. */
#include "compiler/builtins/emitters/emitter.h"

#include <float.h>
#include <math.h>

/* Where the nearest result lies. Neither is true if it is exact, or NaN. */
struct error {
    LLVMValueRef too_high;
    LLVMValueRef too_low;
};

static unsigned significant_bits(LLVMTypeRef floating) {
    enum { HALF_MANT_DIG = 11 };
    LLVMTypeKind kind = LLVMGetTypeKind(kc_ir_element_type(floating));
    if (kind == LLVMHalfTypeKind)
        return HALF_MANT_DIG;
    return kind == LLVMFloatTypeKind ? FLT_MANT_DIG : DBL_MANT_DIG;
}

/* The largest value of `integer` is 2 to this power, less 1. */
static int magnitude_bits(enum kc_scalar integer) {
    return (int)kc_scalar_bits(integer) - kc_scalar_is_signed(integer);
}

static LLVMTypeRef floats_like(const struct kc_call *call, LLVMTypeRef shape) {
    return kc_ir_reshape(LLVMFloatTypeInContext(call->job->context), shape);
}

static bool is_directed(enum kc_rounding rounding) {
    return rounding != KC_ROUND_DEFAULT && rounding != KC_ROUND_EVEN;
}

static LLVMValueRef redirect(const struct kc_call *call, LLVMValueRef nearest, struct error error,
                             enum kc_rounding rounding) {
    LLVMBuilderRef builder = call->builder;
    LLVMValueRef bits = kc_ir_as_bits(call, nearest);
    LLVMTypeRef type = LLVMTypeOf(bits);
    LLVMValueRef negative = LLVMBuildICmp(builder, LLVMIntSLT, bits, kc_ir_int(type, 0), "");
    LLVMValueRef outward = kc_ir_int(type, 1);
    LLVMValueRef inward = kc_ir_int(type, -1);
    LLVMValueRef wrong;
    LLVMValueRef step;
    if (rounding == KC_ROUND_UP) {
        wrong = error.too_low;
        step = LLVMBuildSelect(builder, negative, inward, outward, "");
    } else if (rounding == KC_ROUND_DOWN) {
        wrong = error.too_high;
        step = LLVMBuildSelect(builder, negative, outward, inward, "");
    } else {
        wrong = LLVMBuildSelect(builder, negative, error.too_low, error.too_high, "");
        step = inward;
    }
    LLVMValueRef neighbour = LLVMBuildBitCast(builder, LLVMBuildAdd(builder, bits, step, ""), LLVMTypeOf(nearest), "");
    return LLVMBuildSelect(builder, wrong, neighbour, nearest, "");
}

/* Marking an inexact float by its last bit makes a second rounding give what a single one would (Boldo and
 * Melquiond, "When double rounding is odd"). Few CPUs convert double to half directly. */
static LLVMValueRef round_to_odd_float(const struct kc_call *call, LLVMValueRef value) {
    LLVMBuilderRef builder = call->builder;
    LLVMTypeRef floats = floats_like(call, LLVMTypeOf(value));
    LLVMValueRef chopped = kc_convert_floating(call, value, floats, KC_ROUND_ZERO);
    LLVMValueRef back = LLVMBuildFPExt(builder, chopped, LLVMTypeOf(value), "");
    LLVMValueRef inexact = LLVMBuildFCmp(builder, LLVMRealONE, back, value, "");
    LLVMValueRef bits = kc_ir_as_bits(call, chopped);
    LLVMValueRef odd = LLVMBuildOr(builder, bits, LLVMBuildZExt(builder, inexact, LLVMTypeOf(bits), ""), "");
    return LLVMBuildBitCast(builder, odd, floats, "");
}

LLVMValueRef kc_convert_floating(const struct kc_call *call, LLVMValueRef value, LLVMTypeRef type,
                                 enum kc_rounding rounding) {
    LLVMBuilderRef builder = call->builder;
    unsigned from_bits = kc_ir_bits(LLVMTypeOf(value));
    if (from_bits > 2 * kc_ir_bits(type))
        value = round_to_odd_float(call, value);
    LLVMValueRef nearest = LLVMBuildFPCast(builder, value, type, "");
    if (from_bits <= kc_ir_bits(type) || !is_directed(rounding))
        return nearest;
    LLVMValueRef back = LLVMBuildFPExt(builder, nearest, LLVMTypeOf(value), "");
    struct error error;
    error.too_high = LLVMBuildFCmp(builder, LLVMRealOGT, back, value, "");
    error.too_low = LLVMBuildFCmp(builder, LLVMRealOLT, back, value, "");
    return redirect(call, nearest, error, rounding);
}

static int64_t integer_max(enum kc_scalar integer) {
    return (int64_t)(UINT64_MAX >> (64 - magnitude_bits(integer)));
}

/* The largest value of `integer`, in a type that is at least as wide. */
static LLVMValueRef max_constant(const struct kc_call *call, enum kc_scalar integer, LLVMTypeRef type) {
    LLVMValueRef max = kc_ir_int(kc_ir_integers(kc_scalar_bits(integer), type), integer_max(integer));
    return LLVMBuildIntCast2(call->builder, max, type, false, "");
}

LLVMValueRef kc_saturate_integer(const struct kc_call *call, LLVMValueRef value, bool is_signed, enum kc_scalar to) {
    LLVMTypeRef type = LLVMTypeOf(value);
    if (is_signed && !kc_scalar_is_signed(to))
        value = KC_INTRINSIC(call, "llvm.smax", value, kc_ir_int(type, 0));
    else if (is_signed && kc_ir_bits(type) > kc_scalar_bits(to))
        value = KC_INTRINSIC(call, "llvm.smax", value, kc_ir_int(type, ~integer_max(to)));
    if ((int)kc_ir_bits(type) - is_signed > magnitude_bits(to))
        value = KC_INTRINSIC(call, is_signed ? "llvm.smin" : "llvm.umin", value, max_constant(call, to, type));
    return LLVMBuildIntCast2(call->builder, value, kc_ir_integers(kc_scalar_bits(to), type), is_signed, "");
}

/* Gives poison for a value out of range. Narrow types go through int, for which every CPU has an instruction. */
static LLVMValueRef chop(const struct kc_call *call, LLVMValueRef value, enum kc_scalar to) {
    enum kc_scalar first = kc_scalar_bits(to) < kc_scalar_bits(KC_SCALAR_INT) ? KC_SCALAR_INT : to;
    LLVMTypeRef shape = LLVMTypeOf(value);
    LLVMValueRef result = LLVMBuildCast(call->builder, kc_scalar_is_signed(first) ? LLVMFPToSI : LLVMFPToUI, value,
                                        kc_ir_integers(kc_scalar_bits(first), shape), "");
    return LLVMBuildTruncOrBitCast(call->builder, result, kc_ir_integers(kc_scalar_bits(to), shape), "");
}

/* Cheaper on x86 than llvm.fptosi.sat, which goes element by element. */
static LLVMValueRef chop_saturating(const struct kc_call *call, LLVMValueRef value, enum kc_scalar to) {
    LLVMBuilderRef builder = call->builder;
    LLVMTypeRef type = LLVMTypeOf(value);
    double limit = ldexp(1, magnitude_bits(to));
    double last_step = fmax(1, ldexp(limit, -(int)significant_bits(type)));
    LLVMValueRef low = kc_ir_real(type, kc_scalar_is_signed(to) ? -limit : 0);
    LLVMValueRef result = chop(call, kc_clamp_floating(call, value, low, kc_ir_real(type, limit - last_step)), to);
    if (last_step > 1) {
        LLVMValueRef too_large = LLVMBuildFCmp(builder, LLVMRealOGE, value, kc_ir_real(type, limit), "");
        result = LLVMBuildSelect(builder, too_large, max_constant(call, to, LLVMTypeOf(result)), result, "");
    }
    if (!kc_scalar_is_signed(to))
        return result;
    LLVMValueRef is_nan = LLVMBuildFCmp(builder, LLVMRealUNO, value, value, "");
    return LLVMBuildSelect(builder, is_nan, LLVMConstNull(LLVMTypeOf(result)), result, "");
}

static LLVMValueRef floating_to_integer(const struct kc_call *call, const struct kc_overload *overload) {
    static const char *const rounders[] = {
        [KC_ROUND_EVEN] = "llvm.rint", [KC_ROUND_UP] = "llvm.ceil", [KC_ROUND_DOWN] = "llvm.floor"};
    LLVMValueRef value = call->args[0];
    if (overload->type.scalar == KC_SCALAR_HALF)
        value = LLVMBuildFPExt(call->builder, value, floats_like(call, LLVMTypeOf(value)), "");
    if (rounders[overload->rounding])
        value = KC_INTRINSIC(call, rounders[overload->rounding], value);
    if (overload->saturate)
        return chop_saturating(call, value, overload->named_type.scalar);
    /* Out of range, the result is ours to define, but it must be some one value. */
    return LLVMBuildFreeze(call->builder, chop(call, value, overload->named_type.scalar), "");
}

static LLVMValueRef integer_to_floating(const struct kc_call *call, enum kc_scalar from, LLVMTypeRef type,
                                        enum kc_rounding rounding) {
    LLVMBuilderRef builder = call->builder;
    LLVMValueRef value = call->args[0];
    bool is_signed = kc_scalar_is_signed(from);
    LLVMValueRef nearest = LLVMBuildCast(builder, is_signed ? LLVMSIToFP : LLVMUIToFP, value, type, "");
    if (!is_directed(rounding) || magnitude_bits(from) <= (int)significant_bits(type))
        return nearest;
    LLVMValueRef back = chop_saturating(call, nearest, from);
    LLVMValueRef limit = kc_ir_real(type, ldexp(1, magnitude_bits(from)));
    LLVMValueRef past_range = LLVMBuildFCmp(builder, LLVMRealOGE, nearest, limit, "");
    LLVMValueRef greater = LLVMBuildICmp(builder, is_signed ? LLVMIntSGT : LLVMIntUGT, back, value, "");
    struct error error;
    error.too_high = LLVMBuildOr(builder, greater, past_range, "");
    error.too_low = LLVMBuildICmp(builder, is_signed ? LLVMIntSLT : LLVMIntULT, back, value, "");
    return redirect(call, nearest, error, rounding);
}

static LLVMValueRef emit_convert(const struct kc_call *call, const struct kc_overload *overload) {
    enum kc_scalar from = overload->type.scalar;
    enum kc_scalar to = overload->named_type.scalar;
    if (overload->type.elements != overload->named_type.elements)
        kc_call_refuse(call);
    LLVMTypeRef type = kc_cl_type_lower(call->job->context, overload->named_type);
    if (kc_scalar_is_floating(from) && kc_scalar_is_floating(to))
        return kc_convert_floating(call, call->args[0], type, overload->rounding);
    if (kc_scalar_is_floating(from))
        return floating_to_integer(call, overload);
    if (to == KC_SCALAR_HALF) {
        /* An integer that float must round is far beyond the range of half. */
        LLVMValueRef wide = integer_to_floating(call, from, floats_like(call, type), KC_ROUND_EVEN);
        return kc_convert_floating(call, wide, type, overload->rounding);
    }
    if (kc_scalar_is_floating(to))
        return integer_to_floating(call, from, type, overload->rounding);
    if (overload->saturate)
        return kc_saturate_integer(call, call->args[0], kc_scalar_is_signed(from), to);
    return LLVMBuildIntCast2(call->builder, call->args[0], type, kc_scalar_is_signed(from), "");
}

const struct kc_emitter kc_conversion_emitters[] = {
    {"convert_@#$~", "A", .emit = emit_convert},
    {0},
};
