/* Reports a value that was never set where it matters, and keeps the shadows of memory up to date. */
#include "compiler/checks/shadows.h"

enum { MAX_CHECKED_COPY_BYTES = 1024 };

static void require_set(struct kc_checker *checker, LLVMValueRef shadow, LLVMValueRef instr, enum kc_site_kind kind,
                        LLVMValueRef object) {
    shadow = kc_shadow_collapse(checker, shadow);
    if (shadow)
        kc_require(checker, LLVMBuildIsNull(checker->builder, shadow, ""), instr, (struct kc_check_site){.kind = kind},
                   (struct kc_evidence){object, shadow, NULL});
}

static void check_use(struct kc_checker *checker, LLVMValueRef instr, LLVMValueRef value, enum kc_site_kind kind) {
    LLVMValueRef shadow = kc_shadow_of(checker, value);
    LLVMPositionBuilderBefore(checker->builder, instr);
    require_set(checker, shadow, instr, kind, NULL);
}

static LLVMValueRef is_global(struct kc_checker *checker, const struct kc_access *access) {
    const struct kc_object *object = access->pointee->object;
    enum kc_spir_space space = object ? object->space : kc_spir_space_of(access->pointer);
    if (space == KC_SPIR_GENERIC)
        return kc_has_bits(checker, access->pointee->fields[KC_FLAGS], KC_OBJECT_GLOBAL);
    return kc_int(checker->ir->i1, space == KC_SPIR_GLOBAL || space == KC_SPIR_CONSTANT);
}

static void store_shadow(struct kc_checker *checker, const struct kc_access *access) {
    const struct kc_ir *ir = checker->ir;
    LLVMValueRef instr = access->instr;
    LLVMOpcode opcode = kc_opcode(instr);
    LLVMValueRef value = LLVMGetOperand(instr, opcode == LLVMStore ? 0 : LLVMGetNumOperands(instr) - 1);
    if (!kc_has_memory_shadow(ir, LLVMTypeOf(value))) {
        LLVMPositionBuilderBefore(ir->builder, instr);
        LLVMBuildMemSet(ir->builder, access->shadow, kc_int(ir->i8, 0), access->length, kc_shadow_alignment(access, 0));
        return;
    }
    LLVMValueRef old = kc_shadow_of(checker, instr);
    LLVMValueRef shadow = kc_shadow_of(checker, value);
    LLVMPositionBuilderBefore(ir->builder, instr);
    if (opcode != LLVMAtomicRMW || LLVMGetAtomicRMWBinOp(instr) != LLVMAtomicRMWBinOpXchg)
        shadow = kc_shadow_join(checker, shadow, old);
    shadow = kc_shadow_or_zeros(checker, shadow, value);
    /* What is reported counts as set from then on, or each later use would be reported too. */
    LLVMValueRef global = is_global(checker, access);
    LLVMValueRef zeros = LLVMConstNull(LLVMTypeOf(shadow));
    LLVMValueRef reported = kc_pick(checker, global, shadow, zeros);
    require_set(checker, LLVMIsNull(reported) ? NULL : reported, instr, KC_SITE_UNSET_STORED,
                access->pointee->fields[KC_NUMBER]);
    kc_store(ir, kc_shadow_to_memory(checker, kc_pick(checker, global, zeros, shadow), LLVMTypeOf(value)),
             access->shadow, kc_shadow_alignment(access, 0));
}

/* The type that the source gave to what a pointer leads to, or NULL. */
static LLVMTypeRef pointed_type(LLVMValueRef pointer) {
    while (kc_operator_of(pointer) == LLVMAddrSpaceCast)
        pointer = LLVMGetOperand(pointer, 0);
    if (kc_opcode(pointer) == LLVMAlloca)
        return LLVMGetAllocatedType(pointer);
    if (kc_operator_of(pointer) != LLVMGetElementPtr)
        return LLVMIsAGlobalVariable(pointer) ? LLVMGlobalGetValueType(pointer) : NULL;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(pointer);
    for (int i = 2; i < LLVMGetNumOperands(pointer); i++)
        type = LLVMGetTypeKind(type) == LLVMStructTypeKind
                   ? LLVMStructGetTypeAtIndex(type, LLVMConstIntGetZExtValue(LLVMGetOperand(pointer, i)))
                   : LLVMGetElementType(type);
    return type;
}

/* Clang writes padding as an array of bytes, and a union as its largest member. */
static LLVMValueRef shadow_of_members(struct kc_checker *checker, const struct kc_access *source, uint64_t offset,
                                      LLVMTypeRef type) {
    const struct kc_ir *ir = checker->ir;
    if (kc_has_memory_shadow(ir, type))
        return kc_shadow_collapse(checker, kc_shadow_load(checker, source, offset, type));
    LLVMValueRef shadow = NULL;
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind && LLVMGetElementType(type) != ir->i8) {
        LLVMTypeRef element = LLVMGetElementType(type);
        for (uint64_t i = 0; i < LLVMGetArrayLength2(type); i++)
            shadow = kc_shadow_join(
                checker, shadow, shadow_of_members(checker, source, offset + (i * kc_size_of(ir, element)), element));
    } else if (LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMGetStructName(type) &&
               !kc_starts_with(LLVMGetStructName(type), "union.")) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            shadow =
                kc_shadow_join(checker, shadow,
                               shadow_of_members(checker, source, offset + LLVMOffsetOfElement(ir->layout, type, i),
                                                 LLVMStructGetTypeAtIndex(type, i)));
    }
    return shadow;
}

static void check_copied_members(struct kc_checker *checker, const struct kc_access accesses[2],
                                 LLVMValueRef to_global) {
    uint32_t size = kc_access_site(&accesses[0]).size;
    for (int side = 0; side < 2 && size && size <= MAX_CHECKED_COPY_BYTES; side++) {
        LLVMTypeRef type = pointed_type(accesses[side].pointer);
        if (!type || kc_size_of(checker->ir, type) != size)
            continue;
        LLVMValueRef shadow = shadow_of_members(checker, &accesses[1], 0, type);
        if (shadow)
            require_set(checker, kc_pick(checker, to_global, shadow, LLVMConstNull(LLVMTypeOf(shadow))),
                        accesses[0].instr, KC_SITE_UNSET_STORED, accesses[0].pointee->fields[KC_NUMBER]);
        return;
    }
}

/* Global memory is checked, and then counts as set. For a generic pointer only the run can tell which it is. */
static void copy_shadow(struct kc_checker *checker, const struct kc_access accesses[2]) {
    const struct kc_ir *ir = checker->ir;
    const struct kc_access *to = &accesses[0];
    const struct kc_access *from = &accesses[1];
    LLVMPositionBuilderBefore(ir->builder, to->instr);
    LLVMValueRef length = LLVMGetOperand(to->instr, 2);
    LLVMValueRef nothing = LLVMConstNull(LLVMTypeOf(length));
    LLVMValueRef becomes_set = from->shadow ? is_global(checker, to) : kc_int(ir->i1, 1);
    if (from->shadow && !LLVMIsNull(becomes_set))
        check_copied_members(checker, accesses, becomes_set);
    if (!kc_is_true(becomes_set))
        (kc_calls(to->instr, "llvm.memmove") ? LLVMBuildMemMove : LLVMBuildMemCpy)(
            ir->builder, to->shadow, kc_shadow_alignment(to, 0), from->shadow, kc_shadow_alignment(from, 0),
            kc_pick(checker, becomes_set, nothing, length));
    if (!LLVMIsNull(becomes_set))
        LLVMBuildMemSet(ir->builder, to->shadow, kc_int(ir->i8, 0), kc_pick(checker, becomes_set, length, nothing),
                        kc_shadow_alignment(to, 0));
}

static void check_accesses(struct kc_checker *checker, const struct kc_access accesses[2]) {
    for (int i = 0; i < 2 && accesses[i].instr; i++)
        check_use(checker, accesses[i].instr, accesses[i].pointer, KC_SITE_UNSET_ADDRESS);
    if (!accesses[0].writes || !accesses[0].shadow)
        return;
    if (kc_access_pointer(accesses[0].instr))
        store_shadow(checker, &accesses[0]);
    else
        copy_shadow(checker, accesses);
}

static void restart_lifetime(struct kc_checker *checker, LLVMValueRef start) {
    LLVMValueRef alloca = LLVMGetOperand(start, 0);
    struct kc_object *object = kc_map_get(&checker->objects, alloca);
    if (!object)
        return;
    object->has_lifetime = true;
    LLVMPositionBuilderBefore(checker->builder, start);
    kc_fill(checker, object->fields[KC_SHADOW], LLVMGetAllocatedType(alloca), object->size,
            kc_object_origin(checker, object));
}

static void check_image_call(struct kc_checker *checker, LLVMValueRef call) {
    bool writes = LLVMTypeOf(call) == checker->ir->none;
    unsigned last = LLVMGetNumArgOperands(call) - 1;
    LLVMValueRef coordinates = kc_shadow_of(checker, LLVMGetOperand(call, last - writes));
    LLVMPositionBuilderBefore(checker->builder, call);
    /* The fourth coordinate is ignored. */
    for (unsigned i = 0; coordinates && i < HK_MIN(kc_part_count(LLVMTypeOf(coordinates)), 3); i++)
        require_set(checker, kc_extract_part(checker->ir, coordinates, i), call, KC_SITE_UNSET_ADDRESS, NULL);
    if (!writes)
        return;

    LLVMValueRef color = kc_shadow_of(checker, LLVMGetOperand(call, last));
    LLVMPositionBuilderBefore(checker->builder, call);
    if (color && !kc_is_block_access(call)) /* Which further channels are stored depends on the format. */
        color = kc_extract_part(checker->ir, color, 0);
    require_set(checker, color, call, KC_SITE_UNSET_STORED, NULL);
}

void kc_check_unset_values(struct kc_checker *checker, const struct kc_list *instrs) {
    for (unsigned i = 0; i < instrs->count; i++) {
        LLVMValueRef instr = instrs->items[i];
        const struct kc_access *accesses = kc_map_get(&checker->uses, instr);
        struct kc_signature signature;
        if (accesses)
            check_accesses(checker, accesses);
        else if (kc_opcode(instr) == LLVMSwitch || (kc_opcode(instr) == LLVMBr && LLVMIsConditional(instr)))
            check_use(checker, instr, LLVMGetOperand(instr, 0), KC_SITE_UNSET_BRANCH);
        else if (kc_calls(instr, "llvm.lifetime.start"))
            restart_lifetime(checker, instr);
        else if (kc_is_image_access(instr, &signature) || kc_is_block_access(instr))
            check_image_call(checker, instr);
    }
}
