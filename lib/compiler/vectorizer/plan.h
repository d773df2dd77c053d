/* Which work-items run together. */
#pragma once

#include "compiler/vectorizer/ir.h"

enum { KC_MAX_ROWS = 16 };

/* One step runs a box of work-items, as rows that are each a vector of `lanes`. `repeats` rows lie end to end along
 * lane_dim, and `layers` such lines lie side by side along layer_dim. All three are powers of two. */
struct kc_plan {
    unsigned lanes, repeats, layers;
    unsigned lane_dim, layer_dim;
    bool vectorizes_loops; /* One lane, and LLVM runs rounds of its loops together instead. */
    bool linear_ids;       /* The group is one line, in order of linear id. */
    bool is_doubtful;      /* One lane may well be faster. */
    bool suits_any_extent; /* One work-item at a time, which is best however many there are along dimension 0. */
};

#define KC_PLAN_FORMAT "%u lanes x %u along dimension %u, x %u along dimension %u%s"
#define KC_PLAN_FIELDS(plan)                                                             \
    (plan)->lanes, (plan)->repeats, (plan)->lane_dim, (plan)->layers, (plan)->layer_dim, \
        (plan)->vectorizes_loops ? ", with loops vectorized" : ""

static inline unsigned kc_rows(const struct kc_plan *plan) {
    return plan->repeats * plan->layers;
}

/* The 32-bit lanes in one vector register. */
unsigned kc_native_lanes(const struct kc_ir *ir);

/* Weighs the ways to run the kernel, and scalarizes its vector types unless one lane is best. A `sub_group_size`
 * other than 0 dictates the lanes. Only with `may_serve_others` can the plan suit any extent.
 * Needs and keeps: the simple form. */
struct kc_plan kc_choose_plan(const struct kc_ir *ir, LLVMValueRef kernel, unsigned sub_group_size,
                              bool may_serve_others);

/* For kc_code_info. */
uint32_t kc_item_cost(const struct kc_ir *ir, LLVMValueRef kernel);
