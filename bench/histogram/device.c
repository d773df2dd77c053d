#include "device.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

static const char clrt_name[] = "hetkit";

bool hist_device_equal(const struct hist_device *a, const struct hist_device *b) {
    return strcmp(a->platform, b->platform) == 0 && strcmp(a->name, b->name) == 0 &&
           strcmp(a->driver, b->driver) == 0 && a->units == b->units;
}

bool hist_device_is_clrt(const struct hist_device *device) {
    return strcmp(device->platform, clrt_name) == 0;
}

static void cut_short(char name[static HIST_NAME_BYTES], const char *whole) {
    snprintf(name, HIST_NAME_BYTES, "%.*s", HIST_NAME_BYTES - 1, whole);
}

static struct hist_device describe(cl_device_id id) {
    struct hist_device device = {};
    const struct hk_device_names names = hk_device_names(id);
    cut_short(device.platform, names.platform);
    cut_short(device.name, names.device);
    cut_short(device.driver, names.driver);
    clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof device.type, &device.type, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof device.units, &device.units, NULL);
    clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof device.max_items, &device.max_items, NULL);
    clGetDeviceInfo(id, CL_DEVICE_LOCAL_MEM_SIZE, sizeof device.local_bytes, &device.local_bytes, NULL);

    cl_device_partition_property ways[16] = {};
    clGetDeviceInfo(id, CL_DEVICE_PARTITION_PROPERTIES, sizeof ways, ways, NULL);
    for (size_t i = 0; i < HK_COUNT(ways); i++)
        device.can_partition |= ways[i] == CL_DEVICE_PARTITION_BY_COUNTS;
    return device;
}

/* The clrt that was built or installed with this program, which needs no ICD file: the loader passes on calls for any
 * platform. NULL if there is none, or if the user has chosen the runtimes. */
static cl_platform_id own_clrt(void) {
    if (getenv("OCL_ICD_VENDORS") || getenv("OCL_ICD_FILENAMES"))
        return NULL;
    void *library = dlopen("libclrt.so", RTLD_NOW);
    const clIcdGetPlatformIDsKHR_fn get_platforms = library ? dlsym(library, "clIcdGetPlatformIDsKHR") : NULL;
    cl_platform_id platform;
    return get_platforms && get_platforms(1, &platform, NULL) == CL_SUCCESS ? platform : NULL;
}

/* Without `all`, other runtimes are not even loaded if clrt matches. */
static void find(struct hk_device_list *found, const char *wanted, bool all) {
    found->count = 0;
    cl_platform_id clrt = own_clrt();
    if (clrt)
        hk_devices_add(found, clrt, wanted);
    if (found->count && !all)
        return;
    hk_devices_add_installed(found, wanted, clrt ? clrt_name : NULL);
    if (!found->count && wanted)
        errx(HK_EXIT_ERROR, "no OpenCL platform with a device has '%s' in its name; see 'devices'", wanted);
    if (!found->count)
        errx(HK_EXIT_ERROR, "no OpenCL device is installed");
}

static unsigned choose(const struct hk_device_list *found, uint64_t index) {
    if (index < found->count)
        return index;
    if (index != HIST_DEFAULT_DEVICE)
        errx(HK_EXIT_ERROR, "there is no device %u; they run from 0 to %u", (unsigned)index, found->count - 1);
    int gpu = -1;
    for (unsigned i = 0; i < found->count; i++) {
        const struct hist_device device = describe(found->ids[i]);
        if (hist_device_is_clrt(&device))
            return i;
        if (gpu < 0 && (device.type & CL_DEVICE_TYPE_GPU))
            gpu = i;
    }
    return HK_MAX(gpu, 0);
}

void hist_devices_print(struct hk_device_choice choice) {
    struct hk_device_list found;
    find(&found, choice.platform, true);
    const unsigned chosen = choose(&found, choice.device);
    for (unsigned i = 0; i < found.count; i++) {
        const struct hist_device device = describe(found.ids[i]);
        printf("%u: %s: %s (%u compute unit%s, groups of up to %zu, %lu KiB of local memory)%s\n", i, device.platform,
               device.name, device.units, hk_plural(device.units), device.max_items,
               (unsigned long)(device.local_bytes >> 10), i == chosen ? " [default]" : "");
    }
}

cl_device_id hist_device_open(struct hk_device_choice choice, struct hist_device *device) {
    struct hk_device_list found;
    find(&found, choice.platform, choice.device != HIST_DEFAULT_DEVICE);
    cl_device_id id = found.ids[choose(&found, choice.device)];
    *device = describe(id);
    return id;
}

struct hist_identity hist_device_identify(const struct hist_device *device, const struct hist_design *design) {
    struct hist_identity identity = {.plan = design->space->plan(design, device->units)};
    if (!device->can_partition || identity.plan.units >= device->units)
        identity.plan.units = 0;
    for (unsigned knob = 0; knob < design->space->knob_count; knob++)
        if (design->space->knobs[knob].role == HIST_IN_CODE || (device->type & CL_DEVICE_TYPE_ACCELERATOR))
            identity.code[knob] = design->choices[knob];
    return identity;
}

bool hist_device_fits(const struct hist_device *device, const struct hist_design *design, char *reason, size_t size) {
    const struct hist_plan plan = design->space->plan(design, device->units);
    if (plan.items > device->max_items)
        snprintf(reason, size, "the device allows %zu work-items in a group", device->max_items);
    else if (plan.local_bytes > device->local_bytes)
        snprintf(reason, size, "the device has %lu bytes of local memory", (unsigned long)device->local_bytes);
    else
        return true;
    return false;
}
