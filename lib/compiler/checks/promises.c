/* What a faulty kernel can break, and LLVM takes on trust: flags, assumptions, and that some places are never reached.
 * Any of them would let it decide a check one way and make the access another, so each is dropped or checked. */
#include "compiler/checks/checker.h"

#include <llvm-c/DebugInfo.h>

#define UNREACHABLE_MARK "__kc_unreachable"

static void forget_metadata(const struct kc_ir *ir, LLVMValueRef load) {
    static const char *const kinds[] = {"range", "nonnull", "noundef", "align", "dereferenceable"};
    for (size_t i = 0; i < HK_COUNT(kinds) && LLVMHasMetadata(load); i++)
        LLVMSetMetadata(load, LLVMGetMDKindIDInContext(ir->context, kinds[i], strlen(kinds[i])), NULL);
}

static void drop_promise(const struct kc_ir *ir, LLVMValueRef instr) {
    kc_drop_poison_flags(instr);
    if (kc_opcode(instr) == LLVMLoad)
        forget_metadata(ir, instr);
    else if (kc_calls(instr, "llvm.ctlz") || kc_calls(instr, "llvm.cttz") || kc_calls(instr, "llvm.abs"))
        LLVMSetOperand(instr, 1, kc_int(ir->i1, 0));
}

void kc_drop_promises(const struct kc_checker *checker) {
    KC_EACH_INSTRUCTION (instr, checker->kernel) {
        drop_promise(checker->ir, instr);
        /* Clang folds such as (int)1e20f to poison. */
        for (int i = 0; i < LLVMGetNumOperands(instr); i++) {
            LLVMValueRef operand = LLVMGetOperand(instr, i);
            if (LLVMIsUndef(operand) && kc_integer_bits(LLVMTypeOf(operand)))
                LLVMSetOperand(instr, i, LLVMConstNull(LLVMTypeOf(operand)));
        }
    }
}

static bool is_fatal_trap(LLVMValueRef instr) {
    return kc_calls(instr, "llvm.trap") || kc_calls(instr, "llvm.ubsantrap");
}

void kc_return_at_traps(const struct kc_checker *checker) {
    const struct kc_ir *ir = checker->ir;
    struct kc_list instrs = kc_instructions(ir, checker->kernel);
    bool has_split = false;
    for (unsigned i = 0; i < instrs.count; i++) {
        LLVMValueRef instr = instrs.items[i];
        if (is_fatal_trap(instr)) {
            LLVMSetCurrentDebugLocation2(ir->builder, NULL); /* Or what is moved would get the builder's. */
            kc_split_before(ir, LLVMGetNextInstruction(instr));
            LLVMBuildRetVoid(ir->builder);
            has_split = true;
        } else if (kc_opcode(instr) == LLVMUnreachable) {
            LLVMPositionBuilderBefore(ir->builder, instr);
            kc_call(ir, kc_declare(ir, UNREACHABLE_MARK, LLVMFunctionType(ir->none, NULL, 0, false)), NULL, 0);
            LLVMBuildRetVoid(ir->builder);
            LLVMInstructionEraseFromParent(instr);
        }
    }
    if (has_split)
        kc_optimise_function(ir, checker->kernel, "unreachableblockelim");
}

static void replace_by_check(struct kc_checker *checker, LLVMValueRef call, LLVMValueRef holds, enum kc_trap trap) {
    LLVMPositionBuilderBefore(checker->builder, call);
    kc_require(checker, holds, call, (struct kc_check_site){KC_SITE_TRAP, .detail = trap}, (struct kc_evidence){});
    kc_list_add(checker->job, &checker->spent, call);
}

void kc_check_promise(struct kc_checker *checker, LLVMValueRef instr) {
    if (is_fatal_trap(instr) || kc_calls(instr, "llvm.debugtrap"))
        replace_by_check(checker, instr, kc_int(checker->ir->i1, 0), KC_TRAPPED);
    else if (kc_calls(instr, UNREACHABLE_MARK))
        replace_by_check(checker, instr, kc_int(checker->ir->i1, 0), KC_UNREACHABLE);
    else if (kc_calls(instr, "llvm.assume"))
        replace_by_check(checker, instr, LLVMGetOperand(instr, 0), KC_FALSE_ASSUMPTION);
}
