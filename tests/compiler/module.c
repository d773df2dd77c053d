#include "module.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

const struct kc_module *compiler(void) {
    void *library = dlopen(MODULE_PATH, RTLD_NOW);
    if (!library)
        fail_msg("%s", dlerror());
    return dlsym(library, KC_MODULE_SYMBOL);
}

struct result compile_source(struct kc_source source) {
    struct result result;
    if (!source.size)
        source.size = strlen(source.text);
    result.status = compiler()->compile(&source, &result.out);
    return result;
}

struct result build(const char *text, const char *options) {
    return compile_source((struct kc_source){.text = text, .options = options, .executable = true});
}

void discard(struct result result) {
    free(result.out.log);
    free(result.out.ir.data);
    free(result.out.info.data);
    free(result.out.dependencies.data);
    free(result.out.object.data);
}

void expect_status(struct result result, enum kc_status status) {
    if (result.status != status)
        fail_msg("status %d instead of %d, with the log:\n%s", result.status, status, result.out.log);
}

void expect_in_log(struct result result, const char *text) {
    if (!strstr(result.out.log, text))
        fail_msg("\"%s\" is not in the log:\n%s", text, result.out.log);
}

void expect_clean_build(const char *text, const char *options) {
    struct result result = build(text, options);
    expect_status(result, KC_OK);
    assert_string_equal(result.out.log, "");
    discard(result);
}

void expect_refusal(const char *text, const char *options, enum kc_status status, const char *reason) {
    struct result result = build(text, options);
    expect_in_log(result, reason);
    expect_status(result, status);
    discard(result);
}

const struct kc_kernel_info *kernel_named(struct result result, const char *name) {
    expect_status(result, KC_OK);
    const struct kc_program_info *program = result.out.info.data;
    for (size_t i = 0; i < program->kernel_count; i++)
        if (strcmp(kc_info_string(program, program->kernels[i].name), name) == 0)
            return &program->kernels[i];
    fail_msg("no kernel '%s'", name);
    abort();
}
