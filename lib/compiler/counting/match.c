/* Recognises a counting loop. Loads and arithmetic beside the increments do no harm: nothing but inductions passes from
 * round to round, and the loop itself will still run the last one. */
#include "compiler/counting/loop.h"

#include "compiler/vectorizer/shape.h"

/* Whether the value is a function of one byte and of fixed values. `byte` starts empty. */
static bool find_byte(LLVMBasicBlockRef block, LLVMValueRef value, struct kc_byte *byte, unsigned depth) {
    if (!kc_is_in_block(value, block))
        return true;
    const struct kc_byte found = kc_byte_of(block, value);
    if (found.load && !byte->load)
        *byte = found;
    if (found.load)
        return found.load == byte->load && found.offset == byte->offset;
    if (!depth || !kc_is_pure(value) || !kc_integer_bits(LLVMTypeOf(value)))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (!find_byte(block, LLVMGetOperand(value, i), byte, depth - 1))
            return false;
    return true;
}

/* For two values that find_byte has accepted. */
static bool are_same_function(LLVMBasicBlockRef block, LLVMValueRef a, LLVMValueRef b) {
    if (!kc_is_in_block(a, block) || !kc_is_in_block(b, block) || LLVMTypeOf(a) != LLVMTypeOf(b))
        return a == b;
    if (kc_byte_of(block, a).load || kc_byte_of(block, b).load)
        return kc_byte_of(block, a).load && kc_byte_of(block, b).load;
    if (kc_opcode(a) != kc_opcode(b) || LLVMGetNumOperands(a) != LLVMGetNumOperands(b) ||
        LLVMGetICmpPredicate(a) != LLVMGetICmpPredicate(b) ||
        (kc_opcode(a) == LLVMGetElementPtr && LLVMGetGEPSourceElementType(a) != LLVMGetGEPSourceElementType(b)))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(a); i++)
        if (!are_same_function(block, LLVMGetOperand(a, i), LLVMGetOperand(b, i)))
            return false;
    return true;
}

/* Whether `value` is what the store's place holds just before it. */
static bool is_old_value(LLVMValueRef value, LLVMValueRef store) {
    if (kc_opcode(value) != LLVMLoad || kc_access_pointer(value) != kc_access_pointer(store))
        return false;
    LLVMValueRef between = LLVMGetPreviousInstruction(store);
    while (between && between != value && (kc_is_pure(between) || kc_opcode(between) == LLVMLoad))
        between = LLVMGetPreviousInstruction(between);
    return between == value;
}

static bool match_increment(const struct kc_ir *ir, LLVMValueRef write, struct kc_increment *increment) {
    *increment = (struct kc_increment){.write = write};
    if (kc_opcode(write) == LLVMAtomicRMW && LLVMGetAtomicRMWBinOp(write) == LLVMAtomicRMWBinOpAdd &&
        LLVMGetOrdering(write) == LLVMAtomicOrderingMonotonic)
        increment->amount = LLVMGetOperand(write, 1);
    LLVMValueRef sum = kc_opcode(write) == LLVMStore && !LLVMIsAtomic(write) ? LLVMGetOperand(write, 0) : NULL;
    for (int side = 0; sum && kc_opcode(sum) == LLVMAdd && side < 2; side++) {
        if (is_old_value(LLVMGetOperand(sum, side), write)) {
            increment->old = LLVMGetOperand(sum, side);
            increment->amount = LLVMGetOperand(sum, !side);
        }
    }
    LLVMBasicBlockRef block = LLVMGetInstructionParent(write);
    if (!increment->amount || kc_is_in_block(increment->amount, block))
        return false;
    /* Counters that overlap in part would not commute. */
    LLVMTypeRef type = LLVMTypeOf(increment->amount);
    return kc_integer_bits(type) && kc_integer_bits(type) <= 64 && LLVMGetAlignment(write) >= kc_size_of(ir, type) &&
           find_byte(block, kc_access_pointer(write), &increment->byte, KC_MAX_EXPRESSION_DEPTH) &&
           increment->byte.load;
}

/* Returns how many there are, or 0 if the loop does anything else. */
static unsigned find_increments(const struct kc_ir *ir, LLVMBasicBlockRef block, struct kc_increment *increments) {
    unsigned count = 0;
    KC_EACH_INSTR (instr, block) {
        if (kc_access_pointer(instr) && LLVMGetVolatile(instr))
            return 0;
        if (kc_is_pure(instr) || LLVMIsATerminatorInst(instr) ||
            (kc_opcode(instr) == LLVMLoad && !LLVMIsAtomic(instr)) ||
            (LLVMIsAPHINode(instr) && kc_induction_step(ir, instr)))
            continue;
        if (count == KC_MAX_ROUND_BYTES || !match_increment(ir, instr, &increments[count]) ||
            LLVMTypeOf(increments[count].amount) != LLVMTypeOf(increments[0].amount))
            return 0;
        count++;
    }
    return count;
}

/* Goes by the constants in the addresses alone, so the kernel must test that the rest agree. */
static bool order_by_bytes(const struct kc_ir *ir, const struct kc_increment *found, struct kc_counting_loop *loop) {
    int64_t places[KC_MAX_ROUND_BYTES];
    int64_t first = INT64_MAX;
    for (unsigned i = 0; i < loop->round_bytes; i++) {
        struct kc_progression address;
        if (!kc_find_progression(ir, loop->block, kc_access_pointer(found[i].byte.load), &address) ||
            address.stride != loop->round_bytes)
            return false;
        places[i] = (int64_t)((uint64_t)address.constant + found[i].byte.offset);
        first = HK_MIN(first, places[i]);
    }
    for (unsigned i = 0; i < loop->round_bytes; i++) {
        const uint64_t place = (uint64_t)places[i] - (uint64_t)first;
        if (place >= loop->round_bytes || loop->increments[place].write)
            return false;
        loop->increments[place] = found[i];
    }
    return true;
}

static bool repeats_after(const struct kc_counting_loop *loop, unsigned channels) {
    for (unsigned i = channels; i < loop->round_bytes; i++) {
        const struct kc_increment *a = &loop->increments[i - channels];
        const struct kc_increment *b = &loop->increments[i];
        if (a->amount != b->amount || kc_opcode(a->write) != kc_opcode(b->write) ||
            !are_same_function(loop->block, kc_access_pointer(a->write), kc_access_pointer(b->write)))
            return false;
    }
    return loop->round_bytes % channels == 0;
}

static const struct relation {
    LLVMIntPredicate negated, swapped;
    int direction; /* In which the left side may move without ending it before it meets the right. 0: either. */
} relations[] = {
    [LLVMIntEQ] = {LLVMIntNE, LLVMIntEQ, 0},     [LLVMIntNE] = {LLVMIntEQ, LLVMIntNE, 0},
    [LLVMIntULT] = {LLVMIntUGE, LLVMIntUGT, 1},  [LLVMIntULE] = {LLVMIntUGT, LLVMIntUGE, 1},
    [LLVMIntSLT] = {LLVMIntSGE, LLVMIntSGT, 1},  [LLVMIntSLE] = {LLVMIntSGT, LLVMIntSGE, 1},
    [LLVMIntUGT] = {LLVMIntULE, LLVMIntULT, -1}, [LLVMIntUGE] = {LLVMIntULT, LLVMIntULE, -1},
    [LLVMIntSGT] = {LLVMIntSLE, LLVMIntSLT, -1}, [LLVMIntSGE] = {LLVMIntSLT, LLVMIntSLE, -1},
};

static bool match_exit(const struct kc_ir *ir, struct kc_counting_loop *loop) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->block);
    LLVMValueRef test = LLVMIsConditional(branch) ? LLVMIsAICmpInst(LLVMGetCondition(branch)) : NULL;
    if (!test)
        return false;
    const bool is_swapped = kc_is_in_block(LLVMGetOperand(test, 1), loop->block);
    loop->counter = LLVMGetOperand(test, is_swapped);
    loop->limit = LLVMGetOperand(test, !is_swapped);
    loop->goes_on = is_swapped ? relations[LLVMGetICmpPredicate(test)].swapped : LLVMGetICmpPredicate(test);
    if (LLVMGetSuccessor(branch, 0) != loop->block)
        loop->goes_on = relations[loop->goes_on].negated;
    struct kc_progression counter;
    if (kc_is_in_block(loop->limit, loop->block) || !kc_find_progression(ir, loop->block, loop->counter, &counter))
        return false;
    loop->counter_stride = counter.stride;
    return relations[loop->goes_on].direction * counter.stride >= 0;
}

bool kc_match_counting_loop(const struct kc_ir *ir, struct kc_counting_loop *loop) {
    struct kc_increment found[KC_MAX_ROUND_BYTES];
    loop->round_bytes = find_increments(ir, loop->block, found);
    if (!loop->round_bytes || !order_by_bytes(ir, found, loop) || !match_exit(ir, loop))
        return false;
    for (loop->channels = 1; loop->channels <= KC_MAX_CHANNELS; loop->channels++)
        if (repeats_after(loop, loop->channels))
            return true;
    return false;
}
