#include "compiler/variables.h"

#include "compiler/bounds.h"
#include "compiler/spir.h"
#include "core/util.h"

#include <llvm-c/Comdat.h>

/* Such as llvm.used, which lists things for LLVM and holds no data. */
static bool is_llvm_list(LLVMValueRef variable) {
    return LLVMGetLinkage(variable) == LLVMAppendingLinkage;
}

static bool is_in_global_memory(LLVMValueRef variable) {
    return kc_spir_space_of(variable) == KC_SPIR_GLOBAL && !LLVMIsDeclaration(variable) && !is_llvm_list(variable);
}

uint64_t kc_check_variables(struct kc_job *job, LLVMModuleRef module) {
    uint64_t global_bytes = 0;
    uint64_t all_bytes = 0;
    KC_EACH_VARIABLE (variable, module) {
        if (LLVMIsDeclaration(variable) && LLVMGetFirstUse(variable)) {
            kc_error(job, "undefined variable '%s'", kc_spir_symbol(variable));
            job->out->unresolved = true;
        }
        if (LLVMIsDeclaration(variable) || kc_spir_space_of(variable) == KC_SPIR_LOCAL)
            continue;
        uint64_t size = HK_MAX(kc_spir_size_of(module, LLVMGlobalGetValueType(variable)), 1);
        global_bytes += is_in_global_memory(variable) ? size : 0;
        all_bytes += size;
        if (all_bytes > KC_MAX_PROGRAM_VARIABLE_BYTES)
            kc_fail(job, KC_TOO_LARGE, "with '%s', the program's variables take more than %d bytes",
                    kc_spir_symbol(variable), KC_MAX_PROGRAM_VARIABLE_BYTES);
    }
    return global_bytes;
}

void kc_export_variables(struct kc_job *job, LLVMModuleRef module) {
    bool shares = false;
    for (LLVMValueRef variable = LLVMGetFirstGlobal(module), next; variable; variable = next) {
        next = LLVMGetNextGlobal(variable);
        shares |= is_in_global_memory(variable);
        if (is_llvm_list(variable))
            LLVMDeleteGlobal(variable);
    }
    unsigned index = 0;
    KC_EACH_VARIABLE (variable, module) {
        if (LLVMIsDeclaration(variable))
            continue;
        /* Once a pointer to a constant can be stored, every kernel must see that constant at one address. */
        bool has_identity = !LLVMIsGlobalConstant(variable) || LLVMGetUnnamedAddress(variable) == LLVMNoUnnamedAddr;
        bool shared = shares && has_identity && kc_spir_space_of(variable) != KC_SPIR_LOCAL;
        const char *symbol = kc_format(job, KC_VARIABLE_PREFIX "%u.%s", index++, kc_spir_symbol(variable));
        LLVMSetValueName2(variable, symbol, strlen(symbol));
        LLVMSetLinkage(variable, shared ? LLVMExternalLinkage : LLVMInternalLinkage);
        LLVMSetSection(variable, "");
        LLVMSetComdat(variable, NULL);
    }
}

/* The C API cannot clear dso_local, so each import is a new variable. */
void kc_import_variables(struct kc_job *job, LLVMModuleRef module) {
    for (LLVMValueRef variable = LLVMGetLastGlobal(module), previous; variable; variable = previous) {
        previous = LLVMGetPreviousGlobal(variable);
        if (LLVMGetLinkage(variable) != LLVMExternalLinkage || LLVMIsDeclaration(variable))
            continue;
        LLVMValueRef import =
            LLVMAddGlobalInAddressSpace(module, LLVMGlobalGetValueType(variable), "", kc_spir_space_of(variable));
        LLVMSetAlignment(import, LLVMGetAlignment(variable));
        if (LLVMIsGlobalConstant(variable)) {
            LLVMSetInitializer(import, LLVMGetInitializer(variable));
            LLVMSetGlobalConstant(import, true);
            LLVMSetLinkage(import, LLVMAvailableExternallyLinkage);
        }
        LLVMReplaceAllUsesWith(variable, import);
        const char *symbol = kc_format(job, "%s", kc_spir_symbol(variable));
        LLVMDeleteGlobal(variable);
        LLVMSetValueName2(import, symbol, strlen(symbol));
    }
}
