/* Increments commute, so a loop that only counts bytes may count them elsewhere and then add each total at once:
 *
 *     if (rounds are many && no index wraps && no counter is among the bytes) {
 *         count_bytes(bytes, rounds * round_bytes, channels, counts);
 *         for each value and channel with a count: table[f(value)] += count * amount;
 *         advance the inductions by that many rounds;
 *     }
 *     the loop as it was;
 *
 * The additions are copies of the loop's own, so the tables may have any layout, width and address space. */
#include "compiler/counting/counting.h"

#include "compiler/counting/loop.h"
#include "compiler/vectorizer/flow.h"
#include "compiler/vectorizer/prepare.h"
#include "core/env.h"

#include <stdlib.h>

/* Below this, clearing the routine's tables and adding the totals cost more than they save. */
enum { MIN_CHANNEL_BYTES = 1 << 13 };
/* More would be a distance that has wrapped, and could wrap the tests themselves. */
#define MAX_ROUNDS (INT64_C(1) << 40)

/* What the loop's values would be in one round, or for one value of a byte. */
struct moment {
    const struct kc_ir *ir;
    const struct kc_counting_loop *loop;
    LLVMValueRef round, byte; /* Each an i64; one is NULL. */
    struct kc_map copies;
};

static LLVMValueRef times(const struct kc_ir *ir, LLVMValueRef number, int64_t factor) {
    return LLVMBuildMul(ir->builder, number, kc_int(LLVMTypeOf(number), factor), "");
}

static LLVMValueRef advanced(const struct kc_ir *ir, LLVMValueRef start, LLVMValueRef distance) {
    if (kc_is_pointer(LLVMTypeOf(start)))
        return kc_offset_pointer(ir, start, distance);
    return LLVMBuildAdd(ir->builder, start, LLVMBuildIntCast2(ir->builder, distance, LLVMTypeOf(start), true, ""), "");
}

static LLVMValueRef value_at(struct moment *moment, LLVMValueRef value) {
    const struct kc_ir *ir = moment->ir;
    if (!kc_is_in_block(value, moment->loop->block))
        return value;
    if (moment->byte && kc_byte_of(moment->loop->block, value).load)
        return LLVMBuildIntCast2(ir->builder, moment->byte, LLVMTypeOf(value), false, "");
    if (LLVMIsAPHINode(value))
        return advanced(ir, kc_incoming_from(value, moment->loop->preheader),
                        times(ir, moment->round, kc_induction_step(ir, value)));
    LLVMValueRef copy = kc_map_get(&moment->copies, value);
    if (copy)
        return copy;
    copy = LLVMInstructionClone(value);
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        LLVMSetOperand(copy, i, value_at(moment, LLVMGetOperand(value, i)));
    kc_drop_poison_flags(copy);
    LLVMInsertIntoBuilder(ir->builder, copy);
    kc_map_put(ir->job, &moment->copies, value, copy);
    return copy;
}

static LLVMValueRef as_integer(const struct kc_ir *ir, LLVMValueRef value) {
    return kc_is_pointer(LLVMTypeOf(value)) ? LLVMBuildPtrToInt(ir->builder, value, ir->i64, "") : value;
}

static LLVMValueRef both(const struct kc_ir *ir, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildAnd(ir->builder, a, b, "");
}

static LLVMValueRef are_equal(const struct kc_ir *ir, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildICmp(ir->builder, LLVMIntEQ, a, b, "");
}

/* The rounds that are sure to be followed by another, if the first is. */
static LLVMValueRef sure_rounds(struct moment *first) {
    const struct kc_ir *ir = first->ir;
    const struct kc_counting_loop *loop = first->loop;
    LLVMValueRef counter = as_integer(ir, value_at(first, loop->counter));
    LLVMValueRef limit = as_integer(ir, loop->limit);
    LLVMValueRef distance = loop->counter_stride > 0 ? LLVMBuildSub(ir->builder, limit, counter, "")
                                                     : LLVMBuildSub(ir->builder, counter, limit, "");
    distance = LLVMBuildZExtOrBitCast(ir->builder, distance, ir->i64, "");
    return LLVMBuildUDiv(ir->builder, distance, kc_int(ir->i64, llabs(loop->counter_stride)), "");
}

static LLVMValueRef byte_address(struct moment *moment, unsigned place) {
    const struct kc_byte byte = moment->loop->increments[place].byte;
    return kc_offset_pointer(moment->ir, value_at(moment, kc_access_pointer(byte.load)),
                             kc_int(moment->ir->i64, byte.offset));
}

/* Whether the loop goes on to the later round, and reads consecutive bytes on its way. */
static LLVMValueRef runs_evenly(struct moment *first, struct moment *later) {
    const struct kc_ir *ir = first->ir;
    const struct kc_counting_loop *loop = first->loop;
    LLVMValueRef counter = value_at(first, loop->counter);
    LLVMValueRef holds = both(ir, LLVMBuildICmp(ir->builder, loop->goes_on, counter, loop->limit, ""),
                              are_equal(ir, value_at(later, loop->counter),
                                        advanced(ir, counter, times(ir, later->round, loop->counter_stride))));
    holds = both(ir, holds, LLVMBuildICmp(ir->builder, LLVMIntULT, later->round, kc_int(ir->i64, MAX_ROUNDS), ""));
    LLVMValueRef start = as_integer(ir, byte_address(first, 0));
    LLVMValueRef length = times(ir, later->round, loop->round_bytes);
    for (unsigned place = 0; place < loop->round_bytes; place++) {
        LLVMValueRef expected = advanced(ir, start, kc_int(ir->i64, place));
        holds = both(ir, holds, are_equal(ir, as_integer(ir, byte_address(first, place)), expected));
        holds =
            both(ir, holds, are_equal(ir, as_integer(ir, byte_address(later, place)), advanced(ir, expected, length)));
    }
    return holds;
}

static bool is_whole_object(LLVMValueRef object) {
    return object && (LLVMIsAAllocaInst(object) || LLVMIsAGlobalVariable(object) || LLVMIsAArgument(object));
}

static bool is_buffer(LLVMValueRef object) {
    return LLVMIsAArgument(object) && kc_spir_space_of(object) != KC_SPIR_LOCAL;
}

static bool are_apart(const struct kc_ir *ir, LLVMValueRef access, LLVMValueRef other_access) {
    LLVMValueRef a = kc_object_of(kc_access_pointer(access));
    LLVMValueRef b = kc_object_of(kc_access_pointer(other_access));
    return is_whole_object(a) && is_whole_object(b) && a != b &&
           (!is_buffer(a) || !is_buffer(b) || (ir->variant->flags & KC_DISJOINT_BUFFERS));
}

/* Whether no value of a byte would have the increment change one of the bytes. */
static LLVMValueRef misses_bytes(const struct moment *first, const struct kc_increment *increment, LLVMValueRef bytes,
                                 LLVMValueRef length) {
    const struct kc_ir *ir = first->ir;
    if (are_apart(ir, increment->write, first->loop->increments[0].byte.load))
        return kc_int(ir->i1, 1);
    LLVMValueRef overhang = kc_int(ir->i64, (int64_t)kc_size_of(ir, LLVMTypeOf(increment->amount)) - 1);
    LLVMValueRef start = LLVMBuildSub(ir->builder, as_integer(ir, bytes), overhang, "");
    LLVMValueRef span = advanced(ir, length, overhang);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(ir->builder);
    const struct kc_counter byte = kc_count_from(ir, kc_int(ir->i64, 0));
    LLVMValueRef so_far = kc_phi_of(ir, kc_int(ir->i1, 1), before, NULL, NULL);
    struct moment moment = {ir, first->loop, .byte = byte.value};
    LLVMValueRef counter = as_integer(ir, value_at(&moment, kc_access_pointer(increment->write)));
    /* A value that never comes may have no defined counter. */
    LLVMValueRef offset = LLVMBuildSub(ir->builder, LLVMBuildFreeze(ir->builder, counter, ""), start, "");
    LLVMValueRef misses = both(ir, so_far, LLVMBuildICmp(ir->builder, LLVMIntUGE, offset, span, ""));
    LLVMAddIncoming(so_far, &misses, (LLVMBasicBlockRef[]){byte.body}, 1);
    kc_count_until(ir, &byte, 1, kc_int(ir->i64, KC_BYTE_VALUES));
    return misses;
}

/* The counter of a value that never came need not exist. */
static void add_total(struct moment *moment, const struct kc_increment *increment, LLVMValueRef count) {
    const struct kc_ir *ir = moment->ir;
    struct kc_fork fork = kc_if(ir, LLVMBuildIsNotNull(ir->builder, count, ""), false);
    count = LLVMBuildTruncOrBitCast(ir->builder, count, LLVMTypeOf(increment->amount), "");
    LLVMValueRef total = LLVMBuildMul(ir->builder, count, increment->amount, "");
    LLVMValueRef counter = value_at(moment, kc_access_pointer(increment->write));
    const unsigned alignment = LLVMGetAlignment(increment->write);
    if (increment->old)
        kc_store(ir, LLVMBuildAdd(ir->builder, kc_load(ir, LLVMTypeOf(total), counter, alignment), total, ""), counter,
                 alignment);
    else
        LLVMBuildAtomicRMW(ir->builder, LLVMAtomicRMWBinOpAdd, counter, total, LLVMAtomicOrderingMonotonic,
                           LLVMIsAtomicSingleThread(increment->write));
    kc_else(ir, &fork);
    kc_end_if(ir, &fork, NULL, NULL, 0);
}

static void count_elsewhere(const struct moment *first, LLVMValueRef bytes, LLVMValueRef length) {
    const struct kc_ir *ir = first->ir;
    const struct kc_counting_loop *loop = first->loop;
    LLVMTypeRef row = LLVMArrayType2(ir->i64, KC_BYTE_VALUES);
    LLVMValueRef counts = kc_new_variable(ir, LLVMArrayType2(row, loop->channels));
    LLVMTypeRef type = LLVMFunctionType(ir->none, (LLVMTypeRef[]){ir->ptr, ir->i64, ir->i32, ir->ptr}, 4, false);
    LLVMValueRef args[] = {LLVMBuildPointerCast(ir->builder, bytes, ir->ptr, ""), length,
                           kc_int(ir->i32, loop->channels), counts};
    kc_call(ir, kc_declare(ir, KC_COUNT_BYTES_SYMBOL, type), args, HK_COUNT(args));

    const struct kc_counter byte = kc_count_from(ir, kc_int(ir->i64, 0));
    for (unsigned channel = 0; channel < loop->channels; channel++) {
        LLVMValueRef indices[] = {kc_int(ir->i64, channel), byte.value};
        LLVMValueRef place = LLVMBuildInBoundsGEP2(ir->builder, row, counts, indices, HK_COUNT(indices), "");
        add_total(&(struct moment){ir, loop, .byte = byte.value}, &loop->increments[channel],
                  kc_load(ir, ir->i64, place, sizeof(uint64_t)));
    }
    kc_count_until(ir, &byte, 1, kc_int(ir->i64, KC_BYTE_VALUES));
}

/* Ends an `if` whose body has done `rounds`. Returns how many have been done either way. */
static LLVMValueRef rounds_done(const struct kc_ir *ir, struct kc_fork *fork, LLVMValueRef rounds) {
    kc_else(ir, fork);
    kc_end_if(ir, fork, &rounds, (LLVMValueRef[]){kc_int(ir->i64, 0)}, 1);
    return rounds;
}

static LLVMValueRef count_if_safe(struct moment *first, LLVMValueRef rounds) {
    const struct kc_ir *ir = first->ir;
    const struct kc_counting_loop *loop = first->loop;
    LLVMValueRef is_safe = runs_evenly(first, &(struct moment){ir, loop, .round = rounds});
    LLVMValueRef bytes = byte_address(first, 0);
    LLVMValueRef length = times(ir, rounds, loop->round_bytes);
    for (unsigned channel = 0; channel < loop->channels; channel++)
        is_safe = both(ir, is_safe, misses_bytes(first, &loop->increments[channel], bytes, length));
    struct kc_fork fork = kc_if(ir, is_safe, false);
    count_elsewhere(first, bytes, length);
    return rounds_done(ir, &fork, rounds);
}

static void hand_over(const struct kc_ir *ir, const struct kc_counting_loop *loop) {
    LLVMBasicBlockRef block = loop->block;
    kc_split_before(ir, LLVMGetBasicBlockTerminator(loop->preheader));
    struct moment first = {ir, loop, .round = kc_int(ir->i64, 0)};
    LLVMValueRef rounds = sure_rounds(&first);
    LLVMValueRef least = kc_int(ir->i64, MIN_CHANNEL_BYTES * loop->channels / loop->round_bytes);
    struct kc_fork fork = kc_if(ir, LLVMBuildICmp(ir->builder, LLVMIntULT, rounds, least, ""), true);
    LLVMValueRef done = kc_int(ir->i64, 0);
    kc_else(ir, &fork);
    kc_end_if(ir, &fork, &done, (LLVMValueRef[]){count_if_safe(&first, rounds)}, 1);

    struct moment resumed = {ir, loop, .round = done};
    KC_EACH_PHI (phi, block)
        LLVMSetOperand(phi, LLVMGetIncomingBlock(phi, 0) == block, value_at(&resumed, phi));
    LLVMBuildBr(ir->builder, loop->preheader);
}

bool kc_hand_over_counting(const struct kc_ir *ir, LLVMValueRef kernel) {
    const struct kc_flow flow = kc_flow_of(ir, kernel);
    bool has_changed = false;
    for (int node = 0; node < flow.end_node; node++) {
        if (!kc_is_one_block_loop(&flow, node))
            continue;
        struct kc_counting_loop loop = {flow.nodes[node].block, .preheader = flow.nodes[flow.nodes[node].parent].block};
        if (!kc_match_counting_loop(ir, &loop))
            continue;
        if (hk_debug_enabled(HK_DEBUG_VECTORIZE))
            kc_log(ir->job, "a loop counts bytes: %u in each round, into tables that take turns every %u",
                   loop.round_bytes, loop.channels);
        hand_over(ir, &loop);
        has_changed = true;
    }
    return has_changed;
}

bool kc_calls_counting_routine(const struct kc_ir *ir) {
    LLVMValueRef routine = LLVMGetNamedFunction(ir->module, KC_COUNT_BYTES_SYMBOL);
    return routine && LLVMGetFirstUse(routine);
}
