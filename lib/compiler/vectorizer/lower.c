/* Rewrites the calls that the emitter could run only lane by lane, or that would let variants disagree. */
#include "compiler/cpu.h"
#include "compiler/vectorizer/prepare.h"
#include "compiler/vectorizer/query.h"

#include <string.h>

enum { MAX_COPY_UNIT = 8, MAX_COPY_AS_ONE_VALUE = 64, SCRATCH_BYTES_PER_ITEM = 8, SCRATCH_EXTRA_BYTES = 64 };

/* LLVM may fuse llvm.fmuladd in one place and not in another. */
static void lower_multiply_add(const struct kc_ir *ir, LLVMValueRef call) {
    LLVMValueRef args[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1), LLVMGetOperand(call, 2)};
    bool is_half = LLVMGetTypeKind(kc_part_type(LLVMTypeOf(call), 0)) == LLVMHalfTypeKind;
    LLVMValueRef result =
        (ir->job->cpu_features & KC_CPU_FMA) && !is_half
            ? kc_call_intrinsic(ir, "llvm.fma", args, 3)
            : LLVMBuildFAdd(ir->builder, LLVMBuildFMul(ir->builder, args[0], args[1], ""), args[2], "");
    if (LLVMIsAInstruction(result))
        LLVMSetFastMathFlags(result, LLVMGetFastMathFlags(call));
    kc_replace(call, result);
}

/* One piece of a memcpy or memset. */
static void copy_piece(const struct kc_ir *ir, LLVMValueRef call, LLVMTypeRef type, LLVMValueRef offset,
                       unsigned unit) {
    LLVMBuilderRef builder = ir->builder;
    LLVMValueRef source = LLVMGetOperand(call, 1);
    LLVMValueRef value = LLVMGetPoison(type);
    if (kc_is_pointer(LLVMTypeOf(source))) {
        value = kc_load(ir, type, LLVMBuildInBoundsGEP2(builder, ir->i8, source, &offset, 1, ""), unit);
    } else {
        LLVMTypeRef word = kc_part_type(type, 0);
        LLVMValueRef filler =
            LLVMBuildMul(builder, LLVMBuildZExt(builder, source, word, ""), kc_int(word, 0x0101010101010101), "");
        for (unsigned part = 0; part < kc_part_count(type); part++)
            value = kc_insert_part(ir, value, part, filler);
    }
    kc_store(ir, value, LLVMBuildInBoundsGEP2(builder, ir->i8, LLVMGetOperand(call, 0), &offset, 1, ""), unit);
}

static void copy_in_loop(const struct kc_ir *ir, LLVMValueRef call, int64_t length, unsigned unit) {
    kc_split_before(ir, call);
    struct kc_counter offset = kc_count_from(ir, kc_int(ir->i64, 0));
    copy_piece(ir, call, LLVMIntTypeInContext(ir->context, unit * 8), offset.value, unit);
    kc_count_until(ir, &offset, unit, kc_int(ir->i64, length));
    LLVMBuildBr(ir->builder, LLVMGetInstructionParent(call));
}

static void lower_copy(const struct kc_ir *ir, LLVMValueRef call) {
    int64_t length;
    if (!kc_constant_value(LLVMGetOperand(call, 2), &length) || length <= 0 || !LLVMIsNull(LLVMGetOperand(call, 3)))
        return;
    uint64_t alignments = (uint64_t)length | kc_argument_alignment(call, 0) | MAX_COPY_UNIT;
    if (!kc_calls(call, "llvm.memset"))
        alignments |= kc_argument_alignment(call, 1);
    unsigned unit = alignments & -alignments;
    LLVMTypeRef word = LLVMIntTypeInContext(ir->context, unit * 8);
    if (length <= MAX_COPY_AS_ONE_VALUE)
        copy_piece(ir, call, length == unit ? word : LLVMVectorType(word, length / unit), kc_int(ir->i64, 0), unit);
    else if (!kc_calls(call, "llvm.memmove"))
        copy_in_loop(ir, call, length, unit);
    else
        return;
    LLVMInstructionEraseFromParent(call);
}

static LLVMValueRef group_scratch(const struct kc_ir *ir) {
    static const char name[] = "__kc_scratch";
    LLVMValueRef scratch = LLVMGetNamedGlobal(ir->module, name);
    return scratch
               ? scratch
               : kc_add_local_variable(ir, name, (KC_MAX_GROUP_ITEMS * SCRATCH_BYTES_PER_ITEM) + SCRATCH_EXTRA_BYTES);
}

static bool is_hint(LLVMValueRef call) {
    static const char *const hints[] = {"llvm.lifetime.start",
                                        "llvm.lifetime.end",
                                        "llvm.assume",
                                        "llvm.prefetch",
                                        "llvm.experimental.noalias.scope.decl",
                                        "llvm.stackrestore"};
    for (size_t i = 0; i < HK_COUNT(hints); i++)
        if (kc_calls(call, hints[i]))
            return true;
    return false;
}

static void lower_call(const struct kc_ir *ir, LLVMValueRef call) {
    LLVMPositionBuilderBefore(ir->builder, call);
    if (is_hint(call))
        LLVMInstructionEraseFromParent(call);
    else if (kc_calls(call, "llvm.expect"))
        kc_replace(call, LLVMGetOperand(call, 0));
    else if (kc_calls(call, "llvm.fmuladd"))
        lower_multiply_add(ir, call);
    else if (kc_calls(call, "llvm.memcpy") || kc_calls(call, "llvm.memset") || kc_calls(call, "llvm.memmove"))
        lower_copy(ir, call);
    else if (kc_calls(call, "__kc_group_scratch"))
        kc_replace(call, group_scratch(ir));
}

/* One thread runs the whole group, so program order is enough. */
static void relax_local_atomic(LLVMValueRef access) {
    if (kc_spir_space_of(kc_access_pointer(access)) != KC_SPIR_LOCAL || !LLVMIsAtomic(access))
        return;
    LLVMSetAtomicSingleThread(access, false);
    LLVMSetOrdering(access, LLVMAtomicOrderingNotAtomic);
    LLVMSetVolatile(access, true);
}

/* A buffer that wraps the application's memory is often less aligned than a vector type asks. */
static void relax_alignment(LLVMValueRef access) {
    if (kc_spir_space_of(kc_access_pointer(access)) != KC_SPIR_PRIVATE && !LLVMIsAtomic(access))
        LLVMSetAlignment(access, HK_MIN(LLVMGetAlignment(access), MAX_COPY_UNIT));
}

void kc_lower_intrinsics(const struct kc_ir *ir, LLVMValueRef kernel) {
    struct kc_list instrs = kc_instructions(ir, kernel);
    for (unsigned i = 0; i < instrs.count; i++) {
        LLVMOpcode opcode = kc_opcode(instrs.items[i]);
        if (opcode == LLVMCall)
            lower_call(ir, instrs.items[i]);
        if (opcode != LLVMLoad && opcode != LLVMStore)
            continue;
        relax_local_atomic(instrs.items[i]);
        relax_alignment(instrs.items[i]);
    }
}
