/* The prototypes of the entry points.
 * clFoo is implemented by clrt_Foo. Each area lists its own in an entry_points.h, from which prototypes, the dispatch
 * table and the look-up by name all derive. */
#pragma once

#include "clrt/entry_points.h"
#include "clrt/memory/entry_points.h"
#include "clrt/opencl.h"
#include "clrt/program/entry_points.h"

/* The slots of the ICD dispatch table. */
#define CLRT_CORE_CALLS(X) CLRT_BASE_CALLS(X) CLRT_MEMORY_CALLS(X) CLRT_PROGRAM_CALLS(X)

/* What clGetExtensionFunctionAddressForPlatform finds. A call may be in both lists. */
#define CLRT_EXTENSION_CALLS(X) \
    CLRT_BASE_EXTENSION_CALLS(X) CLRT_MEMORY_EXTENSION_CALLS(X) CLRT_PROGRAM_EXTENSION_CALLS(X)

#define CLRT_DECLARE_CALL(name) typeof(cl##name) clrt_##name;
CLRT_CORE_CALLS(CLRT_DECLARE_CALL)
CLRT_EXTENSION_CALLS(CLRT_DECLARE_CALL)

extern const cl_icd_dispatch clrt_dispatch;

/* Defines a call as another name for one in the same file. */
#define CLRT_ALIAS(name, target) typeof(clrt_##target) clrt_##name __attribute__((alias("clrt_" #target)))
