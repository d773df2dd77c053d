/* Bytes that are loaded alone, or taken out of a word or a vector. */
#include "compiler/counting/loop.h"

/* An unsigned integer that is `width` bits of what was loaded. */
struct field {
    LLVMValueRef load;
    uint64_t start, width;
};

static bool constant_element(LLVMValueRef value, unsigned element, int64_t *number) {
    if (LLVMIsAConstant(value) && LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind)
        value = LLVMGetAggregateElement(value, element);
    return value && kc_constant_value(value, number);
}

static struct field field_of(LLVMValueRef value, unsigned element, unsigned depth) {
    const LLVMOpcode opcode = kc_opcode(value);
    if (!depth || !opcode || !LLVMGetNumOperands(value) || element >= kc_part_count(LLVMTypeOf(value)))
        return (struct field){};
    const uint64_t bits = kc_integer_bits(kc_part_type(LLVMTypeOf(value), 0));
    LLVMValueRef operand = LLVMGetOperand(value, 0);
    if (opcode == LLVMLoad || (opcode == LLVMBitCast && kc_opcode(operand) == LLVMLoad))
        return (struct field){opcode == LLVMLoad ? value : operand, element * bits, bits};
    if (opcode == LLVMZExt || opcode == LLVMTrunc) {
        const struct field whole = field_of(operand, element, depth - 1);
        return (struct field){whole.load, whole.start, HK_MIN(whole.width, bits)};
    }
    int64_t number;
    if ((opcode != LLVMExtractElement && opcode != LLVMLShr && opcode != LLVMAnd) ||
        !constant_element(LLVMGetOperand(value, 1), element, &number) || number < 0)
        return (struct field){};
    if (opcode == LLVMExtractElement)
        return field_of(operand, number, depth - 1);
    const struct field whole = field_of(operand, element, depth - 1);
    if (opcode == LLVMLShr && (uint64_t)number < whole.width)
        return (struct field){whole.load, whole.start + number, whole.width - number};
    if (opcode == LLVMAnd && number == UINT8_MAX)
        return (struct field){whole.load, whole.start, HK_MIN(whole.width, 8)};
    return (struct field){};
}

struct kc_byte kc_byte_of(LLVMBasicBlockRef loop, LLVMValueRef value) {
    if (LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind)
        return (struct kc_byte){};
    const struct field field = field_of(value, 0, KC_MAX_EXPRESSION_DEPTH);
    if (field.width != 8 || field.start % 8 || !kc_is_in_block(field.load, loop))
        return (struct kc_byte){};
    return (struct kc_byte){field.load, field.start / 8};
}
