/* What a debugger needs of a KC_DEBUG variant. Nothing is optimised, so each work-item's variables stay in memory, in
 * one record. The entry function holds the address of the running item's record, and describes the variables from that.
 */
#pragma once

#include "compiler/vectorizer/emit.h"

static inline bool kc_is_debugged(const struct kc_ir *ir) {
    return ir->variant->flags & KC_DEBUG;
}

/* Makes the locations of program-scope variables fit for the CPU's debugger. */
void kc_debug_describe_globals(LLVMModuleRef module);

/* Needs: a kernel with a subprogram, before inlining. */
struct kc_debug *kc_debug_create(const struct kc_ir *ir, LLVMValueRef kernel);

/* Joins the kernel's allocas into the record. Needs: callees inlined and intrinsics lowered. */
void kc_debug_gather_variables(struct kc_debug *debug, LLVMValueRef kernel);

/* The rest is for the emitter, and does nothing unless it has a kc_debug. */

/* Around all that is emitted into the entry function. */
void kc_debug_begin_entry(const struct kc_emitter *emitter);
void kc_debug_end_entry(const struct kc_emitter *emitter);

/* Around each emission of a region. */
void kc_debug_begin_region(const struct kc_emitter *emitter);
void kc_debug_end_region(const struct kc_emitter *emitter);

/* Has the debugger show the block's first active work-item. */
void kc_debug_enter_block(const struct kc_emitter *emitter, LLVMBasicBlockRef block);

/* Puts what is emitted next on no line, or a breakpoint could land in the code between blocks. */
void kc_debug_leave_block(const struct kc_emitter *emitter);

/* Gives what is emitted next the source line of `instr`. */
void kc_debug_locate(const struct kc_emitter *emitter, LLVMValueRef instr);
