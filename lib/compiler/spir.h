/* The portable IR, as Clang makes it for spir64: its conventions, and how to store, load and walk it. */
#pragma once

#include "compiler/job.h"

#include <string.h>

enum kc_spir_space { KC_SPIR_PRIVATE, KC_SPIR_GLOBAL, KC_SPIR_CONSTANT, KC_SPIR_LOCAL, KC_SPIR_GENERIC };

/* Of the function that holds a kernel's code, and that other kernels call. */
#define KC_PROGRAM_PREFIX "cl." /* Of the symbols that are not the library's. */
#define KC_KERNEL_BODY_PREFIX "__clang_ocl_kern_imp_"

#define KC_EACH_FUNCTION(f, module) \
    for (LLVMValueRef f = LLVMGetFirstFunction(module); (f); (f) = LLVMGetNextFunction(f))
#define KC_EACH_VARIABLE(v, module) for (LLVMValueRef v = LLVMGetFirstGlobal(module); (v); (v) = LLVMGetNextGlobal(v))
#define KC_EACH_USE(use, value) for (LLVMUseRef use = LLVMGetFirstUse(value); (use); (use) = LLVMGetNextUse(use))
#define KC_EACH_INSTRUCTION(i, function) \
    for (LLVMValueRef i = kc_spir_first_instruction(function); (i); (i) = kc_spir_next_instruction(i))

LLVMValueRef kc_spir_first_instruction(LLVMValueRef function);
LLVMValueRef kc_spir_next_instruction(LLVMValueRef instruction);

/* Any bitcode. NULL if it cannot be read. */
LLVMModuleRef kc_spir_parse(struct kc_job *job, struct kc_blob ir);

/* Both end the job with KC_BAD_IR if the blob is not our IR. A lazy module reads bodies when they are linked. */
LLVMModuleRef kc_spir_read(struct kc_job *job, struct kc_blob ir);
LLVMModuleRef kc_spir_read_lazily(struct kc_job *job, struct kc_blob ir);

/* Gives a module the triple and the data layout. */
void kc_spir_set_target(LLVMModuleRef module);

/* In C99 a function marked only `inline` needs another definition somewhere. Kernels never give one. */
void kc_spir_keep_inline_definitions(LLVMModuleRef module);

/* Makes the module the job's output. */
void kc_spir_publish(struct kc_job *job, LLVMModuleRef module);

bool kc_spir_is_kernel(LLVMValueRef function);
const char *kc_spir_symbol(LLVMValueRef global);

/* A function's name in the source, without mangling. */
const char *kc_spir_source_name(struct kc_job *job, LLVMValueRef function);

/* Of a value of pointer type. */
enum kc_spir_space kc_spir_space_of(LLVMValueRef pointer);

/* What a pointer was derived from by offsets and casts. */
LLVMValueRef kc_spir_base_of(LLVMValueRef pointer);

/* Whether this is a private variable that is only ever loaded and stored whole, so that loads yield stored values. */
bool kc_spir_is_plain_slot(LLVMValueRef pointer);

/* The operands of a function's metadata of this kind; NULL if it has none. */
LLVMValueRef *kc_spir_metadata(struct kc_job *job, LLVMValueRef function, const char *kind, unsigned *count);

void kc_spir_set_metadata(LLVMValueRef function, const char *kind, LLVMMetadataRef *operands, size_t count);

/* Whether a kernel's global size must be a multiple of its local size. */
bool kc_spir_needs_whole_groups(LLVMValueRef kernel);
void kc_spir_require_whole_groups(LLVMValueRef kernel);

uint64_t kc_spir_size_of(LLVMModuleRef module, LLVMTypeRef type);
unsigned kc_spir_attribute_kind(const char *name);

/* Whether a function was built with -cl-denorms-are-zero. Only the kernel as a whole decides if denormals are flushed,
 * so LLVM is told to count on neither behaviour. */
bool kc_spir_may_flush(LLVMValueRef function);
void kc_spir_allow_flushing(LLVMValueRef function);

static inline bool kc_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Whether the type, or any scalar inside it, passes the test. */
bool kc_spir_type_holds(bool (*test)(LLVMTypeRef scalar), LLVMTypeRef type);
