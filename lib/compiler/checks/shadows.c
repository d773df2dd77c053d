/* Computes each value's shadow beside it. */
#include "compiler/checks/shadows.h"

enum { SHADOW_BITS = 32 };

static unsigned element_bits(const struct kc_ir *ir, LLVMTypeRef type) {
    return LLVMSizeOfTypeInBits(ir->layout,
                                LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type);
}

bool kc_has_memory_shadow(const struct kc_ir *ir, LLVMTypeRef type) {
    unsigned bits = kc_is_aggregate(type) ? 0 : element_bits(ir, type);
    return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

static bool may_give_unset(const struct kc_checker *checker, LLVMValueRef instr) {
    struct kc_signature signature;
    if (kc_access_pointer(instr))
        return kc_opcode(instr) != LLVMStore && kc_has_memory_shadow(checker->ir, kc_access_type(instr));
    if (kc_is_image_access(instr, &signature) || kc_is_block_access(instr))
        return LLVMTypeOf(instr) != checker->ir->none;
    return kc_opcode(instr) == LLVMFreeze && kc_variable_of(checker, instr);
}

void kc_find_suspects(struct kc_checker *checker, const struct kc_list *instrs) {
    struct kc_list work = {};
    for (unsigned i = 0; i < instrs->count; i++)
        if (may_give_unset(checker, instrs->items[i]))
            kc_list_add(checker->job, &work, instrs->items[i]);
    while (work.count) {
        LLVMValueRef value = work.items[--work.count];
        if (!kc_map_add(checker->job, &checker->suspects, value, value))
            continue;
        KC_EACH_USE (use, value)
            if (LLVMTypeOf(LLVMGetUser(use)) != checker->ir->none && !kc_access_pointer(LLVMGetUser(use)))
                kc_list_add(checker->job, &work, LLVMGetUser(use));
    }
}

LLVMTypeRef kc_shadow_type(const struct kc_checker *checker, LLVMTypeRef type) {
    return kc_type_like(type, checker->ir->i32);
}

LLVMValueRef kc_shadow_or_zeros(const struct kc_checker *checker, LLVMValueRef shadow, LLVMValueRef value) {
    return shadow ? shadow : LLVMConstNull(kc_shadow_type(checker, LLVMTypeOf(value)));
}

LLVMValueRef kc_shadow_join(const struct kc_checker *checker, LLVMValueRef a, LLVMValueRef b) {
    if (!a || !b || a == b)
        return a ? a : b;
    return kc_call_intrinsic(checker->ir, "llvm.umax", (LLVMValueRef[]){a, b}, 2);
}

LLVMValueRef kc_shadow_collapse(const struct kc_checker *checker, LLVMValueRef shadow) {
    LLVMValueRef all = NULL;
    for (unsigned part = 0; shadow && part < kc_part_count(LLVMTypeOf(shadow)); part++)
        all = kc_shadow_join(checker, all, kc_extract_part(checker->ir, shadow, part));
    return all;
}

/* Where the numbers of elements differ, each result may depend on all. */
static LLVMValueRef reshape(const struct kc_checker *checker, LLVMValueRef shadow, LLVMTypeRef type) {
    if (!shadow || LLVMTypeOf(shadow) == type)
        return shadow;
    LLVMValueRef all = kc_shadow_collapse(checker, shadow);
    LLVMValueRef whole = LLVMGetPoison(type);
    for (unsigned part = 0; part < kc_part_count(type); part++)
        whole = kc_insert_part(checker->ir, whole, part, all);
    return whole;
}

static LLVMTypeRef memory_type(const struct kc_checker *checker, LLVMTypeRef type) {
    return kc_type_like(type, LLVMIntTypeInContext(checker->ir->context, element_bits(checker->ir, type)));
}

LLVMValueRef kc_shadow_to_memory(const struct kc_checker *checker, LLVMValueRef shadow, LLVMTypeRef type) {
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef bytes = LLVMBuildIntCast2(builder, shadow, memory_type(checker, type), false, "");
    if (element_bits(checker->ir, type) <= SHADOW_BITS)
        return bytes;
    return LLVMBuildOr(builder, bytes, LLVMBuildShl(builder, bytes, kc_int(LLVMTypeOf(bytes), SHADOW_BITS), ""), "");
}

LLVMValueRef kc_shadow_from_memory(const struct kc_checker *checker, LLVMValueRef bytes) {
    LLVMBuilderRef builder = checker->builder;
    LLVMTypeRef type = kc_shadow_type(checker, LLVMTypeOf(bytes));
    unsigned bits = element_bits(checker->ir, LLVMTypeOf(bytes));
    LLVMValueRef shadow = LLVMBuildIntCast2(builder, bytes, type, false, "");
    for (unsigned filled = bits; filled < SHADOW_BITS; filled *= 2)
        shadow = LLVMBuildOr(builder, shadow, LLVMBuildShl(builder, shadow, kc_int(type, filled), ""), "");
    if (bits <= SHADOW_BITS)
        return shadow;
    LLVMValueRef high = LLVMBuildLShr(builder, bytes, kc_int(LLVMTypeOf(bytes), SHADOW_BITS), "");
    return kc_shadow_join(checker, shadow, LLVMBuildTrunc(builder, high, type, ""));
}

static LLVMValueRef shadow_from(const struct kc_checker *checker, unsigned origin, LLVMTypeRef type) {
    return kc_int(kc_shadow_type(checker, type), origin * (int64_t)(UINT32_MAX / 0xff));
}

LLVMValueRef kc_shadow_if(const struct kc_checker *checker, LLVMValueRef is_unset, unsigned origin, LLVMTypeRef type) {
    return kc_pick(checker, is_unset, shadow_from(checker, origin, type), shadow_from(checker, 0, type));
}

unsigned kc_shadow_alignment(const struct kc_access *access, uint64_t offset) {
    uint64_t alignments = access->alignment | offset | sizeof(uint64_t);
    return alignments & -alignments;
}

/* Global memory outlives the kernel's origins, so its shadow has all bits set, and gets a buffer's origin here. */
static LLVMValueRef stored_shadow(struct kc_checker *checker, const struct kc_access *access, uint64_t offset,
                                  LLVMTypeRef type) {
    const struct kc_ir *ir = checker->ir;
    struct kc_object *object = access->pointee->object;
    if (!access->shadow || (object && !object->is_argument && object->space == KC_SPIR_CONSTANT))
        return NULL;
    LLVMValueRef address = kc_offset_pointer(ir, access->shadow, kc_word(checker, offset));
    LLVMValueRef shadow = kc_shadow_from_memory(
        checker, kc_load(ir, memory_type(checker, type), address, kc_shadow_alignment(access, offset)));
    bool is_buffer = object && object->is_argument && object->space != KC_SPIR_LOCAL;
    return is_buffer
               ? LLVMBuildAnd(ir->builder, shadow, shadow_from(checker, kc_object_origin(checker, object), type), "")
               : shadow;
}

LLVMValueRef kc_shadow_load(struct kc_checker *checker, const struct kc_access *access, uint64_t offset,
                            LLVMTypeRef type) {
    bool may_stray = access->strays && !LLVMIsNull(access->strays);
    return kc_shadow_join(checker, stored_shadow(checker, access, offset, type),
                          may_stray ? kc_shadow_if(checker, access->strays, KC_ORIGIN_BAD_READ, type) : NULL);
}

static LLVMValueRef shadow_of_phi(struct kc_checker *checker, LLVMValueRef phi) {
    LLVMPositionBuilderBefore(checker->builder, phi);
    LLVMValueRef shadow = LLVMBuildPhi(checker->builder, kc_shadow_type(checker, LLVMTypeOf(phi)), "");
    kc_map_put(checker->job, &checker->shadows, phi, shadow);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef incoming = kc_shadow_or_zeros(checker, kc_shadow_of(checker, LLVMGetIncomingValue(phi, i)), phi);
        LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);
        LLVMAddIncoming(shadow, &incoming, &block, 1);
    }
    return shadow;
}

/* The same operation on shadows, for one that only moves elements. */
static LLVMValueRef move_elements(const struct kc_checker *checker, LLVMValueRef instr, const LLVMValueRef *shadows) {
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef first = kc_shadow_or_zeros(checker, shadows[0], LLVMGetOperand(instr, 0));
    if (kc_opcode(instr) == LLVMExtractElement)
        return kc_shadow_join(checker, LLVMBuildExtractElement(builder, first, LLVMGetOperand(instr, 1), ""),
                              shadows[1]);
    LLVMValueRef second = kc_shadow_or_zeros(checker, shadows[1], LLVMGetOperand(instr, 1));
    if (kc_opcode(instr) == LLVMInsertElement)
        return LLVMBuildInsertElement(builder, first, second, LLVMGetOperand(instr, 2), "");
    LLVMValueRef shadow = LLVMConstNull(kc_shadow_type(checker, LLVMTypeOf(instr)));
    int count = (int)LLVMGetVectorSize(LLVMTypeOf(first));
    for (unsigned i = 0; i < LLVMGetNumMaskElements(instr); i++) {
        int pick = LLVMGetMaskValue(instr, i);
        if (pick >= 0 && shadows[pick / count])
            shadow = kc_insert_part(checker->ir, shadow, i,
                                    kc_extract_part(checker->ir, shadows[pick / count], pick % count));
    }
    return shadow;
}

static LLVMValueRef recast(const struct kc_checker *checker, LLVMValueRef instr, LLVMValueRef shadow) {
    LLVMTypeRef from = LLVMTypeOf(LLVMGetOperand(instr, 0));
    LLVMTypeRef to = LLVMTypeOf(instr);
    if (!shadow || !kc_has_memory_shadow(checker->ir, from) || !kc_has_memory_shadow(checker->ir, to))
        return reshape(checker, shadow, kc_shadow_type(checker, to));
    return kc_shadow_from_memory(checker,
                                 LLVMBuildTruncOrBitCast(checker->builder, kc_shadow_to_memory(checker, shadow, from),
                                                         memory_type(checker, to), ""));
}

/* Masking and shifting pick bytes out of a word that is set only in part. NULL if this is no such operation. */
static LLVMValueRef pick_bytes(const struct kc_checker *checker, LLVMValueRef instr, LLVMValueRef shadow) {
    const struct kc_ir *ir = checker->ir;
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
static LLVMValueRef shadow_of_and(const struct kc_checker *checker, LLVMValueRef instr, const LLVMValueRef *shadows) {
    if (shadows[0] && shadows[1])
        return kc_shadow_join(checker, shadows[0], shadows[1]);
    LLVMValueRef clears = LLVMBuildIsNull(checker->builder, LLVMGetOperand(instr, shadows[0] != NULL), "");
    LLVMValueRef shadow = kc_shadow_or_zeros(checker, shadows[shadows[0] == NULL], instr);
    return kc_pick(checker, clears, LLVMConstNull(LLVMTypeOf(shadow)), shadow);
}

static LLVMValueRef shadow_of_select(const struct kc_checker *checker, LLVMValueRef instr,
                                     const LLVMValueRef *shadows) {
    LLVMValueRef chosen =
        LLVMBuildSelect(checker->builder, LLVMGetOperand(instr, 0), kc_shadow_or_zeros(checker, shadows[1], instr),
                        kc_shadow_or_zeros(checker, shadows[2], instr), "");
    return kc_shadow_join(checker, chosen, reshape(checker, shadows[0], LLVMTypeOf(chosen)));
}

static LLVMValueRef shadow_of_operation(const struct kc_checker *checker, LLVMValueRef instr,
                                        const LLVMValueRef *shadows) {
    LLVMOpcode opcode = kc_opcode(instr);
    if (opcode == LLVMExtractElement || opcode == LLVMInsertElement || opcode == LLVMShuffleVector)
        return move_elements(checker, instr, shadows);
    if (opcode == LLVMBitCast || opcode == LLVMTrunc)
        return recast(checker, instr, shadows[0]);
    if (opcode == LLVMSelect)
        return shadow_of_select(checker, instr, shadows);
    bool may_pick = opcode == LLVMAnd || opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr;
    LLVMValueRef shadow = may_pick ? pick_bytes(checker, instr, shadows[0]) : NULL;
    if (shadow)
        return shadow;
    if (opcode == LLVMAnd)
        return shadow_of_and(checker, instr, shadows);
    for (int i = 0; i < LLVMGetNumOperands(instr); i++)
        shadow =
            kc_shadow_join(checker, shadow, reshape(checker, shadows[i], kc_shadow_type(checker, LLVMTypeOf(instr))));
    return shadow;
}

static LLVMValueRef derive(struct kc_checker *checker, LLVMValueRef instr) {
    struct kc_object *variable = kc_variable_of(checker, instr);
    if (variable)
        return shadow_from(checker, kc_object_origin(checker, variable), LLVMTypeOf(instr));
    if (kc_is_block_access(instr))
        return kc_map_get(&checker->block_shadows, instr);
    if (kc_opcode(instr) == LLVMPHI)
        return shadow_of_phi(checker, instr);
    if (kc_access_pointer(instr)) {
        LLVMPositionBuilderBefore(checker->builder, instr);
        return kc_shadow_load(checker, kc_map_get(&checker->uses, instr), 0, kc_access_type(instr));
    }
    const struct kc_access *pixel = kc_map_get(&checker->pixels, instr);
    if (pixel) { /* Its first byte stands for all its channels. */
        LLVMPositionBuilderBefore(checker->builder, instr);
        return reshape(checker, kc_shadow_load(checker, pixel, 0, checker->ir->i8),
                       kc_shadow_type(checker, LLVMTypeOf(instr)));
    }
    LLVMValueRef *shadows = KC_NEW(checker->job, LLVMValueRef, LLVMGetNumOperands(instr));
    for (int i = 0; i < LLVMGetNumOperands(instr); i++)
        shadows[i] = kc_shadow_of(checker, LLVMGetOperand(instr, i));
    LLVMPositionBuilderBefore(checker->builder, instr);
    return kc_shadow_of_collective(checker, instr, shadows) ?: shadow_of_operation(checker, instr, shadows);
}

LLVMValueRef kc_shadow_of(struct kc_checker *checker, LLVMValueRef value) {
    if (!kc_map_get(&checker->suspects, value))
        return NULL;
    LLVMValueRef shadow = kc_map_get(&checker->shadows, value);
    if (!shadow) {
        shadow = kc_shadow_or_zeros(checker, derive(checker, value), value);
        kc_map_put(checker->job, &checker->shadows, value, shadow);
    }
    return LLVMIsNull(shadow) ? NULL : shadow;
}
