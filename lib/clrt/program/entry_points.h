/* The calls that this folder implements, without their "cl". See clrt/api.h. */
#pragma once

#define CLRT_PROGRAM_CALLS(X)

#define CLRT_PROGRAM_EXTENSION_CALLS(X)
