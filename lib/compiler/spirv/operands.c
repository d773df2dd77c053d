/* Reads and checks the operands of the current instruction. */
#include "compiler/spirv/reader.h"

#include "compiler/builtins/call.h"

uint32_t spv_word(struct spv_reader *r, unsigned operand) {
    if (operand >= r->count)
        spv_fail(r, "it has too few operands");
    return r->operands[operand];
}

const char *spv_text(struct spv_reader *r, unsigned *operand) {
    spv_word(r, *operand);
    const char *text = (const char *)&r->operands[*operand];
    const char *end = memchr(text, '\0', (r->count - *operand) * sizeof(uint32_t));
    if (!end)
        spv_fail(r, "its string has no end");
    *operand += ((end - text) / sizeof(uint32_t)) + 1;
    return text;
}

struct spv_id *spv_id(struct spv_reader *r, uint32_t number) {
    if (!number || number >= r->bound)
        spv_fail(r, "%%%u is outside the module's bound of %u", number, r->bound);
    if (!r->ids[number]) {
        r->ids[number] = KC_NEW(r->job, struct spv_id, 1);
        r->ids[number]->number = number;
    }
    return r->ids[number];
}

struct spv_id *spv_operand(struct spv_reader *r, unsigned operand, enum spv_kind kind) {
    static const char *const nouns[] = {
        [SPV_TYPE] = "a type",
        [SPV_VALUE] = "a value",
        [SPV_FUNCTION] = "a function",
        [SPV_LABEL] = "a label",
        [SPV_STRING] = "a string",
        [SPV_GROUP] = "a decoration group",
        [SPV_OPENCL_STD] = "an instruction set",
    };
    struct spv_id *id = spv_id(r, spv_word(r, operand));
    if (id->kind == SPV_BUILT_IN && kind == SPV_VALUE)
        spv_load_built_in(r, id);
    else if (!id->kind)
        spv_fail(r, "%%%u is not defined before this use", id->number);
    else if (id->kind != kind)
        spv_fail(r, "%%%u is not %s", id->number, nouns[kind]);
    if ((kind == SPV_VALUE || kind == SPV_LABEL) && id->function && id->function != r->function)
        spv_fail(r, "%%%u belongs to another function", id->number);
    return id;
}

static bool has_class(const struct spv_type *type, unsigned class) {
    bool is_vector = type->opcode == SpvOpTypeVector;
    return (type->class & class) && !(class & (is_vector ? SPV_SCALAR : SPV_VECTOR));
}

static const char *class_name(struct spv_reader *r, unsigned class) {
    static const char *const nouns[] = {"Boolean", "integer", "floating-point", "pointer", "structure or array",
                                        "image",   "sampler", "sampled image",  "event"};
    if (class == SPV_ANY)
        return "type that has a size";
    const char *text = "";
    for (size_t i = 0; i < HK_COUNT(nouns); i++)
        if (class >> i & 1)
            text = kc_format(r->job, "%s%s%s", text, *text ? " or " : "", nouns[i]);
    return kc_format(r->job, "%s %s", text, class & SPV_SCALAR ? "scalar" : class & SPV_VECTOR ? "vector" : "type");
}

void spv_expect_class(struct spv_reader *r, const struct spv_type *type, unsigned class, const char *what) {
    if (!has_class(type, class))
        spv_fail(r, "%s has no %s", what, class_name(r, class));
}

static const char *type_text(struct spv_reader *r, LLVMTypeRef type) {
    char *text = LLVMPrintTypeToString(type);
    const char *copy = kc_format(r->job, "%.100s", text);
    LLVMDisposeMessage(text);
    return copy;
}

void spv_expect_type(struct spv_reader *r, LLVMTypeRef type, LLVMTypeRef wanted, const char *what) {
    if (type != wanted)
        spv_fail(r, "%s has the type %s, not %s", what, type_text(r, type), type_text(r, wanted));
}

void spv_expect_in_registers(struct spv_reader *r, const struct spv_type *type) {
    if (type->scalars > SPV_MAX_VALUE_SCALARS)
        spv_fail(r, "a value outside memory can have at most %d scalars", SPV_MAX_VALUE_SCALARS);
}

LLVMTypeRef spv_result_type(struct spv_reader *r, unsigned class) {
    spv_expect_class(r, r->type, class, "the result");
    return r->type->ir;
}

static const char *id_name(struct spv_reader *r, const struct spv_id *id) {
    return kc_format(r->job, "%%%u", id->number);
}

const struct spv_id *spv_typed_value(struct spv_reader *r, unsigned operand, unsigned class) {
    const struct spv_id *id = spv_operand(r, operand, SPV_VALUE);
    if (!has_class(id->type, class))
        spv_expect_class(r, id->type, class, id_name(r, id));
    spv_expect_in_registers(r, id->type);
    if (id->block && id->block != r->block && LLVMIsAInstruction(id->value))
        kc_append(r->job, &r->function->far_uses, &(struct spv_use){r->instruction, id, r->block},
                  sizeof(struct spv_use));
    return id;
}

LLVMValueRef spv_value(struct spv_reader *r, unsigned operand, unsigned class) {
    return spv_typed_value(r, operand, class)->value;
}

LLVMValueRef spv_value_of(struct spv_reader *r, unsigned operand, LLVMTypeRef type) {
    const struct spv_id *id = spv_typed_value(r, operand, SPV_ANY);
    if (id->type->ir != type)
        spv_expect_type(r, id->type->ir, type, id_name(r, id));
    return id->value;
}

LLVMValueRef spv_value_like(struct spv_reader *r, unsigned operand, unsigned class, LLVMTypeRef shape) {
    const struct spv_id *id = spv_typed_value(r, operand, class);
    if (kc_ir_elements(id->type->ir) != kc_ir_elements(shape))
        spv_fail(r, "%%%u has %u components, not %u", id->number, kc_ir_elements(id->type->ir), kc_ir_elements(shape));
    return id->value;
}

LLVMValueRef spv_integer(struct spv_reader *r, unsigned operand, LLVMTypeRef type) {
    return LLVMBuildIntCast2(r->builder, spv_value(r, operand, SPV_INT | SPV_SCALAR), type, false, "");
}

uint64_t spv_constant(struct spv_reader *r, unsigned operand) {
    const struct spv_id *id = spv_typed_value(r, operand, SPV_INT | SPV_SCALAR);
    if (!LLVMIsAConstantInt(id->value))
        spv_fail(r, "%%%u is not a constant", id->number);
    return LLVMConstIntGetZExtValue(id->value);
}

uint64_t spv_literal(struct spv_reader *r, unsigned *operand, LLVMTypeRef type) {
    unsigned bits = kc_ir_bits(type);
    uint64_t value = spv_word(r, (*operand)++);
    if (bits > 32)
        value |= (uint64_t)spv_word(r, (*operand)++) << 32;
    return value & (UINT64_MAX >> (64 - bits));
}

unsigned spv_alignment(struct spv_reader *r, uint64_t alignment) {
    if (alignment > SPV_MAX_ALIGNMENT || (alignment & (alignment - 1)))
        spv_fail(r, "the alignment of %ju is not a power of two up to %d", (uintmax_t)alignment, SPV_MAX_ALIGNMENT);
    return alignment;
}
