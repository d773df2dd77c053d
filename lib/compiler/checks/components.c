/* Clang reads `v[i].x` by loading the whole vector, and writes it by loading the vector and storing it back. Checks of
 * those accesses would blame the source for bytes that it never names, so they are cut down to the components. */
#include "compiler/checks/checker.h"

/* Element `index` of `value`, or all of it if it is a scalar. NULL stands for an undefined element. */
struct element {
    LLVMValueRef value;
    unsigned index;
};

static struct element trace(LLVMValueRef vector, unsigned index) {
    int64_t inserted;
    if (kc_opcode(vector) == LLVMInsertElement && kc_constant_value(LLVMGetOperand(vector, 2), &inserted))
        return inserted == index ? (struct element){LLVMGetOperand(vector, 1), 0}
                                 : trace(LLVMGetOperand(vector, 0), index);
    if (kc_opcode(vector) != LLVMShuffleVector)
        return (struct element){LLVMIsUndef(vector) ? NULL : vector, index};
    int pick = LLVMGetMaskValue(vector, index);
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(vector, 0)));
    return pick < 0 ? (struct element){} : trace(LLVMGetOperand(vector, pick / count), pick % count);
}

static bool is_shuffling(LLVMValueRef value) {
    LLVMOpcode opcode = kc_opcode(value);
    return opcode == LLVMInsertElement || opcode == LLVMShuffleVector || opcode == LLVMExtractElement;
}

/* Erases an instruction, and the shuffles and the load that only it used. */
static void erase_with_sources(LLVMValueRef instr) {
    LLVMValueRef source = kc_opcode(instr) == LLVMLoad ? NULL : LLVMGetOperand(instr, 0);
    LLVMInstructionEraseFromParent(instr);
    if (source && !LLVMGetFirstUse(source) && (is_shuffling(source) || kc_opcode(source) == LLVMLoad))
        erase_with_sources(source);
}

static bool is_plain_vector_access(LLVMValueRef instr, LLVMOpcode opcode) {
    return kc_opcode(instr) == opcode && LLVMGetTypeKind(kc_access_type(instr)) == LLVMVectorTypeKind &&
           !LLVMIsAtomic(instr) && !LLVMIsAAllocaInst(kc_access_pointer(instr));
}

/* The same access, for one element: a load if `value` is NULL. */
static LLVMValueRef access_element(const struct kc_ir *ir, LLVMValueRef whole, unsigned index, LLVMValueRef value) {
    LLVMTypeRef type = LLVMGetElementType(kc_access_type(whole));
    uint64_t offset = index * kc_size_of(ir, type);
    uint64_t alignments = LLVMGetAlignment(whole) | offset;
    LLVMValueRef pointer = kc_offset_pointer(ir, kc_access_pointer(whole), kc_int(ir->i64, (int64_t)offset));
    LLVMValueRef access = value ? kc_store(ir, value, pointer, alignments & -alignments)
                                : kc_load(ir, type, pointer, alignments & -alignments);
    LLVMSetVolatile(access, LLVMGetVolatile(whole));
    return access;
}

/* The load whose elements the store puts back, or NULL. */
static LLVMValueRef find_reload(LLVMValueRef store) {
    LLVMValueRef before = LLVMGetPreviousInstruction(store);
    if (before != LLVMGetOperand(store, 0) || !is_shuffling(before))
        return NULL;
    while (before && is_shuffling(before))
        before = LLVMGetPreviousInstruction(before);
    bool reloads = before && kc_opcode(before) == LLVMLoad && kc_access_pointer(before) == kc_access_pointer(store);
    return reloads ? before : NULL;
}

static void narrow_store(const struct kc_ir *ir, LLVMValueRef store) {
    LLVMValueRef reload = find_reload(store);
    if (!reload)
        return;
    LLVMPositionBuilderBefore(ir->builder, store);
    for (unsigned i = 0; i < LLVMGetVectorSize(kc_access_type(store)); i++) {
        struct element element = trace(LLVMGetOperand(store, 0), i);
        if (element.value && (element.value != reload || element.index != i))
            access_element(ir, store, i, kc_extract_part(ir, element.value, element.index));
    }
    erase_with_sources(store);
}

static bool has_one_use(LLVMValueRef value) {
    return LLVMGetFirstUse(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

static void narrow_load(const struct kc_ir *ir, LLVMValueRef extract) {
    int64_t index;
    LLVMValueRef vector = LLVMGetOperand(extract, 0);
    if (!kc_constant_value(LLVMGetOperand(extract, 1), &index) || index < 0 ||
        index >= LLVMGetVectorSize(LLVMTypeOf(vector)) || !has_one_use(vector))
        return;
    struct element element = trace(vector, index);
    if (!element.value || !is_plain_vector_access(element.value, LLVMLoad) || !has_one_use(element.value))
        return;
    LLVMPositionBuilderBefore(ir->builder, element.value);
    LLVMReplaceAllUsesWith(extract, access_element(ir, element.value, element.index, NULL));
    erase_with_sources(extract);
}

/* Each step erases only the instruction in hand and earlier ones. */
void kc_narrow_component_accesses(const struct kc_checker *checker) {
    for (LLVMValueRef instr = kc_spir_first_instruction(checker->kernel), next; instr; instr = next) {
        next = kc_spir_next_instruction(instr);
        if (is_plain_vector_access(instr, LLVMStore))
            narrow_store(checker->ir, instr);
        else if (kc_opcode(instr) == LLVMExtractElement)
            narrow_load(checker->ir, instr);
    }
}
