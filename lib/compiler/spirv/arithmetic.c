/* Arithmetic, bit operations, comparisons and selection. */
#include "compiler/spirv/reader.h"

#include "compiler/builtins/call.h"

/* The vectorizer needs these to see that an index stays linear once it is extended. */
static LLVMValueRef with_wrap_flags(struct spv_reader *r, LLVMValueRef value) {
    LLVMOpcode opcode = LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : 0;
    if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl) {
        LLVMSetNSW(value, spv_has(r->result, SPV_NoSignedWrap));
        LLVMSetNUW(value, spv_has(r->result, SPV_NoUnsignedWrap));
    }
    return value;
}

static LLVMValueRef read_binary(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, r->row->class);
    LLVMValueRef left = spv_value_of(r, 0, type);
    LLVMValueRef result = LLVMBuildBinOp(r->builder, r->row->detail, left, spv_value_of(r, 1, type), "");
    return spv_with_math_flags(r, with_wrap_flags(r, result));
}

static LLVMValueRef read_shift(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_INT);
    LLVMValueRef base = spv_value_of(r, 0, type);
    LLVMValueRef shift = LLVMBuildIntCast2(r->builder, spv_value_like(r, 1, SPV_INT, type), type, false, "");
    return with_wrap_flags(r, LLVMBuildBinOp(r->builder, r->row->detail, base, shift, ""));
}

static LLVMValueRef read_negation(struct spv_reader *r) {
    LLVMValueRef value = spv_value_of(r, 0, spv_result_type(r, r->row->class));
    if (r->row->class == SPV_FLOAT)
        return spv_with_math_flags(r, LLVMBuildFNeg(r->builder, value, ""));
    return with_wrap_flags(r, LLVMBuildNeg(r->builder, value, ""));
}

static LLVMValueRef read_complement(struct spv_reader *r) {
    return LLVMBuildNot(r->builder, spv_value_of(r, 0, spv_result_type(r, r->row->class)), "");
}

static LLVMValueRef as_bits(struct spv_reader *r, LLVMValueRef value) {
    return kc_ir_as_bits(&(struct kc_call){.builder = r->builder}, value);
}

static LLVMValueRef signs_differ(struct spv_reader *r, LLVMValueRef left, LLVMValueRef right) {
    LLVMValueRef bits = LLVMBuildXor(r->builder, as_bits(r, left), as_bits(r, right), "");
    return LLVMBuildICmp(r->builder, LLVMIntSLT, bits, LLVMConstNull(LLVMTypeOf(bits)), "");
}

/* The result has the sign of the divisor. */
static LLVMValueRef read_signed_modulo(struct spv_reader *r) {
    LLVMBuilderRef builder = r->builder;
    LLVMValueRef rest = read_binary(r);
    LLVMValueRef divisor = spv_value(r, 1, SPV_INT);
    LLVMValueRef is_left = LLVMBuildIsNotNull(builder, rest, "");
    LLVMValueRef wraps = LLVMBuildAnd(builder, is_left, signs_differ(r, rest, divisor), "");
    return LLVMBuildSelect(builder, wraps, LLVMBuildAdd(builder, rest, divisor, ""), rest, "");
}

/* LLVM's frem would be a call to the C library for each lane. */
static LLVMValueRef read_float_remainder(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_FLOAT);
    LLVMValueRef dividend = spv_value_of(r, 0, type);
    LLVMValueRef divisor = spv_value_of(r, 1, type);
    if (!r->block)
        return LLVMBuildFRem(r->builder, dividend, divisor, "");
    return SPV_CALL(r, "fmod", type, spv_signed(dividend), spv_signed(divisor));
}

static LLVMValueRef read_float_modulo(struct spv_reader *r) {
    LLVMBuilderRef builder = r->builder;
    LLVMValueRef rest = read_float_remainder(r);
    LLVMValueRef divisor = spv_value(r, 1, SPV_FLOAT);
    LLVMValueRef is_zero = LLVMBuildFCmp(builder, LLVMRealOEQ, rest, LLVMConstNull(r->type->ir), "");
    LLVMValueRef other_zero = LLVMBuildFNeg(builder, rest, "");
    LLVMValueRef wrapped = LLVMBuildSelect(builder, is_zero, other_zero, LLVMBuildFAdd(builder, rest, divisor, ""), "");
    return LLVMBuildSelect(builder, signs_differ(r, rest, divisor), wrapped, rest, "");
}

static LLVMValueRef read_vector_times_scalar(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_FLOAT | SPV_VECTOR);
    LLVMValueRef vector = spv_value_of(r, 0, type);
    LLVMValueRef scalar = spv_value_of(r, 1, r->type->element->ir);
    LLVMValueRef factors = kc_ir_splat(&(struct kc_call){.job = r->job, .builder = r->builder}, scalar, type);
    return spv_with_math_flags(r, LLVMBuildFMul(r->builder, vector, factors, ""));
}

static LLVMValueRef component(struct spv_reader *r, LLVMValueRef vector, unsigned index) {
    return LLVMBuildExtractElement(r->builder, vector, spv_i32(r, index), "");
}

static LLVMValueRef reduce(struct spv_reader *r, LLVMOpcode opcode, LLVMValueRef vector) {
    LLVMValueRef result = component(r, vector, 0);
    for (unsigned i = 1; i < kc_ir_elements(LLVMTypeOf(vector)); i++)
        result = LLVMBuildBinOp(r->builder, opcode, result, component(r, vector, i), "");
    return result;
}

static LLVMValueRef read_dot(struct spv_reader *r) {
    enum { MOST_IN_OPENCL_C = 4 };
    LLVMValueRef left = spv_value(r, 0, SPV_FLOAT | SPV_VECTOR);
    LLVMTypeRef type = LLVMTypeOf(left);
    LLVMValueRef right = spv_value_of(r, 1, type);
    if (kc_ir_elements(type) > MOST_IN_OPENCL_C)
        return reduce(r, LLVMFAdd, LLVMBuildFMul(r->builder, left, right, ""));
    return SPV_CALL(r, "dot", kc_ir_element_type(type), spv_signed(left), spv_signed(right));
}

enum { LEFT_SIGNED = 1 << 0, RIGHT_SIGNED = 1 << 1, ACCUMULATES = 1 << 2 };

/* A scalar holds four bytes. */
static LLVMValueRef read_dot_factor(struct spv_reader *r, unsigned operand, bool is_signed) {
    LLVMValueRef value = spv_value(r, operand, SPV_INT);
    if (kc_ir_elements(LLVMTypeOf(value)) == 1)
        value = LLVMBuildBitCast(r->builder, spv_value_of(r, operand, r->i32),
                                 LLVMVectorType(LLVMInt8TypeInContext(r->job->context), 4), "");
    return LLVMBuildIntCast2(r->builder, value, kc_ir_reshape(r->type->ir, LLVMTypeOf(value)), is_signed, "");
}

static LLVMValueRef read_integer_dot(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_INT | SPV_SCALAR);
    LLVMValueRef left = read_dot_factor(r, 0, r->row->detail & LEFT_SIGNED);
    LLVMValueRef right = read_dot_factor(r, 1, r->row->detail & RIGHT_SIGNED);
    spv_expect_type(r, LLVMTypeOf(right), LLVMTypeOf(left), "the second vector, once extended,");
    LLVMValueRef sum = reduce(r, LLVMAdd, LLVMBuildMul(r->builder, left, right, ""));
    if (!(r->row->detail & ACCUMULATES))
        return sum;
    bool is_unsigned = !(r->row->detail & LEFT_SIGNED);
    return SPV_CALL(r, "add_sat", type, {sum, .is_unsigned = is_unsigned},
                    {spv_value_of(r, 2, type), .is_unsigned = is_unsigned});
}

/* The result is a structure of the low and the high half. */
static LLVMValueRef read_extended(struct spv_reader *r) {
    LLVMBuilderRef builder = r->builder;
    LLVMValueRef left = spv_value(r, 0, SPV_INT);
    LLVMTypeRef type = LLVMTypeOf(left);
    LLVMValueRef right = spv_value_of(r, 1, type);
    LLVMValueRef low = LLVMBuildBinOp(builder, r->row->detail, left, right, "");
    bool is_unsigned = r->row->opcode != SpvOpSMulExtended;
    LLVMValueRef high;
    if (r->row->detail == LLVMMul)
        high = SPV_CALL(r, "mul_hi", type, {left, .is_unsigned = is_unsigned}, {right, .is_unsigned = is_unsigned});
    else if (r->row->detail == LLVMAdd)
        high = LLVMBuildICmp(builder, LLVMIntULT, low, left, "");
    else
        high = LLVMBuildICmp(builder, LLVMIntULT, left, right, "");
    LLVMTypeRef pair = LLVMStructTypeInContext(r->job->context, (LLVMTypeRef[]){type, type}, 2, false);
    LLVMValueRef result = LLVMBuildInsertValue(builder, LLVMGetPoison(pair), low, 0, "");
    return LLVMBuildInsertValue(builder, result, LLVMBuildZExtOrBitCast(builder, high, type, ""), 1, "");
}

/* All operands have the result's type. The detail tells whether it is unsigned. */
static LLVMValueRef read_integer_function(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_INT);
    struct spv_arg args[2];
    unsigned count = r->count == 1 ? 1 : 2;
    for (unsigned i = 0; i < count; i++)
        args[i] = (struct spv_arg){spv_value_of(r, i, type), .is_unsigned = r->row->detail};
    return spv_call(r, r->row->name, type, args, count);
}

static LLVMValueRef read_bit_count(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_INT);
    LLVMValueRef value = spv_value_like(r, 0, SPV_INT, type);
    return LLVMBuildIntCast2(r->builder, spv_intrinsic(r, "llvm.ctpop", &value, 1), type, false, "");
}

/* The detail counts the operands before the offset and the count. */
static LLVMValueRef read_bit_field(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_INT);
    struct spv_arg args[4];
    unsigned count = r->row->detail + 2;
    for (unsigned i = 0; i < count; i++)
        args[i] = spv_unsigned(i + 2 < count ? spv_value_of(r, i, type) : spv_integer(r, i, r->i32));
    return spv_call(r, r->row->name, type, args, count);
}

static LLVMValueRef read_comparison(struct spv_reader *r) {
    LLVMValueRef left = spv_value(r, 0, r->row->class);
    LLVMValueRef right = spv_value_of(r, 1, LLVMTypeOf(left));
    if (r->row->class == SPV_FLOAT)
        return spv_with_math_flags(r, LLVMBuildFCmp(r->builder, r->row->detail, left, right, ""));
    return LLVMBuildICmp(r->builder, r->row->detail, left, right, "");
}

static LLVMValueRef read_classification(struct spv_reader *r) {
    LLVMValueRef value = spv_value(r, 0, SPV_FLOAT);
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeRef answer = kc_ir_elements(type) == 1 ? r->i32 : kc_ir_integers(kc_ir_bits(type), type);
    return LLVMBuildIsNotNull(r->builder, SPV_CALL(r, r->row->name, answer, spv_signed(value)), "");
}

/* Clang 22 passes the integers of OpenCL C's any() and all(), of which the top bits count. A Boolean has no other. */
static LLVMValueRef read_any_all(struct spv_reader *r) {
    LLVMValueRef value = spv_value(r, 0, SPV_BOOL | SPV_INT);
    if (kc_ir_elements(LLVMTypeOf(value)) > 1)
        value = reduce(r, r->row->detail, value);
    return LLVMBuildICmp(r->builder, LLVMIntSLT, value, LLVMConstNull(LLVMTypeOf(value)), "");
}

static LLVMValueRef read_select(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_ANY);
    LLVMValueRef condition = spv_value(r, 0, SPV_BOOL);
    if (LLVMTypeOf(condition) != r->i1)
        spv_value_like(r, 0, SPV_BOOL, type);
    LLVMValueRef if_true = spv_value_of(r, 1, type);
    return LLVMBuildSelect(r->builder, condition, if_true, spv_value_of(r, 2, type), "");
}

/* Front ends built on LLVM do not always tell Booleans and pointers from integers. */
enum { COMPARABLE = SPV_INT | SPV_BOOL | SPV_POINTER };

const struct spv_row spv_arithmetic_rows[] = {
    {SpvOpIAdd, read_binary, SPV_INT, LLVMAdd},
    {SpvOpISub, read_binary, SPV_INT, LLVMSub},
    {SpvOpIMul, read_binary, SPV_INT, LLVMMul},
    {SpvOpUDiv, read_binary, SPV_INT, LLVMUDiv},
    {SpvOpSDiv, read_binary, SPV_INT, LLVMSDiv},
    {SpvOpUMod, read_binary, SPV_INT, LLVMURem},
    {SpvOpSRem, read_binary, SPV_INT, LLVMSRem},
    {SpvOpSMod, read_signed_modulo, SPV_INT, LLVMSRem},
    {SpvOpSNegate, read_negation, SPV_INT},
    {SpvOpIAddCarry, read_extended, .detail = LLVMAdd},
    {SpvOpISubBorrow, read_extended, .detail = LLVMSub},
    {SpvOpUMulExtended, read_extended, .detail = LLVMMul},
    {SpvOpSMulExtended, read_extended, .detail = LLVMMul},
    {SpvOpUDot, read_integer_dot},
    {SpvOpSUDot, read_integer_dot, .detail = LEFT_SIGNED},
    {SpvOpSDot, read_integer_dot, .detail = LEFT_SIGNED | RIGHT_SIGNED},
    {SpvOpUDotAccSat, read_integer_dot, .detail = ACCUMULATES},
    {SpvOpSUDotAccSat, read_integer_dot, .detail = ACCUMULATES | LEFT_SIGNED},
    {SpvOpSDotAccSat, read_integer_dot, .detail = ACCUMULATES | LEFT_SIGNED | RIGHT_SIGNED},
    {SpvOpUCountLeadingZerosINTEL, read_integer_function, .detail = true, .name = "clz"},
    {SpvOpUCountTrailingZerosINTEL, read_integer_function, .detail = true, .name = "ctz"},
    {SpvOpAbsISubINTEL, read_integer_function, .name = "abs_diff"},
    {SpvOpAbsUSubINTEL, read_integer_function, .detail = true, .name = "abs_diff"},
    {SpvOpIAddSatINTEL, read_integer_function, .name = "add_sat"},
    {SpvOpUAddSatINTEL, read_integer_function, .detail = true, .name = "add_sat"},
    {SpvOpISubSatINTEL, read_integer_function, .name = "sub_sat"},
    {SpvOpUSubSatINTEL, read_integer_function, .detail = true, .name = "sub_sat"},
    {SpvOpIAverageINTEL, read_integer_function, .name = "hadd"},
    {SpvOpUAverageINTEL, read_integer_function, .detail = true, .name = "hadd"},
    {SpvOpIAverageRoundedINTEL, read_integer_function, .name = "rhadd"},
    {SpvOpUAverageRoundedINTEL, read_integer_function, .detail = true, .name = "rhadd"},

    {SpvOpFAdd, read_binary, SPV_FLOAT, LLVMFAdd},
    {SpvOpFSub, read_binary, SPV_FLOAT, LLVMFSub},
    {SpvOpFMul, read_binary, SPV_FLOAT, LLVMFMul},
    {SpvOpFDiv, read_binary, SPV_FLOAT, LLVMFDiv},
    {SpvOpFRem, read_float_remainder},
    {SpvOpFMod, read_float_modulo},
    {SpvOpFNegate, read_negation, SPV_FLOAT},
    {SpvOpVectorTimesScalar, read_vector_times_scalar},
    {SpvOpDot, read_dot},

    {SpvOpShiftLeftLogical, read_shift, .detail = LLVMShl},
    {SpvOpShiftRightLogical, read_shift, .detail = LLVMLShr},
    {SpvOpShiftRightArithmetic, read_shift, .detail = LLVMAShr},
    {SpvOpBitwiseAnd, read_binary, SPV_INT | SPV_BOOL, LLVMAnd},
    {SpvOpBitwiseOr, read_binary, SPV_INT | SPV_BOOL, LLVMOr},
    {SpvOpBitwiseXor, read_binary, SPV_INT | SPV_BOOL, LLVMXor},
    {SpvOpNot, read_complement, SPV_INT | SPV_BOOL},
    {SpvOpBitCount, read_bit_count},
    {SpvOpBitReverse, read_integer_function, .name = "bit_reverse"},
    {SpvOpBitFieldInsert, read_bit_field, .detail = 2, .name = "bitfield_insert"},
    {SpvOpBitFieldSExtract, read_bit_field, .detail = 1, .name = "bitfield_extract_signed"},
    {SpvOpBitFieldUExtract, read_bit_field, .detail = 1, .name = "bitfield_extract_unsigned"},

    {SpvOpLogicalAnd, read_binary, SPV_BOOL, LLVMAnd},
    {SpvOpLogicalOr, read_binary, SPV_BOOL, LLVMOr},
    {SpvOpLogicalNotEqual, read_binary, SPV_BOOL, LLVMXor},
    {SpvOpLogicalEqual, read_comparison, SPV_BOOL, LLVMIntEQ},
    {SpvOpLogicalNot, read_complement, SPV_BOOL},
    {SpvOpAny, read_any_all, .detail = LLVMOr},
    {SpvOpAll, read_any_all, .detail = LLVMAnd},
    {SpvOpSelect, read_select},

    {SpvOpIEqual, read_comparison, COMPARABLE, LLVMIntEQ},
    {SpvOpINotEqual, read_comparison, COMPARABLE, LLVMIntNE},
    {SpvOpUGreaterThan, read_comparison, COMPARABLE, LLVMIntUGT},
    {SpvOpSGreaterThan, read_comparison, COMPARABLE, LLVMIntSGT},
    {SpvOpUGreaterThanEqual, read_comparison, COMPARABLE, LLVMIntUGE},
    {SpvOpSGreaterThanEqual, read_comparison, COMPARABLE, LLVMIntSGE},
    {SpvOpULessThan, read_comparison, COMPARABLE, LLVMIntULT},
    {SpvOpSLessThan, read_comparison, COMPARABLE, LLVMIntSLT},
    {SpvOpULessThanEqual, read_comparison, COMPARABLE, LLVMIntULE},
    {SpvOpSLessThanEqual, read_comparison, COMPARABLE, LLVMIntSLE},

    {SpvOpFOrdEqual, read_comparison, SPV_FLOAT, LLVMRealOEQ},
    {SpvOpFUnordEqual, read_comparison, SPV_FLOAT, LLVMRealUEQ},
    {SpvOpFOrdNotEqual, read_comparison, SPV_FLOAT, LLVMRealONE},
    {SpvOpFUnordNotEqual, read_comparison, SPV_FLOAT, LLVMRealUNE},
    {SpvOpFOrdLessThan, read_comparison, SPV_FLOAT, LLVMRealOLT},
    {SpvOpFUnordLessThan, read_comparison, SPV_FLOAT, LLVMRealULT},
    {SpvOpFOrdGreaterThan, read_comparison, SPV_FLOAT, LLVMRealOGT},
    {SpvOpFUnordGreaterThan, read_comparison, SPV_FLOAT, LLVMRealUGT},
    {SpvOpFOrdLessThanEqual, read_comparison, SPV_FLOAT, LLVMRealOLE},
    {SpvOpFUnordLessThanEqual, read_comparison, SPV_FLOAT, LLVMRealULE},
    {SpvOpFOrdGreaterThanEqual, read_comparison, SPV_FLOAT, LLVMRealOGE},
    {SpvOpFUnordGreaterThanEqual, read_comparison, SPV_FLOAT, LLVMRealUGE},
    {SpvOpLessOrGreater, read_comparison, SPV_FLOAT, LLVMRealONE},
    {SpvOpOrdered, read_comparison, SPV_FLOAT, LLVMRealORD},
    {SpvOpUnordered, read_comparison, SPV_FLOAT, LLVMRealUNO},
    {SpvOpIsNan, read_classification, .name = "isnan"},
    {SpvOpIsInf, read_classification, .name = "isinf"},
    {SpvOpIsFinite, read_classification, .name = "isfinite"},
    {SpvOpIsNormal, read_classification, .name = "isnormal"},
    {SpvOpSignBitSet, read_classification, .name = "signbit"},
    {0},
};
