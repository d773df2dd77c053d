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
static LLVMValueRef access_element(const struct kc_ir *ir, LLVMValueRef whole, LLVMValueRef index, LLVMValueRef value) {
    LLVMTypeRef type = LLVMGetElementType(kc_access_type(whole));
    int64_t constant = 1;
    bool is_constant = kc_constant_value(index, &constant);
    uint64_t offset = constant * kc_size_of(ir, type);
    uint64_t alignments = LLVMGetAlignment(whole) | offset;
    /* As an array, it has a computed index checked against its length. */
    LLVMTypeRef array = LLVMArrayType2(type, LLVMGetVectorSize(kc_access_type(whole)));
    LLVMValueRef pointer = is_constant
                               ? kc_offset_pointer(ir, kc_access_pointer(whole), kc_int(ir->i64, (int64_t)offset))
                               : LLVMBuildGEP2(ir->builder, array, kc_access_pointer(whole),
                                               (LLVMValueRef[]){kc_int(ir->i64, 0), index}, 2, "");
    LLVMValueRef access = value ? kc_store(ir, value, pointer, alignments & -alignments)
                                : kc_load(ir, type, pointer, alignments & -alignments);
    LLVMSetVolatile(access, LLVMGetVolatile(whole));
    return access;
}

/* The load of the same vector that only shuffles part from the store, or NULL. */
static LLVMValueRef find_reload(LLVMValueRef store) {
    LLVMValueRef before = LLVMGetPreviousInstruction(store);
    while (before && is_shuffling(before))
        before = LLVMGetPreviousInstruction(before);
    bool reloads = before && kc_opcode(before) == LLVMLoad && kc_access_pointer(before) == kc_access_pointer(store);
    return reloads ? before : NULL;
}

static void store_changed_elements(const struct kc_ir *ir, LLVMValueRef store, LLVMValueRef reload) {
    LLVMValueRef vector = LLVMGetOperand(store, 0);
    if (kc_opcode(vector) == LLVMInsertElement && LLVMGetOperand(vector, 0) == reload) {
        access_element(ir, store, LLVMGetOperand(vector, 2), LLVMGetOperand(vector, 1));
        return;
    }
    for (unsigned i = 0; i < LLVMGetVectorSize(LLVMTypeOf(vector)); i++) {
        struct element element = trace(vector, i);
        if (element.value && (element.value != reload || element.index != i))
            access_element(ir, store, kc_int(ir->i64, i), kc_extract_part(ir, element.value, element.index));
    }
}

static void narrow_store(const struct kc_ir *ir, LLVMValueRef store) {
    LLVMValueRef reload = find_reload(store);
    if (reload && !LLVMGetFirstUse(reload)) { /* As in `v.yx = w`, which keeps no element. */
        LLVMInstructionEraseFromParent(reload);
    } else if (reload && is_shuffling(LLVMGetOperand(store, 0))) {
        LLVMPositionBuilderBefore(ir->builder, store);
        store_changed_elements(ir, store, reload);
        erase_with_sources(store);
    }
}

static bool is_loaded_for_one_use(LLVMValueRef vector) {
    return vector && is_plain_vector_access(vector, LLVMLoad) && kc_has_one_use(vector);
}

/* Whether nothing that may write memory lies between a load and a later instruction. */
static bool may_sink(LLVMValueRef load, LLVMValueRef place) {
    for (LLVMValueRef at = LLVMGetNextInstruction(load); at != place; at = LLVMGetNextInstruction(at)) {
        struct kc_signature signature;
        bool is_query = at && kc_called_builtin(at, &signature) && kc_starts_with(signature.name, "get_");
        if (!at || kc_opcode(at) == LLVMStore || LLVMIsAtomic(at) || (kc_opcode(at) == LLVMCall && !is_query))
            return false;
    }
    return true;
}

static void narrow_extract(const struct kc_ir *ir, LLVMValueRef extract) {
    LLVMValueRef vector = LLVMGetOperand(extract, 0);
    LLVMValueRef index = LLVMGetOperand(extract, 1);
    int64_t constant;
    if (kc_constant_value(index, &constant) && (uint64_t)constant < LLVMGetVectorSize(LLVMTypeOf(vector)) &&
        kc_has_one_use(vector)) {
        struct element element = trace(vector, constant);
        vector = element.value;
        index = kc_int(ir->i64, element.index);
    }
    /* A computed index may not be known yet where the vector is loaded. */
    bool is_computed = !LLVMIsAConstantInt(index);
    if (!is_loaded_for_one_use(vector) || (is_computed && !may_sink(vector, extract)))
        return;
    LLVMPositionBuilderBefore(ir->builder, is_computed ? extract : vector);
    LLVMReplaceAllUsesWith(extract, access_element(ir, vector, index, NULL));
    erase_with_sources(extract);
}

static void narrow_swizzle(const struct kc_ir *ir, LLVMValueRef shuffle) {
    LLVMValueRef vector = LLVMGetOperand(shuffle, 0);
    unsigned count = LLVMGetNumMaskElements(shuffle);
    if (!is_loaded_for_one_use(vector) || !LLVMIsUndef(LLVMGetOperand(shuffle, 1)) ||
        count >= LLVMGetVectorSize(LLVMTypeOf(vector)))
        return;
    LLVMPositionBuilderBefore(ir->builder, vector);
    LLVMValueRef picked = LLVMGetPoison(LLVMTypeOf(shuffle));
    for (unsigned i = 0; i < count; i++) {
        struct element element = trace(shuffle, i);
        if (element.value)
            picked = kc_insert_part(ir, picked, i, access_element(ir, vector, kc_int(ir->i64, element.index), NULL));
    }
    LLVMReplaceAllUsesWith(shuffle, picked);
    erase_with_sources(shuffle);
}

/* Each step erases only the instruction in hand and earlier ones. */
void kc_narrow_component_accesses(const struct kc_checker *checker) {
    for (LLVMValueRef instr = kc_spir_first_instruction(checker->kernel), next; instr; instr = next) {
        next = kc_spir_next_instruction(instr);
        if (is_plain_vector_access(instr, LLVMStore))
            narrow_store(checker->ir, instr);
        else if (kc_opcode(instr) == LLVMExtractElement)
            narrow_extract(checker->ir, instr);
        /* It takes a check for each element, and only a race can tell the difference. */
        else if (kc_opcode(instr) == LLVMShuffleVector && kc_checks(checker, KC_CHECK_RACES))
            narrow_swizzle(checker->ir, instr);
    }
}
