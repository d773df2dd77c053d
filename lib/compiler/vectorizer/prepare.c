/* Arguments, and arithmetic that LLVM takes for undefined. */
#include "compiler/vectorizer/prepare.h"

/* A guard would hide that the division is a shift. */
static bool is_power_of_two(LLVMValueRef value) {
    int64_t shifted;
    if (kc_opcode(value) == LLVMZExt || kc_opcode(value) == LLVMSExt)
        return is_power_of_two(LLVMGetOperand(value, 0));
    return kc_opcode(value) == LLVMShl && kc_constant_value(LLVMGetOperand(value, 0), &shifted) && shifted == 1;
}

/* OpenCL leaves x / 0 and INT_MIN / -1 unspecified, but x86 raises SIGFPE, and signals belong to the application.
 * The test looks at the divisor alone, so that a uniform divisor stays uniform. */
static void guard_division(const struct kc_ir *ir, LLVMValueRef division) {
    LLVMBuilderRef builder = ir->builder;
    LLVMOpcode opcode = kc_opcode(division);
    LLVMValueRef divisor = LLVMGetOperand(division, 1);
    LLVMTypeRef type = LLVMTypeOf(divisor);
    LLVMValueRef one = kc_int(type, 1);
    int64_t known;
    if ((kc_constant_value(divisor, &known) && known != 0 && known != -1) || is_power_of_two(divisor))
        return;
    LLVMPositionBuilderBefore(builder, division);
    divisor = LLVMBuildFreeze(builder, divisor, "");
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMValueRef traps =
        LLVMBuildICmp(builder, LLVMIntULE, is_signed ? LLVMBuildAdd(builder, divisor, one, "") : divisor, one, "");
    LLVMValueRef result = LLVMBuildBinOp(builder, opcode, LLVMGetOperand(division, 0),
                                         LLVMBuildSelect(builder, traps, one, divisor, ""), "");
    if (opcode == LLVMSDiv) {
        LLVMValueRef minus_one = kc_int(type, -1);
        LLVMValueRef negates = LLVMBuildICmp(builder, LLVMIntEQ, divisor, minus_one, "");
        result = LLVMBuildMul(builder, result, LLVMBuildSelect(builder, negates, minus_one, one, ""), "");
    }
    kc_replace(division, result);
}

/* A float that is out of range gives some integer. LLVM's poison would take away the code that depends on it. */
static void guard_cast(const struct kc_ir *ir, LLVMValueRef cast) {
    LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(cast));
    LLVMValueRef frozen = LLVMBuildFreeze(ir->builder, cast, "");
    LLVMReplaceAllUsesWith(cast, frozen);
    LLVMSetOperand(frozen, 0, cast);
}

void kc_guard_arithmetic(const struct kc_ir *ir) {
    KC_EACH_FUNCTION (function, ir->module) {
        bool is_programs = kc_starts_with(kc_spir_symbol(function), KC_PROGRAM_PREFIX);
        struct kc_list instrs = kc_instructions(ir, function);
        for (unsigned i = 0; i < instrs.count; i++) {
            LLVMOpcode opcode = kc_opcode(instrs.items[i]);
            if (opcode == LLVMSDiv || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMURem)
                guard_division(ir, instrs.items[i]);
            else if (is_programs && (opcode == LLVMFPToSI || opcode == LLVMFPToUI))
                guard_cast(ir, instrs.items[i]);
        }
    }
}

/* The kernel may write to its copy. SROA usually removes it, and forwards an image's known words. */
static void bind_structure(const struct kc_ir *ir, LLVMValueRef parameter, const struct kc_arg_info *arg) {
    unsigned alignment = HK_MIN(1U << __builtin_ctz(arg->offset | arg->size | KC_ARENA_ALIGNMENT), KC_ARENA_ALIGNMENT);
    LLVMValueRef copy = LLVMBuildAlloca(ir->builder, LLVMArrayType2(ir->i8, arg->size), "");
    LLVMSetAlignment(copy, alignment);
    LLVMReplaceAllUsesWith(parameter, LLVMBuildPointerCast(ir->builder, copy, LLVMTypeOf(parameter), ""));
    LLVMBuildMemCpy(ir->builder, copy, alignment, parameter, alignment, kc_int(ir->i64, arg->size));
    for (unsigned i = 0; arg->kind == KC_ARG_IMAGE && i < ir->variant->known_word_count; i++) {
        struct kc_known_word word = ir->variant->known_words[i];
        if (word.offset - arg->offset < arg->size)
            kc_store(ir, kc_int(ir->i32, word.value),
                     kc_offset_pointer(ir, copy, kc_int(ir->i64, word.offset - arg->offset)), 4);
    }
}

void kc_bind_arguments(const struct kc_ir *ir, LLVMValueRef kernel, const struct kc_arg_info *args) {
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
        LLVMValueRef parameter = LLVMGetParam(kernel, i);
        LLVMPositionBuilderBefore(ir->builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(kernel)));
        /* A buffer that wraps the application's memory may have any alignment. */
        kc_remove_attribute(kernel, i + 1, "align");
        if (!kc_is_in_argument_block(&args[i], LLVMTypeOf(parameter)))
            continue;
        kc_remove_attribute(kernel, i + 1, "byval");
        kc_add_attribute(kernel, i + 1, "noalias", 0);
        kc_add_attribute(kernel, i + 1, "readonly", 0);
        bind_structure(ir, parameter, &args[i]);
    }
}
