#include "compiler/vectorizer/sum.h"

#include "compiler/vectorizer/shape.h"

enum { MAX_DEPTH = 24 };

static void add_term(struct kc_sum *sum, LLVMValueRef value, uint32_t scale) {
    for (unsigned i = 0; i < HK_MIN(sum->count, KC_MAX_TERMS); i++) {
        if (sum->terms[i].value == value) {
            sum->terms[i].scale += scale;
            return;
        }
    }
    if (sum->count++ < KC_MAX_TERMS)
        sum->terms[sum->count - 1] = (struct kc_term){value, scale};
}

static void expand(const struct kc_ir *ir, struct kc_sum *sum, LLVMValueRef value, uint32_t scale, int depth) {
    int64_t constant;
    LLVMOpcode opcode = depth > 0 && sum->count <= KC_MAX_TERMS ? kc_opcode(value) : 0;
    LLVMValueRef first = opcode && opcode != LLVMPHI ? LLVMGetOperand(value, 0) : NULL;
    bool is_cast = opcode == LLVMSExt || opcode == LLVMZExt || opcode == LLVMTrunc || opcode == LLVMAddrSpaceCast;
    bool keeps_word = is_cast && kc_integer_bits(LLVMTypeOf(first)) >= 32 && kc_integer_bits(LLVMTypeOf(value)) >= 32;
    if (kc_constant_value(value, &constant)) {
        sum->constant += scale * (uint32_t)constant;
    } else if (opcode == LLVMGetElementPtr) {
        struct kc_gep gep = kc_gep_terms(ir, value);
        sum->constant += (uint32_t)gep.constant;
        expand(ir, sum, first, scale, depth - 1);
        for (unsigned i = 0; i < gep.count; i++)
            expand(ir, sum, gep.terms[i].index, (uint32_t)gep.terms[i].scale, depth - 1);
    } else if (keeps_word || (sum->ignores_clamps && opcode && kc_is_clamp(value))) {
        expand(ir, sum, first, scale, depth - 1);
    } else if (opcode == LLVMAdd || opcode == LLVMSub || (opcode == LLVMOr && LLVMGetIsDisjoint(value))) {
        bool is_step = LLVMIsAConstant(LLVMGetOperand(value, 1));
        expand(ir, sum, first, scale, is_step ? depth - 1 : depth - 4);
        expand(ir, sum, LLVMGetOperand(value, 1), opcode == LLVMSub ? -scale : scale, depth - 4);
    } else if ((opcode == LLVMMul || opcode == LLVMShl) && kc_constant_value(LLVMGetOperand(value, 1), &constant)) {
        expand(ir, sum, first, scale * (uint32_t)(opcode == LLVMMul ? constant : INT64_C(1) << (constant & 63)),
               depth - 1);
    } else {
        add_term(sum, value, scale);
    }
}

struct kc_sum kc_sum_of(const struct kc_ir *ir, LLVMValueRef value) {
    struct kc_sum sum = {0};
    expand(ir, &sum, value, 1, MAX_DEPTH);
    return sum;
}

struct kc_sum kc_usual_sum_of(const struct kc_ir *ir, LLVMValueRef value) {
    struct kc_sum sum = {.ignores_clamps = true};
    expand(ir, &sum, value, 1, MAX_DEPTH);
    return sum;
}

bool kc_have_same_terms(const struct kc_sum *a, const struct kc_sum *b) {
    unsigned matches = 0;
    for (unsigned i = 0; a->count == b->count && a->count <= KC_MAX_TERMS && i < a->count; i++)
        for (unsigned j = 0; j < b->count; j++)
            matches += a->terms[i].value == b->terms[j].value && a->terms[i].scale == b->terms[j].scale;
    return matches == a->count && matches == b->count;
}

int32_t kc_advance_of(const struct kc_ir *ir, const struct kc_flow *flow, LLVMValueRef pointer, int header) {
    struct kc_sum sum = kc_sum_of(ir, pointer);
    uint32_t advance = 0;
    for (unsigned i = 0; i < sum.count; i++) {
        LLVMValueRef value = sum.terms[HK_MIN(i, KC_MAX_TERMS - 1)].value;
        if (!kc_is_in_loop(flow, value, header))
            continue;
        if (!LLVMIsAPHINode(value) || LLVMGetInstructionParent(value) != flow->nodes[header].block)
            return 0;
        unsigned back = LLVMGetIncomingBlock(value, 0) == flow->nodes[flow->nodes[header].parent].block;
        struct kc_sum next = kc_sum_of(ir, LLVMGetIncomingValue(value, back));
        if (next.count != 1 || next.terms[0].value != value || next.terms[0].scale != 1)
            return 0;
        advance += next.constant * sum.terms[i].scale;
    }
    return (int32_t)advance;
}
