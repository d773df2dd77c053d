/* From an intermediate language to the portable IR. */
#include "compiler/bitcode.h"
#include "compiler/options.h"
#include "compiler/spir.h"
#include "compiler/spirv/spirv.h"
#include "compiler/stages.h"

static void apply_options(LLVMModuleRef module, struct kc_il_options options) {
    KC_EACH_FUNCTION (function, module) {
        if (options.whole_groups && kc_spir_is_kernel(function))
            kc_spir_require_whole_groups(function);
        if (options.flushes_denormals && !LLVMIsDeclaration(function))
            kc_spir_allow_flushing(function);
    }
}

void kc_run_translate(struct kc_job *job, const void *request) {
    const struct kc_il *il = request;
    struct kc_il_options options = kc_read_il_options(job, il->options);
    LLVMModuleRef module =
        il->format == KC_IL_SPIRV ? kc_spirv_read(job, il, options.math_flags) : kc_bitcode_read(job, il->code);
    apply_options(module, options);
    kc_checkpoint(job, module, "translation");
    kc_finish_program(job, module, il->executable);
}
