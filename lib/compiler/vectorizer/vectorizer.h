/* Turns the scalar code of one work-item into vector code for a range of groups. */
#pragma once

#include "compiler/job.h"

/* Defines KC_ENTRY_SYMBOL and KC_CODE_INFO_SYMBOL, removes `kernel`, and optimises the module.
 * Needs: the host's triple and layout, C calling conventions, no target extension types, built-ins linked, printf
 * lowered, no recursion, and every other definition internal. `args` has one entry for each parameter.
 * A function marked cold and noinline stays a call, made once per lane; it must not use primitives. */
void kc_vectorize(struct kc_job *job, LLVMValueRef kernel, const struct kc_arg_info *args,
                  const struct kc_variant *variant);
