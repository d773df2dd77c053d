/* Addresses and counters that advance evenly. Overflow flags are ignored, since the unsigned indices of OpenCL programs
 * seldom have any: the caller tests for a wrap when the kernel runs. */
#include "compiler/counting/loop.h"

#include <stdlib.h>

enum { MAX_FACTOR = 1 << 10 };

int64_t kc_induction_step(const struct kc_ir *ir, LLVMValueRef phi) {
    LLVMValueRef next = kc_incoming_from(phi, LLVMGetInstructionParent(phi));
    int64_t step = 0;
    if (kc_opcode(next) == LLVMAdd && LLVMGetOperand(next, 0) == phi)
        kc_constant_value(LLVMGetOperand(next, 1), &step);
    if (kc_opcode(next) == LLVMGetElementPtr && LLVMGetOperand(next, 0) == phi) {
        const struct kc_gep gep = kc_gep_terms(ir, next);
        step = gep.count ? 0 : gep.constant;
    }
    return step >= -MAX_FACTOR && step <= MAX_FACTOR ? step : 0;
}

struct walk {
    const struct kc_ir *ir;
    LLVMBasicBlockRef loop;
    struct kc_progression sum;
};

static bool add_term(struct walk *walk, LLVMValueRef value, int64_t factor, unsigned depth);

static void add_constant(struct walk *walk, int64_t constant, int64_t factor) {
    walk->sum.constant = (int64_t)((uint64_t)walk->sum.constant + ((uint64_t)constant * (uint64_t)factor));
}

/* Terms that run against each other could hide each other's wraps. */
static bool add_stride(struct walk *walk, int64_t stride) {
    const bool agrees = !walk->sum.stride || (walk->sum.stride < 0) == (stride < 0);
    walk->sum.stride += stride;
    return stride && agrees;
}

static bool add_gep(struct walk *walk, LLVMValueRef value, int64_t factor, unsigned depth) {
    const struct kc_gep gep = kc_gep_terms(walk->ir, value);
    add_constant(walk, gep.constant, factor);
    for (unsigned i = 0; i < gep.count; i++)
        if (!add_term(walk, gep.terms[i].index, factor * HK_MIN(gep.terms[i].scale, MAX_FACTOR + 1), depth))
            return false;
    return add_term(walk, LLVMGetOperand(value, 0), factor, depth);
}

static bool add_operands(struct walk *walk, LLVMValueRef value, int64_t factor, unsigned depth) {
    const LLVMOpcode opcode = kc_opcode(value);
    if (opcode == LLVMGetElementPtr)
        return add_gep(walk, value, factor, depth);
    if (opcode == LLVMZExt || opcode == LLVMSExt || opcode == LLVMTrunc || opcode == LLVMAddrSpaceCast)
        return add_term(walk, LLVMGetOperand(value, 0), factor, depth);
    if (opcode == LLVMAdd || (opcode == LLVMOr && LLVMGetIsDisjoint(value)))
        return add_term(walk, LLVMGetOperand(value, 0), factor, depth) &&
               add_term(walk, LLVMGetOperand(value, 1), factor, depth);
    int64_t operand;
    if ((opcode != LLVMMul && opcode != LLVMShl && opcode != LLVMAnd) ||
        !kc_constant_value(LLVMGetOperand(value, 1), &operand))
        return false;
    if (opcode == LLVMAnd)
        return operand == UINT32_MAX && add_term(walk, LLVMGetOperand(value, 0), factor, depth);
    if (opcode == LLVMShl)
        operand = (uint64_t)operand < 32 ? INT64_C(1) << operand : 0;
    return operand > 0 && operand <= MAX_FACTOR && add_term(walk, LLVMGetOperand(value, 0), factor * operand, depth);
}

/* A fixed value is searched only for the constants that were hoisted with it. */
static bool add_term(struct walk *walk, LLVMValueRef value, int64_t factor, unsigned depth) {
    const bool changes = kc_is_in_block(value, walk->loop);
    const unsigned bits = kc_integer_bits(LLVMTypeOf(value));
    int64_t constant;
    if (!depth || factor > MAX_FACTOR || (bits != 32 && bits != 64))
        return !changes;
    if (kc_constant_value(value, &constant))
        add_constant(walk, constant, factor);
    if (changes && LLVMIsAPHINode(value))
        return add_stride(walk, kc_induction_step(walk->ir, value) * factor);
    return add_operands(walk, value, factor, depth - 1) || !changes;
}

bool kc_find_progression(const struct kc_ir *ir, LLVMBasicBlockRef loop, LLVMValueRef value,
                         struct kc_progression *progression) {
    struct walk walk = {ir, loop, {}};
    const bool is_even = add_term(&walk, value, 1, KC_MAX_EXPRESSION_DEPTH);
    *progression = walk.sum;
    return is_even && walk.sum.stride && llabs(walk.sum.stride) <= MAX_FACTOR;
}
