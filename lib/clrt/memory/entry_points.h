/* The calls that this folder implements, without their "cl". See clrt/api.h. */
#pragma once

#define CLRT_MEMORY_CALLS(X)

#define CLRT_MEMORY_EXTENSION_CALLS(X)
