/* Gives each thread its own copy of a buffer that the kernel only accumulates into, such as a histogram. */
#pragma once

#include "compiler/vectorizer/ir.h"

/* The copy covers the start of the buffer, as far as the query KC_TABLE_BYTES says; the rest takes real atomics. */
struct kc_accumulator {
    unsigned argument;
    LLVMValueRef table; /* A local variable. */
    LLVMTypeRef type;
    LLVMAtomicRMWBinOp operation;
    bool in_loop;
};

enum { KC_MAX_TABLE_BYTES = 1 << 18 };

/* Returns a list of struct kc_accumulator. Needs: the simple form, which it breaks if there are any. */
struct kc_list kc_privatise_atomics(const struct kc_ir *ir, LLVMValueRef kernel, const struct kc_arg_info *args);

/* The value of KC_TABLE_BYTES for a call of so many work-items, which must outweigh clearing and merging. */
LLVMValueRef kc_table_bytes(const struct kc_ir *ir, const struct kc_list *accumulators, LLVMValueRef items);

/* With no `buffer`, fills the table with the operation's neutral operand. With one, merges the table into it. */
void kc_sweep_table(const struct kc_ir *ir, const struct kc_accumulator *accumulator, LLVMValueRef table,
                    LLVMValueRef bytes, LLVMValueRef buffer);

int64_t kc_neutral_operand(LLVMAtomicRMWBinOp operation, LLVMTypeRef type);
