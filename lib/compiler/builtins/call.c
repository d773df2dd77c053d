#include "compiler/builtins/call.h"

#include <string.h>

void kc_call_refuse(const struct kc_call *call) {
    kc_fail(call->job, KC_BAD_PROGRAM, "the built-in function '%s' is declared with the wrong types",
            call->signature.name);
}

static bool is_vector(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

unsigned kc_ir_elements(LLVMTypeRef type) {
    return is_vector(type) ? LLVMGetVectorSize(type) : 1;
}

LLVMTypeRef kc_ir_element_type(LLVMTypeRef type) {
    return is_vector(type) ? LLVMGetElementType(type) : type;
}

LLVMTypeRef kc_ir_reshape(LLVMTypeRef element, LLVMTypeRef shape) {
    return is_vector(shape) ? LLVMVectorType(element, LLVMGetVectorSize(shape)) : element;
}

LLVMTypeRef kc_ir_integers(unsigned bits, LLVMTypeRef shape) {
    return kc_ir_reshape(LLVMIntTypeInContext(LLVMGetTypeContext(shape), bits), shape);
}

unsigned kc_ir_bits(LLVMTypeRef type) {
    LLVMTypeRef element = kc_ir_element_type(type);
    switch (LLVMGetTypeKind(element)) {
    case LLVMHalfTypeKind:
        return kc_scalar_bits(KC_SCALAR_HALF);
    case LLVMFloatTypeKind:
        return kc_scalar_bits(KC_SCALAR_FLOAT);
    case LLVMDoubleTypeKind:
        return kc_scalar_bits(KC_SCALAR_DOUBLE);
    default:
        return LLVMGetIntTypeWidth(element);
    }
}

static LLVMValueRef constant_splat(LLVMValueRef element, LLVMTypeRef type) {
    if (!is_vector(type))
        return element;
    LLVMValueRef elements[KC_MAX_VECTOR_ELEMENTS];
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
        elements[i] = element;
    return LLVMConstVector(elements, LLVMGetVectorSize(type));
}

LLVMValueRef kc_ir_int(LLVMTypeRef type, int64_t value) {
    const uint64_t words[] = {(uint64_t)value, value < 0 ? UINT64_MAX : 0};
    return constant_splat(LLVMConstIntOfArbitraryPrecision(kc_ir_element_type(type), 2, words), type);
}

LLVMValueRef kc_ir_real(LLVMTypeRef type, double value) {
    return constant_splat(LLVMConstReal(kc_ir_element_type(type), value), type);
}

static LLVMValueRef index_constant(const struct kc_call *call, unsigned index) {
    return LLVMConstInt(LLVMInt32TypeInContext(call->job->context), index, false);
}

LLVMValueRef kc_ir_extract(const struct kc_call *call, LLVMValueRef vector, unsigned index) {
    if (!is_vector(LLVMTypeOf(vector)))
        return vector;
    return LLVMBuildExtractElement(call->builder, vector, index_constant(call, index), "");
}

LLVMValueRef kc_ir_insert(const struct kc_call *call, LLVMValueRef vector, LLVMValueRef element, unsigned index) {
    return LLVMBuildInsertElement(call->builder, vector, element, index_constant(call, index), "");
}

LLVMValueRef kc_ir_splat(const struct kc_call *call, LLVMValueRef value, LLVMTypeRef shape) {
    if (is_vector(LLVMTypeOf(value)) || !is_vector(shape))
        return value;
    LLVMValueRef empty = LLVMGetPoison(kc_ir_reshape(LLVMTypeOf(value), shape));
    return LLVMBuildShuffleVector(call->builder, kc_ir_insert(call, empty, value, 0), empty,
                                  LLVMConstNull(kc_ir_integers(32, shape)), "");
}

LLVMValueRef kc_ir_as_bits(const struct kc_call *call, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMBuildBitCast(call->builder, value, kc_ir_integers(kc_ir_bits(type), type), "");
}

LLVMValueRef kc_ir_intrinsic(const struct kc_call *call, const char *name, LLVMValueRef *operands, unsigned count) {
    LLVMTypeRef type = LLVMTypeOf(operands[0]);
    LLVMValueRef callee =
        LLVMGetIntrinsicDeclaration(call->module, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
    return LLVMBuildCall2(call->builder, LLVMGlobalGetValueType(callee), callee, operands, count, "");
}

LLVMBasicBlockRef kc_ir_new_block(const struct kc_call *call) {
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(call->builder));
    return LLVMAppendBasicBlockInContext(call->job->context, function, "");
}

void kc_ir_add_attribute(LLVMValueRef function, const char *name) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(LLVMGetValueContext(function), kind, 0));
}
