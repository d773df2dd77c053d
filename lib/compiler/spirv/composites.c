/* Vectors, structures and arrays as values. */
#include "compiler/spirv/reader.h"

#include "compiler/builtins/call.h"

enum { ANY_VECTOR = SPV_BOOL | SPV_NUMBER | SPV_VECTOR };

static LLVMValueRef extract(struct spv_reader *r, LLVMValueRef whole, const struct spv_type *type, uint32_t index) {
    if (type->opcode == SpvOpTypeVector)
        return LLVMBuildExtractElement(r->builder, whole, spv_i32(r, index), "");
    return LLVMBuildExtractValue(r->builder, whole, index, "");
}

static LLVMValueRef insert(struct spv_reader *r, LLVMValueRef whole, const struct spv_type *type, uint32_t index,
                           LLVMValueRef part) {
    spv_expect_type(r, LLVMTypeOf(part), spv_member(r, type, index)->ir, "the member");
    if (type->opcode == SpvOpTypeVector)
        return LLVMBuildInsertElement(r->builder, whole, part, spv_i32(r, index), "");
    return LLVMBuildInsertValue(r->builder, whole, part, index, "");
}

static LLVMValueRef read_extract(struct spv_reader *r) {
    const struct spv_id *whole = spv_typed_value(r, 0, SPV_ANY);
    const struct spv_type *type = whole->type;
    LLVMValueRef value = whole->value;
    for (unsigned operand = 1; operand < r->count; operand++) {
        const struct spv_type *member = spv_member(r, type, spv_word(r, operand));
        value = extract(r, value, type, spv_word(r, operand));
        type = member;
    }
    return value;
}

/* Follows the indices from `operand` on. It goes no deeper than the type does. */
static LLVMValueRef insert_along(struct spv_reader *r, LLVMValueRef whole, const struct spv_type *type,
                                 unsigned operand, LLVMValueRef part) {
    uint32_t index = spv_word(r, operand);
    const struct spv_type *member = spv_member(r, type, index);
    if (operand + 1 < r->count)
        part = insert_along(r, extract(r, whole, type, index), member, operand + 1, part);
    return insert(r, whole, type, index, part);
}

static LLVMValueRef read_insert(struct spv_reader *r) {
    LLVMValueRef part = spv_value(r, 0, SPV_ANY);
    const struct spv_id *whole = spv_typed_value(r, 1, SPV_ANY);
    return insert_along(r, whole->value, whole->type, 2, part);
}

/* A vector may be put together from shorter ones. */
static LLVMValueRef read_construct(struct spv_reader *r) {
    bool is_vector = r->type->opcode == SpvOpTypeVector;
    LLVMValueRef whole = LLVMGetUndef(spv_result_type(r, is_vector ? ANY_VECTOR : SPV_AGGREGATE));
    uint32_t count = 0;
    for (unsigned operand = 0; operand < r->count; operand++) {
        const struct spv_id *part = spv_typed_value(r, operand, SPV_ANY);
        bool is_spread = is_vector && part->type->opcode == SpvOpTypeVector;
        for (uint32_t i = 0; i < (is_spread ? part->type->count : 1); i++)
            whole =
                insert(r, whole, r->type, count++, is_spread ? extract(r, part->value, part->type, i) : part->value);
    }
    if (count != r->type->count)
        spv_fail(r, "it has %u constituents for %ju members", count, (uintmax_t)r->type->count);
    return whole;
}

static LLVMValueRef read_dynamic_extract(struct spv_reader *r) {
    LLVMValueRef vector = spv_value(r, 0, ANY_VECTOR);
    return LLVMBuildExtractElement(r->builder, vector, spv_value(r, 1, SPV_INT | SPV_SCALAR), "");
}

static LLVMValueRef read_dynamic_insert(struct spv_reader *r) {
    LLVMValueRef vector = spv_value(r, 0, ANY_VECTOR);
    LLVMValueRef component = spv_value_of(r, 1, kc_ir_element_type(LLVMTypeOf(vector)));
    return LLVMBuildInsertElement(r->builder, vector, component, spv_value(r, 2, SPV_INT | SPV_SCALAR), "");
}

LLVMValueRef spv_resize(struct spv_reader *r, LLVMValueRef vector, unsigned count) {
    unsigned own = kc_ir_elements(LLVMTypeOf(vector));
    if (own == count)
        return vector;
    if (count == 1)
        return LLVMBuildExtractElement(r->builder, vector, spv_i32(r, 0), "");
    LLVMValueRef mask[KC_MAX_VECTOR_ELEMENTS];
    for (unsigned i = 0; i < count; i++)
        mask[i] = spv_i32(r, HK_MIN(i, own));
    return LLVMBuildShuffleVector(r->builder, vector, LLVMConstNull(LLVMTypeOf(vector)), LLVMConstVector(mask, count),
                                  "");
}

/* LLVM wants two vectors of one length. */
static LLVMValueRef read_shuffle(struct spv_reader *r) {
    spv_result_type(r, ANY_VECTOR);
    const struct spv_id *first = spv_typed_value(r, 0, ANY_VECTOR);
    const struct spv_id *second = spv_typed_value(r, 1, ANY_VECTOR);
    spv_expect_type(r, second->type->element->ir, first->type->element->ir, "a component of the second vector");
    if (r->count - 2 != r->type->count)
        spv_fail(r, "it chooses %u components for %ju", r->count - 2, (uintmax_t)r->type->count);
    unsigned length = HK_MAX(first->type->count, second->type->count);
    LLVMValueRef mask[KC_MAX_VECTOR_ELEMENTS];
    for (unsigned i = 0; i < r->type->count; i++) {
        uint32_t index = spv_word(r, i + 2);
        if (index != UINT32_MAX && index >= first->type->count + second->type->count)
            spv_fail(r, "there is no component %u", index);
        mask[i] = index == UINT32_MAX
                      ? LLVMGetPoison(r->i32)
                      : spv_i32(r, index < first->type->count ? index : index - first->type->count + length);
    }
    LLVMValueRef left = spv_resize(r, first->value, length);
    return LLVMBuildShuffleVector(r->builder, left, spv_resize(r, second->value, length),
                                  LLVMConstVector(mask, r->type->count), "");
}

static LLVMValueRef read_copy(struct spv_reader *r) {
    return spv_value(r, 0, SPV_ANY);
}

/* Types that match member by member are one type in the IR, unless they are packed differently. */
static LLVMValueRef repack(struct spv_reader *r, LLVMValueRef value, const struct spv_type *from,
                           const struct spv_type *to) {
    if (from->ir == to->ir || from->class != SPV_AGGREGATE || from->opcode != to->opcode || from->count != to->count)
        return value;
    LLVMValueRef whole = LLVMGetUndef(to->ir);
    for (uint32_t i = 0; i < to->count; i++) {
        LLVMValueRef part = repack(r, extract(r, value, from, i), spv_member(r, from, i), spv_member(r, to, i));
        whole = insert(r, whole, to, i, part);
    }
    return whole;
}

static LLVMValueRef read_logical_copy(struct spv_reader *r) {
    const struct spv_id *original = spv_typed_value(r, 0, SPV_ANY);
    return repack(r, original->value, original->type, r->type);
}

const struct spv_row spv_composite_rows[] = {
    {SpvOpCompositeExtract, read_extract},
    {SpvOpCompositeInsert, read_insert},
    {SpvOpCompositeConstruct, read_construct},
    {SpvOpVectorExtractDynamic, read_dynamic_extract},
    {SpvOpVectorInsertDynamic, read_dynamic_insert},
    {SpvOpVectorShuffle, read_shuffle},
    {SpvOpCopyObject, read_copy},
    {SpvOpCopyLogical, read_logical_copy},
    {SpvOpExpectKHR, read_copy},
    {0},
};
