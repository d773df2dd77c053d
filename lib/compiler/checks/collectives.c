/* Shadows go between work-items as their values do. A function that moves a value is called on its shadow too. One that
 * combines values has a twin, which takes the largest of the same work-items' shadows. */
#include "compiler/checks/shadows.h"

#include <stdio.h>

enum { MAX_TWIN_SYMBOL = 64 };

static bool is_collective(LLVMValueRef function, struct kc_signature *signature) {
    return strstr(kc_spir_symbol(function), "_group_") && kc_signature_read(function, signature) &&
           (kc_starts_with(signature->name, "work_group_") || kc_starts_with(signature->name, "sub_group_") ||
            kc_starts_with(signature->name, "intel_sub_group_"));
}

/* NULL unless the function combines values. */
static const char *manner_of(const char *name) {
    if (strstr(name, "scan_inclusive_"))
        return "scan_inclusive";
    if (strstr(name, "scan_exclusive_"))
        return "scan_exclusive";
    return strstr(name, "_reduce_") || strstr(name, "_all") || strstr(name, "_any") ? "reduce" : NULL;
}

/* Its parameters are all uint: the value, and perhaps the size of a cluster. */
static LLVMValueRef declare_twin(LLVMModuleRef module, const struct kc_signature *signature) {
    const char *scope = signature->param_count == 2 ? "sub_group_clustered" : "sub_group_non_uniform";
    if (kc_starts_with(signature->name, "work_group_"))
        scope = "work_group";
    const char *manner = manner_of(signature->name);
    char symbol[MAX_TWIN_SYMBOL];
    (void)snprintf(symbol, sizeof symbol, "_Z%zu%s_%s_max%.*s", strlen(scope) + strlen(manner) + strlen("__max"), scope,
                   manner, (int)signature->param_count, "jj");
    LLVMValueRef twin = LLVMGetNamedFunction(module, symbol);
    LLVMTypeRef word = LLVMInt32TypeInContext(LLVMGetModuleContext(module));
    if (!twin)
        twin = LLVMAddFunction(module, symbol,
                               LLVMFunctionType(word, (LLVMTypeRef[]){word, word}, signature->param_count, false));
    kc_add_attribute(twin, LLVMAttributeFunctionIndex, "convergent", 0);
    return twin;
}

void kc_declare_shadow_functions(LLVMModuleRef module) {
    struct kc_signature signature;
    KC_EACH_FUNCTION (function, module)
        if (LLVMIsDeclaration(function) && is_collective(function, &signature) && manner_of(signature.name))
            declare_twin(module, &signature);
}

static LLVMValueRef shadow_of_move(const struct kc_checker *checker, LLVMValueRef call, const char *name,
                                   const LLVMValueRef *shadows) {
    LLVMTypeRef type = LLVMTypeOf(call);
    unsigned sources = kc_starts_with(name, "intel_") && (strstr(name, "_up") || strstr(name, "_down")) ? 2 : 1;
    LLVMValueRef move = LLVMInstructionClone(call);
    if (LLVMCanValueUseFastMathFlags(move))
        LLVMSetFastMathFlags(move, LLVMFastMathNone);
    LLVMValueRef bytes = NULL;
    for (unsigned i = 0; i < sources; i++) {
        bytes = kc_shadow_to_memory(checker, kc_shadow_or_zeros(checker, shadows[i], call), type);
        LLVMSetOperand(move, i, LLVMBuildBitCast(checker->builder, bytes, type, ""));
    }
    LLVMInsertIntoBuilder(checker->builder, move);
    return kc_shadow_from_memory(checker, LLVMBuildBitCast(checker->builder, move, LLVMTypeOf(bytes), ""));
}

LLVMValueRef kc_shadow_of_collective(const struct kc_checker *checker, LLVMValueRef call, const LLVMValueRef *shadows) {
    struct kc_signature signature;
    if (!kc_starts_with(kc_callee_name(call), "_Z") || !is_collective(LLVMGetCalledValue(call), &signature))
        return NULL;
    const char *name = signature.name;
    if (strstr(name, "broadcast") || strstr(name, "shuffle") || strstr(name, "rotate"))
        return shadow_of_move(checker, call, name, shadows);
    if (!manner_of(name) || !shadows[0])
        return NULL;
    return kc_call(checker->ir, declare_twin(checker->ir->module, &signature),
                   (LLVMValueRef[]){shadows[0], LLVMGetOperand(call, signature.param_count - 1)},
                   signature.param_count);
}
