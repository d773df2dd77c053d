/* The built-ins that are written in OpenCL C, under library/. */
#pragma once

#include "compiler/builtins/call.h"

bool kc_library_defines(const struct kc_signature *signature);

/* Links the definition into the module, unless it is there, and calls it. The built-ins that it uses are left as
 * declarations at the end of the module. */
LLVMValueRef kc_library_call(const struct kc_call *call);
