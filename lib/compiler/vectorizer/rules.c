/* Which operations keep their result linear across lanes, exactly or under a guard. A guard is a guess that is tested
 * at run time: that a clamp does not bite, that a vector lies within one row of a matrix, that a branch is coherent. */
#include "compiler/cpu.h"
#include "compiler/vectorizer/shape.h"

static const struct kc_rule no_rule = {.kind = KC_RULE_NONE};

struct operation {
    const struct kc_shapes *shapes;
    LLVMValueRef instr;
    unsigned bits; /* Of the result. */
    LLVMValueRef operands[3];
    struct kc_shape of[3];
};

static int64_t sign_extend(uint64_t value, unsigned bits) {
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static uint64_t magnitude(int64_t value) {
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

/* Whether the lanes cover so little of the type that comparing the first with the last shows any wrap. */
static bool is_short(const struct operation *op, int64_t stride, unsigned bits) {
    return magnitude(stride) < (UINT64_C(1) << (bits - 1)) / op->shapes->plan->lanes;
}

static bool can_be_wide(struct kc_shape shape) {
    return shape.wide || !shape.stride;
}

static struct kc_rule affine(const struct operation *op, uint64_t stride, bool never_overflows) {
    int64_t wrapped = sign_extend(stride, op->bits);
    bool wide = never_overflows && op->bits == 32 && wrapped == (int64_t)stride && can_be_wide(op->of[0]) &&
                can_be_wide(op->of[1]);
    return (struct kc_rule){.kind = wide ? KC_RULE_WIDE : KC_RULE_AFFINE, .stride = wrapped};
}

static struct kc_rule guarded(const struct operation *op, enum kc_rule_kind kind, int64_t stride, bool is_signed) {
    for (unsigned i = 0; i < HK_COUNT(op->of); i++)
        if (op->of[i].stride && !is_short(op, op->of[i].stride, kc_integer_bits(LLVMTypeOf(op->operands[i]))))
            return no_rule;
    return (struct kc_rule){kind, stride, is_signed, .needs_guard = true};
}

static uint64_t span(const struct operation *op, int64_t stride) {
    return magnitude(stride) * op->shapes->plan->lanes;
}

static struct kc_rule product_rule(const struct operation *op) {
    int64_t factor;
    int moving = op->of[0].stride ? 0 : 1;
    if (!kc_constant_value(op->operands[1 - moving], &factor))
        return no_rule;
    if (kc_opcode(op->instr) == LLVMShl) {
        if (moving || (uint64_t)factor >= op->bits)
            return no_rule;
        factor = (int64_t)(UINT64_C(1) << factor);
    }
    return affine(op, (uint64_t)op->of[moving].stride * factor, LLVMGetNSW(op->instr));
}

/* Such a divisor is small for most of its loop, unlike a width or a halving stride. */
static bool counts_up(LLVMValueRef divisor) {
    /* Past the guard against zero. */
    if (kc_opcode(divisor) == LLVMSelect && LLVMIsAConstant(LLVMGetOperand(divisor, 1)))
        divisor = LLVMGetOperand(divisor, 2);
    for (unsigned i = 0; LLVMIsAPHINode(divisor) && i < LLVMCountIncoming(divisor); i++) {
        LLVMValueRef next = LLVMGetIncomingValue(divisor, i);
        if (kc_opcode(next) == LLVMAdd && LLVMGetOperand(next, 0) == divisor &&
            LLVMIsAConstant(LLVMGetOperand(next, 1)))
            return true;
    }
    return false;
}

static struct kc_rule quotient_rule(const struct operation *op, bool is_signed, bool is_shift) {
    int64_t stride = op->of[0].stride;
    int64_t divisor;
    if (op->of[1].stride || (!is_shift && counts_up(op->operands[1])))
        return no_rule;
    if (!kc_constant_value(op->operands[1], &divisor))
        return guarded(op, KC_RULE_MONOTONE, 0, is_signed);
    if (is_shift && (uint64_t)divisor >= HK_MIN(op->bits, 63))
        return no_rule;
    if (is_shift)
        divisor = INT64_C(1) << divisor;
    if (is_shift && stride % divisor == 0)
        return guarded(op, KC_RULE_MONOTONE, stride / divisor, is_signed);
    return magnitude(divisor) < span(op, stride) ? no_rule : guarded(op, KC_RULE_MONOTONE, 0, is_signed);
}

static struct kc_rule remainder_rule(const struct operation *op, bool is_signed) {
    int64_t divisor;
    if (op->of[1].stride || counts_up(op->operands[1]) ||
        (kc_constant_value(op->operands[1], &divisor) && magnitude(divisor) < span(op, op->of[0].stride)))
        return no_rule;
    return guarded(op, KC_RULE_MONOTONE, op->of[0].stride, is_signed);
}

/* `n - 1` and `~(-1 << k)` are how people and LLVM write a mask of low bits. */
static bool looks_like_low_mask(LLVMValueRef mask) {
    int64_t constant;
    LLVMOpcode opcode = kc_opcode(mask);
    if (opcode == LLVMSExt || opcode == LLVMZExt)
        return looks_like_low_mask(LLVMGetOperand(mask, 0));
    if (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMXor)
        return false;
    return kc_constant_value(LLVMGetOperand(mask, 1), &constant) && constant == (opcode == LLVMSub ? 1 : -1);
}

static struct kc_rule bitwise_rule(const struct operation *op) {
    if (op->of[0].stride && op->of[1].stride)
        return no_rule;
    int moving = op->of[0].stride ? 0 : 1;
    int64_t stride = op->of[moving].stride;
    bool is_and = kc_opcode(op->instr) == LLVMAnd;
    bool keeps = !is_and || looks_like_low_mask(op->operands[1 - moving]);
    int64_t mask;
    if (kc_constant_value(op->operands[1 - moving], &mask)) {
        if (kc_opcode(op->instr) == LLVMXor && mask == -1)
            return affine(op, -(uint64_t)stride, true);
        uint64_t varying = ~UINT64_C(0) >> __builtin_clzll((span(op, stride) - 1) | 1) & -(stride & -(uint64_t)stride);
        keeps = (mask & varying) == (is_and ? varying : 0);
        if (!keeps && (!is_and || (mask & varying)))
            return no_rule;
    }
    return guarded(op, KC_RULE_BITWISE, keeps ? stride : 0, false);
}

static struct kc_rule extension_rule(const struct operation *op) {
    bool is_signed = kc_opcode(op->instr) == LLVMSExt || LLVMGetNNeg(op->instr);
    if (is_signed && op->of[0].wide && op->bits == 64)
        return (struct kc_rule){.kind = KC_RULE_WIDE, .stride = op->of[0].stride};
    return guarded(op, KC_RULE_EXTEND, op->of[0].stride, is_signed);
}

static struct kc_rule comparison_rule(const struct operation *op) {
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(op->instr);
    if (predicate != LLVMIntEQ && predicate != LLVMIntNE)
        return guarded(op, KC_RULE_MONOTONE, 0, predicate >= LLVMIntSGT);
    if (op->of[0].stride == op->of[1].stride)
        return (struct kc_rule){.kind = KC_RULE_AFFINE};
    return op->of[0].stride && op->of[1].stride ? no_rule : guarded(op, KC_RULE_UNEQUAL, 0, false);
}

static struct kc_rule select_rule(const struct operation *op) {
    int64_t first = op->of[1].stride;
    int64_t second = op->of[2].stride;
    if (first == second)
        return (struct kc_rule){.kind = KC_RULE_AFFINE, .stride = first};
    return (struct kc_rule){KC_RULE_SELECT, first > 0 || !second ? first : second, .needs_guard = true};
}

static bool is_signed_clamp(LLVMValueRef call) {
    return kc_calls(call, "llvm.smin") || kc_calls(call, "llvm.smax") || kc_calls(call, "llvm.abs");
}

bool kc_is_clamp(LLVMValueRef call) {
    return is_signed_clamp(call) || kc_calls(call, "llvm.umin") || kc_calls(call, "llvm.umax");
}

static struct kc_rule clamp_rule(const struct operation *op) {
    if (op->of[0].stride && op->of[1].stride)
        return no_rule;
    return guarded(op, KC_RULE_MONOTONE, op->of[0].stride | op->of[1].stride, is_signed_clamp(op->instr));
}

static struct kc_rule address_rule(const struct operation *op) {
    struct kc_gep gep = kc_gep_terms(op->shapes->ir, op->instr);
    uint64_t stride = op->of[0].stride;
    for (unsigned i = 0; i < gep.count; i++) {
        struct kc_shape index = kc_shape_of(op->shapes, gep.terms[i].index);
        if (index.stride && !index.wide && kc_integer_bits(LLVMTypeOf(gep.terms[i].index)) != 64)
            return no_rule;
        stride += (uint64_t)index.stride * gep.terms[i].scale;
    }
    return affine(op, stride, false);
}

static struct kc_rule moving_rule(const struct operation *op) {
    uint64_t left = op->of[0].stride;
    uint64_t right = op->of[1].stride;
    LLVMOpcode opcode = kc_opcode(op->instr);
    switch (opcode) {
    case LLVMAdd:
        return affine(op, left + right, LLVMGetNSW(op->instr));
    case LLVMSub:
        return affine(op, left - right, LLVMGetNSW(op->instr));
    case LLVMMul:
    case LLVMShl:
        return product_rule(op);
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMLShr:
    case LLVMAShr:
        return quotient_rule(op, opcode == LLVMSDiv || opcode == LLVMAShr, opcode == LLVMLShr || opcode == LLVMAShr);
    case LLVMURem:
    case LLVMSRem:
        return remainder_rule(op, opcode == LLVMSRem);
    case LLVMOr:
        return LLVMGetIsDisjoint(op->instr) ? affine(op, left + right, true) : bitwise_rule(op);
    case LLVMAnd:
    case LLVMXor:
        return bitwise_rule(op);
    case LLVMSExt:
    case LLVMZExt:
        return extension_rule(op);
    case LLVMTrunc:
        if (op->bits == 32 && LLVMGetNSW(op->instr) && sign_extend(left, 32) == (int64_t)left)
            return (struct kc_rule){.kind = KC_RULE_WIDE, .stride = (int64_t)left};
        return affine(op, left, false);
    case LLVMIntToPtr:
        return kc_integer_bits(LLVMTypeOf(op->operands[0])) == 64 ? affine(op, left, false) : no_rule;
    case LLVMPtrToInt:
    case LLVMAddrSpaceCast:
    case LLVMFreeze:
        return affine(op, left, false);
    case LLVMGetElementPtr:
        return address_rule(op);
    case LLVMICmp:
        return comparison_rule(op);
    case LLVMSelect:
        return select_rule(op);
    case LLVMCall:
        return clamp_rule(op);
    default:
        return no_rule;
    }
}

struct kc_rule kc_rule_of(const struct kc_shapes *shapes, LLVMValueRef instr) {
    struct operation op = {.shapes = shapes, .instr = instr, .bits = kc_integer_bits(LLVMTypeOf(instr))};
    if (!op.bits || op.bits > 64 || !kc_is_pure(instr) || (kc_opcode(instr) == LLVMCall && !kc_is_clamp(instr)))
        return no_rule;
    bool moves = false;
    for (unsigned i = 0; i < kc_operand_count(instr); i++) {
        LLVMValueRef operand = LLVMGetOperand(instr, i);
        struct kc_shape shape = kc_shape_of(shapes, operand);
        if (shape.kind != KC_LINEAR)
            return no_rule;
        moves |= shape.stride != 0;
        if (i < HK_COUNT(op.operands)) {
            op.operands[i] = operand;
            op.of[i] = shape;
        }
    }
    if (!moves)
        return (struct kc_rule){.kind = KC_RULE_UNIFORM};
    struct kc_rule rule = moving_rule(&op);
    return op.bits == 1 && rule.stride ? no_rule : rule;
}

struct kc_exchange kc_exchange_of(const struct kc_shapes *shapes, LLVMValueRef access) {
    const struct kc_ir *ir = shapes->ir;
    struct kc_exchange none = {0};
    LLVMValueRef pointer = kc_access_pointer(access);
    LLVMTypeRef type = kc_access_type(access);
    uint64_t size = kc_size_of(ir, type);
    bool can_permute = (ir->job->cpu_features & KC_CPU_AVX2) && size >= sizeof(float) &&
                       shapes->plan->lanes * size <= kc_cpu_vector_bytes(ir->job->cpu_features);
    if (!can_permute || !(ir->variant->flags & KC_HOT) || kc_part_count(type) != 1 ||
        kc_opcode(pointer) != LLVMGetElementPtr || !kc_is_uniform(kc_shape_of(shapes, LLVMGetOperand(pointer, 0))))
        return none;
    struct kc_gep gep = kc_gep_terms(ir, pointer);
    if (gep.count != 1 || gep.constant || gep.terms[0].scale != (int64_t)size)
        return none;
    LLVMValueRef mixed = gep.terms[0].index;
    bool is_signed = kc_opcode(mixed) != LLVMZExt;
    if (kc_opcode(mixed) == LLVMZExt || kc_opcode(mixed) == LLVMSExt)
        mixed = LLVMGetOperand(mixed, 0);
    for (int side = 0; side < 2 && kc_opcode(mixed) == LLVMXor && kc_integer_bits(LLVMTypeOf(mixed)) >= 32; side++) {
        struct kc_shape index = kc_shape_of(shapes, LLVMGetOperand(mixed, side));
        if (index.stride == 1 && !index.guard_depth &&
            kc_is_uniform(kc_shape_of(shapes, LLVMGetOperand(mixed, 1 - side))))
            return (struct kc_exchange){LLVMGetOperand(mixed, side), LLVMGetOperand(mixed, 1 - side), is_signed};
    }
    return none;
}
