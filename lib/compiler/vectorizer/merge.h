/* Makes each work-item move its neighbouring elements together, where the lanes themselves are far apart. One wide
 * access for each lane and a transposition then replace several gathers. */
#pragma once

#include "compiler/vectorizer/shape.h"

/* Asks LLVM to unroll the loops in which each work-item walks along a row of its own. Returns whether there are any. */
bool kc_mark_row_walks(const struct kc_shapes *shapes);

void kc_merge_accesses(const struct kc_shapes *shapes);

/* update.c. Needs: private memory placed. */
void kc_fuse_updates(const struct kc_shapes *shapes);

/* The reverse, for code of one lane: LLVM vectorizes no loop with an atomic in it. */
void kc_split_updates(const struct kc_ir *ir, LLVMValueRef kernel);

/* Whether kc_fuse_updates will absorb the load, once private memory is in the arena. */
bool kc_feeds_update(LLVMValueRef load);
