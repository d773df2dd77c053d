/* Checks each access against its object, the arrays that it indexes and its alignment. One that is refused is sent to
 * harmless memory rather than branched around, which keeps consecutive lanes one vector access. */
#include "compiler/checks/checker.h"

/* A private variable has its own harmless memory, so that its address stays in the vectorizer's sight: zeros from the
 * next multiple of this, and a sink that much further on. */
enum { PAD_BYTES = 128 };

struct kc_check_site kc_access_site(const struct kc_access *access) {
    bool is_atomic = kc_access_is_atomic(access->instr);
    int64_t size = 0;
    kc_constant_value(access->length, &size);
    struct kc_check_site site = {.size = size, .detail = access->pointee->element_size};
    if (access->writes)
        site.kind = is_atomic ? KC_SITE_ATOMIC_WRITE : KC_SITE_WRITE;
    else
        site.kind = is_atomic ? KC_SITE_ATOMIC_READ : KC_SITE_READ;
    return site;
}

static LLVMValueRef is_below(const struct kc_checker *checker, LLVMValueRef value, LLVMValueRef limit) {
    return LLVMBuildICmp(checker->builder, LLVMIntULT, value, limit, "");
}

/* A whole variable is left to the check of the object. An array of one ends a structure of any length. */
static bool needs_index_check(const struct kc_checker *checker, const struct kc_object *object, LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) != LLVMArrayTypeKind)
        return false;
    if (object && !object->is_argument)
        return kc_size_of(checker->ir, type) != object->size;
    return LLVMGetArrayLength2(type) > 1;
}

static LLVMValueRef check_gep_indices(struct kc_checker *checker, const struct kc_access *access, LLVMValueRef gep,
                                      LLVMValueRef sound) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (int i = 2; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            type = LLVMStructGetTypeAtIndex(type, LLVMConstIntGetZExtValue(index));
            continue;
        }
        if (needs_index_check(checker, access->pointee->object, type)) {
            index = LLVMBuildIntCast2(checker->builder, index, checker->ir->i64, true, "");
            LLVMValueRef length = kc_word(checker, LLVMGetArrayLength2(type));
            LLVMValueRef fits = is_below(checker, index, length);
            kc_require(checker, fits, access->instr,
                       (struct kc_check_site){.kind = access->writes ? KC_SITE_ARRAY_WRITE : KC_SITE_ARRAY_READ},
                       (struct kc_evidence){access->pointee->fields[KC_NUMBER], index, length});
            sound = kc_and(checker, sound, fits);
        }
        type = LLVMGetElementType(type);
    }
    return sound;
}

/* Arithmetic on a pointer to an element may leave the array that it came from, so the walk ends there. */
static LLVMValueRef check_indices(struct kc_checker *checker, const struct kc_access *access) {
    LLVMValueRef sound = kc_int(checker->ir->i1, 1);
    for (LLVMValueRef at = access->pointer;; at = LLVMGetOperand(at, 0)) {
        if (kc_operator_of(at) == LLVMAddrSpaceCast)
            continue;
        if (kc_operator_of(at) != LLVMGetElementPtr || LLVMGetNumOperands(at) < 2)
            return sound;
        sound = check_gep_indices(checker, access, at, sound);
        if (!LLVMIsNull(LLVMGetOperand(at, 1)))
            return sound;
    }
}

static LLVMValueRef lies_within(const struct kc_checker *checker, const struct kc_access *access, enum kc_field field) {
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef size = access->pointee->fields[field];
    LLVMValueRef last = LLVMBuildSub(builder, access->length, kc_word(checker, 1), "");
    LLVMValueRef starts =
        kc_pick(checker, is_below(checker, last, size), LLVMBuildSub(builder, size, last, ""), kc_word(checker, 0));
    return kc_or_not(checker, is_below(checker, access->pointee->fields[KC_OFFSET], starts),
                     LLVMBuildIsNotNull(builder, access->length, ""));
}

static bool is_private(const struct kc_access *access) {
    return access->pointee->object && access->pointee->object->space == KC_SPIR_PRIVATE;
}

/* The CPU takes any address but for atomics and interleaved variables. */
LLVMValueRef kc_check_alignment(struct kc_checker *checker, const struct kc_access *access, LLVMValueRef inside) {
    const struct kc_pointee *pointee = access->pointee;
    if (pointee->alignment >= access->alignment)
        return inside;
    LLVMValueRef aligned =
        LLVMBuildNot(checker->builder, kc_has_bits(checker, pointee->fields[KC_OFFSET], access->alignment - 1), "");
    struct kc_check_site site = {KC_SITE_MISALIGNED, .size = kc_access_site(access).size, .detail = access->alignment};
    kc_require(checker, kc_or_not(checker, aligned, inside), access->instr, site,
               (struct kc_evidence){pointee->fields[KC_NUMBER], pointee->fields[KC_OFFSET], NULL});
    bool is_strict = is_private(access) || kc_spir_space_of(access->pointer) == KC_SPIR_PRIVATE ||
                     kc_access_is_atomic(access->instr);
    return is_strict ? kc_and(checker, inside, aligned) : inside;
}

/* One that is refused only because its object is read-only or write-only does not. */
static LLVMValueRef strays(const struct kc_checker *checker, const struct kc_access *access, LLVMValueRef inside) {
    const LLVMValueRef *fields = access->pointee->fields;
    LLVMValueRef own = fields[access->writes ? KC_WRITABLE : KC_READABLE];
    LLVMValueRef other = fields[access->writes ? KC_READABLE : KC_WRITABLE];
    LLVMValueRef is_permitted = LLVMBuildICmp(checker->builder, LLVMIntUGE, own, other, "");
    return kc_and(checker, LLVMBuildNot(checker->builder, inside, ""), is_permitted);
}

static LLVMValueRef check(struct kc_checker *checker, struct kc_access *access) {
    const LLVMValueRef *fields = access->pointee->fields;
    LLVMValueRef indexed = check_indices(checker, access);
    LLVMValueRef inside = lies_within(checker, access, access->writes ? KC_WRITABLE : KC_READABLE);
    if (kc_checks(checker, KC_CHECK_UNSET))
        access->strays = strays(checker, access, inside);
    struct kc_check_site site = kc_access_site(access);
    if (kc_is_update(access->instr)) {
        inside = kc_and(checker, inside, LLVMBuildIsNotNull(checker->builder, fields[KC_READABLE], ""));
        kc_table_site(checker, access->instr,
                      (struct kc_check_site){KC_SITE_ATOMIC_READ, .size = site.size, .detail = site.detail});
        site.flags = KC_SITE_UPDATES;
    }
    kc_require(checker, kc_or_not(checker, inside, indexed), access->instr, site,
               (struct kc_evidence){fields[KC_NUMBER], fields[KC_OFFSET], access->length});
    return kc_check_alignment(checker, access, kc_and(checker, inside, indexed));
}

static LLVMValueRef at_offset(const struct kc_checker *checker, const struct kc_access *access, LLVMValueRef start,
                              LLVMValueRef offset) {
    return LLVMBuildPointerCast(checker->builder, kc_offset_pointer(checker->ir, start, offset),
                                LLVMTypeOf(access->pointer), "");
}

static void steer_into_padding(const struct kc_checker *checker, struct kc_access *access, uint64_t size) {
    struct kc_object *object = access->pointee->object;
    uint64_t harmless = hk_align_up(object->size, PAD_BYTES) + (access->writes ? PAD_BYTES : 0);
    if (!kc_is_true(access->allowed)) {
        object->padded_size = HK_MAX(object->padded_size, harmless + size);
        object->zero_bytes = HK_MAX(object->zero_bytes, access->writes ? 0 : size);
    }
    LLVMValueRef offset =
        kc_pick(checker, access->allowed, access->pointee->fields[KC_OFFSET], kc_word(checker, harmless));
    LLVMSetOperand(access->instr, access->operand, at_offset(checker, access, object->root, offset));
    if (kc_checks(checker, KC_CHECK_UNSET))
        access->shadow = at_offset(checker, access, object->fields[KC_SHADOW], offset);
}

void kc_find_shadow(const struct kc_checker *checker, struct kc_access *access) {
    const LLVMValueRef *fields = access->pointee->fields;
    size_t member =
        access->writes ? offsetof(struct kc_check_state, shadow_sink) : offsetof(struct kc_check_state, zeros);
    access->shadow = kc_pick(checker, access->allowed, at_offset(checker, access, fields[KC_SHADOW], fields[KC_OFFSET]),
                             kc_load_member(checker, checker->state, member, LLVMTypeOf(access->pointer)));
}

static void steer_into_state(struct kc_checker *checker, struct kc_access *access, uint64_t size) {
    size_t member = access->writes ? offsetof(struct kc_check_state, sink) : offsetof(struct kc_check_state, zeros);
    LLVMValueRef harmless = kc_load_member(checker, checker->state, member, LLVMTypeOf(access->pointer));
    checker->table.largest_access = HK_MAX(checker->table.largest_access, size);
    LLVMSetOperand(access->instr, access->operand, kc_pick(checker, access->allowed, access->pointer, harmless));
    if (kc_checks(checker, KC_CHECK_UNSET))
        kc_find_shadow(checker, access);
}

void kc_check_bounds(struct kc_checker *checker, struct kc_access *access) {
    access->pointer = LLVMGetOperand(access->instr, access->operand);
    access->pointee = kc_pointee_of(checker, access->pointer);
    access->allowed = kc_int(checker->ir->i1, 1);
    LLVMPositionBuilderBefore(checker->builder, access->instr);
    if (access->pointee->is_trusted)
        return;
    access->allowed = check(checker, access);
    if (is_private(access))
        access->pointee->object->alignment = HK_MAX(access->pointee->object->alignment, access->alignment);
    uint64_t size = kc_access_site(access).size ?: 1; /* A string of unknown length still needs its end. */
    if (is_private(access) && (kc_is_true(access->allowed) || (size <= PAD_BYTES && access->alignment <= PAD_BYTES)))
        steer_into_padding(checker, access, size);
    else
        steer_into_state(checker, access, size);
}

/* Returns the alloca that takes the place of `old`. */
static LLVMValueRef enlarge(const struct kc_checker *checker, const struct kc_object *object, LLVMValueRef old) {
    const struct kc_ir *ir = checker->ir;
    LLVMValueRef alloca = kc_new_variable(ir, LLVMArrayType2(ir->i8, HK_MAX(object->size, object->padded_size)));
    LLVMSetAlignment(alloca, object->alignment);
    kc_replace(old, alloca);
    return alloca;
}

static void finish_variable(struct kc_checker *checker, struct kc_object *object) {
    LLVMTypeRef type = LLVMGetAllocatedType(object->root);
    LLVMValueRef zeros = kc_word(checker, hk_align_up(object->size, PAD_BYTES));
    object->alignment = HK_MAX(object->alignment, LLVMGetAlignment(object->root));
    LLVMPositionBuilderBefore(checker->builder, checker->prologue);
    LLVMValueRef data = enlarge(checker, object, object->root);
    /* An undefined index would let LLVM decide its check one way and make the access another. */
    kc_fill(checker, data, type, object->size, 0);
    kc_fill(checker, kc_offset_pointer(checker->ir, data, zeros), type, object->zero_bytes, 0);
    if (!kc_checks(checker, KC_CHECK_UNSET))
        return;
    LLVMValueRef shadow = enlarge(checker, object, object->fields[KC_SHADOW]);
    if (!object->has_lifetime)
        kc_fill(checker, shadow, type, object->size, kc_object_origin(checker, object));
    kc_fill(checker, kc_offset_pointer(checker->ir, shadow, zeros), type, object->zero_bytes, 0);
}

void kc_finish_private_variables(struct kc_checker *checker) {
    for (unsigned i = 0; i < checker->numbered.count; i++) {
        struct kc_object *object = checker->numbered.items[i];
        if (object->space == KC_SPIR_PRIVATE && object->fields[KC_NUMBER])
            finish_variable(checker, object);
    }
}
