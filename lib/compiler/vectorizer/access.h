/* One row of a load or store whose lanes differ, and the ways to emit it. Each returns a load's fields.
 * An inactive lane writes nothing but the arena, and never faults. */
#pragma once

#include "compiler/vectorizer/emit.h"

/* Each lane moves `fields` consecutive elements. */
struct kc_access {
    struct kc_emitter *emitter;
    LLVMValueRef instr, pointer, mask;
    unsigned row;
    LLVMTypeRef type, element;
    unsigned fields, element_size, alignment;
    bool is_local;
    bool streams;         /* A store that should bypass the caches. */
    LLVMValueRef *stored; /* A vector for each field; NULL for a load. */
};

/* access_vectors.c */
LLVMValueRef kc_dummy_pointer(const struct kc_access *access);
LLVMValueRef kc_offset_by(const struct kc_access *access, LLVMValueRef pointer, int64_t elements);
LLVMValueRef kc_call_masked(const struct kc_access *access, const char *name, LLVMTypeRef type, LLVMValueRef value,
                            LLVMValueRef pointer, LLVMValueRef mask);
LLVMValueRef kc_load_vector(const struct kc_access *access, LLVMValueRef pointer, unsigned count, LLVMValueRef mask);
void kc_store_vector(const struct kc_access *access, LLVMValueRef pointer, LLVMValueRef value, LLVMValueRef mask);
/* Lays the fields of each lane side by side, `stride` elements apart. */
LLVMValueRef kc_interleave(const struct kc_access *access, const LLVMValueRef *fields, unsigned stride);
/* Lanes that are one element apart: each field is a vector in memory. */
LLVMValueRef *kc_access_consecutive(const struct kc_access *access, LLVMValueRef base, bool backward);
LLVMValueRef *kc_access_interleaved(const struct kc_access *access, LLVMValueRef base, unsigned stride);

/* access_lanes.c */
/* Gathers and masked loads. Quick code uses them all the same, to be short. */
bool kc_has_slow_vector_loads(const struct kc_ir *ir);
/* The elements in a block, if each lane's fields are whole blocks. */
unsigned kc_block_size(const struct kc_access *access);
/* One access for each lane, without branches. */
LLVMValueRef *kc_access_lanes(const struct kc_access *access, LLVMValueRef *pointers);
bool kc_has_gather_for(const struct kc_access *access);
void kc_count_scattered(const struct kc_access *access);
LLVMValueRef *kc_access_scattered(const struct kc_access *access);
LLVMValueRef *kc_access_strided(const struct kc_access *access, LLVMValueRef base, int64_t stride);
LLVMValueRef *kc_access_in_loop(const struct kc_access *access);
