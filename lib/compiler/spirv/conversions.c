/* Conversions between numbers, and between pointers. */
#include "compiler/spirv/reader.h"

#include <llvm-c/Target.h>

/* Of a row's detail. */
enum { FROM_UNSIGNED = 1 << 0, TO_UNSIGNED = 1 << 1, TO_FLOAT = 1 << 2, SATURATES = 1 << 3 };

static LLVMValueRef call_convert(struct spv_reader *r, LLVMValueRef value, bool saturates) {
    const char *type = spv_type_name(r, r->type->ir, r->row->detail & TO_UNSIGNED);
    if (!type || !r->block)
        spv_fail(r, "this conversion cannot saturate or have a rounding mode");
    const char *rounding = spv_has(r->result, SPV_FPRoundingMode)
                               ? spv_rounding_suffix(r, spv_decoration(r->result, SPV_FPRoundingMode))
                               : "";
    return SPV_CALL(r, kc_format(r->job, "convert_%s%s%s", type, saturates ? "_sat" : "", rounding), r->type->ir,
                    {value, .is_unsigned = r->row->detail & FROM_UNSIGNED});
}

static LLVMValueRef read_number_conversion(struct spv_reader *r) {
    int detail = r->row->detail;
    LLVMTypeRef type = spv_result_type(r, detail & TO_FLOAT ? SPV_FLOAT : SPV_INT);
    LLVMValueRef value = spv_value_like(r, 0, r->row->class, type);
    bool saturates = !(detail & TO_FLOAT) && ((detail & SATURATES) || spv_has(r->result, SPV_SaturatedConversion));
    if (saturates || spv_has(r->result, SPV_FPRoundingMode))
        return call_convert(r, value, saturates);
    LLVMOpcode opcode = LLVMGetCastOpcode(value, !(detail & FROM_UNSIGNED), type, !(detail & TO_UNSIGNED));
    LLVMValueRef result = LLVMBuildCast(r->builder, opcode, value, type, "");
    /* LLVM folds a constant that is out of range to poison, where OpenCL has some one value. */
    return r->block && LLVMIsPoison(result) ? LLVMBuildFreeze(r->builder, result, "") : result;
}

static LLVMValueRef read_pointer_to_integer(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_INT | SPV_SCALAR);
    return LLVMBuildPtrToInt(r->builder, spv_value(r, 0, SPV_POINTER), type, "");
}

static LLVMValueRef read_integer_to_pointer(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_POINTER);
    return LLVMBuildIntToPtr(r->builder, spv_integer(r, 0, r->i64), type, "");
}

static LLVMValueRef read_pointer_cast(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_POINTER);
    return LLVMBuildPointerCast(r->builder, spv_value(r, 0, SPV_POINTER), type, "");
}

static LLVMValueRef read_generic_pointer(struct spv_reader *r) {
    return spv_value_of(r, 0, LLVMPointerTypeInContext(r->job->context, KC_SPIR_GENERIC));
}

static LLVMValueRef read_checked_cast(struct spv_reader *r) {
    static const char *const functions[] = {[KC_SPIR_PRIVATE] = "__to_private",
                                            [KC_SPIR_GLOBAL] = "__to_global",
                                            [KC_SPIR_LOCAL] = "__to_local",
                                            [KC_SPIR_GENERIC] = NULL};
    LLVMTypeRef type = spv_result_type(r, SPV_POINTER);
    const char *function = functions[LLVMGetPointerAddressSpace(type)];
    if (!function)
        spv_fail(r, "the result is not a Function, Workgroup or CrossWorkgroup pointer");
    LLVMValueRef pointer = read_generic_pointer(r);
    return spv_call_symbol(r, function, LLVMFunctionType(type, &(LLVMTypeRef){LLVMTypeOf(pointer)}, 1, false), &pointer,
                           1);
}

/* The bits of local and global memory are in the same order in a fence's flags and in memory semantics. */
static LLVMValueRef read_pointer_semantics(struct spv_reader *r) {
    LLVMValueRef flags = SPV_CALL(r, "get_fence", r->i32, {read_generic_pointer(r), .pointee = r->none});
    return LLVMBuildShl(r->builder, flags, spv_i32(r, SpvMemorySemanticsWorkgroupMemoryShift), "");
}

static uint64_t bits_of(const struct spv_reader *r, LLVMTypeRef type) {
    return LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(r->module), type);
}

static bool is_pointer(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

/* Front ends built on LLVM also cast between pointers and the images and events that pointers stand for. */
static LLVMValueRef read_bitcast(struct spv_reader *r) {
    const unsigned class = SPV_BOOL | SPV_NUMBER | SPV_POINTER | SPV_IMAGE | SPV_SAMPLER | SPV_EVENT;
    LLVMTypeRef type = spv_result_type(r, class);
    LLVMValueRef value = spv_value(r, 0, class);
    LLVMTypeRef from = LLVMTypeOf(value);
    if (bits_of(r, from) != bits_of(r, type))
        spv_fail(r, "the operand and the result differ in size");
    if (is_pointer(from) && is_pointer(type))
        return LLVMBuildPointerCast(r->builder, value, type, "");
    if (is_pointer(type))
        return LLVMBuildIntToPtr(r->builder, LLVMBuildBitCast(r->builder, value, r->i64, ""), type, "");
    if (is_pointer(from))
        value = LLVMBuildPtrToInt(r->builder, value, r->i64, "");
    return LLVMBuildBitCast(r->builder, value, type, "");
}

const struct spv_row spv_conversion_rows[] = {
    {SpvOpConvertFToU, read_number_conversion, SPV_FLOAT, TO_UNSIGNED},
    {SpvOpConvertFToS, read_number_conversion, SPV_FLOAT},
    {SpvOpConvertSToF, read_number_conversion, SPV_INT, TO_FLOAT},
    {SpvOpConvertUToF, read_number_conversion, SPV_INT, FROM_UNSIGNED | TO_FLOAT},
    {SpvOpUConvert, read_number_conversion, SPV_INT, FROM_UNSIGNED | TO_UNSIGNED},
    {SpvOpSConvert, read_number_conversion, SPV_INT},
    {SpvOpFConvert, read_number_conversion, SPV_FLOAT, TO_FLOAT},
    {SpvOpSatConvertSToU, read_number_conversion, SPV_INT, TO_UNSIGNED | SATURATES},
    {SpvOpSatConvertUToS, read_number_conversion, SPV_INT, FROM_UNSIGNED | SATURATES},
    {SpvOpConvertPtrToU, read_pointer_to_integer},
    {SpvOpConvertUToPtr, read_integer_to_pointer},
    {SpvOpPtrCastToGeneric, read_pointer_cast},
    {SpvOpGenericCastToPtr, read_pointer_cast},
    {SpvOpPtrCastToCrossWorkgroupINTEL, read_pointer_cast},
    {SpvOpCrossWorkgroupCastToPtrINTEL, read_pointer_cast},
    {SpvOpGenericCastToPtrExplicit, read_checked_cast},
    {SpvOpGenericPtrMemSemantics, read_pointer_semantics},
    {SpvOpBitcast, read_bitcast},
    {0},
};
