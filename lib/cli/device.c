#include "cli/device.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_PLATFORMS = 64, MAX_DEVICES = 256, MAX_NAME = 1024 };

const struct hk_flag hk_device_flags[] = {
    {"platform", HK_TEXT, offsetof(struct hk_device_choice, platform), "TEXT",
     .help = "use the OpenCL platform with this in its name"},
    {"device", HK_WHOLE, offsetof(struct hk_device_choice, device), "N", "use that platform's device N, from 0",
     .most = MAX_DEVICES - 1},
    {},
};

struct platform {
    char name[MAX_NAME];
    cl_device_id devices[MAX_DEVICES];
    cl_uint device_count;
};

static struct platform describe(cl_platform_id id) {
    struct platform platform = {};
    clGetPlatformInfo(id, CL_PLATFORM_NAME, sizeof platform.name, platform.name, NULL);
    clGetDeviceIDs(id, CL_DEVICE_TYPE_ALL, MAX_DEVICES, platform.devices, &platform.device_count);
    platform.device_count = HK_MIN(platform.device_count, MAX_DEVICES);
    return platform;
}

static void list_devices(const cl_platform_id *ids, cl_uint count) {
    if (!count)
        hk_tool_say("the ICD loader finds no platform; OCL_ICD_VENDORS tells it where to look");
    for (cl_uint i = 0; i < count; i++) {
        const struct platform platform = describe(ids[i]);
        for (cl_uint device = 0; device < platform.device_count; device++) {
            char name[MAX_NAME] = "";
            clGetDeviceInfo(platform.devices[device], CL_DEVICE_NAME, sizeof name, name, NULL);
            hk_tool_say("--platform '%s' --device %u is %s", platform.name, device, name);
        }
    }
}

cl_device_id hk_device_pick(struct hk_device_choice choice) {
    const char *wanted = choice.platform ? choice.platform : "";
    cl_platform_id ids[MAX_PLATFORMS];
    cl_uint count = 0;
    clGetPlatformIDs(MAX_PLATFORMS, ids, &count);
    count = HK_MIN(count, MAX_PLATFORMS);
    uint64_t index = choice.device;
    for (cl_uint i = 0; i < count; i++) {
        const struct platform platform = describe(ids[i]);
        if (!strcasestr(platform.name, wanted))
            continue;
        if (index < platform.device_count)
            return platform.devices[index];
        index -= platform.device_count;
    }
    hk_tool_say("no OpenCL device %" PRIu64 " is on a platform with '%s' in its name", choice.device, wanted);
    list_devices(ids, count);
    return NULL;
}
