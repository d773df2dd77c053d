#include "fuzz_target.h"

#include "compiler/cpu.h"
#include "device/compiler.h"
#include "device/hash.h"
#include "device/il.h"

#include <stdio.h>
#include <string.h>

/* Machine code costs a hundred times what reading does. */
enum { MODULES_FOR_EACH_CODEGEN = 32 };

/* KC_BAD_IR is what the compiler says of IR that is its own fault. */
static void expect_reason(enum kc_status status, struct kc_output *out) {
    if (status == KC_BAD_IR || status == KC_NO_MEMORY || (status && !strstr(out->log, "error: "))) {
        fprintf(stderr, "status %d, with the log:\n%s", status, out->log);
        abort();
    }
}

static void generate_code(const struct kc_module *compiler, const struct kc_output *program) {
    const struct kc_program_info *info = program->info.data;
    if (!info->kernel_count)
        return;
    const struct kc_codegen request = {
        .ir = program->ir, .kernel = kc_info_string(info, info->kernels[0].name), .cpu_features = kc_cpu_features()};
    struct kc_output out;
    expect_reason(compiler->codegen(&request, &out), &out);
    dev_compiler_free_output(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct kc_module *compiler;
    struct dev_il *il = NULL;
    char *reason = NULL;
    if (dev_compiler_load(&compiler, &reason)) {
        fputs(reason, stderr);
        abort();
    }
    if (dev_il_format(data, size) == KC_IL_SPIRV && dev_il_create(data, size, &il, &reason) == DEV_OK) {
        struct kc_output out;
        enum kc_status status = compiler->translate(
            &(struct kc_il){il->format, il->code, il->constants, il->constant_count, .executable = true}, &out);
        expect_reason(status, &out);
        if (!status && dev_hash_bytes(data, size).low % MODULES_FOR_EACH_CODEGEN == 0)
            generate_code(compiler, &out);
        dev_compiler_free_output(&out);
    }
    dev_il_destroy(il);
    free(reason);
    return 0;
}
