/* Checks the operands that select something without a load or a store: subscripts of vectors, and printf's strings. */
#include "compiler/checks/checker.h"
#include "compiler/lowering.h"

enum { FORMAT_OPERAND = 1 };

/* To LLVM, a bad subscript spoils the whole result. Here a read gives 0, and a write leaves the vector as it was. */
static void check_subscript(struct kc_checker *checker, LLVMValueRef instr, bool writes) {
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef vector = LLVMGetOperand(instr, 0);
    LLVMPositionBuilderBefore(builder, instr);
    LLVMValueRef index = LLVMBuildIntCast2(builder, LLVMGetOperand(instr, 1 + writes), checker->ir->i64, true, "");
    LLVMValueRef length = kc_word(checker, LLVMGetVectorSize(LLVMTypeOf(vector)));
    LLVMValueRef fits = LLVMBuildICmp(builder, LLVMIntULT, index, length, "");
    if (kc_is_true(fits))
        return;
    struct kc_check_site site = {writes ? KC_SITE_ARRAY_WRITE : KC_SITE_ARRAY_READ, .flags = KC_SITE_OF_VECTOR};
    kc_require(checker, fits, instr, site, (struct kc_evidence){NULL, index, length});
    LLVMValueRef unchecked = LLVMInstructionClone(instr);
    LLVMInsertIntoBuilder(builder, unchecked);
    LLVMReplaceAllUsesWith(instr,
                           kc_pick(checker, fits, unchecked, writes ? vector : LLVMConstNull(LLVMTypeOf(instr))));
}

/* One that starts outside its object becomes empty. */
static void check_string(struct kc_checker *checker, LLVMValueRef call, unsigned operand) {
    if (kc_is_pointer(LLVMTypeOf(LLVMGetOperand(call, operand))))
        kc_check_bounds(checker, &(struct kc_access){call, operand, kc_word(checker, 1), .alignment = 1});
}

/* "" unless it is a literal. */
static const char *format_of(const struct kc_checker *checker, LLVMValueRef call) {
    LLVMValueRef variable = LLVMIsAGlobalVariable(LLVMGetOperand(call, FORMAT_OPERAND));
    LLVMValueRef text = variable ? LLVMGetInitializer(variable) : NULL;
    if (!text || !LLVMIsAConstantDataArray(text) || !LLVMIsConstantString(text))
        return "";
    size_t length;
    const char *bytes = LLVMGetAsString(text, &length);
    return kc_format(checker->job, "%.*s", (int)length, bytes);
}

static void check_strings(struct kc_checker *checker, LLVMValueRef call) {
    const char *at = format_of(checker, call);
    check_string(checker, call, FORMAT_OPERAND);
    for (unsigned operand = FORMAT_OPERAND + 1; operand < LLVMGetNumArgOperands(call); operand += *at++ != '%') {
        at = strchr(at, '%');
        at = at ? strpbrk(at + 1, "%diouxXfFeEgGaAcsp") : NULL;
        if (!at)
            return;
        if (*at == 's')
            check_string(checker, call, operand);
    }
}

void kc_check_operands(struct kc_checker *checker, LLVMValueRef instr) {
    if (kc_opcode(instr) == LLVMExtractElement || kc_opcode(instr) == LLVMInsertElement)
        check_subscript(checker, instr, kc_opcode(instr) == LLVMInsertElement);
    else if (kc_starts_with(kc_callee_name(instr), KC_PRINTF_WRITER))
        check_strings(checker, instr);
}
