/* Operations whose lanes differ, as one vector operation for each part. */
#include "compiler/vectorizer/emit.h"

#include <string.h>

enum { MAX_OPERANDS = 4 };

/* The types that an intrinsic's name carries. */
enum overloads { BY_RESULT, BY_ARGUMENT, BY_RESULT_AND_ARGUMENT, BY_BOTH_ARGUMENTS, BY_BOTH_RESULTS };

static const struct elementwise {
    const char *names; /* Each is followed by a space. */
    enum overloads overloads;
} elementwise[] = {
    {"abs bitreverse bswap ctlz ctpop cttz fshl fshr smax smin umax umin sadd.sat ssub.sat uadd.sat usub.sat sshl.sat "
     "ushl.sat canonicalize ceil copysign fabs floor fma fmuladd maximum maximumnum maxnum minimum minimumnum minnum "
     "nearbyint rint round roundeven sqrt trunc ",
     BY_RESULT},
    {"is.fpclass sadd.with.overflow smul.with.overflow ssub.with.overflow uadd.with.overflow umul.with.overflow "
     "usub.with.overflow ",
     BY_ARGUMENT},
    {"fptosi.sat fptoui.sat llrint lrint scmp ucmp ", BY_RESULT_AND_ARGUMENT},
    {"ldexp ", BY_BOTH_ARGUMENTS},
    {"frexp ", BY_BOTH_RESULTS},
};

static const struct elementwise *find_elementwise(const char *name) {
    if (!kc_starts_with(name, "llvm."))
        return NULL;
    name += strlen("llvm.");
    size_t length = strlen(name);
    for (size_t i = 0; i < HK_COUNT(elementwise); i++)
        for (const char *word = elementwise[i].names; *word; word = strchr(word, ' ') + 1)
            if (strncmp(word, name, length) == 0 && word[length] == ' ')
                return &elementwise[i];
    return NULL;
}

static LLVMTypeRef widen(const struct kc_emitter *emitter, LLVMTypeRef type, unsigned part) {
    return LLVMVectorType(kc_part_type(type, part), emitter->lanes);
}

/* A scalar operand, such as the condition of a select between vectors, serves every part. */
static LLVMValueRef operand_part(struct kc_emitter *emitter, LLVMValueRef instr, unsigned operand, unsigned row,
                                 unsigned part) {
    LLVMValueRef value = LLVMGetOperand(instr, operand);
    return kc_parts(emitter, value, row)[kc_part_count(LLVMTypeOf(value)) > 1 ? part : 0];
}

static LLVMValueRef with_flags_of(LLVMValueRef instr, LLVMValueRef copy) {
    if (LLVMIsAInstruction(copy) && LLVMCanValueUseFastMathFlags(copy) && LLVMCanValueUseFastMathFlags(instr))
        LLVMSetFastMathFlags(copy, LLVMGetFastMathFlags(instr));
    return copy;
}

static LLVMValueRef *emit_call(struct kc_emitter *emitter, LLVMValueRef call, unsigned row) {
    const struct elementwise *kind = find_elementwise(kc_callee_name(call));
    if (!kind)
        return NULL;
    LLVMTypeRef type = LLVMTypeOf(call);
    unsigned count = kc_operand_count(call);
    unsigned elements = kc_part_count(LLVMTypeOf(LLVMGetOperand(call, 0)));
    unsigned results = kc_part_count(type) / elements;
    LLVMValueRef *parts = kc_new_parts(emitter, type);
    for (unsigned element = 0; element < elements; element++) {
        LLVMValueRef args[MAX_OPERANDS] = {0};
        for (unsigned i = 0; i < count; i++)
            args[i] = kc_has_attribute(LLVMGetCalledValue(call), i + 1, "immarg")
                          ? LLVMGetOperand(call, i)
                          : operand_part(emitter, call, i, row, element);
        LLVMTypeRef types[2] = {widen(emitter, type, 0), LLVMTypeOf(args[0])};
        if (kind->overloads == BY_ARGUMENT)
            types[0] = types[1];
        else if (kind->overloads == BY_BOTH_ARGUMENTS)
            types[1] = LLVMTypeOf(args[1]);
        else if (kind->overloads == BY_BOTH_RESULTS)
            types[1] = widen(emitter, type, elements);
        LLVMValueRef callee =
            kc_intrinsic(emitter->ir, kc_callee_name(call), types, kind->overloads <= BY_ARGUMENT ? 1 : 2);
        LLVMValueRef result = with_flags_of(call, kc_call(emitter->ir, callee, args, count));
        for (unsigned i = 0; i < results; i++)
            parts[(i * elements) + element] =
                results > 1 ? LLVMBuildExtractValue(emitter->builder, result, i, "") : result;
    }
    return parts;
}

/* One division serves all lanes. The reciprocal is a few units too large, so that a whole quotient is never rounded
 * down, while one that is not whole stays below the next integer. */
static LLVMValueRef raised_reciprocal(const struct kc_emitter *emitter, LLVMValueRef divisors) {
    LLVMTypeRef real = LLVMGetElementType(LLVMTypeOf(divisors));
    LLVMValueRef one = LLVMConstReal(real, 1 + (LLVMGetTypeKind(real) == LLVMDoubleTypeKind ? 0x1p-50 : 0x1p-21));
    return kc_splat(emitter, LLVMBuildFDiv(emitter->builder, one, kc_extract_part(emitter->ir, divisors, 0), ""));
}

/* x86 has no vector integer division, but a floating-point quotient with bits to spare truncates to the same. */
static LLVMValueRef emit_division(const struct kc_emitter *emitter, LLVMValueRef instr, LLVMValueRef dividend,
                                  LLVMValueRef divisor) {
    LLVMBuilderRef builder = emitter->builder;
    LLVMOpcode opcode = kc_opcode(instr);
    LLVMTypeRef type = LLVMTypeOf(dividend);
    unsigned bits = LLVMGetIntTypeWidth(LLVMGetElementType(type));
    if (bits > 32 || LLVMIsAConstant(divisor))
        return LLVMBuildBinOp(builder, opcode, dividend, kc_safe_divisor(emitter, instr, divisor), "");
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMContextRef context = emitter->ir->context;
    LLVMTypeRef real =
        kc_type_like(type, bits > 16 ? LLVMDoubleTypeInContext(context) : LLVMFloatTypeInContext(context));
    LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef above = LLVMBuildCast(builder, to_real, dividend, real, "");
    LLVMValueRef below = LLVMBuildCast(builder, to_real, divisor, real, "");
    LLVMValueRef ratio = kc_is_uniform(kc_shape_of(emitter->shapes, LLVMGetOperand(instr, 1)))
                             ? LLVMBuildFMul(builder, above, raised_reciprocal(emitter, below), "")
                             : LLVMBuildFDiv(builder, above, below, "");
    LLVMValueRef quotient = LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, ratio, type, "");
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return quotient;
    return LLVMBuildSub(builder, dividend, LLVMBuildMul(builder, quotient, divisor, ""), "");
}

/* Whether an i1 comes from comparing 32-bit values, so that it costs nothing to hold as a mask. */
static bool is_wide_condition(LLVMValueRef value, unsigned depth) {
    LLVMOpcode opcode = kc_opcode(value);
    if (opcode == LLVMICmp || opcode == LLVMFCmp) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(value, 0));
        return kc_integer_bits(type) == 32 || LLVMGetTypeKind(type) == LLVMFloatTypeKind;
    }
    bool is_logic = opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor || opcode == LLVMSelect;
    return opcode == LLVMPHI || (is_logic && depth && is_wide_condition(LLVMGetOperand(value, 0), depth - 1));
}

/* NULL unless the instruction is logic on such conditions. */
static LLVMValueRef emit_logic(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row) {
    enum { MAX_DEPTH = 8 };
    if (LLVMTypeOf(instr) != emitter->ir->i1 || LLVMIsACmpInst(instr) || !is_wide_condition(instr, MAX_DEPTH))
        return NULL;
    LLVMValueRef first = operand_part(emitter, instr, 0, row, 0);
    LLVMOpcode opcode = kc_opcode(instr);
    if (opcode != LLVMSelect)
        return kc_combine_masks(emitter, opcode, first, operand_part(emitter, instr, 1, row, 0));
    bool is_and = LLVMGetOperand(instr, 2) == kc_int(emitter->ir->i1, 0);
    if (!is_and && LLVMGetOperand(instr, 1) != kc_int(emitter->ir->i1, 1))
        return NULL;
    return kc_combine_masks(emitter, is_and ? LLVMAnd : LLVMOr, first,
                            kc_freeze_mask(emitter, operand_part(emitter, instr, is_and ? 1 : 2, row, 0)));
}

static LLVMValueRef emit_select(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row, unsigned part) {
    LLVMValueRef condition = LLVMGetOperand(instr, 0);
    bool is_scalar = LLVMTypeOf(condition) == emitter->ir->i1 && kc_is_uniform(kc_shape_of(emitter->shapes, condition));
    return LLVMBuildSelect(emitter->builder,
                           is_scalar ? kc_base(emitter, condition, row) : operand_part(emitter, instr, 0, row, part),
                           operand_part(emitter, instr, 1, row, part), operand_part(emitter, instr, 2, row, part), "");
}

static LLVMValueRef emit_address(struct kc_emitter *emitter, LLVMValueRef gep, unsigned row, unsigned part) {
    unsigned count = kc_operand_count(gep);
    LLVMValueRef *operands = KC_NEW(emitter->ir->job, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(gep, i);
        bool is_scalar =
            kc_part_count(LLVMTypeOf(operand)) == 1 && kc_is_uniform(kc_shape_of(emitter->shapes, operand));
        operands[i] = is_scalar ? kc_base(emitter, operand, row) : operand_part(emitter, gep, i, row, part);
    }
    LLVMValueRef address =
        LLVMBuildGEP2(emitter->builder, LLVMGetGEPSourceElementType(gep), operands[0], operands + 1, count - 1, "");
    return kc_is_pointer(LLVMTypeOf(address)) ? kc_splat(emitter, address) : address;
}

static LLVMValueRef emit_elementwise(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row, unsigned part) {
    LLVMBuilderRef builder = emitter->builder;
    LLVMOpcode opcode = kc_opcode(instr);
    LLVMValueRef logic = emit_logic(emitter, instr, row);
    if (logic)
        return logic;
    if (opcode == LLVMUIToFP && LLVMGetNNeg(instr))
        opcode = LLVMSIToFP;
    if (opcode == LLVMSelect)
        return emit_select(emitter, instr, row, part);
    if (opcode == LLVMGetElementPtr)
        return emit_address(emitter, instr, row, part);
    LLVMValueRef left = operand_part(emitter, instr, 0, row, part);
    if (LLVMIsACastInst(instr))
        return LLVMBuildCast(builder, opcode, left, widen(emitter, LLVMTypeOf(instr), part), "");
    if (opcode == LLVMFNeg)
        return LLVMBuildFNeg(builder, left, "");
    if (opcode == LLVMFreeze)
        return LLVMBuildFreeze(builder, left, "");
    LLVMValueRef right = operand_part(emitter, instr, 1, row, part);
    switch (opcode) {
    case LLVMICmp:
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(instr), left, right, "");
    case LLVMFCmp:
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instr), left, right, "");
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem:
        return emit_division(emitter, instr, left, right);
    default:
        return LLVMBuildBinOp(builder, opcode, left, right, "");
    }
}

LLVMValueRef *kc_bitcast_parts(const struct kc_emitter *emitter, LLVMValueRef *parts, LLVMTypeRef from,
                               LLVMTypeRef to) {
    if (from == to)
        return parts;
    LLVMBuilderRef builder = emitter->builder;
    unsigned from_bits = LLVMSizeOfTypeInBits(emitter->ir->layout, kc_part_type(from, 0));
    unsigned to_bits = LLVMSizeOfTypeInBits(emitter->ir->layout, kc_part_type(to, 0));
    LLVMTypeRef from_integer = LLVMVectorType(LLVMIntTypeInContext(emitter->ir->context, from_bits), emitter->lanes);
    LLVMTypeRef to_integer = LLVMVectorType(LLVMIntTypeInContext(emitter->ir->context, to_bits), emitter->lanes);
    LLVMValueRef *result = kc_new_parts(emitter, to);
    for (unsigned part = 0; part < kc_part_count(to); part++) {
        unsigned start = part * to_bits;
        for (unsigned bit = start; bit < start + to_bits; bit += from_bits - (bit % from_bits)) {
            LLVMValueRef piece = LLVMBuildBitCast(builder, parts[bit / from_bits], from_integer, "");
            /* An unused element, such as the fourth of a uchar3, must not poison its neighbours. */
            if (from_bits < to_bits)
                piece = LLVMBuildFreeze(builder, piece, "");
            if (bit % from_bits)
                piece = LLVMBuildLShr(builder, piece, kc_int(from_integer, bit % from_bits), "");
            piece = LLVMBuildIntCast2(builder, piece, to_integer, false, "");
            if (bit != start)
                piece = LLVMBuildOr(builder, result[part],
                                    LLVMBuildShl(builder, piece, kc_int(to_integer, bit - start), ""), "");
            result[part] = piece;
        }
        result[part] = LLVMBuildBitCast(builder, result[part], widen(emitter, to, part), "");
    }
    return result;
}

/* Takes `chosen` in the lanes whose index is `element`. */
static LLVMValueRef choose_element(struct kc_emitter *emitter, LLVMValueRef index, unsigned row, unsigned element,
                                   LLVMValueRef chosen, LLVMValueRef other) {
    int64_t known;
    if (kc_constant_value(index, &known))
        return LLVMConstIntGetZExtValue(index) == element ? chosen : other;
    LLVMValueRef lanes = kc_parts(emitter, index, row)[0];
    LLVMValueRef is_it = LLVMBuildICmp(emitter->builder, LLVMIntEQ, lanes, kc_int(LLVMTypeOf(lanes), element), "");
    return LLVMBuildSelect(emitter->builder, is_it, chosen, other, "");
}

static LLVMValueRef rearranged_part(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row, unsigned part) {
    LLVMValueRef *source = kc_parts(emitter, LLVMGetOperand(instr, 0), row);
    LLVMTypeRef source_type = LLVMTypeOf(LLVMGetOperand(instr, 0));
    unsigned count = kc_part_count(source_type);
    switch (kc_opcode(instr)) {
    case LLVMExtractElement: {
        LLVMValueRef result = source[0];
        for (unsigned element = 1; element < count; element++)
            result = choose_element(emitter, LLVMGetOperand(instr, 1), row, element, source[element], result);
        return result;
    }
    case LLVMInsertElement:
        return choose_element(emitter, LLVMGetOperand(instr, 2), row, part, operand_part(emitter, instr, 1, row, 0),
                              source[part]);
    case LLVMShuffleVector: {
        int pick = LLVMGetMaskValue(instr, part);
        if (pick < 0)
            return LLVMGetPoison(LLVMTypeOf(source[0]));
        return pick < (int)count ? source[pick] : kc_parts(emitter, LLVMGetOperand(instr, 1), row)[pick - count];
    }
    default:
        break;
    }
    unsigned first = kc_first_part(source_type, LLVMGetIndices(instr), LLVMGetNumIndices(instr));
    if (kc_opcode(instr) == LLVMExtractValue)
        return source[first + part];
    LLVMValueRef member = LLVMGetOperand(instr, 1);
    return part - first < kc_part_count(LLVMTypeOf(member)) ? kc_parts(emitter, member, row)[part - first]
                                                            : source[part];
}

LLVMValueRef *kc_emit_vector(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row) {
    LLVMOpcode opcode = kc_opcode(instr);
    LLVMTypeRef type = LLVMTypeOf(instr);
    if (opcode == LLVMCall)
        return emit_call(emitter, instr, row);
    if (!kc_is_pure(instr))
        return NULL;
    if (opcode == LLVMBitCast) {
        LLVMValueRef source = LLVMGetOperand(instr, 0);
        return kc_bitcast_parts(emitter, kc_parts(emitter, source, row), LLVMTypeOf(source), type);
    }
    bool rearranges = opcode == LLVMExtractElement || opcode == LLVMInsertElement || opcode == LLVMShuffleVector ||
                      opcode == LLVMExtractValue || opcode == LLVMInsertValue;
    LLVMValueRef *parts = kc_new_parts(emitter, type);
    for (unsigned part = 0; part < kc_part_count(type); part++)
        parts[part] = rearranges ? rearranged_part(emitter, instr, row, part)
                                 : with_flags_of(instr, emit_elementwise(emitter, instr, row, part));
    return parts;
}
