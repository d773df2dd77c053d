/* Calls the compiler module as the device does. */
#pragma once

#include "compiler/compiler.h"
#include "unit.h"

struct result {
    enum kc_status status;
    struct kc_output out;
};

const struct kc_module *compiler(void);

struct result compile_source(struct kc_source source);
struct result build(const char *text, const char *options);
void discard(struct result result);

/* These show the log if they fail. */
void expect_status(struct result result, enum kc_status status);
void expect_in_log(struct result result, const char *text);
void expect_clean_build(const char *text, const char *options);
void expect_refusal(const char *text, const char *options, enum kc_status status, const char *reason);

const struct kc_kernel_info *kernel_named(struct result result, const char *name);
