/* Checks what the work-items of a group must do together: barriers, group functions and asynchronous copies. */
#include "compiler/checks/checker.h"
#include "compiler/vectorizer/query.h"

/* Each work-item adds a weight that tells its barrier to the group's count, and afterwards expects to find that all
 * have added the same. These variables are equal in all work-items that agree, so they cost one scalar each. */
struct meetings {
    struct kc_checker *checker;
    LLVMValueRef count;
    LLVMValueRef expected[2]; /* At the next barrier, and at the one after. */
    uint64_t site_count;
};

static LLVMValueRef new_counter(const struct kc_checker *checker) {
    LLVMValueRef variable = kc_new_variable(checker->ir, checker->ir->i64);
    LLVMBuildStore(checker->builder, kc_word(checker, 0), variable);
    return variable;
}

static LLVMValueRef load_word(const struct kc_checker *checker, LLVMValueRef address) {
    return kc_load(checker->ir, checker->ir->i64, address, sizeof(uint64_t));
}

static LLVMValueRef group_items(const struct kc_ir *ir) {
    LLVMValueRef items = kc_build_query(ir, KC_LOCAL_SIZE);
    for (int dim = 1; dim < 3; dim++)
        items = LLVMBuildMul(ir->builder, items, kc_build_query(ir, KC_LOCAL_SIZE + dim), "");
    return items;
}

static void note_fences(const struct kc_checker *checker, LLVMValueRef flags, LLVMValueRef count) {
    for (enum kc_fence fence = 0; fence < KC_FENCE_COUNT; fence++) {
        size_t offset = offsetof(struct kc_check_state, fences) + (fence * sizeof(uint64_t));
        LLVMValueRef address = kc_state_address(checker, kc_word(checker, offset));
        LLVMValueRef is_named = kc_has_bits(checker, flags, 1U << fence);
        if (!LLVMIsNull(is_named))
            LLVMBuildStore(checker->builder, kc_pick(checker, is_named, count, load_word(checker, address)), address);
    }
}

static void check_meeting(struct meetings *meetings, LLVMValueRef call, LLVMValueRef fence_flags) {
    struct kc_checker *checker = meetings->checker;
    LLVMBuilderRef builder = checker->builder;
    if (!meetings->count) {
        LLVMPositionBuilderBefore(builder, checker->prologue);
        *meetings = (struct meetings){checker, new_counter(checker), {new_counter(checker), new_counter(checker)}, 0};
    }
    checker->table.flags |= KC_TABLE_MEETS;
    LLVMPositionBuilderBefore(builder, call);
    LLVMMetadataRef location = LLVMGetCurrentDebugLocation2(builder);
    LLVMValueRef weight = kc_word(checker, (meetings->site_count++ << 32) + 1);
    LLVMValueRef count = load_word(checker, meetings->count);
    LLVMValueRef turn = LLVMBuildAnd(builder, count, kc_word(checker, 1), "");
    LLVMValueRef arrivals = kc_state_address(checker, kc_word(checker, offsetof(struct kc_check_state, arrivals)));
    arrivals = LLVMBuildGEP2(builder, checker->ir->i64, arrivals, &turn, 1, "");
    LLVMBuildAtomicRMW(builder, LLVMAtomicRMWBinOpAdd, arrivals, weight, LLVMAtomicOrderingMonotonic, false);

    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(call));
    LLVMSetCurrentDebugLocation2(builder, location);
    LLVMValueRef expected = LLVMBuildAdd(builder, load_word(checker, meetings->expected[0]),
                                         LLVMBuildMul(builder, weight, group_items(checker->ir), ""), "");
    LLVMValueRef surplus = LLVMBuildSub(builder, load_word(checker, arrivals), expected, "");
    kc_require(checker, LLVMBuildIsNull(builder, surplus, ""), call, (struct kc_check_site){.kind = KC_SITE_BARRIER},
               (struct kc_evidence){.value = surplus, .limit = group_items(checker->ir)});
    count = LLVMBuildAdd(builder, count, kc_word(checker, 1), "");
    LLVMBuildStore(builder, load_word(checker, meetings->expected[1]), meetings->expected[0]);
    LLVMBuildStore(builder, expected, meetings->expected[1]);
    LLVMBuildStore(builder, count, meetings->count);
    if (kc_checks(checker, KC_CHECK_RACES))
        note_fences(checker, fence_flags, count);
}

/* The object, offset and address of one side. */
static void describe_side(struct kc_checker *checker, LLVMValueRef pointer, unsigned size, LLVMValueRef words[3]) {
    const struct kc_pointee *pointee = kc_pointee_of(checker, pointer);
    kc_note_grain(checker, pointee, size, size);
    words[0] = pointee->is_trusted ? kc_word(checker, KC_NO_OBJECT) : pointee->fields[KC_NUMBER];
    words[1] = pointee->is_trusted ? kc_word(checker, 0) : pointee->fields[KC_OFFSET];
    words[2] = pointer;
}

/* The checker makes the copy itself, element by element if need be. */
static void replace_copy(struct kc_checker *checker, LLVMValueRef call, const struct kc_signature *signature,
                         struct kc_list *replaced) {
    struct kc_cl_type element = signature->params[0];
    unsigned scalar_size = kc_scalar_bits(element.scalar) / 8;
    struct kc_check_site site = {KC_SITE_COPY_READ,
                                 .size = scalar_size * (element.elements == 3 ? 4 : element.elements),
                                 .detail = scalar_size * element.elements};
    LLVMValueRef to[3];
    LLVMValueRef from[3];
    describe_side(checker, LLVMGetOperand(call, 0), site.size, to);
    describe_side(checker, LLVMGetOperand(call, 1), site.size, from);
    uint32_t number = kc_table_site(checker, call, site);
    site.kind = KC_SITE_COPY_WRITE;
    kc_table_site(checker, call, site);

    LLVMValueRef one = kc_word(checker, 1);
    LLVMValueRef stride = signature->param_count == 5 ? LLVMGetOperand(call, 3) : one;
    bool to_global = kc_spir_space_of(to[2]) == KC_SPIR_GLOBAL;
    LLVMPositionBuilderBefore(checker->builder, call);
    LLVMValueRef event =
        KC_CALL_CHECKER(checker, "copy", NULL, kc_word(checker, number), kc_local_item(checker), to[0], to[1], to[2],
                        from[0], from[1], from[2], LLVMGetOperand(call, 2), to_global ? stride : one,
                        to_global ? one : stride, LLVMGetOperand(call, signature->param_count - 1));
    event = LLVMBuildIntToPtr(checker->builder, event, LLVMTypeOf(call), "");
    LLVMReplaceAllUsesWith(call, event);
    kc_list_add(checker->job, replaced, call);
    checker->table.flags |= KC_TABLE_MEETS;
    checker->table.largest_access = HK_MAX(checker->table.largest_access, site.size);
}

static void check_wait(struct meetings *meetings, LLVMValueRef call) {
    struct kc_checker *checker = meetings->checker;
    LLVMPositionBuilderBefore(checker->builder, call);
    LLVMValueRef count = LLVMBuildSExt(checker->builder, LLVMGetOperand(call, 0), checker->ir->i64, "");
    struct kc_access events = {call, 1, LLVMBuildMul(checker->builder, count, kc_word(checker, sizeof(uint64_t)), ""),
                               .alignment = sizeof(uint64_t)};
    kc_check_bounds(checker, &events);
    uint32_t site = kc_table_site(checker, call, (struct kc_check_site){.kind = KC_SITE_WAIT});
    KC_CALL_CHECKER(checker, "wait", NULL, kc_word(checker, site), kc_local_item(checker), LLVMGetOperand(call, 1),
                    kc_pick(checker, events.allowed, events.length, kc_word(checker, 0)));
    check_meeting(meetings, call, kc_word(checker, 1U << KC_FENCE_LOCAL | 1U << KC_FENCE_GLOBAL));
}

struct kc_list kc_check_group_calls(struct kc_checker *checker, const struct kc_list *instrs) {
    struct kc_list replaced = {};
    struct meetings meetings = {.checker = checker};
    for (unsigned i = 0; i < instrs->count; i++) {
        LLVMValueRef call = instrs->items[i];
        struct kc_signature signature;
        if (!kc_called_builtin(call, &signature))
            continue;
        if (strcmp(signature.name, "barrier") == 0 || strcmp(signature.name, "work_group_barrier") == 0)
            check_meeting(&meetings, call, LLVMGetOperand(call, 0));
        else if (kc_starts_with(signature.name, "work_group_"))
            check_meeting(&meetings, call, kc_word(checker, 0));
        else if (kc_starts_with(signature.name, "async_work_group_"))
            replace_copy(checker, call, &signature, &replaced);
        else if (strcmp(signature.name, "wait_group_events") == 0)
            check_wait(&meetings, call);
    }
    return replaced;
}
