/* How each value differs between the work-items of one step. */
#pragma once

#include "compiler/vectorizer/flow.h"
#include "compiler/vectorizer/plan.h"

enum kc_shape_kind {
    KC_UNSEEN,
    KC_LINEAR, /* Lane l holds base + l * stride, modulo the type. A stride of 0 is uniform. */
    KC_VARYING,
};

struct kc_shape {
    int64_t stride;
    enum kc_shape_kind kind;
    unsigned row_bits; /* The bits of the row number that it depends on. */
    /* Not 0: linear only while a scalar test at run time holds, as `i % n` is. Counts the operations since the last
     * value whose lanes are at hand. */
    unsigned guard_depth;
    /* An i32 that overflows in no lane that matters. Its base is held as an i64, and sign extension is exact. */
    bool wide;
    bool by_step; /* Differs between the steps of a group. */
};

/* Why lanes may reach a block along different edges. */
struct kc_split {
    bool by_lane, by_step;
    unsigned row_bits;
};

struct kc_shapes {
    const struct kc_ir *ir;
    const struct kc_plan *plan;
    struct kc_flow flow;
    struct kc_map by_value;
    struct kc_split *splits; /* For each node. A repeat node's tells why lanes may leave the loop at different times. */
    struct kc_shapes **across; /* With lanes along the layers' dimension; made on first use. */
};

/* Parameters are uniform until kc_shape_widen says otherwise. */
struct kc_shapes *kc_shapes_create(const struct kc_ir *ir, const struct kc_plan *plan, LLVMValueRef function);
/* May be called again after more widening. */
void kc_shapes_solve(struct kc_shapes *shapes);
/* Both of the above. */
struct kc_shapes *kc_shapes_for(const struct kc_ir *ir, const struct kc_plan *plan, LLVMValueRef function);
/* Makes the value's shape cover `shape` too. Returns whether it changed. */
bool kc_shape_widen(struct kc_shapes *shapes, LLVMValueRef value, struct kc_shape shape);
struct kc_shape kc_shape_of(const struct kc_shapes *shapes, LLVMValueRef value);
struct kc_shape kc_shape_join(struct kc_shape a, struct kc_shape b);
struct kc_shape kc_shape_varying(const struct kc_plan *plan);

/* The same in all lanes of a row. */
static inline bool kc_is_uniform(struct kc_shape shape) {
    return shape.kind == KC_LINEAR && !shape.stride && !shape.guard_depth;
}

static inline bool kc_splits_step(struct kc_split split) {
    return split.by_lane || split.row_bits;
}

/* How a linear result follows from linear operands. The analysis and the emitter both ask, so that they agree. */
enum kc_rule_kind {
    KC_RULE_NONE,
    KC_RULE_UNIFORM,  /* No operand has a stride. */
    KC_RULE_AFFINE,   /* Exact in modular arithmetic. */
    KC_RULE_WIDE,     /* Affine, on bases held as i64. */
    KC_RULE_EXTEND,   /* Holds unless the operand wraps between the first and the last lane. */
    KC_RULE_MONOTONE, /* Holds if no operand wraps and the last lane gives what the stride predicts. */
    KC_RULE_UNEQUAL,  /* Holds if no lane's operands are equal. */
    KC_RULE_BITWISE,  /* Holds if the uniform operand treats all the bits that vary alike. */
    KC_RULE_SELECT,   /* Holds if the side that is chosen has the result's stride. */
};

struct kc_rule {
    enum kc_rule_kind kind;
    int64_t stride;
    bool is_signed;
    bool needs_guard;
};

struct kc_rule kc_rule_of(const struct kc_shapes *shapes, LLVMValueRef instr);

/* A minimum, a maximum or an absolute value, which is guessed to leave its moving operand as it is. */
bool kc_is_clamp(LLVMValueRef call);

/* An access to element `index ^ flips` of a uniform array, where the lanes' indices are consecutive. */
struct kc_exchange {
    LLVMValueRef index, flips; /* NULL if the access is something else. */
    bool is_signed;
};

struct kc_exchange kc_exchange_of(const struct kc_shapes *shapes, LLVMValueRef access);

/* The operands that are data: for a call, its arguments. */
unsigned kc_operand_count(LLVMValueRef instr);
/* Whether running it again, or for lanes that do not need it, can be noticed only in time. */
bool kc_is_pure(LLVMValueRef instr);
/* Atomics and calls that every work-item must perform itself, however uniform their operands. */
bool kc_is_per_item(LLVMValueRef instr);
