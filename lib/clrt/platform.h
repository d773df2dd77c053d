/* The one platform, and the answers that it shares with its devices. */
#pragma once

#include "clrt/info.h"

#define CLRT_NAME "hetkit"
#define CLRT_PROFILE "FULL_PROFILE"
#define CLRT_VERSION_TEXT "OpenCL 3.0 " CLRT_NAME " " HK_VERSION
#define CLRT_VERSION CL_MAKE_VERSION(3, 0, 0)

enum { CLRT_TIMER_RESOLUTION_NS = 1 };

cl_platform_id clrt_platform(void);

/* NULL is accepted: it means the default platform. */
cl_int clrt_platform_check(cl_platform_id platform);

/* For CLRT_INFO_FUNC. */
cl_int clrt_info_extensions(const void *object, const struct clrt_answer *answer);
cl_int clrt_info_extension_versions(const void *object, const struct clrt_answer *answer);

/* Checks the three arguments through which clGetPlatformIDs and clGetDeviceIDs return a list. */
cl_int clrt_check_list_output(cl_uint num_entries, const void *list, const cl_uint *count_ret);
