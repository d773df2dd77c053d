/* The portable IR, as Clang makes it for spir64: its conventions, and how to store, load and walk it. */
#pragma once

#include "compiler/job.h"

#include <string.h>

enum kc_spir_space { KC_SPIR_PRIVATE, KC_SPIR_GLOBAL, KC_SPIR_CONSTANT, KC_SPIR_LOCAL, KC_SPIR_GENERIC };

#define KC_EACH_FUNCTION(f, module) \
    for (LLVMValueRef f = LLVMGetFirstFunction(module); (f); (f) = LLVMGetNextFunction(f))
#define KC_EACH_VARIABLE(v, module) for (LLVMValueRef v = LLVMGetFirstGlobal(module); (v); (v) = LLVMGetNextGlobal(v))
#define KC_EACH_USE(use, value) for (LLVMUseRef use = LLVMGetFirstUse(value); (use); (use) = LLVMGetNextUse(use))
#define KC_EACH_INSTRUCTION(i, function) \
    for (LLVMValueRef i = kc_spir_first_instruction(function); (i); (i) = kc_spir_next_instruction(i))

LLVMValueRef kc_spir_first_instruction(LLVMValueRef function);
LLVMValueRef kc_spir_next_instruction(LLVMValueRef instruction);

/* Both end the job with KC_BAD_IR if the blob is not our IR. A lazy module reads bodies when they are linked. */
LLVMModuleRef kc_spir_read(struct kc_job *job, struct kc_blob ir);
LLVMModuleRef kc_spir_read_lazily(struct kc_job *job, struct kc_blob ir);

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

uint64_t kc_spir_size_of(LLVMModuleRef module, LLVMTypeRef type);
unsigned kc_spir_attribute_kind(const char *name);

/* The value of a function's attribute; empty if it has none. */
const char *kc_spir_string_attribute(LLVMValueRef function, const char *key);

static inline bool kc_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}
