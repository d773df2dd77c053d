/* The integer functions, with those of cl_khr_extended_bit_ops. */
#include "compiler/builtins/emitters/emitter.h"

#include <stdio.h>

enum average_rounding { DOWN, UP };

static bool is_signed(const struct kc_overload *overload) {
    return kc_scalar_is_signed(overload->type.scalar);
}

/* Calls llvm.sNAME or llvm.uNAME. */
static LLVMValueRef by_sign(const struct kc_call *call, const struct kc_overload *overload, const char *name,
                            LLVMValueRef left, LLVMValueRef right) {
    char intrinsic[KC_MAX_BUILTIN_NAME];
    snprintf(intrinsic, sizeof intrinsic, "llvm.%c%s", is_signed(overload) ? 's' : 'u', name);
    return KC_INTRINSIC(call, intrinsic, left, right);
}

static LLVMValueRef emit_by_sign(const struct kc_call *call, const struct kc_overload *overload) {
    return by_sign(call, overload, overload->row->intrinsic, call->args[0], call->args[1]);
}

static LLVMValueRef emit_clamp(const struct kc_call *call, const struct kc_overload *overload) {
    return by_sign(call, overload, "min", by_sign(call, overload, "max", call->args[0], call->args[1]), call->args[2]);
}

/* For the intrinsics whose second operand asks whether an edge case may give poison. */
static LLVMValueRef emit_never_poison(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMValueRef no = LLVMConstNull(LLVMInt1TypeInContext(call->job->context));
    return KC_INTRINSIC(call, overload->row->intrinsic, call->args[0], no);
}

static LLVMValueRef emit_abs(const struct kc_call *call, const struct kc_overload *overload) {
    return is_signed(overload) ? emit_never_poison(call, overload) : call->args[0];
}

static LLVMValueRef emit_abs_diff(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMValueRef larger = by_sign(call, overload, "max", call->args[0], call->args[1]);
    return LLVMBuildSub(call->builder, larger, by_sign(call, overload, "min", call->args[0], call->args[1]), "");
}

/* x + y is 2 * (x & y) + (x ^ y), and also 2 * (x | y) - (x ^ y). */
static LLVMValueRef emit_average(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMBuilderRef builder = call->builder;
    LLVMValueRef x = call->args[0];
    LLVMValueRef y = call->args[1];
    LLVMValueRef half = LLVMBuildBinOp(builder, is_signed(overload) ? LLVMAShr : LLVMLShr,
                                       LLVMBuildXor(builder, x, y, ""), kc_ir_int(LLVMTypeOf(x), 1), "");
    if (overload->row->detail == UP)
        return LLVMBuildSub(builder, LLVMBuildOr(builder, x, y, ""), half, "");
    return LLVMBuildAdd(builder, LLVMBuildAnd(builder, x, y, ""), half, "");
}

static LLVMValueRef widen(const struct kc_call *call, LLVMValueRef value, bool with_sign) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMBuildIntCast2(call->builder, value, kc_ir_integers(2 * kc_ir_bits(type), type), with_sign, "");
}

static LLVMValueRef wide_product(const struct kc_call *call, bool with_sign) {
    LLVMValueRef left = widen(call, call->args[0], with_sign);
    return LLVMBuildMul(call->builder, left, widen(call, call->args[1], with_sign), "");
}

static LLVMValueRef emit_mul_hi(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMTypeRef type = LLVMTypeOf(call->args[0]);
    LLVMValueRef product = wide_product(call, is_signed(overload));
    LLVMValueRef high = LLVMBuildLShr(call->builder, product, kc_ir_int(LLVMTypeOf(product), kc_ir_bits(type)), "");
    return LLVMBuildTrunc(call->builder, high, type, "");
}

static LLVMValueRef emit_mad_hi(const struct kc_call *call, const struct kc_overload *overload) {
    return LLVMBuildAdd(call->builder, emit_mul_hi(call, overload), call->args[2], "");
}

static LLVMValueRef emit_mad_sat(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMValueRef product = wide_product(call, is_signed(overload));
    LLVMValueRef sum = LLVMBuildAdd(call->builder, product, widen(call, call->args[2], is_signed(overload)), "");
    return kc_saturate_integer(call, sum, is_signed(overload), overload->type.scalar);
}

/* Operands that fit in 24 bits can still overflow 32, and then the low word is the result, even a signed one. */
static LLVMValueRef emit_mul24(const struct kc_call *call, const struct kc_overload *overload) {
    (void)overload;
    return LLVMBuildMul(call->builder, call->args[0], call->args[1], "");
}

static LLVMValueRef emit_mad24(const struct kc_call *call, const struct kc_overload *overload) {
    return LLVMBuildAdd(call->builder, emit_mul24(call, overload), call->args[2], "");
}

static LLVMValueRef emit_rotate(const struct kc_call *call, const struct kc_overload *overload) {
    return KC_INTRINSIC(call, overload->row->intrinsic, call->args[0], call->args[0], call->args[1]);
}

static LLVMValueRef emit_upsample(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMValueRef high = widen(call, call->args[0], false);
    LLVMValueRef shift = kc_ir_int(LLVMTypeOf(high), kc_scalar_bits(overload->type.scalar));
    LLVMValueRef shifted = LLVMBuildShl(call->builder, high, shift, "");
    return LLVMBuildOr(call->builder, shifted, widen(call, call->args[1], false), "");
}

/* A bit field, from the last two arguments. Each of them may be as large as the type is wide. */
struct field {
    LLVMValueRef offset;
    LLVMValueRef ones; /* As many as the field has bits. */
};

static struct field read_field(const struct kc_call *call) {
    LLVMBuilderRef builder = call->builder;
    LLVMTypeRef type = LLVMTypeOf(call->args[0]);
    LLVMTypeRef element = kc_ir_element_type(type);
    const LLVMValueRef *args = &call->args[call->signature.param_count - 2];
    LLVMValueRef last_bit = kc_ir_int(element, kc_ir_bits(type) - 1);
    LLVMValueRef offset = LLVMBuildAnd(builder, LLVMBuildIntCast2(builder, args[0], element, false, ""), last_bit, "");
    LLVMValueRef count = LLVMBuildIntCast2(builder, args[1], element, false, "");
    LLVMValueRef all = kc_ir_int(element, -1);
    LLVMValueRef some = LLVMBuildNot(builder, LLVMBuildShl(builder, all, count, ""), "");
    LLVMValueRef whole = LLVMBuildICmp(builder, LLVMIntUGT, count, last_bit, "");
    LLVMValueRef ones = LLVMBuildSelect(builder, whole, all, some, "");
    return (struct field){.offset = kc_ir_splat(call, offset, type), .ones = kc_ir_splat(call, ones, type)};
}

static LLVMValueRef emit_bitfield_insert(const struct kc_call *call, const struct kc_overload *overload) {
    (void)overload;
    struct field field = read_field(call);
    LLVMValueRef mask = LLVMBuildShl(call->builder, field.ones, field.offset, "");
    return kc_select_bits(call, call->args[0], LLVMBuildShl(call->builder, call->args[1], field.offset, ""), mask);
}

static LLVMValueRef emit_bitfield_extract(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMBuilderRef builder = call->builder;
    struct field field = read_field(call);
    LLVMValueRef bits = LLVMBuildAnd(builder, LLVMBuildLShr(builder, call->args[0], field.offset, ""), field.ones, "");
    if (overload->row->detail == LLVMZExt)
        return bits;
    LLVMValueRef below_sign = LLVMBuildLShr(builder, field.ones, kc_ir_int(LLVMTypeOf(bits), 1), "");
    LLVMValueRef sign = LLVMBuildXor(builder, field.ones, below_sign, "");
    return LLVMBuildSub(builder, LLVMBuildXor(builder, bits, sign, ""), sign, "");
}

const struct kc_emitter kc_integer_emitters[] = {
    {"min", "IS", emit_by_sign, .intrinsic = "min"},
    {"max", "IS", emit_by_sign, .intrinsic = "max"},
    {"clamp", "ISS", .emit = emit_clamp},
    {"add_sat", "IT", emit_by_sign, .intrinsic = "add.sat"},
    {"sub_sat", "IT", emit_by_sign, .intrinsic = "sub.sat"},
    {"abs", "I", emit_abs, .intrinsic = "llvm.abs"},
    {"abs_diff", "IT", .emit = emit_abs_diff},
    {"hadd", "IT", emit_average, .detail = DOWN},
    {"rhadd", "IT", emit_average, .detail = UP},
    {"mul_hi", "IT", .emit = emit_mul_hi},
    {"mad_hi", "ITT", .emit = emit_mad_hi},
    {"mad_sat", "ITT", .emit = emit_mad_sat},
    {"mul24", "IT", .emit = emit_mul24},
    {"mad24", "ITT", .emit = emit_mad24},
    {"clz", "I", emit_never_poison, .intrinsic = "llvm.ctlz"},
    {"ctz", "I", emit_never_poison, .intrinsic = "llvm.cttz"},
    {"popcount", "I", kc_emit_intrinsic, .intrinsic = "llvm.ctpop"},
    {"rotate", "IT", emit_rotate, .intrinsic = "llvm.fshl"},
    {"upsample", "IU", .emit = emit_upsample},
    {"bit_reverse", "I", kc_emit_intrinsic, .intrinsic = "llvm.bitreverse"},
    {"bitfield_insert", "ITii", .emit = emit_bitfield_insert},
    {"bitfield_extract_signed", "Iii", emit_bitfield_extract, .detail = LLVMSExt},
    {"bitfield_extract_unsigned", "Iii", emit_bitfield_extract, .detail = LLVMZExt},
    {0},
};
