/* The steps from one kernel's portable IR to what the vectorizer takes. */
#pragma once

#include "compiler/job.h"

/* Starts the name of what a printf comes to call, with a stream before its own arguments. */
#define KC_PRINTF_WRITER "kc.printf"

/* Turns images, samplers and events into pointers. May return another module, with the same names. */
LLVMModuleRef kc_lower_opaque_types(struct kc_job *job, LLVMModuleRef module);

/* Replaces each printf by a call that writes the record of printf.h. */
void kc_lower_printf(struct kc_job *job, LLVMModuleRef module);
