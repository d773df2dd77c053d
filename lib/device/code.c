#include "device/code.h"

#include "compiler/cpu.h"
#include "core/log.h"
#include "device/build.h"
#include "device/loader.h"
#include "device/program.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void explain(const struct kc_codegen *codegen, const char *log) {
    if (!codegen->kernel || !hk_debug_enabled(HK_DEBUG_VECTORIZE))
        return;
    hk_debug(HK_DEBUG_VECTORIZE, "kernel %s, %s variant", codegen->kernel, dev_variant_kind(&codegen->variant));
    for (const char *line = log ? log : ""; *line; line += strspn(line, "\n")) {
        size_t length = strcspn(line, "\n");
        hk_debug(HK_DEBUG_VECTORIZE, "  %.*s", (int)length, line);
        line += length;
    }
}

/* Fills in the object and the compile time of `code`. */
static enum dev_status load_object(const struct dev_program *program, const char *kernel, bool cached_only,
                                   struct dev_code *code, char **reason) {
    struct dev_code_request request = {
        .codegen = {.ir = program->ir, .kernel = kernel, .variant = code->variant, .cpu_features = kc_cpu_features()},
        .ir_hash = program->ir_hash,
        .cached_only = cached_only,
    };
    struct kc_output output;
    enum dev_status status = dev_build_code(&request, &output, &code->compile_ns);
    if (!status) {
        explain(&request.codegen, output.log);
        status = dev_object_load(output.object, program->variables, &code->object, reason);
    } else if (output.log) {
        dev_fail(reason, status, "%s", output.log);
    }
    dev_compiler_free_output(&output);
    return status;
}

static enum dev_status load_variables(struct dev_program *program, bool cached_only, char **reason) {
    if (!program->info->global_variable_bytes)
        return DEV_OK;
    enum dev_status status = DEV_OK;
    hk_lock_take(&program->variables_lock);
    if (!program->variables) {
        struct dev_code code = {.variant.flags = program->tuning.tier == DEV_TIER_DEBUG ? KC_DEBUG : 0};
        status = load_object(program, NULL, cached_only, &code, reason);
        program->variables = code.object;
    }
    hk_lock_release(&program->variables_lock);
    return status;
}

enum dev_status dev_code_find_variable(struct dev_program *program, const char *name, void **address, size_t *size,
                                       char **reason) {
    enum dev_status status = load_variables(program, false, reason);
    *address = !status && program->variables ? dev_object_find_variable(program->variables, name, size) : NULL;
    return status;
}

/* perf looks up addresses in this file once the process has ended, so the code must stay where it is. */
static void name_for_perf(const struct dev_kernel *kernel, const struct dev_code *code) {
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    struct kc_blob text = dev_object_keep_code(code->object);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0 || dprintf(file, "%" PRIxPTR " %zx %s [%s]\n", (uintptr_t)text.data, text.size, kernel->name,
                            dev_variant_kind(&code->variant)) < 0)
        hk_debug(HK_DEBUG_PERF, "cannot write %s: %s", path, strerrordesc_np(errno));
    if (file >= 0)
        close(file);
}

static enum dev_status find_entry(struct dev_code *code, char **reason) {
    const void *info = dev_object_find(code->object, KC_CODE_INFO_SYMBOL);
    code->entry = (kc_entry_fn *)dev_object_find(code->object, KC_ENTRY_SYMBOL);
    if (!info || !code->entry)
        return dev_fail(reason, DEV_BAD_BINARY, "the kernel's object file has no entry point");
    memcpy(&code->info, info, sizeof code->info);
    return DEV_OK;
}

enum dev_status dev_code_create(const struct dev_kernel *kernel, const struct kc_variant *variant, bool cached_only,
                                struct dev_code **out, char **reason) {
    struct dev_code *code = calloc(1, sizeof *code);
    if (!code)
        return DEV_NO_MEMORY;
    code->variant = *variant;
    enum dev_status status = load_variables(kernel->program, cached_only, reason);
    if (!status)
        status = load_object(kernel->program, kernel->name, cached_only, code, reason);
    if (!status)
        status = find_entry(code, reason);
    if (!status && hk_debug_enabled(HK_DEBUG_PERF))
        name_for_perf(kernel, code);
    if (status)
        dev_code_destroy(code);
    else
        *out = code;
    return status;
}

void dev_code_destroy(struct dev_code *code) {
    if (code->rival)
        dev_code_destroy(code->rival);
    dev_object_destroy(code->object);
    free(code);
}
