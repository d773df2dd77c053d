/* Follows values that were never set, in the manner of Stepanov and Serebryany, "MemorySanitizer" (2015), but with the
 * origin in the shadow itself. In memory a shadow has a byte for each byte. In registers it has 32 bits for each
 * element, and the larger of two stands for both, so that it still names a true origin. NULL is a shadow of zeros. */
#include "compiler/checks/checker.h"

enum { SHADOW_BITS = 32, MAX_CHECKED_COPY_BYTES = 1024 };

struct tracker {
    struct kc_checker *checker;
    const struct kc_ir *ir;
    struct kc_map suspects, shadows;
};

static unsigned element_bits(const struct kc_ir *ir, LLVMTypeRef type) {
    return LLVMSizeOfTypeInBits(ir->layout,
                                LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type);
}

/* An aggregate that is loaded or stored whole counts as set, since it may have padding. */
static bool has_memory_shadow(const struct kc_ir *ir, LLVMTypeRef type) {
    unsigned bits = kc_is_aggregate(type) ? 0 : element_bits(ir, type);
    return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

/* What these give comes from another work-item, whatever the caller's own argument. */
static bool passes_on(LLVMValueRef user) {
    const char *name = kc_callee_name(user);
    return LLVMGetTypeKind(LLVMTypeOf(user)) != LLVMVoidTypeKind && !kc_access_pointer(user) &&
           !(strstr(name, "_group_") && (strstr(name, "broadcast") || strstr(name, "shuffle")));
}

static bool may_give_unset(const struct kc_checker *checker, LLVMValueRef instr) {
    struct kc_signature signature;
    if (kc_access_pointer(instr))
        return kc_opcode(instr) != LLVMStore && has_memory_shadow(checker->ir, kc_access_type(instr));
    if (kc_is_image_access(instr, &signature))
        return LLVMTypeOf(instr) != checker->ir->none;
    return kc_opcode(instr) == LLVMFreeze && kc_variable_of(checker, instr);
}

struct kc_map kc_find_suspects(struct kc_checker *checker, const struct kc_list *instrs) {
    struct kc_map suspects = {};
    struct kc_list work = {};
    for (unsigned i = 0; i < instrs->count; i++)
        if (may_give_unset(checker, instrs->items[i]))
            kc_list_add(checker->job, &work, instrs->items[i]);
    while (work.count) {
        LLVMValueRef value = work.items[--work.count];
        if (!kc_map_add(checker->job, &suspects, value, value))
            continue;
        KC_EACH_USE (use, value)
            if (passes_on(LLVMGetUser(use)))
                kc_list_add(checker->job, &work, LLVMGetUser(use));
    }
    return suspects;
}

static LLVMTypeRef shadow_type(const struct tracker *tracker, LLVMTypeRef type) {
    return kc_type_like(type, tracker->ir->i32);
}

static LLVMValueRef or_zeros(const struct tracker *tracker, LLVMValueRef shadow, LLVMValueRef value) {
    return shadow ? shadow : LLVMConstNull(shadow_type(tracker, LLVMTypeOf(value)));
}

static LLVMValueRef join(const struct tracker *tracker, LLVMValueRef a, LLVMValueRef b) {
    if (!a || !b || a == b)
        return a ? a : b;
    return kc_call_intrinsic(tracker->ir, "llvm.umax", (LLVMValueRef[]){a, b}, 2);
}

static LLVMValueRef collapse(const struct tracker *tracker, LLVMValueRef shadow) {
    LLVMValueRef all = NULL;
    for (unsigned part = 0; shadow && part < kc_part_count(LLVMTypeOf(shadow)); part++)
        all = join(tracker, all, kc_extract_part(tracker->ir, shadow, part));
    return all;
}

/* Where the numbers of elements differ, each result may depend on all. */
static LLVMValueRef reshape(const struct tracker *tracker, LLVMValueRef shadow, LLVMTypeRef type) {
    if (!shadow || LLVMTypeOf(shadow) == type)
        return shadow;
    LLVMValueRef all = collapse(tracker, shadow);
    LLVMValueRef whole = LLVMGetPoison(type);
    for (unsigned part = 0; part < kc_part_count(type); part++)
        whole = kc_insert_part(tracker->ir, whole, part, all);
    return whole;
}

static LLVMTypeRef memory_type(const struct tracker *tracker, LLVMTypeRef type) {
    return kc_type_like(type, LLVMIntTypeInContext(tracker->ir->context, element_bits(tracker->ir, type)));
}

static LLVMValueRef to_memory(const struct tracker *tracker, LLVMValueRef shadow, LLVMTypeRef type) {
    LLVMBuilderRef builder = tracker->ir->builder;
    LLVMValueRef bytes = LLVMBuildIntCast2(builder, shadow, memory_type(tracker, type), false, "");
    if (element_bits(tracker->ir, type) <= SHADOW_BITS)
        return bytes;
    return LLVMBuildOr(builder, bytes, LLVMBuildShl(builder, bytes, kc_int(LLVMTypeOf(bytes), SHADOW_BITS), ""), "");
}

static LLVMValueRef from_memory(const struct tracker *tracker, LLVMValueRef bytes) {
    LLVMBuilderRef builder = tracker->ir->builder;
    LLVMTypeRef type = shadow_type(tracker, LLVMTypeOf(bytes));
    unsigned bits = element_bits(tracker->ir, LLVMTypeOf(bytes));
    LLVMValueRef shadow = LLVMBuildIntCast2(builder, bytes, type, false, "");
    for (unsigned filled = bits; filled < SHADOW_BITS; filled *= 2)
        shadow = LLVMBuildOr(builder, shadow, LLVMBuildShl(builder, shadow, kc_int(type, filled), ""), "");
    if (bits <= SHADOW_BITS)
        return shadow;
    LLVMValueRef high = LLVMBuildLShr(builder, bytes, kc_int(LLVMTypeOf(bytes), SHADOW_BITS), "");
    return join(tracker, shadow, LLVMBuildTrunc(builder, high, type, ""));
}

static LLVMValueRef shadow_of_origin(const struct tracker *tracker, struct kc_object *object, LLVMTypeRef type) {
    return kc_int(shadow_type(tracker, type),
                  kc_object_origin(tracker->checker, object) * (int64_t)(UINT32_MAX / 0xff));
}

static unsigned shadow_alignment(const struct kc_access *access, uint64_t offset) {
    uint64_t alignments = access->alignment | offset | sizeof(uint64_t);
    return alignments & -alignments;
}

/* Global memory outlives the kernel's origins, so its shadow has all bits set, and gets a buffer's origin here. */
static LLVMValueRef load_shadow(const struct tracker *tracker, const struct kc_access *access, uint64_t offset,
                                LLVMTypeRef type) {
    const struct kc_ir *ir = tracker->ir;
    struct kc_object *object = access->pointee->object;
    if (!access->shadow || (object && !object->is_argument && object->space == KC_SPIR_CONSTANT))
        return NULL;
    LLVMValueRef address = kc_offset_pointer(ir, access->shadow, kc_word(tracker->checker, offset));
    LLVMValueRef shadow =
        from_memory(tracker, kc_load(ir, memory_type(tracker, type), address, shadow_alignment(access, offset)));
    bool is_buffer = object && object->is_argument && object->space != KC_SPIR_LOCAL;
    return is_buffer ? LLVMBuildAnd(ir->builder, shadow, shadow_of_origin(tracker, object, type), "") : shadow;
}

static LLVMValueRef shadow_of(struct tracker *tracker, LLVMValueRef value);

static LLVMValueRef shadow_of_phi(struct tracker *tracker, LLVMValueRef phi) {
    LLVMPositionBuilderBefore(tracker->ir->builder, phi);
    LLVMValueRef shadow = LLVMBuildPhi(tracker->ir->builder, shadow_type(tracker, LLVMTypeOf(phi)), "");
    kc_map_put(tracker->ir->job, &tracker->shadows, phi, shadow);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef incoming = or_zeros(tracker, shadow_of(tracker, LLVMGetIncomingValue(phi, i)), phi);
        LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);
        LLVMAddIncoming(shadow, &incoming, &block, 1);
    }
    return shadow;
}

/* The same operation on shadows, for one that only moves elements. */
static LLVMValueRef move_elements(const struct tracker *tracker, LLVMValueRef instr, const LLVMValueRef *shadows) {
    LLVMBuilderRef builder = tracker->ir->builder;
    LLVMValueRef first = or_zeros(tracker, shadows[0], LLVMGetOperand(instr, 0));
    if (kc_opcode(instr) == LLVMExtractElement)
        return join(tracker, LLVMBuildExtractElement(builder, first, LLVMGetOperand(instr, 1), ""), shadows[1]);
    LLVMValueRef second = or_zeros(tracker, shadows[1], LLVMGetOperand(instr, 1));
    if (kc_opcode(instr) == LLVMInsertElement)
        return LLVMBuildInsertElement(builder, first, second, LLVMGetOperand(instr, 2), "");
    LLVMValueRef shadow = LLVMConstNull(shadow_type(tracker, LLVMTypeOf(instr)));
    int count = (int)LLVMGetVectorSize(LLVMTypeOf(first));
    for (unsigned i = 0; i < LLVMGetNumMaskElements(instr); i++) {
        int pick = LLVMGetMaskValue(instr, i);
        if (pick >= 0 && shadows[pick / count])
            shadow = kc_insert_part(tracker->ir, shadow, i,
                                    kc_extract_part(tracker->ir, shadows[pick / count], pick % count));
    }
    return shadow;
}

static LLVMValueRef recast(const struct tracker *tracker, LLVMValueRef instr, LLVMValueRef shadow) {
    LLVMTypeRef from = LLVMTypeOf(LLVMGetOperand(instr, 0));
    LLVMTypeRef to = LLVMTypeOf(instr);
    if (!shadow || !has_memory_shadow(tracker->ir, from) || !has_memory_shadow(tracker->ir, to))
        return reshape(tracker, shadow, shadow_type(tracker, to));
    return from_memory(tracker, LLVMBuildTruncOrBitCast(tracker->ir->builder, to_memory(tracker, shadow, from),
                                                        memory_type(tracker, to), ""));
}

/* Masking and shifting pick bytes out of a word that is set only in part. NULL if this is no such operation. */
static LLVMValueRef pick_bytes(const struct tracker *tracker, LLVMValueRef instr, LLVMValueRef shadow) {
    const struct kc_ir *ir = tracker->ir;
    int64_t constant;
    if (!shadow || LLVMTypeOf(instr) != ir->i32 || !kc_constant_value(LLVMGetOperand(instr, 1), &constant))
        return NULL;
    if (kc_opcode(instr) != LLVMAnd)
        return constant % 8 || (uint64_t)constant >= SHADOW_BITS
                   ? NULL
                   : LLVMBuildBinOp(ir->builder, kc_opcode(instr) == LLVMShl ? LLVMShl : LLVMLShr, shadow,
                                    kc_int(ir->i32, constant), "");
    int64_t kept = 0;
    for (int64_t byte = 0xff; byte <= UINT32_MAX; byte <<= 8)
        kept |= constant & byte ? byte : 0;
    return LLVMBuildAnd(ir->builder, shadow, kc_int(ir->i32, kept), "");
}

/* A side that is set and 0 decides `and`, as in `(i < n) & (a[i] > 0)`. */
static LLVMValueRef shadow_of_and(const struct tracker *tracker, LLVMValueRef instr, const LLVMValueRef *shadows) {
    if (shadows[0] && shadows[1])
        return join(tracker, shadows[0], shadows[1]);
    LLVMValueRef clears = LLVMBuildIsNull(tracker->ir->builder, LLVMGetOperand(instr, shadows[0] != NULL), "");
    LLVMValueRef shadow = or_zeros(tracker, shadows[shadows[0] == NULL], instr);
    return kc_pick(tracker->checker, clears, LLVMConstNull(LLVMTypeOf(shadow)), shadow);
}

static LLVMValueRef shadow_of_select(const struct tracker *tracker, LLVMValueRef instr, const LLVMValueRef *shadows) {
    LLVMValueRef chosen =
        LLVMBuildSelect(tracker->ir->builder, LLVMGetOperand(instr, 0), or_zeros(tracker, shadows[1], instr),
                        or_zeros(tracker, shadows[2], instr), "");
    return join(tracker, chosen, reshape(tracker, shadows[0], LLVMTypeOf(chosen)));
}

static LLVMValueRef shadow_of_operation(const struct tracker *tracker, LLVMValueRef instr,
                                        const LLVMValueRef *shadows) {
    LLVMOpcode opcode = kc_opcode(instr);
    if (opcode == LLVMExtractElement || opcode == LLVMInsertElement || opcode == LLVMShuffleVector)
        return move_elements(tracker, instr, shadows);
    if (opcode == LLVMBitCast || opcode == LLVMTrunc)
        return recast(tracker, instr, shadows[0]);
    if (opcode == LLVMSelect)
        return shadow_of_select(tracker, instr, shadows);
    bool may_pick = opcode == LLVMAnd || opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr;
    LLVMValueRef shadow = may_pick ? pick_bytes(tracker, instr, shadows[0]) : NULL;
    if (shadow)
        return shadow;
    if (opcode == LLVMAnd)
        return shadow_of_and(tracker, instr, shadows);
    for (int i = 0; i < LLVMGetNumOperands(instr); i++)
        shadow = join(tracker, shadow, reshape(tracker, shadows[i], shadow_type(tracker, LLVMTypeOf(instr))));
    return shadow;
}

static LLVMValueRef derive(struct tracker *tracker, LLVMValueRef instr) {
    struct kc_object *variable = kc_variable_of(tracker->checker, instr);
    if (variable)
        return shadow_of_origin(tracker, variable, LLVMTypeOf(instr));
    if (kc_opcode(instr) == LLVMPHI)
        return shadow_of_phi(tracker, instr);
    if (kc_access_pointer(instr)) {
        LLVMPositionBuilderBefore(tracker->ir->builder, instr);
        return load_shadow(tracker, kc_map_get(&tracker->checker->uses, instr), 0, kc_access_type(instr));
    }
    const struct kc_access *pixel = kc_map_get(&tracker->checker->pixels, instr);
    if (pixel) { /* Its first byte stands for all its channels. */
        LLVMPositionBuilderBefore(tracker->ir->builder, instr);
        return reshape(tracker, load_shadow(tracker, pixel, 0, tracker->ir->i8),
                       shadow_type(tracker, LLVMTypeOf(instr)));
    }
    LLVMValueRef *shadows = KC_NEW(tracker->ir->job, LLVMValueRef, LLVMGetNumOperands(instr));
    for (int i = 0; i < LLVMGetNumOperands(instr); i++)
        shadows[i] = shadow_of(tracker, LLVMGetOperand(instr, i));
    LLVMPositionBuilderBefore(tracker->ir->builder, instr);
    return shadow_of_operation(tracker, instr, shadows);
}

/* Moves the builder. */
static LLVMValueRef shadow_of(struct tracker *tracker, LLVMValueRef value) {
    if (!kc_map_get(&tracker->suspects, value))
        return NULL;
    LLVMValueRef shadow = kc_map_get(&tracker->shadows, value);
    if (!shadow) {
        shadow = or_zeros(tracker, derive(tracker, value), value);
        kc_map_put(tracker->ir->job, &tracker->shadows, value, shadow);
    }
    return LLVMIsNull(shadow) ? NULL : shadow;
}

static void require_set(const struct tracker *tracker, LLVMValueRef shadow, LLVMValueRef instr, enum kc_site_kind kind,
                        LLVMValueRef object) {
    shadow = collapse(tracker, shadow);
    if (shadow)
        kc_require(tracker->checker, LLVMBuildIsNull(tracker->ir->builder, shadow, ""), instr,
                   (struct kc_check_site){.kind = kind}, (struct kc_evidence){object, shadow, NULL});
}

static void check_use(struct tracker *tracker, LLVMValueRef instr, LLVMValueRef value, enum kc_site_kind kind) {
    LLVMValueRef shadow = shadow_of(tracker, value);
    LLVMPositionBuilderBefore(tracker->ir->builder, instr);
    require_set(tracker, shadow, instr, kind, NULL);
}

static LLVMValueRef is_global(const struct tracker *tracker, const struct kc_access *access) {
    const struct kc_object *object = access->pointee->object;
    enum kc_spir_space space = object ? object->space : kc_spir_space_of(access->pointer);
    if (space == KC_SPIR_GENERIC)
        return kc_has_bits(tracker->checker, access->pointee->fields[KC_FLAGS], KC_OBJECT_GLOBAL);
    return kc_int(tracker->ir->i1, space == KC_SPIR_GLOBAL || space == KC_SPIR_CONSTANT);
}

static void store_shadow(struct tracker *tracker, const struct kc_access *access) {
    const struct kc_ir *ir = tracker->ir;
    LLVMValueRef instr = access->instr;
    LLVMOpcode opcode = kc_opcode(instr);
    LLVMValueRef value = LLVMGetOperand(instr, opcode == LLVMStore ? 0 : LLVMGetNumOperands(instr) - 1);
    if (!has_memory_shadow(ir, LLVMTypeOf(value))) {
        LLVMPositionBuilderBefore(ir->builder, instr);
        LLVMBuildMemSet(ir->builder, access->shadow, kc_int(ir->i8, 0), access->length, shadow_alignment(access, 0));
        return;
    }
    LLVMValueRef old = shadow_of(tracker, instr);
    LLVMValueRef shadow = shadow_of(tracker, value);
    LLVMPositionBuilderBefore(ir->builder, instr);
    if (opcode != LLVMAtomicRMW || LLVMGetAtomicRMWBinOp(instr) != LLVMAtomicRMWBinOpXchg)
        shadow = join(tracker, shadow, old);
    shadow = or_zeros(tracker, shadow, value);
    /* What is reported counts as set from then on, or each later use would be reported too. */
    LLVMValueRef global = is_global(tracker, access);
    LLVMValueRef zeros = LLVMConstNull(LLVMTypeOf(shadow));
    LLVMValueRef reported = kc_pick(tracker->checker, global, shadow, zeros);
    require_set(tracker, LLVMIsNull(reported) ? NULL : reported, instr, KC_SITE_UNSET_STORED,
                access->pointee->fields[KC_NUMBER]);
    kc_store(ir, to_memory(tracker, kc_pick(tracker->checker, global, zeros, shadow), LLVMTypeOf(value)),
             access->shadow, shadow_alignment(access, 0));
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
static LLVMValueRef shadow_of_members(const struct tracker *tracker, const struct kc_access *source, uint64_t offset,
                                      LLVMTypeRef type) {
    const struct kc_ir *ir = tracker->ir;
    if (has_memory_shadow(ir, type))
        return collapse(tracker, load_shadow(tracker, source, offset, type));
    LLVMValueRef shadow = NULL;
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind && LLVMGetElementType(type) != ir->i8) {
        LLVMTypeRef element = LLVMGetElementType(type);
        for (uint64_t i = 0; i < LLVMGetArrayLength2(type); i++)
            shadow = join(tracker, shadow,
                          shadow_of_members(tracker, source, offset + (i * kc_size_of(ir, element)), element));
    } else if (LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMGetStructName(type) &&
               !kc_starts_with(LLVMGetStructName(type), "union.")) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            shadow = join(tracker, shadow,
                          shadow_of_members(tracker, source, offset + LLVMOffsetOfElement(ir->layout, type, i),
                                            LLVMStructGetTypeAtIndex(type, i)));
    }
    return shadow;
}

static void check_copied_members(const struct tracker *tracker, const struct kc_access accesses[2]) {
    uint32_t size = kc_access_site(&accesses[0]).size;
    for (int side = 0; side < 2 && size && size <= MAX_CHECKED_COPY_BYTES; side++) {
        LLVMTypeRef type = pointed_type(accesses[side].pointer);
        if (!type || kc_size_of(tracker->ir, type) != size)
            continue;
        require_set(tracker, shadow_of_members(tracker, &accesses[1], 0, type), accesses[0].instr, KC_SITE_UNSET_STORED,
                    accesses[0].pointee->fields[KC_NUMBER]);
        return;
    }
}

static void copy_shadow(const struct tracker *tracker, const struct kc_access accesses[2]) {
    const struct kc_ir *ir = tracker->ir;
    const struct kc_access *to = &accesses[0];
    const struct kc_access *from = &accesses[1];
    LLVMPositionBuilderBefore(ir->builder, to->instr);
    LLVMValueRef length = LLVMGetOperand(to->instr, 2);
    bool to_global = kc_is_true(is_global(tracker, to));
    if (from->shadow && to_global)
        check_copied_members(tracker, accesses);
    if (from->shadow && !to_global)
        (kc_calls(to->instr, "llvm.memmove") ? LLVMBuildMemMove : LLVMBuildMemCpy)(
            ir->builder, to->shadow, shadow_alignment(to, 0), from->shadow, shadow_alignment(from, 0), length);
    else
        LLVMBuildMemSet(ir->builder, to->shadow, kc_int(ir->i8, 0), length, shadow_alignment(to, 0));
}

static void check_accesses(struct tracker *tracker, const struct kc_access accesses[2]) {
    for (int i = 0; i < 2 && accesses[i].instr; i++)
        check_use(tracker, accesses[i].instr, accesses[i].pointer, KC_SITE_UNSET_ADDRESS);
    if (!accesses[0].writes || !accesses[0].shadow)
        return;
    if (kc_access_pointer(accesses[0].instr))
        store_shadow(tracker, &accesses[0]);
    else
        copy_shadow(tracker, accesses);
}

static void restart_lifetime(const struct tracker *tracker, LLVMValueRef start) {
    LLVMValueRef alloca = LLVMGetOperand(start, 0);
    struct kc_object *object = kc_map_get(&tracker->checker->objects, alloca);
    if (!object)
        return;
    object->has_lifetime = true;
    LLVMPositionBuilderBefore(tracker->ir->builder, start);
    kc_fill(tracker->checker, object->fields[KC_SHADOW], LLVMGetAllocatedType(alloca), object->size,
            kc_object_origin(tracker->checker, object));
}

static void check_image_call(struct tracker *tracker, LLVMValueRef call, bool writes) {
    unsigned last = LLVMGetNumArgOperands(call) - 1;
    LLVMValueRef coordinates = shadow_of(tracker, LLVMGetOperand(call, last - writes));
    LLVMPositionBuilderBefore(tracker->ir->builder, call);
    /* The fourth coordinate is ignored. */
    for (unsigned i = 0; coordinates && i < HK_MIN(kc_part_count(LLVMTypeOf(coordinates)), 3); i++)
        require_set(tracker, kc_extract_part(tracker->ir, coordinates, i), call, KC_SITE_UNSET_ADDRESS, NULL);
    if (!writes)
        return;
    /* Which further channels are stored depends on the format. */
    LLVMValueRef color = shadow_of(tracker, LLVMGetOperand(call, last));
    LLVMPositionBuilderBefore(tracker->ir->builder, call);
    require_set(tracker, color ? kc_extract_part(tracker->ir, color, 0) : NULL, call, KC_SITE_UNSET_STORED, NULL);
}

void kc_check_unset_values(struct kc_checker *checker, const struct kc_list *instrs, struct kc_map suspects) {
    struct tracker tracker = {checker, checker->ir, .suspects = suspects};
    for (unsigned i = 0; i < instrs->count; i++) {
        LLVMValueRef instr = instrs->items[i];
        const struct kc_access *accesses = kc_map_get(&checker->uses, instr);
        struct kc_signature signature;
        if (accesses)
            check_accesses(&tracker, accesses);
        else if (kc_opcode(instr) == LLVMSwitch || (kc_opcode(instr) == LLVMBr && LLVMIsConditional(instr)))
            check_use(&tracker, instr, LLVMGetOperand(instr, 0), KC_SITE_UNSET_BRANCH);
        else if (kc_calls(instr, "llvm.lifetime.start"))
            restart_lifetime(&tracker, instr);
        else if (kc_is_image_access(instr, &signature))
            check_image_call(&tracker, instr, signature.name[0] == 'w');
    }
}
