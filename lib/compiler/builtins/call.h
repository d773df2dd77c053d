/* The body of one overload while it is being written, and the IR idioms that its writers share. */
#pragma once

#include "compiler/builtins/signature.h"
#include "compiler/job.h"

struct kc_call {
    struct kc_job *job;
    LLVMModuleRef module;
    LLVMBuilderRef builder; /* At the end of the body. */
    struct kc_signature signature;
    LLVMValueRef args[KC_MAX_BUILTIN_PARAMS];
    LLVMTypeRef result_type;
    bool is_trial; /* The code will be thrown away, so the library's functions need only be declared. */
};

/* Writes the code of any overload that exists. Returns its result, which is meaningless for a void function. */
LLVMValueRef kc_call_emit(const struct kc_call *call);

/* Ends the job, because the program declared a built-in with types of its own invention. */
[[noreturn]] void kc_call_refuse(const struct kc_call *call);

/* 1 for a scalar type. */
unsigned kc_ir_elements(LLVMTypeRef type);
LLVMTypeRef kc_ir_element_type(LLVMTypeRef type);

/* A type with as many elements as `shape` has. */
LLVMTypeRef kc_ir_reshape(LLVMTypeRef element, LLVMTypeRef shape);
LLVMTypeRef kc_ir_integers(unsigned bits, LLVMTypeRef shape);

/* The width of an element. */
unsigned kc_ir_bits(LLVMTypeRef type);

/* Constants of a scalar or vector type. An integer is truncated or sign-extended to fit. */
LLVMValueRef kc_ir_int(LLVMTypeRef type, int64_t value);
LLVMValueRef kc_ir_real(LLVMTypeRef type, double value);

/* Repeats a scalar to the elements of `shape`. A vector stays as it is. */
LLVMValueRef kc_ir_splat(const struct kc_call *call, LLVMValueRef value, LLVMTypeRef shape);
LLVMValueRef kc_ir_extract(const struct kc_call *call, LLVMValueRef vector, unsigned index);
LLVMValueRef kc_ir_insert(const struct kc_call *call, LLVMValueRef vector, LLVMValueRef element, unsigned index);

/* Reinterprets a value as integers of its own width. */
LLVMValueRef kc_ir_as_bits(const struct kc_call *call, LLVMValueRef value);

/* Calls an LLVM intrinsic that is overloaded on the type of its first operand. */
LLVMValueRef kc_ir_intrinsic(const struct kc_call *call, const char *name, LLVMValueRef *operands, unsigned count);
#define KC_INTRINSIC(call, name, ...)                          \
    kc_ir_intrinsic(call, name, (LLVMValueRef[]){__VA_ARGS__}, \
                    sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))

LLVMBasicBlockRef kc_ir_new_block(const struct kc_call *call);
void kc_ir_add_attribute(LLVMValueRef function, const char *name);
