/* What steering an address does not make harmless: subscripts of vectors, printf's strings and results of atomics. */
#include "compiler/checks/checker.h"
#include "compiler/lowering.h"

#include <stdlib.h>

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

/* NULL unless it is a literal. */
static const char *literal_at(LLVMValueRef pointer) {
    LLVMValueRef text =
        LLVMIsAGlobalVariable(pointer) && LLVMIsGlobalConstant(pointer) ? LLVMGetInitializer(pointer) : NULL;
    if (!text || !LLVMIsAConstantDataArray(text) || !LLVMIsConstantString(text))
        return NULL;
    size_t length;
    const char *bytes = LLVMGetAsString(text, &length);
    return memchr(bytes, 0, length) ? bytes : NULL;
}

/* One that does not end within its object becomes empty. */
static void check_string(struct kc_checker *checker, LLVMValueRef call, unsigned operand, uint64_t precision) {
    LLVMValueRef text = LLVMGetOperand(call, operand);
    if (!kc_is_pointer(LLVMTypeOf(text)) || literal_at(text) || kc_pointee_of(checker, text)->is_trusted)
        return;
    const LLVMValueRef *fields = kc_pointee_of(checker, text)->fields;
    LLVMPositionBuilderBefore(checker->builder, call);
    LLVMValueRef bytes = KC_CALL_CHECKER(checker, "string_bytes", NULL, text, fields[KC_OFFSET], fields[KC_READABLE],
                                         kc_word(checker, precision));
    kc_check_bounds(checker, &(struct kc_access){call, operand, bytes, .alignment = 1});
}

static void check_strings(struct kc_checker *checker, LLVMValueRef call) {
    const char *at = literal_at(LLVMGetOperand(call, FORMAT_OPERAND));
    check_string(checker, call, FORMAT_OPERAND, UINT64_MAX);
    /* Any pointer may then be a string, but need not be one. */
    for (unsigned operand = FORMAT_OPERAND + 1; !at && operand < LLVMGetNumArgOperands(call); operand++)
        check_string(checker, call, operand, 1);
    for (unsigned operand = FORMAT_OPERAND + 1; at && operand < LLVMGetNumArgOperands(call); operand += *at++ != '%') {
        const char *percent = strchr(at, '%');
        at = percent ? strpbrk(percent + 1, "%diouxXfFeEgGaAcsp") : NULL;
        if (!at)
            return;
        const char *point = memchr(percent, '.', at - percent);
        if (*at == 's')
            check_string(checker, call, operand, point ? strtoull(point + 1, NULL, 10) : UINT64_MAX);
    }
}

/* A refused update acts as if it had read 0, like a refused load. A loop around an exchange would not end otherwise. */
static void settle_update(const struct kc_checker *checker, const struct kc_access *access) {
    const struct kc_ir *ir = checker->ir;
    LLVMValueRef update = access->instr;
    struct kc_list users = kc_users(ir, update);
    if (!users.count)
        return;
    LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(update));
    LLVMValueRef old = kc_extract_part(ir, update, 0);
    LLVMValueRef result =
        kc_insert_part(ir, update, 0, kc_pick(checker, access->allowed, old, LLVMConstNull(LLVMTypeOf(old))));
    if (kc_opcode(update) == LLVMAtomicCmpXchg)
        result = kc_insert_part(ir, result, 1,
                                kc_pick(checker, access->allowed, kc_extract_part(ir, update, 1),
                                        LLVMBuildIsNull(ir->builder, LLVMGetOperand(update, 1), "")));
    for (unsigned i = 0; i < users.count; i++)
        for (int operand = 0; operand < LLVMGetNumOperands(users.items[i]); operand++)
            if (LLVMGetOperand(users.items[i], operand) == update)
                LLVMSetOperand(users.items[i], operand, result);
}

void kc_check_operands(struct kc_checker *checker, LLVMValueRef instr) {
    if (kc_opcode(instr) == LLVMExtractElement || kc_opcode(instr) == LLVMInsertElement)
        check_subscript(checker, instr, kc_opcode(instr) == LLVMInsertElement);
    else if (kc_starts_with(kc_callee_name(instr), KC_PRINTF_WRITER))
        check_strings(checker, instr);
    else if (kc_is_update(instr))
        settle_update(checker, kc_map_get(&checker->uses, instr));
}
