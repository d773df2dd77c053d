#include "cli/device.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_PLATFORMS = 64 };

const struct hk_flag hk_device_flags[] = {
    {"platform", HK_TEXT, offsetof(struct hk_device_choice, platform), "TEXT",
     .help = "use the OpenCL platform with this in its name"},
    {"device", HK_WHOLE, offsetof(struct hk_device_choice, device), "N", "use that platform's device N, from 0",
     .most = HK_MAX_DEVICES - 1},
    {},
};

static void add_unless_named(struct hk_device_list *list, cl_platform_id platform, const char *wanted,
                             const char *skipped) {
    char name[HK_MAX_DEVICE_NAME] = "";
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    if ((wanted && !strcasestr(name, wanted)) || (skipped && strcmp(name, skipped) == 0))
        return;
    const cl_uint room = HK_MAX_DEVICES - list->count;
    cl_uint count;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, list->ids + list->count, &count) == CL_SUCCESS)
        list->count += HK_MIN(count, room);
}

void hk_devices_add(struct hk_device_list *list, cl_platform_id platform, const char *wanted) {
    add_unless_named(list, platform, wanted, NULL);
}

void hk_devices_add_installed(struct hk_device_list *list, const char *wanted, const char *skipped) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) == CL_SUCCESS)
        for (cl_uint i = 0; i < HK_MIN(count, MAX_PLATFORMS); i++)
            add_unless_named(list, platforms[i], wanted, skipped);
}

struct hk_device_names hk_device_names(cl_device_id device) {
    struct hk_device_names names = {};
    cl_platform_id platform = NULL;
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof names.platform - 1, names.platform, NULL);
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof names.device - 1, names.device, NULL);
    clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof names.driver - 1, names.driver, NULL);
    return names;
}

static void say_what_there_is(void) {
    struct hk_device_list all = {};
    hk_devices_add_installed(&all, NULL, NULL);
    if (!all.count)
        hk_tool_say("the ICD loader finds no device; OCL_ICD_VENDORS tells it where to look");
    for (cl_uint i = 0; i < all.count; i++) {
        const struct hk_device_names names = hk_device_names(all.ids[i]);
        struct hk_device_list matching = {};
        hk_devices_add_installed(&matching, names.platform, NULL);
        for (cl_uint index = 0; index < matching.count; index++)
            if (matching.ids[index] == all.ids[i])
                hk_tool_say("--platform '%s' --device %u is %s", names.platform, index, names.device);
    }
}

cl_device_id hk_device_pick(struct hk_device_choice choice) {
    struct hk_device_list list = {};
    hk_devices_add_installed(&list, choice.platform, NULL);
    if (choice.device < list.count)
        return list.ids[choice.device];
    hk_tool_say("no OpenCL device %" PRIu64 " is on a platform with '%s' in its name", choice.device,
                choice.platform ? choice.platform : "");
    say_what_there_is();
    return NULL;
}
