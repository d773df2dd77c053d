/* Fixes an integer argument only where a constant makes better code. Each one that is fixed costs another variant if
 * it changes, and offsets, bounds and step numbers change all the time. */
#include "compiler/vectorizer/flow.h"
#include "compiler/vectorizer/prepare.h"
#include "compiler/vectorizer/query.h"
#include "compiler/vectorizer/shape.h"

enum { MAX_DEPTH = 12 };

/* The only parameters that point to private memory are structures that were passed by value. */
static bool is_argument(LLVMValueRef value) {
    if (kc_opcode(value) == LLVMExtractElement && LLVMIsAConstant(LLVMGetOperand(value, 1)))
        return is_argument(LLVMGetOperand(value, 0));
    if (kc_opcode(value) != LLVMLoad)
        return LLVMIsAArgument(value);
    LLVMValueRef base = kc_spir_base_of(kc_access_pointer(value));
    return LLVMIsAArgument(base) && kc_spir_space_of(base) == KC_SPIR_PRIVATE;
}

/* Whether the value may differ between work-items or rounds of a loop. */
static bool moves(LLVMValueRef value, unsigned depth) {
    if (!LLVMIsAInstruction(value) || is_argument(value))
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
static bool is_worth_fixing(const struct kc_ir *ir, const struct kc_flow *flow, LLVMValueRef integer) {
    struct kc_map seen = {};
    struct kc_list work = {};
    kc_list_add(ir->job, &work, integer);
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

/* A value that is read straight from the argument block. */
struct piece {
    LLVMValueRef value;
    uint32_t offset;
    bool is_sampler;
    LLVMValueRef constant;
};

static void add_piece(const struct kc_ir *ir, struct kc_list *pieces, struct piece piece) {
    if (!piece.is_sampler && LLVMTypeOf(piece.value) != ir->i32 && LLVMTypeOf(piece.value) != ir->i64)
        return;
    struct piece *copy = KC_NEW(ir->job, struct piece, 1);
    *copy = piece;
    kc_list_add(ir->job, pieces, copy);
}

static void list_value(const struct kc_ir *ir, struct kc_list *pieces, LLVMValueRef value, uint32_t offset) {
    add_piece(ir, pieces, (struct piece){value, .offset = offset});
    KC_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        int64_t index;
        if (kc_opcode(user) == LLVMExtractElement && kc_constant_value(LLVMGetOperand(user, 1), &index))
            add_piece(ir, pieces, (struct piece){user, .offset = offset + (index * kc_size_of(ir, LLVMTypeOf(user)))});
    }
}

/* Nothing writes through the pointer to a structure, since the kernel has been given a copy. */
static void list_fields(const struct kc_ir *ir, struct kc_list *pieces, LLVMValueRef pointer, uint32_t offset) {
    KC_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (kc_opcode(user) == LLVMLoad)
            list_value(ir, pieces, user, offset);
        else if (kc_opcode(user) == LLVMGetElementPtr && !kc_gep_terms(ir, user).count)
            list_fields(ir, pieces, user, offset + kc_gep_terms(ir, user).constant);
    }
}

static struct kc_list list_pieces(const struct kc_ir *ir, LLVMValueRef kernel, const struct kc_arg_info *args) {
    struct kc_list pieces = {};
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
        LLVMValueRef parameter = LLVMGetParam(kernel, i);
        if (args[i].kind == KC_ARG_SAMPLER)
            add_piece(ir, &pieces, (struct piece){parameter, args[i].offset, .is_sampler = true});
        else if (args[i].kind == KC_ARG_VALUE && kc_is_in_argument_block(&args[i], LLVMTypeOf(parameter)))
            list_fields(ir, &pieces, parameter, args[i].offset);
        else if (args[i].kind == KC_ARG_VALUE)
            list_value(ir, &pieces, parameter, args[i].offset);
    }
    return pieces;
}

/* Returns the bits of its words if they are worth fixing, even where they are open. `flow` is NULL in quick code. */
static uint32_t choose_constant(const struct kc_ir *ir, const struct kc_flow *flow, struct piece *piece) {
    LLVMTypeRef type = LLVMTypeOf(piece->value);
    uint64_t low = 0;
    uint64_t high = 0;
    bool is_long = !piece->is_sampler && type == ir->i64;
    uint32_t words = find_word(ir, piece->offset, &low) | (is_long ? find_word(ir, piece->offset + 4, &high) : 0);
    if (__builtin_popcount(words) != 1 + is_long ||
        !(piece->is_sampler || (flow && is_worth_fixing(ir, flow, piece->value))))
        return 0;
    if (words & ir->variant->open_words)
        return words;
    LLVMValueRef number = kc_int(kc_is_pointer(type) ? ir->i64 : type, (int64_t)(high << 32 | low));
    piece->constant = kc_is_pointer(type) ? LLVMConstIntToPtr(number, type) : number;
    return words;
}

static uint32_t words_of_values(const struct kc_ir *ir, LLVMValueRef kernel, const struct kc_arg_info *args) {
    uint32_t words = 0;
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        for (unsigned word = 0; args[i].kind == KC_ARG_VALUE && word < ir->variant->known_word_count; word++)
            if (ir->variant->known_words[word].offset - args[i].offset < args[i].size)
                words |= UINT32_C(1) << word;
    return words;
}

uint32_t kc_specialise(const struct kc_ir *ir, LLVMValueRef kernel, const struct kc_arg_info *args) {
    if (!ir->variant->known_word_count)
        return 0;
    bool is_hot = ir->variant->flags & KC_HOT;
    if (is_hot)
        kc_simplify(ir, kernel, "simplifycfg");
    struct kc_flow flow = is_hot ? kc_flow_of(ir, kernel) : (struct kc_flow){};
    struct kc_list pieces = list_pieces(ir, kernel, args);
    uint32_t ignored = words_of_values(ir, kernel, args);
    for (unsigned i = 0; i < pieces.count; i++)
        ignored &= ~choose_constant(ir, is_hot ? &flow : NULL, pieces.items[i]);
    for (unsigned i = 0; i < pieces.count; i++) {
        const struct piece *piece = pieces.items[i];
        if (piece->constant)
            LLVMReplaceAllUsesWith(piece->value, piece->constant);
    }
    return ignored;
}
