/* Tells the checker of each access to memory that some work-item may write, and of what orders those accesses.
 * The calls are made one lane after another, so running in lockstep hides no race. */
#include "compiler/checks/checker.h"

enum { SCOPE_DEVICE = 2, SCOPE_ALL_DEVICES = 3 }; /* As OpenCL C's memory_scope. */

void kc_note_grain(struct kc_checker *checker, const struct kc_pointee *pointee, uint32_t size, unsigned alignment) {
    uint8_t grains = (size ?: 1) | alignment;
    if (pointee->object)
        pointee->object->grains |= grains;
    else
        checker->table.grains |= grains;
}

static LLVMValueRef is_ignored(const struct kc_checker *checker, const struct kc_access *access) {
    LLVMValueRef watched = kc_has_bits(checker, access->pointee->fields[KC_FLAGS], KC_OBJECT_WATCHED);
    return LLVMBuildNot(checker->builder, kc_and(checker, watched, access->allowed), "");
}

static void release(struct kc_checker *checker, LLVMValueRef skip) {
    checker->table.flags |= KC_TABLE_RELEASES;
    kc_call_checker(checker, "unless_release", skip, NULL, 0);
}

static bool releases(LLVMValueRef instr) {
    LLVMAtomicOrdering ordering =
        kc_opcode(instr) == LLVMAtomicCmpXchg ? LLVMGetCmpXchgSuccessOrdering(instr) : LLVMGetOrdering(instr);
    return kc_opcode(instr) != LLVMLoad && ordering > LLVMAtomicOrderingAcquire;
}

/* OpenCL 1.x has only relaxed atomics, so any whose result is used may be what lets a work-item go ahead. */
static uint32_t add_site(struct kc_checker *checker, const struct kc_access *access, bool writes) {
    struct kc_access as_made = *access;
    as_made.writes = writes;
    struct kc_check_site site = kc_access_site(&as_made);
    if (kc_access_is_atomic(access->instr) && LLVMGetFirstUse(access->instr))
        site.flags = KC_SITE_ACQUIRES;
    return kc_table_site(checker, access->instr, site);
}

/* Only afterwards is it known whether an exchange wrote. */
static LLVMValueRef exchange_site(struct kc_checker *checker, const struct kc_access *access) {
    LLVMValueRef wrote = kc_word(checker, add_site(checker, access, true));
    LLVMValueRef failed = kc_word(checker, add_site(checker, access, false));
    LLVMPositionBuilderBefore(checker->builder, LLVMGetNextInstruction(access->instr));
    return kc_pick(checker, LLVMBuildExtractValue(checker->builder, access->instr, 1, ""), wrote, failed);
}

static void watch_access(struct kc_checker *checker, const struct kc_access *access) {
    const LLVMValueRef *fields = access->pointee->fields;
    LLVMValueRef site = kc_opcode(access->instr) == LLVMAtomicCmpXchg
                            ? exchange_site(checker, access)
                            : kc_word(checker, add_site(checker, access, access->writes));
    KC_CALL_CHECKER(checker, "unless_access", is_ignored(checker, access), site, fields[KC_NUMBER], fields[KC_OFFSET],
                    kc_local_item(checker), access->length);
}

/* `what` is a pattern or a source, for `length` bytes at `offset` within the access. */
static void watch_write(struct kc_checker *checker, const struct kc_access *access, const char *name, uint64_t offset,
                        LLVMValueRef length, LLVMValueRef what) {
    const LLVMValueRef *fields = access->pointee->fields;
    KC_CALL_CHECKER(checker, name, is_ignored(checker, access), kc_word(checker, add_site(checker, access, true)),
                    fields[KC_NUMBER], LLVMBuildAdd(checker->builder, fields[KC_OFFSET], kc_word(checker, offset), ""),
                    kc_local_item(checker), length,
                    kc_offset_pointer(checker->ir, access->pointer, kc_word(checker, offset)), what);
}

static void watch_store(struct kc_checker *checker, const struct kc_access *access) {
    const struct kc_ir *ir = checker->ir;
    LLVMValueRef value = LLVMGetOperand(access->instr, 0);
    LLVMTypeRef type = LLVMTypeOf(value);
    uint64_t bits = LLVMSizeOfTypeInBits(ir->layout, type);
    if (kc_is_aggregate(type) || bits % 8 || (bits > 64 && bits % 64)) {
        LLVMValueRef copy = kc_new_variable(ir, type);
        LLVMBuildStore(ir->builder, value, copy);
        watch_write(checker, access, "unless_copy", 0, access->length, copy);
        return;
    }
    LLVMTypeRef pieces = bits > 64 ? LLVMVectorType(ir->i64, bits / 64) : LLVMIntTypeInContext(ir->context, bits);
    if (!kc_is_pointer(type))
        value = LLVMBuildBitCast(ir->builder, value, pieces, "");
    for (unsigned i = 0; i < kc_part_count(pieces); i++)
        watch_write(checker, access, "unless_store", i * sizeof(uint64_t), kc_word(checker, HK_MIN(bits, 64) / 8),
                    LLVMBuildFreeze(ir->builder, kc_extract_part(ir, value, i), ""));
}

static void watch(struct kc_checker *checker, const struct kc_access *access) {
    LLVMValueRef instr = access->instr;
    struct kc_object *object = access->pointee->object;
    if (access->pointee->is_trusted ||
        (object && (object->space == KC_SPIR_PRIVATE || (object->space == KC_SPIR_CONSTANT && !object->is_argument))))
        return;
    kc_note_grain(checker, access->pointee, kc_access_site(access).size, access->alignment);
    LLVMPositionBuilderBefore(checker->builder, instr);
    if (!access->writes || kc_access_is_atomic(instr))
        watch_access(checker, access);
    else if (kc_opcode(instr) == LLVMStore)
        watch_store(checker, access);
    else if (kc_is_copy(instr))
        watch_write(checker, access, "unless_copy", 0, LLVMGetOperand(instr, 2), LLVMGetOperand(instr, 1));
    else
        watch_write(checker, access, "unless_store", 0, access->length,
                    LLVMBuildMul(checker->builder, kc_as_word(checker, LLVMGetOperand(instr, 1)),
                                 kc_word(checker, UINT64_MAX / 0xff), ""));
}

static void watch_builtin(struct kc_checker *checker, LLVMValueRef call, const struct kc_signature *signature) {
    const struct kc_ir *ir = checker->ir;
    LLVMPositionBuilderBefore(ir->builder, call);
    if (strcmp(signature->name, "mem_fence") == 0 || strcmp(signature->name, "write_mem_fence") == 0 ||
        strcmp(signature->name, "atomic_work_item_fence") == 0) {
        release(checker, kc_int(ir->i1, 0));
    } else if (strcmp(signature->name, "work_group_barrier") == 0 && signature->param_count == 2) {
        LLVMValueRef beyond_device =
            LLVMBuildSub(ir->builder, LLVMGetOperand(call, 1), kc_int(ir->i32, SCOPE_DEVICE), "");
        release(checker, LLVMBuildICmp(ir->builder, LLVMIntUGT, beyond_device,
                                       kc_int(ir->i32, SCOPE_ALL_DEVICES - SCOPE_DEVICE), ""));
    } else if (strcmp(signature->name, "sub_group_barrier") == 0) {
        LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(call));
        KC_CALL_CHECKER(checker, "sub_group_barrier", NULL, kc_local_item(checker), LLVMGetOperand(call, 0),
                        kc_sub_group_query(checker, KC_SUB_GROUP_SIZE));
    }
}

void kc_watch_for_races(struct kc_checker *checker, LLVMValueRef instr) {
    struct kc_signature signature;
    if (kc_called_builtin(instr, &signature))
        watch_builtin(checker, instr, &signature);
    const struct kc_access *pixel = kc_map_get(&checker->pixels, instr);
    if (pixel && !pixel->writes)
        watch_access(checker, pixel);
    const struct kc_access *accesses = kc_map_get(&checker->uses, instr);
    if (!accesses)
        return;
    if (accesses[1].instr)
        watch(checker, &accesses[1]);
    if (kc_access_is_atomic(instr) && releases(instr)) {
        LLVMPositionBuilderBefore(checker->builder, instr);
        release(checker, kc_int(checker->ir->i1, 0));
    }
    watch(checker, &accesses[0]);
}
