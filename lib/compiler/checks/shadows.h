/* Follows values that were never set, in the manner of Stepanov and Serebryany, "MemorySanitizer" (2015), but with the
 * origin in the shadow itself. In memory a shadow has a byte for each byte. In registers it has 32 bits for each
 * element, and the larger of two stands for both, so that it still names a true origin. NULL is a shadow of zeros. */
#pragma once

#include "compiler/checks/checker.h"

/* Finds the values that may be unset. Needs: to run before any check is among their users. */
void kc_find_suspects(struct kc_checker *checker, const struct kc_list *instrs);
/* Moves the builder. */
LLVMValueRef kc_shadow_of(struct kc_checker *checker, LLVMValueRef value);

/* `type` and `value` are what the shadow is of. */
LLVMTypeRef kc_shadow_type(const struct kc_checker *checker, LLVMTypeRef type);
LLVMValueRef kc_shadow_if(const struct kc_checker *checker, LLVMValueRef is_unset, unsigned origin, LLVMTypeRef type);
LLVMValueRef kc_shadow_or_zeros(const struct kc_checker *checker, LLVMValueRef shadow, LLVMValueRef value);
LLVMValueRef kc_shadow_join(const struct kc_checker *checker, LLVMValueRef a, LLVMValueRef b);
/* Joins its elements. */
LLVMValueRef kc_shadow_collapse(const struct kc_checker *checker, LLVMValueRef shadow);

/* An aggregate that is loaded or stored whole counts as set, since it may have padding. */
bool kc_has_memory_shadow(const struct kc_ir *ir, LLVMTypeRef type);
LLVMValueRef kc_shadow_to_memory(const struct kc_checker *checker, LLVMValueRef shadow, LLVMTypeRef type);
LLVMValueRef kc_shadow_from_memory(const struct kc_checker *checker, LLVMValueRef bytes);
unsigned kc_shadow_alignment(const struct kc_access *access, uint64_t offset);
/* Of the `type` at `offset` within an access. */
LLVMValueRef kc_shadow_load(struct kc_checker *checker, const struct kc_access *access, uint64_t offset,
                            LLVMTypeRef type);

/* collectives.c: of a call whose result comes from other work-items, given those of its operands. NULL for any other.
 */
LLVMValueRef kc_shadow_of_collective(const struct kc_checker *checker, LLVMValueRef call, const LLVMValueRef *shadows);
