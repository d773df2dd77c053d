/* Conveniences over the LLVM-C API that all the vectorizer's passes share. */
#pragma once

#include "compiler/containers.h"
#include "compiler/spir.h"
#include "core/util.h"

#include <llvm-c/Target.h>

struct kc_ir {
    struct kc_job *job;
    const struct kc_variant *variant;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    LLVMTypeRef none, i1, i8, i16, i32, i64, ptr;
};

struct kc_ir kc_ir_open(struct kc_job *job, LLVMModuleRef module, const struct kc_variant *variant);

#define KC_EACH_BLOCK(block, function) \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); (block); (block) = LLVMGetNextBasicBlock(block))
#define KC_EACH_INSTR(instr, block) \
    for (LLVMValueRef instr = LLVMGetFirstInstruction(block); (instr); (instr) = LLVMGetNextInstruction(instr))
#define KC_EACH_PHI(phi, block) \
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi); (phi) = LLVMGetNextInstruction(phi))

/* The function's instructions as they are now, so that the caller may add, move and erase. */
struct kc_list kc_instructions(const struct kc_ir *ir, LLVMValueRef function);
struct kc_list kc_users(const struct kc_ir *ir, LLVMValueRef value);

static inline bool kc_has_one_use(LLVMValueRef value) {
    return LLVMGetFirstUse(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

/* 0 for anything but an instruction. */
LLVMOpcode kc_opcode(LLVMValueRef value);
/* "" for anything but a direct call. An intrinsic's name has no type suffix. */
const char *kc_callee_name(LLVMValueRef value);
bool kc_calls(LLVMValueRef value, const char *name);
bool kc_is_pointer(LLVMTypeRef type);
/* 0 for a type that is neither an integer nor a pointer. */
unsigned kc_integer_bits(LLVMTypeRef type);
bool kc_constant_value(LLVMValueRef value, int64_t *out);
uint64_t kc_size_of(const struct kc_ir *ir, LLVMTypeRef type);
bool kc_has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
void kc_add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name, uint64_t value);
void kc_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
unsigned kc_argument_alignment(LLVMValueRef call, unsigned argument);

/* NULL if there is none. */
LLVMValueRef kc_get_metadata(const struct kc_ir *ir, LLVMValueRef instr, const char *kind);
void kc_set_metadata(const struct kc_ir *ir, LLVMValueRef instr, const char *kind, LLVMMetadataRef node);

/* Memory instructions: loads, stores and atomics. NULL for any other. */
LLVMValueRef kc_access_pointer(LLVMValueRef instr);
LLVMTypeRef kc_access_type(LLVMValueRef instr);
bool kc_access_is_atomic(LLVMValueRef instr);

/* A GEP's offset is `constant` plus each index, sign-extended, times its scale. */
struct kc_gep {
    int64_t constant;
    unsigned count;
    struct kc_gep_term {
        LLVMValueRef index;
        int64_t scale;
    } *terms;
};

struct kc_gep kc_gep_terms(const struct kc_ir *ir, LLVMValueRef gep);
/* Adds the low 32 bits of a GEP's offset to an i32. */
LLVMValueRef kc_add_gep_offset(const struct kc_ir *ir, LLVMValueRef offset, LLVMValueRef gep);

/* A value's parts are its scalars: the elements of a vector, or the leaves of an aggregate. */
unsigned kc_part_count(LLVMTypeRef type);
LLVMTypeRef kc_part_type(LLVMTypeRef type, unsigned part);
/* The number of the first part of an aggregate's member. */
unsigned kc_first_part(LLVMTypeRef type, const unsigned *indices, unsigned count);
LLVMValueRef kc_extract_part(const struct kc_ir *ir, LLVMValueRef whole, unsigned part);
LLVMValueRef kc_insert_part(const struct kc_ir *ir, LLVMValueRef whole, unsigned part, LLVMValueRef value);

/* A vector type gets the number in every element. */
LLVMValueRef kc_int(LLVMTypeRef type, int64_t number);
/* `element`, with as many elements as `like` has if that is a vector. */
LLVMTypeRef kc_type_like(LLVMTypeRef like, LLVMTypeRef element);
LLVMValueRef kc_offset_pointer(const struct kc_ir *ir, LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef kc_load(const struct kc_ir *ir, LLVMTypeRef type, LLVMValueRef pointer, unsigned alignment);
LLVMValueRef kc_store(const struct kc_ir *ir, LLVMValueRef value, LLVMValueRef pointer, unsigned alignment);
LLVMValueRef kc_call(const struct kc_ir *ir, LLVMValueRef callee, LLVMValueRef *args, unsigned count);
LLVMValueRef kc_intrinsic(const struct kc_ir *ir, const char *name, LLVMTypeRef *overloads, unsigned overload_count);
/* Calls an intrinsic that is overloaded on the type of its first argument alone. */
LLVMValueRef kc_call_intrinsic(const struct kc_ir *ir, const char *name, LLVMValueRef *args, unsigned count);
LLVMValueRef kc_declare(const struct kc_ir *ir, const char *name, LLVMTypeRef type);
LLVMValueRef kc_declare_pure(const struct kc_ir *ir, const char *name, LLVMTypeRef type);
LLVMValueRef kc_phi_of(const struct kc_ir *ir, LLVMValueRef first, LLVMBasicBlockRef first_block, LLVMValueRef second,
                       LLVMBasicBlockRef second_block);
LLVMValueRef kc_incoming_from(LLVMValueRef phi, LLVMBasicBlockRef from);
void kc_position_after_phis(const struct kc_ir *ir, LLVMBasicBlockRef block);
/* A new block in the function that the builder is in. */
LLVMBasicBlockRef kc_new_block(const struct kc_ir *ir, const char *name);
/* An alloca at the top of that function. */
LLVMValueRef kc_new_variable(const struct kc_ir *ir, LLVMTypeRef type);

LLVMValueRef kc_add_local_variable(const struct kc_ir *ir, const char *name, uint64_t bytes);
/* A constant for the device to find by name. */
void kc_define_data(const struct kc_ir *ir, const char *symbol, const void *bytes, size_t size);

/* Those by which an integer operation or a GEP gives poison, such as nsw. */
void kc_drop_poison_flags(LLVMValueRef instr);
void kc_replace(LLVMValueRef instr, LLVMValueRef replacement);
/* Moves all before `instr` into a new block, which takes over the predecessors and has no terminator yet.
 * Leaves the builder at its end. */
LLVMBasicBlockRef kc_split_before(const struct kc_ir *ir, LLVMValueRef instr);
void kc_optimise_function(const struct kc_ir *ir, LLVMValueRef function, const char *pipeline);

/* branch.c: an if-else, and a loop that counts an i64 and runs at least once. */
struct kc_fork {
    LLVMBasicBlockRef otherwise, join, then_end;
};

struct kc_fork kc_if(const struct kc_ir *ir, LLVMValueRef condition, bool likely);
void kc_else(const struct kc_ir *ir, struct kc_fork *fork);
/* Merges `count` results of the two sides into `then_values`. */
void kc_end_if(const struct kc_ir *ir, struct kc_fork *fork, LLVMValueRef *then_values, const LLVMValueRef *else_values,
               unsigned count);
void kc_branch_likely(const struct kc_ir *ir, LLVMValueRef condition, LLVMBasicBlockRef likely,
                      LLVMBasicBlockRef unlikely);

struct kc_counter {
    LLVMValueRef value;
    LLVMBasicBlockRef body;
};

struct kc_counter kc_count_from(const struct kc_ir *ir, LLVMValueRef start);
void kc_count_until(const struct kc_ir *ir, const struct kc_counter *counter, uint64_t step, LLVMValueRef end);
