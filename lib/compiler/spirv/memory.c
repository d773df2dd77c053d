/* Loads, stores, copies and pointer arithmetic. */
#include "compiler/spirv/reader.h"

#include "compiler/builtins/call.h"

#include <limits.h>
#include <llvm-c/Target.h>

struct access {
    bool is_volatile;
    unsigned alignment;
};

/* Advances `*operand` past the memory operands, which may be absent. Without an alignment a vector may be the member
 * of a packed structure, so only its components are taken to be aligned. */
static struct access read_access(struct spv_reader *r, unsigned *operand, LLVMTypeRef type) {
    const uint32_t with_ids = SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask |
                              SpvMemoryAccessAliasScopeINTELMaskMask | SpvMemoryAccessNoAliasINTELMaskMask;
    uint32_t mask = *operand < r->count ? spv_word(r, (*operand)++) : 0;
    unsigned alignment = mask & SpvMemoryAccessAlignedMask ? spv_alignment(r, spv_word(r, (*operand)++)) : 0;
    *operand += __builtin_popcount(mask & with_ids);
    if (!alignment)
        alignment = LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(r->module), kc_ir_element_type(type));
    return (struct access){mask & SpvMemoryAccessVolatileMask, alignment};
}

static LLVMValueRef qualify(struct spv_reader *r, LLVMValueRef instruction, LLVMTypeRef type, unsigned operand) {
    struct access access = read_access(r, &operand, type);
    LLVMSetAlignment(instruction, access.alignment);
    LLVMSetVolatile(instruction, access.is_volatile);
    return instruction;
}

/* The pointer's own type plays no part: front ends that work with untyped pointers do not always get it right. */
static LLVMValueRef read_load(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_ANY);
    return qualify(r, LLVMBuildLoad2(r->builder, type, spv_value(r, 0, SPV_POINTER), ""), type, 1);
}

static LLVMValueRef read_store(struct spv_reader *r) {
    LLVMValueRef pointer = spv_value(r, 0, SPV_POINTER);
    LLVMValueRef value = spv_value(r, 1, SPV_ANY);
    return qualify(r, LLVMBuildStore(r->builder, value, pointer), LLVMTypeOf(value), 2);
}

static LLVMValueRef read_copy(struct spv_reader *r) {
    const struct spv_id *target = spv_typed_value(r, 0, SPV_POINTER);
    LLVMValueRef source = spv_value(r, 1, SPV_POINTER);
    bool is_sized = r->row->opcode == SpvOpCopyMemorySized;
    LLVMTypeRef type = is_sized ? LLVMInt8TypeInContext(r->job->context) : spv_pointee(r, target->type)->ir;
    LLVMValueRef size =
        is_sized ? spv_integer(r, 2, r->i64) : LLVMConstInt(r->i64, kc_spir_size_of(r->module, type), false);
    unsigned operand = is_sized ? 3 : 2;
    struct access to = read_access(r, &operand, type);
    struct access from = operand < r->count ? read_access(r, &operand, type) : to;
    LLVMValueRef copy = LLVMBuildMemCpy(r->builder, target->value, to.alignment, source, from.alignment, size);
    LLVMSetOperand(copy, 3, LLVMConstInt(r->i1, to.is_volatile || from.is_volatile, false));
    return NULL;
}

static LLVMValueRef read_offset(struct spv_reader *r, unsigned operand) {
    return LLVMBuildIntCast2(r->builder, spv_value(r, operand, SPV_INT | SPV_SCALAR), r->i64, true, "");
}

/* Steps `*type` to the member that the operand chooses. */
static LLVMValueRef read_index(struct spv_reader *r, unsigned operand, const struct spv_type **type) {
    if ((*type)->opcode == SpvOpTypeStruct) {
        uint64_t member = spv_constant(r, operand);
        *type = spv_member(r, *type, member);
        return spv_i32(r, member);
    }
    *type = (*type)->class == SPV_AGGREGATE ? (*type)->element : spv_member(r, *type, 0);
    return read_offset(r, operand);
}

static bool is_byte(const struct spv_type *type) {
    return type && type->opcode == SpvOpTypeInt && kc_ir_bits(type->ir) == CHAR_BIT;
}

/* LLVM's back end writes an address within a variable as the indices 0 and an offset in bytes. It shows by promising
 * a byte where the index leads to none. */
static bool counts_bytes(struct spv_reader *r, const struct spv_type *pointee) {
    if (r->block || r->row->opcode != SpvOpInBoundsPtrAccessChain || r->count != 3 || !is_byte(r->type->element) ||
        !LLVMIsNull(read_offset(r, 1)))
        return false;
    if (pointee->opcode != SpvOpTypeStruct)
        return !is_byte(pointee->element);
    uint64_t member = spv_constant(r, 2);
    return member >= pointee->count || !is_byte(pointee->members[member]);
}

static LLVMValueRef read_access_chain(struct spv_reader *r) {
    spv_result_type(r, SPV_POINTER);
    const struct spv_id *base = spv_typed_value(r, 0, SPV_POINTER);
    const struct spv_type *pointee = spv_pointee(r, base->type);
    if (counts_bytes(r, pointee))
        return LLVMBuildInBoundsGEP2(r->builder, r->type->element->ir, base->value, &(LLVMValueRef){read_offset(r, 2)},
                                     1, "");
    LLVMValueRef *indices = KC_NEW(r->job, LLVMValueRef, r->count);
    unsigned operand = 1;
    unsigned count = 0;
    bool has_element = r->row->opcode == SpvOpPtrAccessChain || r->row->opcode == SpvOpInBoundsPtrAccessChain;
    indices[count++] = has_element ? read_offset(r, operand++) : LLVMConstNull(r->i64);
    for (const struct spv_type *type = pointee; operand < r->count; operand++)
        indices[count++] = read_index(r, operand, &type);
    return LLVMBuildGEPWithNoWrapFlags(r->builder, pointee->ir, base->value, indices, count, "", r->row->detail);
}

static LLVMValueRef read_comparison(struct spv_reader *r) {
    LLVMValueRef left = spv_value(r, 0, SPV_POINTER);
    return LLVMBuildICmp(r->builder, r->row->detail, left, spv_value_of(r, 1, LLVMTypeOf(left)), "");
}

static LLVMValueRef read_difference(struct spv_reader *r) {
    LLVMTypeRef type = spv_result_type(r, SPV_INT | SPV_SCALAR);
    const struct spv_id *left = spv_typed_value(r, 0, SPV_POINTER);
    LLVMValueRef right = spv_value_of(r, 1, left->type->ir);
    LLVMValueRef elements = LLVMBuildPtrDiff2(r->builder, spv_pointee(r, left->type)->ir, left->value, right, "");
    return LLVMBuildIntCast2(r->builder, elements, type, true, "");
}

/* It keeps a variable of a loop's body from being carried round the loop. LLVM marks only whole variables. */
static LLVMValueRef read_lifetime(struct spv_reader *r) {
    LLVMValueRef pointer = spv_value(r, 0, SPV_POINTER);
    uint32_t size = spv_word(r, 1);
    if (!LLVMIsAAllocaInst(pointer) || (size && size != kc_spir_size_of(r->module, LLVMGetAllocatedType(pointer))))
        return NULL;
    return spv_intrinsic(r, r->row->name, &pointer, 1);
}

const struct spv_row spv_memory_rows[] = {
    {SpvOpLoad, read_load},
    {SpvOpStore, read_store},
    {SpvOpCopyMemory, read_copy},
    {SpvOpCopyMemorySized, read_copy},
    {SpvOpAccessChain, read_access_chain},
    {SpvOpPtrAccessChain, read_access_chain},
    {SpvOpInBoundsAccessChain, read_access_chain, .detail = LLVMGEPFlagInBounds},
    {SpvOpInBoundsPtrAccessChain, read_access_chain, .detail = LLVMGEPFlagInBounds},
    {SpvOpPtrEqual, read_comparison, .detail = LLVMIntEQ},
    {SpvOpPtrNotEqual, read_comparison, .detail = LLVMIntNE},
    {SpvOpPtrDiff, read_difference},
    {SpvOpLifetimeStart, read_lifetime, .name = "llvm.lifetime.start"},
    {SpvOpLifetimeStop, read_lifetime, .name = "llvm.lifetime.end"},
    {0},
};
