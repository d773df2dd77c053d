/* LLVM keeps a splat constant as one element, and without AVX-512 no arithmetic instruction can read that from memory.
 * A polynomial has more constants than there are registers, so each costs a broadcast. A whole vector is an operand. */
#include "compiler/vectorizer/constants.h"

#include "compiler/cpu.h"
#include "compiler/vectorizer/shape.h"

enum { MANY_CONSTANTS = 10 };

/* Those of other operations may be immediates, or let LLVM choose a better instruction. */
static bool is_movable(LLVMValueRef instr, LLVMValueRef operand) {
    LLVMOpcode opcode = kc_opcode(instr);
    return LLVMIsAConstant(operand) && !LLVMIsNull(operand) && !LLVMIsUndef(operand) &&
           LLVMGetTypeKind(LLVMTypeOf(operand)) == LLVMVectorTypeKind &&
           (opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMFMul || kc_calls(instr, "llvm.fma"));
}

static LLVMValueRef load_constant(const struct kc_ir *ir, struct kc_map *tables, LLVMValueRef constant) {
    LLVMValueRef table = kc_map_get(tables, constant);
    if (table == constant) {
        table = LLVMAddGlobal(ir->module, LLVMTypeOf(constant), "splat");
        LLVMSetInitializer(table, constant);
        LLVMSetGlobalConstant(table, true);
        LLVMSetLinkage(table, LLVMPrivateLinkage);
        LLVMSetAlignment(table, kc_cpu_vector_bytes(ir->job->cpu_features));
        kc_map_put(ir->job, tables, constant, table);
    }
    LLVMValueRef load = kc_load(ir, LLVMTypeOf(constant), table, LLVMGetAlignment(table));
    kc_set_metadata(ir, load, "invariant.load", LLVMMDNodeInContext2(ir->context, NULL, 0));
    return load;
}

void kc_widen_constants(const struct kc_ir *ir, LLVMValueRef function) {
    if (ir->job->cpu_features & KC_CPU_AVX512)
        return;
    struct kc_map tables = {}; /* To the constant itself until it has one. */
    KC_EACH_INSTRUCTION (instr, function)
        for (unsigned i = 0; i < kc_operand_count(instr); i++)
            if (is_movable(instr, LLVMGetOperand(instr, i)))
                kc_map_add(ir->job, &tables, LLVMGetOperand(instr, i), LLVMGetOperand(instr, i));
    if (tables.count < MANY_CONSTANTS)
        return;
    KC_EACH_INSTRUCTION (instr, function) {
        for (unsigned i = 0; i < kc_operand_count(instr); i++) {
            if (!is_movable(instr, LLVMGetOperand(instr, i)))
                continue;
            LLVMPositionBuilderBefore(ir->builder, instr);
            LLVMSetOperand(instr, i, load_constant(ir, &tables, LLVMGetOperand(instr, i)));
        }
    }
}
