/* The calls through which scalar code learns where it runs. */
#pragma once

#include "compiler/primitives.h"
#include "compiler/vectorizer/plan.h"

#define KC_PUBLIC_QUERY "__kc_query"
#define KC_BARRIER "__kc_barrier"

enum kc_lane_operation {
    KC_NOT_ACROSS_LANES,
    KC_LANES_BARRIER,
    KC_LANES_ID,
    KC_LANES_BALLOT,
    KC_LANES_FILL,
    KC_LANES_SHUFFLE
};

enum kc_lane_operation kc_lane_operation_of(LLVMValueRef value);

/* One that is made unless its first argument is true. */
bool kc_is_conditional_call(LLVMValueRef value);

/* Queries that only our own passes make. */
enum {
    KC_GROUP_ORIGIN = KC_PUBLIC_QUERY_COUNT, /* The global id of the group's first item; takes a dimension. */
    KC_LANE = KC_GROUP_ORIGIN + 3,
    KC_LINE_ID,     /* The local linear id, under a plan with linear ids. */
    KC_ARENA,       /* A local pointer to the start of the arena. */
    KC_FRAME,       /* A local pointer to the private memory of this row. */
    KC_TABLE_BYTES, /* See privatise.h. */
    KC_CHECK_STATE, /* kc_launch.check_state, as an integer. */
    KC_QUERY_COUNT,
};

/* -1 if the value is not a query. */
int kc_query_of(LLVMValueRef value);

/* An i64, or a pointer. A constant if the variant fixes it. */
LLVMValueRef kc_build_query(const struct kc_ir *ir, int what);

/* Whether the kernel requires a local size, or asks for something that follows from it.
 * Needs: to run before kc_refine_queries. */
bool kc_depends_on_local_size(const struct kc_ir *ir, LLVMValueRef kernel);

/* Replaces the library's queries by those of kc_build_query. Needs: built-ins inlined and their constants folded.
 * Returns the size of a sub-group, or 0 if the kernel cannot tell. */
unsigned kc_refine_queries(const struct kc_ir *ir, LLVMValueRef kernel);

/* Derives local and global ids from KC_LINE_ID. */
void kc_use_line_ids(const struct kc_ir *ir, LLVMValueRef kernel);
