/* The CPU device and its sub-devices, which differ only in the workers that they use. */
#pragma once

#include "clrt/platform.h"
#include "core/pool.h"
#include "device/capacity.h"
#include "device/memory/storage.h"

/* Limits that the device reports and the calls enforce. */
enum {
    CLRT_MEM_ALIGNMENT = DEV_MEMORY_ALIGNMENT, /* Bytes: of buffers, sub-buffer origins and SVM. */
    CLRT_IMAGE_PITCH_ALIGNMENT = 1, /* Pixels: of the rows and the base address of an image made from a buffer. */
};

struct clrt_device {
    struct hk_object base; /* The parent is the device that it was split from. */
    struct hk_workers workers;
    size_t partition_count;
    cl_device_partition_property *partition; /* How it was split off. */
};

CLRT_DECLARE_TYPE(clrt_device)

/* Finds the root device if it is of `type`; else gives CL_DEVICE_NOT_FOUND or CL_INVALID_DEVICE_TYPE. */
cl_int clrt_device_find(const struct clrt_context *context, cl_device_type type, struct clrt_device **out);

cl_device_type clrt_device_kind(void);
cl_uint clrt_device_compute_units(const struct clrt_device *device);

/* The affinity domains that split the device into two parts or more. Loads the topology. */
cl_device_affinity_domain clrt_device_domains(const struct clrt_device *device);
