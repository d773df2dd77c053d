/* Fixes an integer argument only where a constant makes better code. Each one that is fixed costs another variant if
 * it changes, and offsets, bounds and step numbers change all the time. */
#include "compiler/vectorizer/flow.h"
#include "compiler/vectorizer/prepare.h"
#include "compiler/vectorizer/query.h"
#include "compiler/vectorizer/shape.h"

enum { MAX_DEPTH = 12 };

/* Whether the value may differ between work-items or rounds of a loop. */
static bool moves(LLVMValueRef value, unsigned depth) {
    if (!LLVMIsAInstruction(value))
        return false;
    if (!depth || !kc_is_pure(value) || kc_query_of(value) >= 0)
        return true;
    for (unsigned i = 0; i < kc_operand_count(value); i++)
        if (moves(LLVMGetOperand(value, i), depth / 2))
            return true;
    return false;
}

static bool ends_loop(const struct kc_flow *flow, LLVMValueRef branch) {
    int node = kc_node_of(flow, LLVMGetInstructionParent(branch));
    int loop = node < 0 ? KC_NO_LOOP : flow->nodes[node].loop;
    return loop != KC_NO_LOOP &&
           HK_MAX(flow->nodes[node].successors[0], flow->nodes[node].successors[1]) >= flow->nodes[loop].end;
}

/* As a stride, a divisor or the length of a loop. */
static bool gains_as_constant(const struct kc_flow *flow, LLVMValueRef value, LLVMValueRef user) {
    switch (kc_opcode(user)) {
    case LLVMMul:
        return moves(LLVMGetOperand(user, LLVMGetOperand(user, 0) == value), MAX_DEPTH);
    case LLVMShl:
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem:
        return LLVMGetOperand(user, 1) == value;
    case LLVMICmp:
        KC_EACH_USE (use, user)
            if (kc_opcode(LLVMGetUser(use)) == LLVMBr && ends_loop(flow, LLVMGetUser(use)))
                return true;
        return false;
    case LLVMPHI: {
        int node = kc_node_of(flow, LLVMGetInstructionParent(user));
        return node >= 0 && kc_is_header(flow, node);
    }
    default:
        return false;
    }
}

/* Follows the values that would be constants if the arguments were. */
static bool is_worth_fixing(const struct kc_ir *ir, const struct kc_flow *flow, LLVMValueRef parameter) {
    struct kc_map seen = {};
    struct kc_list work = {};
    kc_list_add(ir->job, &work, parameter);
    while (work.count) {
        LLVMValueRef value = work.items[--work.count];
        KC_EACH_USE (use, value) {
            LLVMValueRef user = LLVMGetUser(use);
            if (gains_as_constant(flow, value, user))
                return true;
            if (!moves(user, MAX_DEPTH) && kc_map_add(ir->job, &seen, user, user))
                kc_list_add(ir->job, &work, user);
        }
    }
    return false;
}

/* The bit of the known word at an offset, or 0. */
static uint32_t find_word(const struct kc_ir *ir, uint32_t offset, uint64_t *value) {
    for (unsigned i = 0; i < ir->variant->known_word_count; i++) {
        if (ir->variant->known_words[i].offset == offset) {
            *value = ir->variant->known_words[i].value;
            return UINT32_C(1) << i;
        }
    }
    return 0;
}

uint32_t kc_specialise(const struct kc_ir *ir, LLVMValueRef kernel, const struct kc_arg_info *args) {
    if (!ir->variant->known_word_count)
        return 0;
    if (ir->variant->flags & KC_HOT)
        kc_simplify(ir, kernel, "simplifycfg");
    struct kc_flow flow = ir->variant->flags & KC_HOT ? kc_flow_of(ir, kernel) : (struct kc_flow){};
    unsigned count = LLVMCountParams(kernel);
    LLVMValueRef *constants = KC_NEW(ir->job, LLVMValueRef, count);
    uint32_t ignored = 0;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef parameter = LLVMGetParam(kernel, i);
        LLVMTypeRef type = LLVMTypeOf(parameter);
        bool is_sampler = args[i].kind == KC_ARG_SAMPLER;
        if (!is_sampler && type != ir->i32 && type != ir->i64)
            continue;
        uint64_t low = 0;
        uint64_t high = 0;
        bool is_long = !is_sampler && type == ir->i64;
        uint32_t words = find_word(ir, args[i].offset, &low) | (is_long ? find_word(ir, args[i].offset + 4, &high) : 0);
        if (__builtin_popcount(words) == 1 + is_long &&
            (is_sampler || (flow.nodes && is_worth_fixing(ir, &flow, parameter))))
            constants[i] = kc_int(kc_is_pointer(type) ? ir->i64 : type, (int64_t)(high << 32 | low));
        else
            ignored |= words;
    }
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef parameter = LLVMGetParam(kernel, i);
        if (constants[i])
            LLVMReplaceAllUsesWith(parameter, kc_is_pointer(LLVMTypeOf(parameter))
                                                  ? LLVMConstIntToPtr(constants[i], LLVMTypeOf(parameter))
                                                  : constants[i]);
    }
    return ignored;
}
