/* Counts how often each block runs, and lists what the blocks hold. */
#include "compiler/checks/checker.h"

static const char *opcode_name(LLVMOpcode opcode) {
    // clang-format off
    static const char *const names[] = {
        [LLVMRet] = "ret", [LLVMBr] = "br", [LLVMSwitch] = "switch",
        [LLVMFNeg] = "fneg", [LLVMAdd] = "add", [LLVMFAdd] = "fadd", [LLVMSub] = "sub", [LLVMFSub] = "fsub",
        [LLVMMul] = "mul", [LLVMFMul] = "fmul", [LLVMUDiv] = "udiv", [LLVMSDiv] = "sdiv", [LLVMFDiv] = "fdiv",
        [LLVMURem] = "urem", [LLVMSRem] = "srem", [LLVMFRem] = "frem", [LLVMShl] = "shl", [LLVMLShr] = "lshr",
        [LLVMAShr] = "ashr", [LLVMAnd] = "and", [LLVMOr] = "or", [LLVMXor] = "xor", [LLVMAlloca] = "alloca",
        [LLVMLoad] = "load", [LLVMStore] = "store", [LLVMGetElementPtr] = "getelementptr", [LLVMTrunc] = "trunc",
        [LLVMZExt] = "zext", [LLVMSExt] = "sext", [LLVMFPToUI] = "fptoui", [LLVMFPToSI] = "fptosi",
        [LLVMUIToFP] = "uitofp", [LLVMSIToFP] = "sitofp", [LLVMFPTrunc] = "fptrunc", [LLVMFPExt] = "fpext",
        [LLVMPtrToInt] = "ptrtoint", [LLVMIntToPtr] = "inttoptr", [LLVMBitCast] = "bitcast",
        [LLVMAddrSpaceCast] = "addrspacecast", [LLVMICmp] = "icmp", [LLVMFCmp] = "fcmp", [LLVMPHI] = "phi",
        [LLVMSelect] = "select", [LLVMExtractElement] = "extractelement", [LLVMInsertElement] = "insertelement",
        [LLVMShuffleVector] = "shufflevector", [LLVMExtractValue] = "extractvalue", [LLVMInsertValue] = "insertvalue",
        [LLVMFence] = "fence", [LLVMAtomicCmpXchg] = "cmpxchg", [LLVMAtomicRMW] = "atomicrmw",
    };
    // clang-format on
    return (size_t)opcode < HK_COUNT(names) ? names[opcode] : NULL;
}

/* NULL for what the source did not ask for. */
static const char *instruction_name(const struct kc_checker *checker, LLVMValueRef instr) {
    static const char *const spaces[] = {"private", "global", "constant", "local", "generic"};
    LLVMOpcode opcode = kc_opcode(instr);
    if (opcode == LLVMLoad || opcode == LLVMStore) {
        enum kc_spir_space space = kc_spir_space_of(kc_spir_base_of(kc_access_pointer(instr)));
        bool is_ours = opcode == LLVMStore && kc_variable_of(checker, LLVMGetOperand(instr, 0));
        return is_ours ? NULL
                       : kc_format(checker->job, "%s %s", opcode_name(opcode), spaces[HK_MIN(space, KC_SPIR_GENERIC)]);
    }
    if (opcode != LLVMCall)
        return opcode_name(opcode);
    const char *callee = kc_callee_name(instr);
    if (kc_starts_with(callee, "llvm.lifetime") || kc_starts_with(callee, "__kc_"))
        return NULL;
    if (kc_starts_with(callee, KC_LIBRARY_PREFIX))
        callee += strlen(KC_LIBRARY_PREFIX);
    return kc_format(checker->job, "call %.*s()", (int)strcspn(callee, "("), callee);
}

static void list_instruction(struct kc_checker *checker, LLVMValueRef instr, uint32_t block) {
    const char *name = instruction_name(checker, instr);
    if (!name)
        return;
    struct kc_check_instruction entry = {block, kc_table_text(checker, name), 0};
    if (kc_opcode(instr) == LLVMLoad || kc_opcode(instr) == LLVMStore)
        entry.bytes = LLVMStoreSizeOfType(checker->ir->layout, kc_access_type(instr));
    kc_append(checker->job, &checker->lists[KC_INSTRUCTIONS], &entry, sizeof entry);
}

void kc_count_instructions(struct kc_checker *checker) {
    const struct kc_ir *ir = checker->ir;
    KC_EACH_BLOCK (block, checker->kernel) {
        uint32_t number = checker->table.block_count++;
        KC_EACH_INSTR (instr, block)
            list_instruction(checker, instr, number);
        LLVMPositionBuilderBefore(ir->builder, LLVMGetBasicBlockTerminator(block));
        LLVMValueRef runs = kc_load_member(checker, checker->state, offsetof(struct kc_check_state, block_runs),
                                           LLVMPointerTypeInContext(ir->context, KC_SPIR_LOCAL));
        LLVMBuildAtomicRMW(ir->builder, LLVMAtomicRMWBinOpAdd,
                           kc_offset_pointer(ir, runs, kc_word(checker, number * sizeof(uint64_t))),
                           kc_word(checker, 1), LLVMAtomicOrderingMonotonic, false);
    }
}
