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

/* The low half counts work-items, and the high half tells the barrier and its flags. */
static LLVMValueRef weight_of(struct meetings *meetings, LLVMValueRef fence_flags) {
    const struct kc_checker *checker = meetings->checker;
    LLVMValueRef flags = LLVMBuildShl(checker->builder, kc_as_word(checker, fence_flags), kc_word(checker, 32), "");
    return LLVMBuildAdd(checker->builder, flags,
                        kc_word(checker, (meetings->site_count++ << (32 + KC_FENCE_COUNT)) + 1), "");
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
    LLVMValueRef weight = weight_of(meetings, fence_flags);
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
static void describe_side(struct kc_checker *checker, LLVMValueRef call, unsigned operand, unsigned size,
                          LLVMValueRef words[3]) {
    LLVMValueRef pointer = LLVMGetOperand(call, operand);
    const struct kc_pointee *pointee = kc_pointee_of(checker, pointer);
    const struct kc_access first = {
        call, operand, kc_word(checker, size), size, .pointer = pointer, .pointee = pointee};
    LLVMPositionBuilderBefore(checker->builder, call);
    if (!pointee->is_trusted)
        kc_check_alignment(checker, &first, kc_int(checker->ir->i1, 1));
    kc_note_grain(checker, pointee, size, size);
    words[0] = pointee->is_trusted ? kc_word(checker, KC_NO_OBJECT) : pointee->fields[KC_NUMBER];
    words[1] = pointee->is_trusted ? kc_word(checker, 0) : pointee->fields[KC_OFFSET];
    words[2] = pointer;
}

/* NULL if the kernel never returns. */
static LLVMValueRef kernel_end(const struct kc_checker *checker) {
    LLVMBasicBlockRef block = LLVMGetLastBasicBlock(checker->kernel);
    while (block && kc_opcode(LLVMGetBasicBlockTerminator(block)) != LLVMRet)
        block = LLVMGetPreviousBasicBlock(block);
    return block ? LLVMGetBasicBlockTerminator(block) : NULL;
}

/* The checker makes the copy itself, element by element if need be. */
static void replace_copy(struct kc_checker *checker, LLVMValueRef call, const struct kc_signature *signature) {
    struct kc_cl_type element = signature->params[0];
    unsigned scalar_size = kc_scalar_bits(element.scalar) / 8;
    struct kc_check_site site = {KC_SITE_COPY_READ,
                                 .size = scalar_size * (element.elements == 3 ? 4 : element.elements),
                                 .detail = scalar_size * element.elements};
    LLVMValueRef to[3];
    LLVMValueRef from[3];
    describe_side(checker, call, 0, site.size, to);
    describe_side(checker, call, 1, site.size, from);
    uint32_t number = kc_table_site(checker, call, site);
    site.kind = KC_SITE_COPY_WRITE;
    kc_table_site(checker, call, site);
    kc_table_site(checker, kernel_end(checker) ?: call, (struct kc_check_site){.kind = KC_SITE_WAIT});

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
    kc_list_add(checker->job, &checker->spent, call);
    checker->table.flags |= KC_TABLE_MEETS;
    checker->table.largest_access = HK_MAX(checker->table.largest_access, site.size);
}

static void check_wait(struct meetings *meetings, LLVMValueRef call) {
    struct kc_checker *checker = meetings->checker;
    LLVMPositionBuilderBefore(checker->builder, call);
    LLVMValueRef count = LLVMBuildSExt(checker->builder, LLVMGetOperand(call, 0), checker->ir->i64, "");
    count = LLVMBuildFreeze(checker->builder, count, ""); /* Or an absurd one would get as much harmless memory. */
    struct kc_access events = {call, 1, LLVMBuildMul(checker->builder, count, kc_word(checker, sizeof(uint64_t)), ""),
                               .alignment = sizeof(uint64_t)};
    kc_check_bounds(checker, &events);
    LLVMValueRef bytes = kc_pick(checker, events.allowed, events.length, kc_word(checker, 0));
    check_meeting(meetings, call, kc_word(checker, 1U << KC_FENCE_LOCAL | 1U << KC_FENCE_GLOBAL));
    /* All have come by then, and the barrier has not yet been counted. */
    LLVMPositionBuilderBefore(checker->builder, LLVMGetNextInstruction(call));
    uint32_t site = kc_table_site(checker, call, (struct kc_check_site){.kind = KC_SITE_WAIT});
    KC_CALL_CHECKER(checker, "wait", NULL, kc_word(checker, site), kc_local_item(checker),
                    load_word(checker, meetings->count), LLVMGetOperand(call, 1), bytes);
}

/* The others are meant for any part of it. */
static bool needs_whole_sub_group(const char *name) {
    static const char *const starts[] = {"sub_group_barrier", "sub_group_all", "sub_group_any", "sub_group_reduce_",
                                         "sub_group_scan_"};
    name += kc_starts_with(name, "intel_") ? strlen("intel_") : 0;
    for (size_t i = 0; i < HK_COUNT(starts); i++)
        if (kc_starts_with(name, starts[i]))
            return true;
    return strcmp(name, "sub_group_broadcast") == 0;
}

static void check_sub_group_meeting(struct kc_checker *checker, LLVMValueRef call) {
    const struct kc_ir *ir = checker->ir;
    LLVMPositionBuilderBefore(ir->builder, call);
    LLVMTypeRef vote = ir->i1;
    LLVMValueRef ballot = kc_declare(ir, "__kc_lanes_ballot", LLVMFunctionType(ir->i64, &vote, 1, false));
    kc_add_attribute(ballot, LLVMAttributeFunctionIndex, "convergent", 0);
    LLVMValueRef present = kc_call(ir, ballot, (LLVMValueRef[]){kc_int(vote, 1)}, 1);
    present = kc_call_intrinsic(ir, "llvm.ctpop", &present, 1);
    LLVMValueRef rest = LLVMBuildSub(ir->builder, group_items(ir), kc_sub_group_query(checker, KC_SUB_GROUP_START), "");
    LLVMValueRef size =
        kc_call_intrinsic(ir, "llvm.umin", (LLVMValueRef[]){rest, kc_sub_group_query(checker, KC_SUB_GROUP_SIZE)}, 2);
    kc_require(checker, LLVMBuildICmp(ir->builder, LLVMIntEQ, present, size, ""), call,
               (struct kc_check_site){.kind = KC_SITE_SUB_GROUP},
               (struct kc_evidence){.value = present, .limit = size});
}

void kc_check_group_calls(struct kc_checker *checker, const struct kc_list *instrs) {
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
            replace_copy(checker, call, &signature);
        else if (strcmp(signature.name, "wait_group_events") == 0)
            check_wait(&meetings, call);
        else if (needs_whole_sub_group(signature.name))
            check_sub_group_meeting(checker, call);
    }
}
