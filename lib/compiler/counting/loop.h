/* What the parts of the pass know about a loop of one block. */
#pragma once

#include "compiler/count_abi.h"
#include "compiler/vectorizer/ir.h"

enum { KC_MAX_ROUND_BYTES = 64, KC_MAX_EXPRESSION_DEPTH = 8 };

static inline bool kc_is_in_block(LLVMValueRef value, LLVMBasicBlockRef block) {
    return LLVMIsAInstruction(value) && LLVMGetInstructionParent(value) == block;
}

/* progression.c: a value that is `constant` plus something fixed, and grows by `stride` in each round unless a 32-bit
 * part of it wraps. No wrap undoes another, so there was none if the value has grown in all by as much as it should. */
struct kc_progression {
    int64_t stride, constant;
};

bool kc_find_progression(const struct kc_ir *ir, LLVMBasicBlockRef loop, LLVMValueRef value,
                         struct kc_progression *progression);
/* What each round adds to a phi of the loop. 0 if that is no constant. */
int64_t kc_induction_step(const struct kc_ir *ir, LLVMValueRef phi);

/* bytes.c: an unsigned integer that is one byte of what the loop loads. */
struct kc_byte {
    LLVMValueRef load; /* NULL for any other value. */
    unsigned offset;
};

struct kc_byte kc_byte_of(LLVMBasicBlockRef loop, LLVMValueRef value);

/* match.c: a loop whose only effects are one increment for each of `round_bytes` consecutive bytes. */
struct kc_increment {
    LLVMValueRef write;  /* A store, or an atomic addition. */
    LLVMValueRef old;    /* The load that a store adds to. */
    LLVMValueRef amount; /* The same in every round. */
    struct kc_byte byte; /* The counter's address depends on nothing else that changes. */
};

struct kc_counting_loop {
    LLVMBasicBlockRef block, preheader;
    /* It goes on at least until `counter`, which grows by `counter_stride`, reaches `limit`. */
    LLVMValueRef counter, limit;
    int64_t counter_stride;
    LLVMIntPredicate goes_on;
    unsigned round_bytes;
    unsigned channels; /* Increments that are this far apart do the same with their bytes. */
    struct kc_increment increments[KC_MAX_ROUND_BYTES]; /* In the order of their bytes. */
};

/* `loop` has its two blocks set, and gets the rest. */
bool kc_match_counting_loop(const struct kc_ir *ir, struct kc_counting_loop *loop);
