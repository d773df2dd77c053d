/* Emits vector code for one step from a scalar function, which stays as it is. */
#pragma once

#include "compiler/vectorizer/query.h"
#include "compiler/vectorizer/shape.h"

/* The start of the arena is where accesses of inactive lanes are sent. It has room for the widest vector type. */
enum { KC_DUMMY_BYTES = 128 };

/* One row of a value, in the forms that its shape allows. */
struct kc_row {
    LLVMValueRef base;       /* Linear: lane 0, as an i64 if the shape is wide. */
    LLVMValueRef guard;      /* An i1; NULL is true. */
    LLVMValueRef wrap_guard; /* A further guard, which fails only where a 32-bit index wraps. */
    LLVMValueRef *parts;     /* A vector for each part. */
    /* The only block that may use `parts`, if they were made on demand. */
    LLVMBasicBlockRef parts_block;
};

/* A vector of i1 for each row, or all NULL when every lane is active. At least one lane of one row is. */
struct kc_mask {
    LLVMValueRef rows[KC_MAX_ROWS];
};

/* Counts of emitted operations, for HK_DEBUG=vectorize. */
struct kc_emit_stats {
    unsigned contiguous, interleaved, gathers, scatters, streams, prefetched, unmasked, per_lane, transposing;
};

struct kc_emitter {
    const struct kc_ir *ir;
    const struct kc_plan *plan;
    const struct kc_shapes *shapes;
    LLVMBuilderRef builder;
    unsigned lanes, rows;
    struct kc_mask mask;
    struct kc_map values;                 /* Scalar value -> struct kc_row[rows]. */
    struct kc_map local_variables;        /* Global -> its address in the arena. */
    LLVMValueRef queries[KC_QUERY_COUNT]; /* For lane 0 of row 0. */
    struct kc_map streamed;               /* The parameters whose stores bypass the caches. */
    uint64_t private_row_bytes;
    /* Narrower code that runs the step again from its start; NULL once that would repeat an effect. */
    LLVMBasicBlockRef restart;
    bool in_loop;
    bool is_narrow; /* It runs the steps that wide code leaves, which are those at the edges. */
    void (*suspend)(struct kc_emitter *emitter, LLVMValueRef call);
    struct kc_emit_stats stats;
    struct kc_debug *debug; /* NULL unless the variant is KC_DEBUG. */
};

static inline unsigned kc_next_row(unsigned row, unsigned row_bits) {
    unsigned next = ((row | ~row_bits) + 1) & row_bits;
    return next ? next : KC_MAX_ROWS;
}

/* Visits the rows that differ, given the bits of the row number that matter. */
#define KC_EACH_ROW(row, emitter, row_bits) \
    for (unsigned(row) = 0; (row) < (emitter)->rows; (row) = kc_next_row(row, row_bits))

/* emit_value.c: the emitted forms of scalar values. */
struct kc_row *kc_define(struct kc_emitter *emitter, LLVMValueRef value);
/* Lane 0 of a linear value, in its own type. */
LLVMValueRef kc_base(struct kc_emitter *emitter, LLVMValueRef value, unsigned row);
/* The same, sign-extended to an i64. */
LLVMValueRef kc_wide_base(struct kc_emitter *emitter, LLVMValueRef value, unsigned row);
/* A linear value at a lane, given as an integer. */
LLVMValueRef kc_at_lane(struct kc_emitter *emitter, LLVMValueRef base, int64_t stride, LLVMValueRef lane);
struct kc_row kc_row_of(const struct kc_emitter *emitter, LLVMValueRef value, unsigned row);
LLVMValueRef *kc_parts(struct kc_emitter *emitter, LLVMValueRef value, unsigned row);
LLVMValueRef *kc_new_parts(const struct kc_emitter *emitter, LLVMTypeRef type);
LLVMValueRef *kc_splat_parts(const struct kc_emitter *emitter, LLVMValueRef scalar);
LLVMValueRef kc_splat(const struct kc_emitter *emitter, LLVMValueRef scalar);
/* Element i is first + i * stride. */
LLVMValueRef kc_ramp(const struct kc_emitter *emitter, LLVMTypeRef element, int64_t first, int64_t stride);
/* emit_shuffle.c. Picks count through `a` and then `b`, which may be NULL; a negative one is poison. */
enum { KC_BLOCK_BYTES = 16, KC_MAX_BLOCK = 4 };
LLVMValueRef kc_shuffle(const struct kc_emitter *emitter, LLVMValueRef a, LLVMValueRef b, const int *picks,
                        unsigned count);
LLVMValueRef kc_pick_evenly(const struct kc_emitter *emitter, LLVMValueRef a, LLVMValueRef b, int first, int step,
                            unsigned count);
/* Pads with poison to a power of two of vectors. */
LLVMValueRef kc_concatenate(const struct kc_emitter *emitter, const LLVMValueRef *vectors, unsigned count);
/* Transposes each square of `size` elements in `size` vectors. Shuffles within KC_BLOCK_BYTES are the cheap ones. */
void kc_transpose_blocks(const struct kc_emitter *emitter, LLVMValueRef *vectors, unsigned size);
/* Lane l gets the lane of `values` that `sources` names, modulo the lanes. */
LLVMValueRef kc_permute(const struct kc_emitter *emitter, LLVMValueRef values, LLVMValueRef sources);

/* emit_mask.c. A NULL guard or mask is all true. */
LLVMValueRef kc_both(const struct kc_emitter *emitter, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef kc_combine_masks(const struct kc_emitter *emitter, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b);
/* Inactive lanes may hold poison. */
LLVMValueRef kc_freeze_mask(const struct kc_emitter *emitter, LLVMValueRef mask);
LLVMValueRef kc_any(const struct kc_emitter *emitter, LLVMValueRef mask);
LLVMValueRef kc_all(const struct kc_emitter *emitter, LLVMValueRef mask);
/* The lanes that are active in any of the rows that `row` stands for. */
LLVMValueRef kc_row_mask(const struct kc_emitter *emitter, const struct kc_mask *mask, unsigned row_bits, unsigned row);
/* An i1 that tells whether the current mask has such a lane; NULL if that is certain. */
LLVMValueRef kc_row_is_live(const struct kc_emitter *emitter, unsigned row_bits, unsigned row);
/* The form in which a mask crosses blocks. */
LLVMTypeRef kc_held_mask_type(const struct kc_emitter *emitter);
LLVMValueRef kc_hold_mask(const struct kc_emitter *emitter, LLVMValueRef mask);
LLVMValueRef kc_release_mask(const struct kc_emitter *emitter, LLVMValueRef held);
/* To be called after the last pass. */
void kc_reveal_masks(const struct kc_ir *ir);

/* emit_home.c: memory that carries a value over a join or a barrier. */
struct kc_home {
    struct kc_shape shape;
    LLVMTypeRef type;
    unsigned field_count;
    LLVMTypeRef *field_types;
    LLVMValueRef *addresses; /* field_count for each row; the owner sets them. */
};

struct kc_home *kc_home_create(const struct kc_emitter *emitter, LLVMTypeRef type, struct kc_shape shape);
/* Gives it variables that mem2reg will remove. */
void kc_home_use_variables(const struct kc_emitter *emitter, struct kc_home *home);
unsigned kc_home_alignment(const struct kc_emitter *emitter, LLVMTypeRef field_type);
/* With a mask, other lanes keep what they held. */
void kc_home_write(struct kc_emitter *emitter, const struct kc_home *home, LLVMValueRef value,
                   const struct kc_mask *mask);
void kc_home_read(struct kc_emitter *emitter, const struct kc_home *home, LLVMValueRef value);

/* emit_scalar.c */
/* A copy of `instr` on other operands. `speculative`: they may belong to no active work-item. */
LLVMValueRef kc_copy_operation(const struct kc_emitter *emitter, LLVMValueRef instr, LLVMValueRef *operands,
                               bool speculative);
/* Replaces the divisors that would trap, which no active lane has. */
LLVMValueRef kc_safe_divisor(const struct kc_emitter *emitter, LLVMValueRef instr, LLVMValueRef divisor);
struct kc_row kc_emit_uniform(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row);
struct kc_row kc_emit_linear(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row);
struct kc_row kc_emit_query(struct kc_emitter *emitter, LLVMValueRef query, unsigned row);

/* emit_vector.c. NULL if the operation has no vector form. */
LLVMValueRef *kc_emit_vector(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row);
LLVMValueRef *kc_bitcast_parts(const struct kc_emitter *emitter, LLVMValueRef *parts, LLVMTypeRef from, LLVMTypeRef to);

/* emit_address.c: the addresses of all lanes. */
struct kc_addresses {
    LLVMValueRef base;    /* A scalar pointer, or a vector of them if there is nothing to add. */
    LLVMValueRef offsets; /* A vector of i32, counting units of `scale` bytes; or NULL. */
    unsigned scale;
};

struct kc_addresses kc_addresses_of(struct kc_emitter *emitter, LLVMValueRef pointer, unsigned row);
/* Applies offsets, which are a vector or one lane's scalar. */
LLVMValueRef kc_apply_offsets(const struct kc_emitter *emitter, const struct kc_addresses *addresses,
                              LLVMValueRef offsets);

/* emit_memory.c: a load or a store whose lanes differ. Returns a load's parts. */
LLVMValueRef *kc_emit_access(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row);

/* emit_transposing.c: all rows at once, if kc_transposes. Returns whether it applied. */
bool kc_emit_transposing_access(struct kc_emitter *emitter, LLVMValueRef instr);

/* emit_prefetch.c: asks for what a later step or round will need at this access, if `instr` is one. */
void kc_emit_prefetch(struct kc_emitter *emitter, LLVMValueRef instr);
/* The same for a forward stream that is now at `bytes` from `pointer` on. */
void kc_prefetch_after(const struct kc_ir *ir, LLVMValueRef pointer, int64_t bytes);

/* emit_lanes.c: any operation, once for each active lane, in order. */
LLVMValueRef *kc_emit_each_lane(struct kc_emitter *emitter, LLVMValueRef instr, unsigned row);

/* emit_atomic.c */
/* An atomic on local memory as plain operations, since one thread runs the group. NULL for any other instruction. */
LLVMValueRef kc_emit_plain_atomic(const struct kc_emitter *emitter, LLVMValueRef instr, LLVMValueRef *operands);
/* One atomic for all lanes, where they share its address. Returns whether it applied. */
bool kc_emit_combined_atomic(struct kc_emitter *emitter, LLVMValueRef instr);

/* emit_unless.c */
void kc_emit_conditional_call(struct kc_emitter *emitter, LLVMValueRef call);

/* emit_cross.c */
struct kc_row kc_emit_lane_operation(struct kc_emitter *emitter, LLVMValueRef call);

/* emit_block.c: a block's instructions, apart from its phis and its terminator. */
void kc_emit_block(struct kc_emitter *emitter, LLVMBasicBlockRef block);

/* Goes on only if the guard holds, and restarts the step if not. Returns false, having done nothing, if it cannot. */
bool kc_insist_on(struct kc_emitter *emitter, LLVMValueRef guard);

/* emit_flow.c: the whole function, whose parameters are defined. It starts at the empty block `full` with all
 * lanes, or at the end of `masked` under the current mask; either may be NULL. Leaves the builder where all lanes
 * have returned. */
void kc_emit_function(struct kc_emitter *emitter, LLVMBasicBlockRef full, LLVMBasicBlockRef masked);

/* Whether the CPU has mask registers, and with them masked accesses of every element size and scatters. */
bool kc_has_mask_registers(const struct kc_emitter *emitter);
