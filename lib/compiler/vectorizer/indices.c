/* LLVM writes an index that passes through 32 bits as masks and shifts of 64, whose lanes are linear only under guards
 * that often fail. These rewrites bring the 32-bit arithmetic back. */
#include "compiler/vectorizer/flow.h"
#include "compiler/vectorizer/prepare.h"

#include <stdlib.h>

enum { HALF_BITS = 32, MAX_DEPTH = 4 };

static bool has_constant(LLVMValueRef instr, LLVMOpcode opcode, int64_t wanted) {
    int64_t constant;
    return kc_opcode(instr) == opcode && kc_constant_value(LLVMGetOperand(instr, 1), &constant) && constant == wanted;
}

/* The low 32 bits of an i64, with its sums done in 32 bits too. */
static LLVMValueRef low_half(const struct kc_ir *ir, LLVMValueRef value, int depth) {
    LLVMOpcode opcode = kc_opcode(value);
    if ((opcode == LLVMSExt || opcode == LLVMZExt) && LLVMTypeOf(LLVMGetOperand(value, 0)) == ir->i32)
        return LLVMGetOperand(value, 0);
    if (!depth || (opcode != LLVMAdd && opcode != LLVMSub))
        return LLVMBuildTrunc(ir->builder, value, ir->i32, "");
    LLVMValueRef left = low_half(ir, LLVMGetOperand(value, 0), depth - 1);
    return LLVMBuildBinOp(ir->builder, opcode, left, low_half(ir, LLVMGetOperand(value, 1), depth - 1), "");
}

/* `(x * factor + addend) << 32` */
struct raised {
    LLVMValueRef x; /* NULL if the value has no such form. */
    int64_t factor, addend;
};

static struct raised raised_value(LLVMValueRef value) {
    int64_t addend = 0;
    int64_t factor;
    if (kc_opcode(value) == LLVMAdd && kc_constant_value(LLVMGetOperand(value, 1), &addend))
        value = LLVMGetOperand(value, 0);
    LLVMOpcode opcode = kc_opcode(value);
    if ((opcode != LLVMShl && opcode != LLVMMul) || !kc_constant_value(LLVMGetOperand(value, 1), &factor))
        return (struct raised){};
    if (opcode == LLVMShl)
        factor = (int64_t)(UINT64_C(1) << (factor & 63));
    if ((uint32_t)(factor | addend))
        return (struct raised){};
    return (struct raised){LLVMGetOperand(value, 0), factor >> HALF_BITS, addend >> HALF_BITS};
}

/* An address that counts elements, not bytes, lets InstCombine take a constant out of the index. */
static void index_by_elements(const struct kc_ir *ir, LLVMValueRef bytes, LLVMValueRef index, uint64_t scale) {
    struct kc_list users = kc_users(ir, bytes);
    for (unsigned i = 0; i < users.count; i++) {
        LLVMValueRef gep = users.items[i];
        if (kc_opcode(gep) != LLVMGetElementPtr || LLVMGetGEPSourceElementType(gep) != ir->i8)
            continue;
        LLVMPositionBuilderBefore(ir->builder, gep);
        kc_replace(gep, LLVMBuildGEPWithNoWrapFlags(ir->builder, LLVMArrayType2(ir->i8, scale), LLVMGetOperand(gep, 0),
                                                    &index, 1, "", LLVMGEPGetNoWrapFlags(gep)));
    }
}

static void restore_sign_extension(const struct kc_ir *ir, LLVMValueRef instr) {
    LLVMBuilderRef builder = ir->builder;
    /* A lesser shift has the index scaled to bytes. */
    int64_t shift;
    if (!kc_constant_value(LLVMGetOperand(instr, 1), &shift) || (uint64_t)shift > HALF_BITS)
        return;
    struct raised raised = raised_value(LLVMGetOperand(instr, 0));
    if (!raised.x)
        return;
    LLVMPositionBuilderBefore(builder, instr);
    LLVMValueRef index = LLVMBuildMul(builder, low_half(ir, raised.x, MAX_DEPTH), kc_int(ir->i32, raised.factor), "");
    index = LLVMBuildSExt(builder, LLVMBuildAdd(builder, index, kc_int(ir->i32, raised.addend), ""), ir->i64, "");
    int64_t scale = INT64_C(1) << (HALF_BITS - shift);
    LLVMValueRef bytes = LLVMBuildMul(builder, index, kc_int(ir->i64, scale), "");
    if (scale > 1)
        index_by_elements(ir, instr, index, scale);
    kc_replace(instr, bytes);
}

void kc_restore_sign_extensions(const struct kc_ir *ir, LLVMValueRef kernel) {
    struct kc_list shifts = {};
    KC_EACH_INSTRUCTION (instr, kernel)
        if (kc_opcode(instr) == LLVMAShr && LLVMTypeOf(instr) == ir->i64)
            kc_list_add(ir->job, &shifts, instr);
    for (unsigned i = 0; i < shifts.count; i++)
        restore_sign_extension(ir, shifts.items[i]);
}

static void restore_zero_extension(const struct kc_ir *ir, LLVMValueRef instr) {
    if (LLVMTypeOf(instr) != ir->i64 || !has_constant(instr, LLVMAnd, UINT32_MAX))
        return;
    LLVMPositionBuilderBefore(ir->builder, instr);
    kc_replace(instr, LLVMBuildZExt(ir->builder, low_half(ir, LLVMGetOperand(instr, 0), MAX_DEPTH), ir->i64, ""));
}

static void narrow_phi(const struct kc_ir *ir, LLVMValueRef phi) {
    struct kc_list users = kc_users(ir, phi);
    for (unsigned i = 0; i < users.count; i++)
        if (kc_opcode(users.items[i]) != LLVMTrunc || LLVMTypeOf(users.items[i]) != ir->i32)
            return;
    LLVMPositionBuilderBefore(ir->builder, phi);
    LLVMValueRef narrow = LLVMBuildPhi(ir->builder, ir->i32, "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMPositionBuilderBefore(ir->builder, LLVMGetBasicBlockTerminator(from));
        LLVMValueRef value = low_half(ir, LLVMGetIncomingValue(phi, i), MAX_DEPTH);
        LLVMAddIncoming(narrow, &value, &from, 1);
    }
    for (unsigned i = 0; i < users.count; i++)
        kc_replace(users.items[i], narrow);
}

static bool subtracts(LLVMValueRef value) {
    int64_t addend;
    return kc_opcode(value) == LLVMSub ||
           (kc_opcode(value) == LLVMAdd && kc_constant_value(LLVMGetOperand(value, 1), &addend) && addend < 0);
}

/* In `if (i >= d) x = a[i - d]`, an unsigned index wraps in the idle lanes and a signed one does not. Within a small
 * object they are equal. */
static void sign_differences(const struct kc_ir *ir, LLVMValueRef gep) {
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        LLVMValueRef source = kc_opcode(index) == LLVMZExt ? LLVMGetOperand(index, 0) : NULL;
        if (!source || LLVMTypeOf(source) != ir->i32 || !subtracts(source))
            continue;
        LLVMPositionBuilderBefore(ir->builder, gep);
        LLVMSetOperand(gep, i, LLVMBuildSExt(ir->builder, source, LLVMTypeOf(index), ""));
        LLVMGEPSetNoWrapFlags(gep, LLVMGEPFlagInBounds | LLVMGEPFlagNUSW);
    }
}

/* The index `x + c` of an element of a small object lies well inside the range of an int. So does x then, and the sum
 * has not overflowed. Other users of the sum may run when the access does not, so they keep the old one. */
static void bound_index(const struct kc_ir *ir, LLVMValueRef gep) {
    LLVMValueRef index = LLVMGetOperand(gep, 1);
    LLVMValueRef sum = kc_opcode(index) == LLVMSExt ? LLVMGetOperand(index, 0) : NULL;
    uint64_t scale = kc_size_of(ir, LLVMGetGEPSourceElementType(gep));
    int64_t addend;
    if (!sum || !scale || LLVMTypeOf(sum) != ir->i32 || kc_opcode(sum) != LLVMAdd || LLVMGetNSW(sum) ||
        !kc_constant_value(LLVMGetOperand(sum, 1), &addend) || (KC_SMALL_LIMIT / scale) + llabs(addend) > INT32_MAX)
        return;
    LLVMPositionBuilderBefore(ir->builder, gep);
    LLVMValueRef wide = LLVMBuildSExt(ir->builder, LLVMGetOperand(sum, 0), LLVMTypeOf(index), "");
    LLVMSetOperand(gep, 1, LLVMBuildNSWAdd(ir->builder, wide, kc_int(LLVMTypeOf(index), addend), ""));
}

void kc_bound_indices(const struct kc_ir *ir, LLVMValueRef function) {
    if (!(ir->variant->flags & KC_SMALL_BUFFERS))
        return;
    KC_EACH_INSTRUCTION (instr, function)
        if (kc_opcode(instr) == LLVMGetElementPtr && LLVMIsInBounds(instr) && LLVMGetNumOperands(instr) > 1)
            bound_index(ir, instr);
}

void kc_narrow_indices(const struct kc_ir *ir, LLVMValueRef kernel) {
    kc_restore_sign_extensions(ir, kernel);
    struct kc_list instrs = kc_instructions(ir, kernel);
    for (unsigned i = 0; i < instrs.count; i++)
        restore_zero_extension(ir, instrs.items[i]);
    kc_simplify(ir, kernel, "instsimplify,adce");
    KC_EACH_BLOCK (block, kernel)
        KC_EACH_PHI (phi, block)
            if (LLVMTypeOf(phi) == ir->i64)
                narrow_phi(ir, phi);
    KC_EACH_INSTRUCTION (instr, kernel)
        if (kc_opcode(instr) == LLVMGetElementPtr && LLVMIsInBounds(instr) && (ir->variant->flags & KC_SMALL_BUFFERS))
            sign_differences(ir, instr);
    kc_simplify(ir, kernel, "early-cse,adce");
}
