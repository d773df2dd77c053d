/* Clang gives images, samplers and events target extension types, which only a SPIR-V back end accepts. The C API
 * cannot change the type of a value, so the module is printed, edited and parsed. */
#include "compiler/lowering.h"
#include "compiler/spir.h"

#include <llvm-c/IRReader.h>

/* Strings in printed IR hold no bare quote, so this can only be a type. */
#define TYPE_OPENING "target(\"spirv."

static bool is_opaque(LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return is_opaque(LLVMGetElementType(type));
    return LLVMGetTypeKind(type) == LLVMTargetExtTypeKind;
}

/* A value of such a type is a parameter, a result or a constant; a constant is either stored or passed. */
static bool uses_opaque_types(LLVMValueRef function) {
    for (LLVMValueRef parameter = LLVMGetFirstParam(function); parameter; parameter = LLVMGetNextParam(parameter))
        if (is_opaque(LLVMTypeOf(parameter)))
            return true;
    KC_EACH_INSTRUCTION (instruction, function) {
        LLVMTypeRef type = LLVMTypeOf(LLVMIsAStoreInst(instruction) ? LLVMGetOperand(instruction, 0) : instruction);
        if (is_opaque(LLVMIsAAllocaInst(instruction) ? LLVMGetAllocatedType(instruction) : type))
            return true;
    }
    return false;
}

static const char *pointer_for(const char *type_name) {
    if (kc_starts_with(type_name, "Image"))
        return "ptr addrspace(1)";
    return kc_starts_with(type_name, "Sampler") ? "ptr addrspace(2)" : "ptr";
}

/* Each replacement is shorter than what it replaces. */
static size_t replace_types(char *text) {
    char *out = text;
    const char *rest = text;
    for (const char *type; (type = strstr(rest, TYPE_OPENING));) {
        const char *pointer = pointer_for(type + strlen(TYPE_OPENING));
        memmove(out, rest, type - rest);
        out += type - rest;
        rest = type + strcspn(type, ")") + 1;
        out = mempcpy(out, pointer, strlen(pointer));
    }
    memmove(out, rest, strlen(rest) + 1);
    return (out - text) + strlen(out);
}

static LLVMModuleRef rewrite(struct kc_job *job, LLVMModuleRef module) {
    char *text = LLVMPrintModuleToString(module);
    LLVMDisposeModule(module);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(text, replace_types(text), "kernel", true);
    LLVMBool discards_names = LLVMContextShouldDiscardValueNames(job->context);
    LLVMContextSetDiscardValueNames(job->context, false); /* The parser needs them. */
    char *message = NULL;
    if (LLVMParseIRInContext2(job->context, buffer, &module, &message))
        kc_error(job, "internal: %s", message);
    LLVMContextSetDiscardValueNames(job->context, discards_names);
    LLVMDisposeMessage(message);
    LLVMDisposeMemoryBuffer(buffer);
    LLVMDisposeMessage(text);
    kc_stop_on_error(job, KC_BAD_IR);
    return module;
}

LLVMModuleRef kc_lower_opaque_types(struct kc_job *job, LLVMModuleRef module) {
    KC_EACH_FUNCTION (function, module) {
        if (uses_opaque_types(function))
            return rewrite(job, module);
    }
    return module;
}
