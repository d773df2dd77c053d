/* The ways in: the ICD dispatch table, the look-up by name, and the only two symbols that the library exports. */
#include "clrt/command_buffer.h"
#include "clrt/private_queries.h"
#include "device/checker.h"

#include <string.h>

#define EXPORT __attribute__((visibility("default")))

#define SLOT(name) .cl##name = clrt_##name,
const cl_icd_dispatch clrt_dispatch = {CLRT_CORE_CALLS(SLOT)};

static void set_checker(const struct dev_checker *checker) {
    dev_checker = checker;
}

#define NAMED(name) {"cl" #name, (void *)clrt_##name},
static const struct {
    const char *name;
    void *function;
} extension_calls[] = {{CLRT_SET_CHECKER, (void *)set_checker},
                       CLRT_EXTENSION_CALLS(NAMED) CLRT_COMMAND_BUFFER_CALLS(NAMED)};

void *clrt_GetExtensionFunctionAddress(const char *func_name) {
    for (size_t i = 0; func_name && i < HK_COUNT(extension_calls); i++)
        if (strcmp(extension_calls[i].name, func_name) == 0)
            return extension_calls[i].function;
    return NULL;
}

void *clrt_GetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name) {
    return clrt_platform_check(platform) == CL_SUCCESS ? clrt_GetExtensionFunctionAddress(func_name) : NULL;
}

EXPORT void *clGetExtensionFunctionAddress(const char *func_name) {
    return clrt_GetExtensionFunctionAddress(func_name);
}

EXPORT cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms) {
    return clrt_GetPlatformIDs(num_entries, platforms, num_platforms);
}
