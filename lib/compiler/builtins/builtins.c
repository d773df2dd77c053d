/* Decides where the code of each overload comes from, and gives it to the module's declarations. */
#include "compiler/builtins/builtins.h"

#include "compiler/builtins/derive.h"
#include "compiler/builtins/emitters/emitter.h"
#include "compiler/builtins/library.h"
#include "compiler/spir.h"
#include "core/util.h"

#define RELAXED_PREFIX "__relaxed_"

typedef LLVMValueRef source_fn(const struct kc_call *call);

static source_fn *find_source_in_own_precision(const struct kc_signature *signature) {
    if (kc_library_defines(signature))
        return kc_library_call;
    if (kc_emitter_exists(signature))
        return kc_emitter_run;
    struct kc_signature scalar = *signature;
    return kc_signature_to_scalar(&scalar) && kc_library_defines(&scalar) ? kc_derive_from_scalar : NULL;
}

static source_fn *find_source(const struct kc_signature *signature) {
    source_fn *source = find_source_in_own_precision(signature);
    struct kc_signature wide = *signature;
    if (!source && kc_signature_to_float(&wide) && find_source_in_own_precision(&wide))
        return kc_derive_from_float;
    return source;
}

bool kc_builtin_exists(LLVMValueRef declaration) {
    struct kc_signature signature;
    return kc_signature_read(declaration, &signature) && find_source(&signature);
}

LLVMValueRef kc_call_emit(const struct kc_call *call) {
    LLVMValueRef result = find_source(&call->signature)(call);
    if ((result ? LLVMTypeOf(result) : LLVMVoidTypeInContext(call->job->context)) != call->result_type)
        kc_call_refuse(call);
    return result;
}

static void define(struct kc_job *job, LLVMValueRef function, bool is_trial) {
    struct kc_call call = {
        .job = job,
        .module = LLVMGetGlobalParent(function),
        .builder = job->builder,
        .result_type = LLVMGetReturnType(LLVMGlobalGetValueType(function)),
        .is_trial = is_trial,
    };
    if (!kc_signature_read(function, &call.signature) || !find_source(&call.signature))
        return;
    LLVMGetParams(function, call.args);
    LLVMPositionBuilderAtEnd(call.builder, LLVMAppendBasicBlockInContext(job->context, function, ""));
    LLVMValueRef result = kc_call_emit(&call);
    if (LLVMGetTypeKind(call.result_type) == LLVMVoidTypeKind)
        LLVMBuildRetVoid(call.builder);
    else
        LLVMBuildRet(call.builder, result);

    /* A program built with -g describes its declarations in a way that is invalid for a definition. */
    LLVMGlobalClearMetadata(function);
    kc_ir_add_attribute(function, "alwaysinline");
}

static LLVMTypeRef with_opaque_as_pointer(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMTargetExtTypeKind ? LLVMPointerTypeInContext(LLVMGetTypeContext(type), 0)
                                                          : type;
}

/* A mangled name does not tell the result's type, and only an overload's code does. */
void kc_builtin_check_types(struct kc_job *job, LLVMValueRef declaration) {
    LLVMTypeRef params[KC_MAX_BUILTIN_PARAMS];
    unsigned count = LLVMCountParams(declaration);
    for (unsigned i = 0; i < count; i++)
        params[i] = with_opaque_as_pointer(LLVMTypeOf(LLVMGetParam(declaration, i)));
    LLVMTypeRef result = with_opaque_as_pointer(LLVMGetReturnType(LLVMGlobalGetValueType(declaration)));
    LLVMModuleRef scratch = LLVMModuleCreateWithNameInContext("", job->context);
    size_t length;
    const char *name = LLVMGetValueName2(declaration, &length);
    LLVMSetCurrentDebugLocation2(job->builder, NULL);
    define(job, LLVMAddFunction(scratch, name, LLVMFunctionType(result, params, count, false)), true);
    LLVMDisposeModule(scratch);
}

static bool belongs_to_library(LLVMValueRef function) {
    size_t length;
    const char *name = LLVMGetValueName2(function, &length);
    return length > 0 && kc_starts_with(name, KC_LIBRARY_PREFIX);
}

/* Declares the library's cheaper form of a built-in. NULL if there is none. */
static LLVMValueRef declare_relaxed_form(LLVMValueRef function) {
    struct kc_signature signature;
    if (!LLVMIsDeclaration(function) || !kc_signature_read(function, &signature) || !signature.param_count ||
        signature.params[0].scalar != KC_SCALAR_FLOAT)
        return NULL;
    size_t length;
    const char *params = strstr(LLVMGetValueName2(function, &length), signature.name) + strlen(signature.name);
    char symbol[KC_MAX_BUILTIN_KEY];
    snprintf(symbol, sizeof symbol, "_Z%zu" RELAXED_PREFIX "%s%s", strlen(RELAXED_PREFIX) + strlen(signature.name),
             signature.name, params);
    LLVMValueRef relaxed = LLVMAddFunction(LLVMGetGlobalParent(function), symbol, LLVMGlobalGetValueType(function));
    LLVMSetFunctionCallConv(relaxed, LLVMGetFunctionCallConv(function));
    if (kc_builtin_exists(relaxed))
        return relaxed;
    LLVMDeleteFunction(relaxed);
    return NULL;
}

/* Each call says for itself whether it may be approximate, since a program's units can differ in their options. */
static void relax_calls(LLVMValueRef function) {
    LLVMValueRef relaxed = NULL;
    for (LLVMUseRef use = LLVMGetFirstUse(function), next; use; use = next) {
        next = LLVMGetNextUse(use);
        LLVMValueRef call = LLVMGetUser(use);
        if (!LLVMIsACallInst(call) || !LLVMCanValueUseFastMathFlags(call) ||
            !(LLVMGetFastMathFlags(call) & LLVMFastMathApproxFunc))
            continue;
        if (!relaxed && !(relaxed = declare_relaxed_form(function)))
            return;
        LLVMSetOperand(call, LLVMGetNumArgOperands(call), relaxed);
    }
}

/* The library's to_local and its kind know only the addresses of the group that is running. Where the argument was cast
 * from a named address space, that space answers instead. */
static void fold_space_tests(LLVMValueRef function) {
    if (!function)
        return;
    KC_EACH_USE (use, function) {
        LLVMValueRef call = LLVMGetUser(use);
        if (!LLVMIsACallInst(call) || !LLVMIsAAddrSpaceCastInst(LLVMGetOperand(call, 0)))
            continue;
        LLVMValueRef named = LLVMGetOperand(LLVMGetOperand(call, 0), 0);
        LLVMReplaceAllUsesWith(call, LLVMTypeOf(named) == LLVMTypeOf(call) ? named : LLVMConstNull(LLVMTypeOf(call)));
    }
}

void kc_link_builtins(struct kc_job *job, LLVMModuleRef module) {
    static const char *const space_tests[] = {"__to_global", "__to_local", "__to_private"};
    for (size_t i = 0; i < HK_COUNT(space_tests); i++)
        fold_space_tests(LLVMGetNamedFunction(module, space_tests[i]));
    KC_EACH_FUNCTION (function, module)
        relax_calls(function);
    LLVMSetCurrentDebugLocation2(job->builder, NULL);
    /* What a definition needs is declared at the end of the module, so this one walk reaches it. */
    KC_EACH_FUNCTION (function, module) {
        if (!LLVMIsDeclaration(function))
            continue;
        define(job, function, false);
        if (!LLVMIsDeclaration(function) && !belongs_to_library(function))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    }
    /* The library's functions had to stay external until now, so that each is linked only once. */
    KC_EACH_FUNCTION (function, module) {
        if (!belongs_to_library(function))
            continue;
        size_t length;
        if (LLVMIsDeclaration(function))
            kc_fail(job, KC_BAD_IR, "the built-in library lacks %s", LLVMGetValueName2(function, &length));
        LLVMSetLinkage(function, LLVMInternalLinkage);
    }
}
