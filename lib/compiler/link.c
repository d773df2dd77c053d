/* From compiled units and libraries to a library or an executable. */
#include "compiler/clang.h"
#include "compiler/info.h"
#include "compiler/options.h"
#include "compiler/spir.h"
#include "compiler/stages.h"

/* Later stages then meet only functions and variables. */
static void resolve_aliases(LLVMModuleRef module) {
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias; alias = LLVMGetNextGlobalAlias(alias))
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
}

void kc_finish_program(struct kc_job *job, LLVMModuleRef module, bool executable) {
    if (executable) {
        resolve_aliases(module);
        kc_publish_program_info(job, module);
    }
    kc_spir_publish(job, module);
}

void kc_run_link(struct kc_job *job, const void *request) {
    const struct kc_link *link = request;
    kc_check_link_options(job, link->options);
    if (!link->unit_count)
        kc_fail(job, KC_BAD_PROGRAM, "there is nothing to link");
    LLVMModuleRef *units = KC_NEW(job, LLVMModuleRef, link->unit_count);
    for (size_t i = 0; i < link->unit_count; i++) {
        units[i] = kc_spir_read(job, link->units[i]);
        kc_verify(job, units[i], "reading a binary", KC_BAD_IR);
    }
    kc_clang_link(units, link->unit_count);
    kc_stop_on_error(job, KC_BAD_PROGRAM);
    LLVMModuleRef program = units[0];
    kc_checkpoint(job, program, "linking");
    kc_finish_program(job, program, link->executable);
}
