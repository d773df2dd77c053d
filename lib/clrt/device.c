#include "clrt/device.h"

#include "core/env.h"
#include "device/checker.h"

#include <stdlib.h>

static void destroy(struct hk_object *object) {
    free(((struct clrt_device *)object)->partition);
}

CLRT_DEFINE_TYPE(clrt_device, "cl_device_id", CL_INVALID_DEVICE, destroy);

/* NULL if memory ran out, in which case the next call tries again. */
static struct clrt_device *root_device(void) {
    static _Atomic(struct clrt_device *) root;
    struct clrt_device *device = atomic_load(&root);
    if (device)
        return device;
    struct clrt_device *fresh = hk_object_create(&clrt_device_type.core, NULL, NULL);
    if (!fresh || atomic_compare_exchange_strong(&root, &device, fresh))
        return fresh;
    hk_object_release(&fresh->base);
    return device;
}

cl_device_type clrt_device_kind(void) {
    return hk_env()->as_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
}

cl_uint clrt_device_compute_units(const struct clrt_device *device) {
    return device->workers.count ? device->workers.count : hk_pool_size();
}

cl_int clrt_device_find(const struct clrt_context *context, cl_device_type type, struct clrt_device **out) {
    const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    /* Masks such as CL_DEVICE_TYPE_ALL & ~CL_DEVICE_TYPE_CPU are common, so unknown bits alone are refused. */
    if (!(type & known))
        return clrt_fail(context, CL_INVALID_DEVICE_TYPE, "device_type %#lx names no type of device", type);
    /* An application is checked whichever type it was written for. */
    if (!(type & (CL_DEVICE_TYPE_DEFAULT | clrt_device_kind())) && !dev_checker)
        return clrt_fail(context, CL_DEVICE_NOT_FOUND, "device_type %#lx leaves out the device, which is a %s", type,
                         hk_env()->as_gpu ? "GPU because of HK_AS_GPU" : "CPU unless HK_AS_GPU=1");
    *out = root_device();
    return *out ? CL_SUCCESS : clrt_no_memory(context);
}

cl_int clrt_GetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint num_entries, cl_device_id *devices,
                         cl_uint *num_devices) {
    struct clrt_device *device = NULL;
    cl_int status = clrt_platform_check(platform);
    if (status == CL_SUCCESS)
        status = clrt_check_list_output(num_entries, devices, num_devices);
    if (status == CL_SUCCESS)
        status = clrt_device_find(NULL, type, &device);
    if (devices && device)
        devices[0] = (cl_device_id)device;
    if (num_devices)
        *num_devices = device ? 1 : 0;
    return status;
}

/* The root device lives for ever, whatever is done to its count. */
static bool is_root(cl_device_id handle) {
    const struct clrt_device *device = clrt_device_from_handle(handle);
    return device && !device->base.parent;
}

cl_int clrt_RetainDevice(cl_device_id handle) {
    return is_root(handle) ? CL_SUCCESS : clrt_retain(&clrt_device_type, handle);
}

cl_int clrt_ReleaseDevice(cl_device_id handle) {
    return is_root(handle) ? CL_SUCCESS : clrt_release(&clrt_device_type, handle);
}

cl_int clrt_GetHostTimer(cl_device_id handle, cl_ulong *host_timestamp) {
    if (!clrt_device_from_handle(handle))
        return clrt_bad_handle(NULL, &clrt_device_type, "device", handle);
    if (!host_timestamp)
        return clrt_fail(NULL, CL_INVALID_VALUE, "host_timestamp is NULL");
    *host_timestamp = hk_now_ns();
    return CL_SUCCESS;
}

cl_int clrt_GetDeviceAndHostTimer(cl_device_id handle, cl_ulong *device_timestamp, cl_ulong *host_timestamp) {
    const cl_int status = clrt_GetHostTimer(handle, host_timestamp);
    if (status != CL_SUCCESS)
        return status;
    if (!device_timestamp)
        return clrt_fail(NULL, CL_INVALID_VALUE, "device_timestamp is NULL");
    *device_timestamp = *host_timestamp;
    return CL_SUCCESS;
}
