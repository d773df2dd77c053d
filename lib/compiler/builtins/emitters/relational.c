/* The relational functions, and those that choose bits or elements. */
#include "compiler/builtins/emitters/emitter.h"

#include <float.h>
#include <math.h>

#define HALF_MIN 0x1p-14

/* True is int 1 for a scalar, and all ones in the operand's own width for a vector. */
static LLVMValueRef truth(const struct kc_call *call, LLVMValueRef condition) {
    LLVMTypeRef operand = LLVMTypeOf(call->args[0]);
    if (kc_ir_elements(operand) == 1)
        return LLVMBuildZExt(call->builder, condition, LLVMInt32TypeInContext(call->job->context), "");
    return LLVMBuildSExt(call->builder, condition, kc_ir_integers(kc_ir_bits(operand), operand), "");
}

static LLVMValueRef top_bit(const struct kc_call *call, LLVMValueRef value) {
    LLVMValueRef bits = kc_ir_as_bits(call, value);
    return LLVMBuildICmp(call->builder, LLVMIntSLT, bits, LLVMConstNull(LLVMTypeOf(bits)), "");
}

static LLVMValueRef compare_magnitude(const struct kc_call *call, LLVMRealPredicate predicate, double bound) {
    LLVMValueRef magnitude = KC_INTRINSIC(call, "llvm.fabs", call->args[0]);
    return LLVMBuildFCmp(call->builder, predicate, magnitude, kc_ir_real(LLVMTypeOf(magnitude), bound), "");
}

static LLVMValueRef emit_compare(const struct kc_call *call, const struct kc_overload *overload) {
    return truth(call, LLVMBuildFCmp(call->builder, overload->row->detail, call->args[0], call->args[1], ""));
}

static LLVMValueRef emit_compare_to_infinity(const struct kc_call *call, const struct kc_overload *overload) {
    return truth(call, compare_magnitude(call, overload->row->detail, INFINITY));
}

static LLVMValueRef emit_isnormal(const struct kc_call *call, const struct kc_overload *overload) {
    static const double smallest[] = {
        [KC_SCALAR_HALF] = HALF_MIN, [KC_SCALAR_FLOAT] = FLT_MIN, [KC_SCALAR_DOUBLE] = DBL_MIN};
    LLVMValueRef large_enough = compare_magnitude(call, LLVMRealOGE, smallest[overload->type.scalar]);
    return truth(call, LLVMBuildAnd(call->builder, large_enough, compare_magnitude(call, LLVMRealOLT, INFINITY), ""));
}

static LLVMValueRef emit_signbit(const struct kc_call *call, const struct kc_overload *overload) {
    (void)overload;
    return truth(call, top_bit(call, call->args[0]));
}

static LLVMValueRef emit_any_all(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMValueRef merged = kc_ir_extract(call, call->args[0], 0);
    for (unsigned i = 1; i < overload->type.elements; i++) {
        LLVMValueRef element = kc_ir_extract(call, call->args[0], i);
        merged = LLVMBuildBinOp(call->builder, overload->row->detail, merged, element, "");
    }
    return LLVMBuildZExt(call->builder, top_bit(call, merged), LLVMInt32TypeInContext(call->job->context), "");
}

static LLVMValueRef emit_select(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMValueRef choice = call->args[2];
    LLVMValueRef second =
        overload->type.elements == 1 ? LLVMBuildIsNotNull(call->builder, choice, "") : top_bit(call, choice);
    return LLVMBuildSelect(call->builder, second, call->args[1], call->args[0], "");
}

LLVMValueRef kc_select_bits(const struct kc_call *call, LLVMValueRef clear, LLVMValueRef set, LLVMValueRef mask) {
    LLVMValueRef flips = LLVMBuildAnd(call->builder, LLVMBuildXor(call->builder, clear, set, ""), mask, "");
    return LLVMBuildXor(call->builder, clear, flips, "");
}

static LLVMValueRef emit_bitselect(const struct kc_call *call, const struct kc_overload *overload) {
    (void)overload;
    LLVMValueRef bits[3];
    for (unsigned i = 0; i < 3; i++)
        bits[i] = kc_ir_as_bits(call, call->args[i]);
    LLVMValueRef merged = kc_select_bits(call, bits[0], bits[1], bits[2]);
    return LLVMBuildBitCast(call->builder, merged, LLVMTypeOf(call->args[0]), "");
}

/* With a constant mask, LLVM folds this to one shufflevector. */
static LLVMValueRef emit_shuffle(const struct kc_call *call, const struct kc_overload *overload) {
    LLVMBuilderRef builder = call->builder;
    unsigned source_count = call->signature.param_count - 1;
    LLVMValueRef mask = call->args[source_count];
    unsigned elements = kc_ir_elements(LLVMTypeOf(mask));
    if (overload->type.elements == 1 || elements == 1)
        kc_call_refuse(call);
    LLVMTypeRef index_type = LLVMGetElementType(LLVMTypeOf(mask));
    LLVMValueRef source_size = kc_ir_int(index_type, overload->type.elements);
    LLVMValueRef result = LLVMGetPoison(LLVMVectorType(LLVMGetElementType(LLVMTypeOf(call->args[0])), elements));
    for (unsigned i = 0; i < elements; i++) {
        LLVMValueRef wanted = kc_ir_extract(call, mask, i);
        LLVMValueRef index = LLVMBuildURem(builder, wanted, source_size, "");
        LLVMValueRef element = LLVMBuildExtractElement(builder, call->args[0], index, "");
        if (source_count == 2) {
            LLVMValueRef other = LLVMBuildExtractElement(builder, call->args[1], index, "");
            LLVMValueRef second = LLVMBuildIsNotNull(builder, LLVMBuildAnd(builder, wanted, source_size, ""), "");
            element = LLVMBuildSelect(builder, second, other, element, "");
        }
        result = kc_ir_insert(call, result, element, i);
    }
    return result;
}

const struct kc_emitter kc_relational_emitters[] = {
    {"isequal", "FT", emit_compare, .detail = LLVMRealOEQ},
    {"isnotequal", "FT", emit_compare, .detail = LLVMRealUNE},
    {"isgreater", "FT", emit_compare, .detail = LLVMRealOGT},
    {"isgreaterequal", "FT", emit_compare, .detail = LLVMRealOGE},
    {"isless", "FT", emit_compare, .detail = LLVMRealOLT},
    {"islessequal", "FT", emit_compare, .detail = LLVMRealOLE},
    {"islessgreater", "FT", emit_compare, .detail = LLVMRealONE},
    {"isordered", "FT", emit_compare, .detail = LLVMRealORD},
    {"isunordered", "FT", emit_compare, .detail = LLVMRealUNO},
    {"isfinite", "F", emit_compare_to_infinity, .detail = LLVMRealOLT},
    {"isinf", "F", emit_compare_to_infinity, .detail = LLVMRealOEQ},
    {"isnan", "F", emit_compare_to_infinity, .detail = LLVMRealUNO},
    {"isnormal", "F", .emit = emit_isnormal},
    {"signbit", "F", .emit = emit_signbit},
    {"any", "I", emit_any_all, .detail = LLVMOr},
    {"all", "I", emit_any_all, .detail = LLVMAnd},
    {"select", "ATU", .emit = emit_select},
    {"bitselect", "ATT", .emit = emit_bitselect},
    {"shuffle", "AV", .emit = emit_shuffle},
    {"shuffle2", "ATV", .emit = emit_shuffle},
    {0},
};
