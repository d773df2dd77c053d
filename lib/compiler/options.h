/* The option strings of clBuildProgram, clCompileProgram and clLinkProgram. */
#pragma once

#include "compiler/job.h"

#define KC_SOURCE_PATH "<source>"
#define KC_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Appends to `arguments`, an array of strings, the Clang arguments that the options stand for.
 * Ends the job with KC_BAD_OPTIONS if it cannot take one. NULL is the empty string.
 * Returns the name by which the user knows the source. */
const char *kc_translate_compile_options(struct kc_job *job, const char *options, struct kc_buffer *arguments);

/* What the options of a compile change in a program that comes in an intermediate language. */
struct kc_il_options {
    LLVMFastMathFlags math_flags;
    bool whole_groups;
    bool flushes_denormals;
};

/* Ends the job with KC_BAD_OPTIONS if it cannot take one. */
struct kc_il_options kc_read_il_options(struct kc_job *job, const char *options);

/* Link options only permit what we have no use for, so checking them is all there is to do. */
void kc_check_link_options(struct kc_job *job, const char *options);
