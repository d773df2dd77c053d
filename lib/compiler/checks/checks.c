/* The order of the passes that insert checks. */
#include "compiler/checks/shadows.h"
#include "compiler/vectorizer/debug.h"
#include "compiler/vectorizer/query.h"

#include <llvm-c/DebugInfo.h>

static struct kc_access describe_block_access(const struct kc_checker *checker, LLVMValueRef call, unsigned operand) {
    LLVMPositionBuilderBefore(checker->builder, call);
    return (struct kc_access){call, operand, kc_as_word(checker, LLVMGetOperand(call, 2)),
                              kc_argument_alignment(call, operand), .writes = operand == 0};
}

/* A refused copy of any length has no harmless place to go, so it copies nothing. */
static void check_block_accesses(struct kc_checker *checker, LLVMValueRef call, struct kc_access accesses[2]) {
    LLVMValueRef length = LLVMGetOperand(call, 2);
    if (LLVMIsAConstantInt(length) && LLVMConstIntGetZExtValue(length) > KC_MAX_STEERED_BYTES) {
        LLVMPositionBuilderBefore(checker->builder, call);
        length = LLVMBuildFreeze(checker->builder, length, "");
        LLVMSetOperand(call, 2, length);
    }
    LLVMValueRef allowed = kc_int(checker->ir->i1, 1);
    for (unsigned operand = 0; operand <= kc_is_copy(call); operand++) {
        accesses[operand] = describe_block_access(checker, call, operand);
        kc_check_bounds(checker, &accesses[operand]);
        allowed = kc_and(checker, allowed, accesses[operand].allowed);
    }
    if (!LLVMIsAConstantInt(length))
        LLVMSetOperand(call, 2, kc_pick(checker, allowed, length, LLVMConstNull(LLVMTypeOf(length))));
}

static void check_accesses(struct kc_checker *checker, LLVMValueRef instr) {
    bool is_block = kc_is_copy(instr) || kc_starts_with(kc_callee_name(instr), "llvm.memset");
    if (!is_block && !kc_access_pointer(instr))
        return;
    struct kc_access *accesses = KC_NEW(checker->job, struct kc_access, 2);
    kc_map_put(checker->job, &checker->uses, instr, accesses);
    if (is_block) {
        check_block_accesses(checker, instr, accesses);
        return;
    }
    accesses[0] = (struct kc_access){instr, kc_opcode(instr) == LLVMStore,
                                     kc_word(checker, LLVMStoreSizeOfType(checker->ir->layout, kc_access_type(instr))),
                                     LLVMGetAlignment(instr), .writes = kc_opcode(instr) != LLVMLoad};
    kc_check_bounds(checker, accesses);
}

/* To LLVM, a variable's first zeros would not outlast the start of its lifetime. */
static void remove_lifetimes(const struct kc_checker *checker) {
    struct kc_list instrs = kc_instructions(checker->ir, checker->kernel);
    for (unsigned i = 0; i < instrs.count; i++)
        if (kc_starts_with(kc_callee_name(instrs.items[i]), "llvm.lifetime"))
            LLVMInstructionEraseFromParent(instrs.items[i]);
}

void kc_insert_checks(const struct kc_ir *ir, LLVMValueRef kernel, const struct kc_arg_info *args) {
    struct kc_checker checker = {ir, ir->job, ir->builder, kernel, .args = args};
    kc_number_arguments(&checker);
    kc_flatten(&checker);
    struct kc_list instrs = kc_instructions(ir, kernel);
    if (kc_checks(&checker, KC_CHECK_UNSET))
        kc_find_suspects(&checker, &instrs);
    LLVMPositionBuilderBefore(ir->builder, checker.prologue);
    checker.state = kc_build_query(ir, KC_CHECK_STATE);

    if (kc_checks(&checker, KC_COUNT_INSTRUCTIONS))
        kc_count_instructions(&checker);
    for (unsigned i = 0; i < instrs.count; i++) {
        check_accesses(&checker, instrs.items[i]);
        kc_check_image_call(&checker, instrs.items[i]);
        kc_check_promise(&checker, instrs.items[i]);
    }
    for (unsigned i = 0; kc_checks(&checker, KC_CHECK_RACES) && i < instrs.count; i++)
        kc_watch_for_races(&checker, instrs.items[i]);
    if (kc_checks(&checker, KC_CHECK_UNSET))
        kc_check_unset_values(&checker, &instrs);
    /* Only now, since it replaces values that have shadows. */
    for (unsigned i = 0; i < instrs.count; i++)
        kc_check_operands(&checker, instrs.items[i]);
    kc_check_group_calls(&checker, &instrs);
    kc_remember_pointers(&checker, &instrs);

    for (unsigned i = 0; i < checker.spent.count; i++)
        LLVMInstructionEraseFromParent(checker.spent.items[i]);
    remove_lifetimes(&checker);
    kc_finish_private_variables(&checker);
    LLVMInstructionEraseFromParent(checker.prologue);
    kc_table_define(&checker);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    if (!kc_is_debugged(ir))
        LLVMStripModuleDebugInfo(ir->module);
    kc_checkpoint(ir->job, ir->module, "inserting checks");
}

void kc_drop_idle_checks(const struct kc_ir *ir, LLVMValueRef kernel) {
    struct kc_list instrs = ir->variant->flags & KC_CHECKED ? kc_instructions(ir, kernel) : (struct kc_list){};
    for (unsigned i = 0; i < instrs.count; i++)
        if (kc_is_conditional_call(instrs.items[i]) && kc_is_true(LLVMGetOperand(instrs.items[i], 0)))
            LLVMInstructionEraseFromParent(instrs.items[i]);
}
