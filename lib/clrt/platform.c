#include "clrt/platform.h"

#include "compiler/extensions.h"

static const struct {
    const cl_icd_dispatch *dispatch;
} the_platform = {&clrt_dispatch};

cl_platform_id clrt_platform(void) {
    return (cl_platform_id)&the_platform;
}

cl_int clrt_platform_check(cl_platform_id platform) {
    if (platform && platform != clrt_platform())
        return clrt_fail(NULL, CL_INVALID_PLATFORM, "platform (%p) is not the " CLRT_NAME " platform",
                         (void *)platform);
    return CL_SUCCESS;
}

cl_int clrt_check_list_output(cl_uint num_entries, const void *list, const cl_uint *count_ret) {
    if (list && !num_entries)
        return clrt_fail(NULL, CL_INVALID_VALUE, "num_entries is 0, but there is a list to fill");
    if (!list && !count_ret)
        return clrt_fail(NULL, CL_INVALID_VALUE, "both the list and the place for its length are NULL");
    return CL_SUCCESS;
}

cl_int clrt_GetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms) {
    const cl_int status = clrt_check_list_output(num_entries, platforms, num_platforms);
    if (status != CL_SUCCESS)
        return status;
    if (platforms)
        platforms[0] = clrt_platform();
    if (num_platforms)
        *num_platforms = 1;
    return CL_SUCCESS;
}

CLRT_ALIAS(IcdGetPlatformIDsKHR, GetPlatformIDs);

cl_int clrt_info_extensions(const void *object, const struct clrt_answer *answer) {
    (void)object;
    return clrt_answer_string(answer, &KC_SPACED_EXTENSIONS[1]);
}

cl_int clrt_info_extension_versions(const void *object, const struct clrt_answer *answer) {
#define VERSIONED(name, major, minor, patch) {CL_MAKE_VERSION(major, minor, patch), #name},
    static const cl_name_version extensions[] = {KC_EXTENSIONS(VERSIONED)};
    (void)object;
    return clrt_answer_bytes(answer, extensions, sizeof extensions);
}

static const struct clrt_info platform_info[] = {
    CLRT_INFO_STRING(CL_PLATFORM_PROFILE, CLRT_PROFILE),
    CLRT_INFO_STRING(CL_PLATFORM_VERSION, CLRT_VERSION_TEXT),
    CLRT_INFO_CONST(CL_PLATFORM_NUMERIC_VERSION, cl_version, CLRT_VERSION),
    CLRT_INFO_STRING(CL_PLATFORM_NAME, CLRT_NAME),
    CLRT_INFO_STRING(CL_PLATFORM_VENDOR, CLRT_NAME),
    CLRT_INFO_FUNC(CL_PLATFORM_EXTENSIONS, clrt_info_extensions),
    CLRT_INFO_FUNC(CL_PLATFORM_EXTENSIONS_WITH_VERSION, clrt_info_extension_versions),
    CLRT_INFO_CONST(CL_PLATFORM_HOST_TIMER_RESOLUTION, cl_ulong, CLRT_TIMER_RESOLUTION_NS),
    CLRT_INFO_STRING(CL_PLATFORM_ICD_SUFFIX_KHR, "HK"),
};

cl_int clrt_GetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void *value,
                            size_t *size_ret) {
    const cl_int status = clrt_platform_check(platform);
    if (status != CL_SUCCESS)
        return status;
    return CLRT_INFO_ANSWER(platform_info, &the_platform, name, NULL, capacity, value, size_ret);
}
