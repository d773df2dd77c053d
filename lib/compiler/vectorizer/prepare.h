/* The passes that turn a kernel and its callees into one scalar function that the emitter can take. */
#pragma once

#include "compiler/vectorizer/plan.h"

/* Makes integer division unable to trap, and gives every cast of a float a value. Needs: to run before any pass that
 * folds them. */
void kc_guard_arithmetic(const struct kc_ir *ir);

/* Marks functions for inlining. Returns the names of those that stay calls, other than the library's cold ones. */
struct kc_list kc_mark_for_inlining(const struct kc_ir *ir, LLVMValueRef kernel);

/* Copies structures and images out of the argument block, with the variant's known words in them. */
void kc_bind_arguments(const struct kc_ir *ir, LLVMValueRef kernel, const struct kc_arg_info *args);

/* Substitutes the known words of samplers and integers. Returns a bit for each word that it had no use for.
 * Needs: callees inlined, and queries refined. */
uint32_t kc_specialise(const struct kc_ir *ir, LLVMValueRef kernel, const struct kc_arg_info *args);

/* Lowers or drops the intrinsics that have no vector form, and fixes whether a multiply-add is fused. */
void kc_lower_intrinsics(const struct kc_ir *ir, LLVMValueRef kernel);

/* Marks the sums that cannot overflow because they index a small object. Needs: InstCombine to run after it. */
void kc_bound_indices(const struct kc_ir *ir, LLVMValueRef function);

/* Needs and keeps: the simple form. */
void kc_merge_chained_tests(const struct kc_ir *ir, LLVMValueRef function);

/* For code that was optimised before it came, and so before InstCombine could know the range of its ids. */
void kc_restore_sign_extensions(const struct kc_ir *ir, LLVMValueRef kernel);

/* Needs and keeps: the simple form. InstCombine would undo it. */
void kc_narrow_indices(const struct kc_ir *ir, LLVMValueRef kernel);

/* Needs and keeps: the simple form. */
void kc_join_ways(const struct kc_ir *ir, LLVMValueRef function);

/* Marks loads and stores with the objects that they can and cannot reach. */
void kc_mark_disjoint_accesses(const struct kc_ir *ir, LLVMValueRef kernel, const struct kc_arg_info *args);
/* The next two marks are for the instruction scheduler, and stay hidden until kc_reveal_scopes. With them, LICM would
 * hoist more vectors than there are registers. */
void kc_copy_scopes(const struct kc_ir *ir, LLVMValueRef from, LLVMValueRef to);
/* Marks an access to memory that is the compiler's own. */
void kc_mark_outside_objects(const struct kc_ir *ir, LLVMValueRef access);
void kc_reveal_scopes(const struct kc_ir *ir);
/* Whether those marks keep two accesses apart. */
bool kc_are_disjoint(const struct kc_ir *ir, LLVMValueRef a, LLVMValueRef b);

struct kc_private_layout {
    uint64_t row_bytes;
    unsigned alignment;
};

/* Moves what is left of private memory into the frame of each row. */
struct kc_private_layout kc_place_private_memory(const struct kc_ir *ir, LLVMValueRef kernel, unsigned lanes);

/* Whether the parameter points at the argument's bytes, rather than holding them. */
static inline bool kc_is_in_argument_block(const struct kc_arg_info *arg, LLVMTypeRef parameter_type) {
    return arg->kind == KC_ARG_IMAGE || (arg->kind == KC_ARG_VALUE && kc_is_pointer(parameter_type));
}

/* The one object that a pointer leads into, or NULL. */
LLVMValueRef kc_object_of(LLVMValueRef pointer);
