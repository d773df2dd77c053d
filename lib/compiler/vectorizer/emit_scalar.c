/* Uniform and linear values: one scalar operation for all lanes, and the guards that rules.c asks for. */
#include "compiler/vectorizer/emit.h"

LLVMValueRef kc_safe_divisor(const struct kc_emitter *emitter, LLVMValueRef instr, LLVMValueRef divisor) {
    LLVMOpcode opcode = kc_opcode(instr);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    if ((!is_signed && opcode != LLVMUDiv && opcode != LLVMURem) || LLVMIsAConstantInt(LLVMGetOperand(instr, 1)))
        return divisor;
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef one = kc_int(LLVMTypeOf(divisor), 1);
    divisor = LLVMBuildFreeze(builder, divisor, "");
    LLVMValueRef shifted = is_signed ? LLVMBuildAdd(builder, divisor, one, "") : divisor;
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULE, shifted, one, ""), one, divisor, "");
}

LLVMValueRef kc_copy_operation(const struct kc_emitter *emitter, LLVMValueRef instr, LLVMValueRef *operands,
                               bool speculative) {
    unsigned count = kc_operand_count(instr);
    LLVMValueRef copy = kc_emit_plain_atomic(emitter, instr, operands);
    if (copy)
        return copy;
    /* A call's attributes may promise what holds only for active lanes. */
    if (speculative && kc_opcode(instr) == LLVMCall) {
        copy = kc_call(emitter->ir, LLVMGetCalledValue(instr), operands, count);
        if (LLVMCanValueUseFastMathFlags(copy))
            LLVMSetFastMathFlags(copy, LLVMGetFastMathFlags(instr));
        return copy;
    }
    copy = LLVMInstructionClone(instr);
    for (unsigned i = 0; i < count; i++)
        LLVMSetOperand(copy, i, speculative && i == 1 ? kc_safe_divisor(emitter, instr, operands[i]) : operands[i]);
    if (speculative)
        kc_drop_poison_flags(copy);
    LLVMInsertIntoBuilder(emitter->builder, copy);
    return copy;
}

static LLVMValueRef *operand_bases(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row) {
    LLVMValueRef *operands = KC_NEW(emitter->ir->job, LLVMValueRef, kc_operand_count(instr) + 1);
    for (unsigned i = 0; i < kc_operand_count(instr); i++)
        operands[i] = kc_base(emitter, LLVMGetOperand(instr, i), row);
    return operands;
}

struct kc_row kc_emit_uniform(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row) {
    unsigned row_bits = kc_shape_of(emitter->shapes, instr).row_bits;
    LLVMValueRef *operands = operand_bases(emitter, instr, row);
    bool may_be_dead = emitter->mask.rows[0] && row_bits;
    if (!may_be_dead || kc_is_pure(instr))
        return (struct kc_row){.base = kc_copy_operation(emitter, instr, operands, may_be_dead)};

    struct kc_fork fork = kc_if(emitter->ir, kc_row_is_live(emitter, row_bits, row), false);
    LLVMValueRef result = kc_copy_operation(emitter, instr, operands, false);
    kc_else(emitter->ir, &fork);
    bool has_result = LLVMTypeOf(instr) != emitter->ir->none;
    LLVMValueRef zero = has_result ? LLVMConstNull(LLVMTypeOf(instr)) : NULL;
    kc_end_if(emitter->ir, &fork, &result, &zero, has_result);
    return (struct kc_row){.base = result};
}

/* One linear operation on the way from its operands' rows to its own. */
struct derivation {
    struct kc_emitter *emitter;
    LLVMValueRef instr;
    unsigned row;
    struct kc_rule rule;
    LLVMValueRef *first; /* The operands at lane 0. */
    struct kc_row result;
};

static int64_t operand_stride(const struct derivation *d, unsigned operand) {
    return kc_shape_of(d->emitter->shapes, LLVMGetOperand(d->instr, operand)).stride;
}

static LLVMValueRef at_last_lane(struct kc_emitter *emitter, LLVMValueRef base, int64_t stride) {
    return kc_at_lane(emitter, base, stride, kc_int(emitter->ir->i32, emitter->lanes - 1));
}

static void require(struct derivation *d, LLVMValueRef condition) {
    d->result.guard = kc_both(d->emitter, d->result.guard, condition);
}

static LLVMValueRef compare(const struct derivation *d, LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildICmp(d->emitter->builder, predicate, a, b, "");
}

static LLVMValueRef does_not_wrap(const struct derivation *d, unsigned operand) {
    int64_t stride = operand_stride(d, operand);
    LLVMValueRef first = d->first[operand];
    LLVMValueRef last = at_last_lane(d->emitter, first, stride);
    return compare(d, d->rule.is_signed ? LLVMIntSLE : LLVMIntULE, stride > 0 ? first : last,
                   stride > 0 ? last : first);
}

static LLVMValueRef affine_base(const struct derivation *d) {
    struct kc_emitter *emitter = d->emitter;
    LLVMOpcode opcode = kc_opcode(d->instr);
    if (opcode == LLVMOr)
        return LLVMBuildAdd(emitter->builder, d->first[0], d->first[1], "");
    if (opcode != LLVMGetElementPtr)
        return kc_copy_operation(emitter, d->instr, d->first, true);
    for (unsigned i = 1; i < kc_operand_count(d->instr); i++)
        if (kc_shape_of(emitter->shapes, LLVMGetOperand(d->instr, i)).wide)
            d->first[i] = kc_wide_base(emitter, LLVMGetOperand(d->instr, i), d->row);
    return LLVMBuildGEP2(emitter->builder, LLVMGetGEPSourceElementType(d->instr), d->first[0], d->first + 1,
                         kc_operand_count(d->instr) - 1, "");
}

static LLVMValueRef wide_base(const struct derivation *d) {
    LLVMValueRef left = kc_wide_base(d->emitter, LLVMGetOperand(d->instr, 0), d->row);
    if (kc_operand_count(d->instr) == 1)
        return left;
    LLVMOpcode opcode = kc_opcode(d->instr);
    return LLVMBuildBinOp(d->emitter->builder, opcode == LLVMOr ? LLVMAdd : opcode, left,
                          kc_wide_base(d->emitter, LLVMGetOperand(d->instr, 1), d->row), "");
}

static void derive_extension(struct derivation *d) {
    struct kc_emitter *emitter = d->emitter;
    d->result.base = LLVMBuildIntCast2(emitter->builder, d->first[0], LLVMTypeOf(d->instr), d->rule.is_signed, "");
    if (LLVMTypeOf(d->first[0]) == emitter->ir->i32)
        d->result.wrap_guard = kc_both(emitter, d->result.wrap_guard, does_not_wrap(d, 0));
    else
        require(d, does_not_wrap(d, 0));
}

/* A signed comparison of wide values needs no test for wrapping. */
static bool widen_comparison(const struct derivation *d) {
    if (kc_opcode(d->instr) != LLVMICmp || !d->rule.is_signed || LLVMTypeOf(d->first[0]) != d->emitter->ir->i32)
        return false;
    for (unsigned i = 0; i < 2; i++)
        if (operand_stride(d, i) && !kc_shape_of(d->emitter->shapes, LLVMGetOperand(d->instr, i)).wide)
            return false;
    for (unsigned i = 0; i < 2; i++)
        d->first[i] = kc_wide_base(d->emitter, LLVMGetOperand(d->instr, i), d->row);
    return true;
}

static LLVMValueRef apply(const struct derivation *d, LLVMValueRef *operands) {
    if (kc_opcode(d->instr) == LLVMICmp)
        return compare(d, LLVMGetICmpPredicate(d->instr), operands[0], operands[1]);
    if (kc_calls(d->instr, "llvm.abs"))
        operands[1] = kc_int(d->emitter->ir->i1, 0);
    return kc_copy_operation(d->emitter, d->instr, operands, true);
}

static void derive_monotone(struct derivation *d) {
    bool widened = widen_comparison(d);
    LLVMValueRef last[2];
    for (unsigned i = 0; i < 2; i++) {
        last[i] = at_last_lane(d->emitter, d->first[i], operand_stride(d, i));
        if (operand_stride(d, i) && !widened)
            require(d, does_not_wrap(d, i));
    }
    d->result.base = apply(d, d->first);
    require(d, compare(d, LLVMIntEQ, apply(d, last), at_last_lane(d->emitter, d->result.base, d->rule.stride)));
}

static void derive_unequal(struct derivation *d) {
    struct kc_emitter *emitter = d->emitter;
    unsigned moving = operand_stride(d, 0) ? 0 : 1;
    int64_t stride = operand_stride(d, moving);
    LLVMValueRef ends[2];
    for (unsigned i = 0; i < 2; i++)
        ends[i] = kc_is_pointer(LLVMTypeOf(d->first[i]))
                      ? LLVMBuildPtrToInt(emitter->builder, d->first[i], emitter->ir->i64, "")
                      : d->first[i];
    unsigned lower = stride > 0 ? moving : 1 - moving;
    LLVMValueRef distance = LLVMBuildSub(emitter->builder, ends[1 - lower], ends[lower], "");
    int64_t span = (stride > 0 ? stride : -stride) * (emitter->lanes - 1);
    require(d, compare(d, LLVMIntUGT, distance, kc_int(LLVMTypeOf(distance), span)));
    d->result.base = kc_int(emitter->ir->i1, LLVMGetICmpPredicate(d->instr) == LLVMIntNE);
}

static void derive_bitwise(struct derivation *d) {
    struct kc_emitter *emitter = d->emitter;
    LLVMBuilderRef builder = emitter->builder;
    unsigned moving = operand_stride(d, 0) ? 0 : 1;
    int64_t stride = operand_stride(d, moving);
    LLVMTypeRef type = LLVMTypeOf(d->instr);
    /* The bits that vary lie between the highest in which the ends differ and the lowest of the stride. */
    LLVMValueRef ends = LLVMBuildXor(builder, d->first[moving], at_last_lane(emitter, d->first[moving], stride), "");
    LLVMValueRef above =
        kc_call_intrinsic(emitter->ir, "llvm.ctlz", (LLVMValueRef[]){ends, kc_int(emitter->ir->i1, 1)}, 2);
    LLVMValueRef varying = LLVMBuildAnd(builder, LLVMBuildLShr(builder, kc_int(type, -1), above, ""),
                                        kc_int(type, (int64_t)-(stride & -(uint64_t)stride)), "");
    bool all_set = kc_opcode(d->instr) == LLVMAnd && d->rule.stride;
    require(d, compare(d, LLVMIntEQ, LLVMBuildAnd(builder, d->first[1 - moving], varying, ""),
                       all_set ? varying : kc_int(type, 0)));
    d->result.base = apply(d, d->first);
}

static void derive_select(struct derivation *d) {
    bool wants_true = operand_stride(d, 1) == d->rule.stride;
    require(d, wants_true ? d->first[0] : LLVMBuildNot(d->emitter->builder, d->first[0], ""));
    d->result.base = d->first[wants_true ? 1 : 2];
}

/* A wrap may be ignored only while it stays a plain displacement of an address. */
static bool passes_wraps_on(const struct derivation *d) {
    LLVMOpcode opcode = kc_opcode(d->instr);
    return d->rule.kind == KC_RULE_AFFINE && kc_integer_bits(LLVMTypeOf(d->instr)) == 64 && opcode != LLVMSelect &&
           opcode != LLVMOr;
}

static void inherit_guards(struct derivation *d) {
    for (unsigned i = 0; i < kc_operand_count(d->instr); i++) {
        struct kc_row operand = kc_row_of(d->emitter, LLVMGetOperand(d->instr, i), d->row);
        require(d, operand.guard);
        if (passes_wraps_on(d))
            d->result.wrap_guard = kc_both(d->emitter, d->result.wrap_guard, operand.wrap_guard);
        else
            require(d, operand.wrap_guard);
    }
}

struct kc_row kc_emit_linear(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row) {
    struct derivation d = {emitter, instr, row, kc_rule_of(emitter->shapes, instr),
                           .first = operand_bases(emitter, instr, row)};
    inherit_guards(&d);
    switch (d.rule.kind) {
    case KC_RULE_AFFINE:
        d.result.base = affine_base(&d);
        break;
    case KC_RULE_WIDE:
        d.result.base = wide_base(&d);
        if (!kc_shape_of(emitter->shapes, instr).wide)
            d.result.base = LLVMBuildTrunc(emitter->builder, d.result.base, LLVMTypeOf(instr), "");
        break;
    case KC_RULE_EXTEND:
        derive_extension(&d);
        break;
    case KC_RULE_MONOTONE:
        derive_monotone(&d);
        break;
    case KC_RULE_UNEQUAL:
        derive_unequal(&d);
        break;
    case KC_RULE_BITWISE:
        derive_bitwise(&d);
        break;
    case KC_RULE_SELECT:
        derive_select(&d);
        break;
    default:
        d.result.base = kc_copy_operation(emitter, instr, d.first, true);
    }
    return d.result;
}

struct kc_row kc_emit_query(struct kc_emitter *emitter, LLVMValueRef query, unsigned row) {
    const struct kc_plan *plan = emitter->plan;
    struct kc_shape shape = kc_shape_of(emitter->shapes, query);
    int what = kc_query_of(query);
    LLVMValueRef base = emitter->queries[what];
    if (what == KC_FRAME)
        return (struct kc_row){
            .base = kc_at_lane(emitter, base, (int64_t)emitter->private_row_bytes, kc_int(emitter->ir->i32, row))};
    /* An id depends on the bits of either the repeat or the layer, so one of the terms is 0. */
    unsigned distance = (row % plan->repeats * plan->lanes) + (row / plan->repeats);
    if (distance)
        base = LLVMBuildAdd(emitter->builder, base, kc_int(emitter->ir->i64, distance), "");
    if (LLVMTypeOf(query) == emitter->ir->i32 && !shape.wide)
        base = LLVMBuildTrunc(emitter->builder, base, emitter->ir->i32, "");
    return (struct kc_row){.base = base};
}
