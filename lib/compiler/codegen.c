/* From an executable's portable IR to the object of one kernel variant, or of the program's variables. */
#include "compiler/arguments.h"
#include "compiler/bounds.h"
#include "compiler/builtins/builtins.h"
#include "compiler/checks/checks.h"
#include "compiler/emit.h"
#include "compiler/lowering.h"
#include "compiler/spir.h"
#include "compiler/stages.h"
#include "compiler/variables.h"
#include "compiler/vectorizer/debug.h"
#include "compiler/vectorizer/ir.h"
#include "compiler/vectorizer/vectorizer.h"
#include "core/util.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>

/* Keeps the program's names apart from those of built-ins and of what code generation calls, such as memcpy. */
static const char *private_symbol(struct kc_job *job, const char *name) {
    return kc_format(job, KC_PROGRAM_PREFIX "%s", name);
}

static void internalize_functions(struct kc_job *job, LLVMModuleRef module) {
    KC_EACH_FUNCTION (function, module) {
        if (LLVMIsDeclaration(function))
            continue;
        const char *symbol = private_symbol(job, kc_spir_symbol(function));
        LLVMSetValueName2(function, symbol, strlen(symbol));
        LLVMSetLinkage(function, LLVMInternalLinkage);
        LLVMSetSection(function, "");
        LLVMSetComdat(function, NULL);
    }
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias; alias = LLVMGetNextGlobalAlias(alias))
        LLVMSetLinkage(alias, LLVMInternalLinkage);
}

/* Linking takes only external definitions and what they reach, so no other function's body is even read. */
static LLVMModuleRef keep_reachable(struct kc_job *job, LLVMModuleRef lazy) {
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("kernel", job->context);
    LLVMLinkModules2(module, lazy);
    kc_stop_on_error(job, KC_BAD_IR);
    return module;
}

/* The vectorizer decides what is inlined: it would take a cold function of the user's for one of the library's. */
static void forget_inlining_hints(LLVMModuleRef module) {
    static const char *const hints[] = {"noinline", "optnone", "cold", "noduplicate", "naked", "minsize", "optsize"};
    for (size_t i = 0; i < HK_COUNT(hints); i++) {
        unsigned kind = kc_spir_attribute_kind(hints[i]);
        KC_EACH_FUNCTION (function, module) {
            LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind);
            KC_EACH_USE (use, function) {
                if (LLVMIsACallInst(LLVMGetUser(use)))
                    LLVMRemoveCallSiteEnumAttribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, kind);
            }
        }
    }
}

/* Signed overflow is undefined, but programs that seed a generator with `id * 1103515245` count on it to wrap. An index
 * hardly ever has a large odd factor. */
static void let_hashes_wrap(LLVMModuleRef module) {
    enum { LEAST_HASH_FACTOR = 1024 };
    KC_EACH_FUNCTION (function, module) {
        KC_EACH_INSTRUCTION (instr, function) {
            for (int i = 0; i < 2 && kc_opcode(instr) == LLVMMul; i++) {
                int64_t factor;
                if (kc_constant_value(LLVMGetOperand(instr, i), &factor) && factor % 2 &&
                    llabs(factor) > LEAST_HASH_FACTOR)
                    LLVMSetNSW(instr, false);
            }
        }
    }
}

static LLVMModuleRef build_kernel(struct kc_job *job, LLVMModuleRef program, const struct kc_codegen *request) {
    const char *symbol = private_symbol(job, request->kernel);
    LLVMValueRef kernel = LLVMGetNamedFunction(program, symbol);
    if (!kernel || !kc_spir_is_kernel(kernel))
        kc_fail(job, KC_BAD_IR, "the program has no kernel '%s'", request->kernel);
    LLVMSetLinkage(kernel, LLVMExternalLinkage);
    kc_import_variables(job, program);
    LLVMModuleRef module = keep_reachable(job, program);
    struct kc_variant variant = request->variant;
    if (!LLVMGetSubprogram(LLVMGetNamedFunction(module, symbol)))
        variant.flags &= ~KC_DEBUG;
    if (!(variant.flags & (KC_DEBUG | KC_CHECKED)))
        LLVMStripModuleDebugInfo(module);

    uint32_t block_size;
    const struct kc_arg_info *args = kc_lay_out_arguments(job, LLVMGetNamedFunction(module, symbol), &block_size);
    forget_inlining_hints(module);
    let_hashes_wrap(module);
    module = kc_lower_opaque_types(job, module);
    if (variant.flags & KC_CHECK_UNSET)
        kc_declare_shadow_functions(module);
    kc_link_builtins(job, module);
    kc_lower_printf(job, module);
    kc_retarget(job, module);
    kc_checkpoint(job, module, "lowering");
    kc_vectorize(job, LLVMGetNamedFunction(module, symbol), args, &variant);
    return module;
}

/* Only a block literal holds the address of a function, and blocks are called directly. */
static LLVMModuleRef build_variables(struct kc_job *job, LLVMModuleRef program, const struct kc_codegen *request) {
    KC_EACH_FUNCTION (function, program) {
        LLVMReplaceAllUsesWith(function, LLVMConstNull(LLVMTypeOf(function)));
    }
    LLVMModuleRef module = keep_reachable(job, program);
    if (request->variant.flags & KC_DEBUG)
        kc_debug_describe_globals(module);
    else
        LLVMStripModuleDebugInfo(module);
    kc_retarget(job, module);
    kc_checkpoint(job, module, "keeping the variables");
    return module;
}

static bool generate(struct kc_job *job, const struct kc_codegen *request, bool hot) {
    kc_choose_machine(job, request->cpu_features, hot);
    LLVMModuleRef program = kc_spir_read_lazily(job, request->ir);
    internalize_functions(job, program);
    kc_export_variables(job, program);
    return kc_emit_object(job, request->kernel ? build_kernel(job, program, request)
                                               : build_variables(job, program, request));
}

void kc_run_codegen(struct kc_job *job, const void *untyped_request) {
    const struct kc_codegen *request = untyped_request;
    bool hot = request->kernel && (request->variant.flags & KC_HOT);
    /* Quick code generation never reuses a spill slot, so a huge kernel may fit only with the other. */
    if (!generate(job, request, hot) && (hot || !generate(job, request, true)))
        kc_fail(job, KC_TOO_LARGE, "kernel '%s' needs more than %d bytes of stack", request->kernel,
                KC_MAX_FRAME_BYTES);
}
