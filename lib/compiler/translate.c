/* From an intermediate language to the portable IR. */
#include "compiler/stages.h"

void kc_run_translate(struct kc_job *job, const void *request) {
    const struct kc_il *il = request;
    kc_fail(job, KC_BAD_PROGRAM, "the compiler has no reader for %s", il->format == KC_IL_SPIRV ? "SPIR-V" : "SPIR");
}
