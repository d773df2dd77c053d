/* --platform and --device: which of the ICD loader's OpenCL devices a command uses. */
#pragma once

#include "cli/command.h"

#include <CL/cl.h>

struct hk_device_choice {
    const char *platform; /* Part of its name, in any case. NULL: any. */
    uint64_t device;      /* Counted from 0, through all the platforms that match. */
};

/* For a group whose structure is a hk_device_choice. */
extern const struct hk_flag hk_device_flags[];

enum { HK_MAX_DEVICES = 256, HK_MAX_DEVICE_NAME = 4096 };

/* Starts zeroed. */
struct hk_device_list {
    cl_device_id ids[HK_MAX_DEVICES];
    cl_uint count;
};

/* Adds the platform's devices, if `wanted` is NULL or part of its name. */
void hk_devices_add(struct hk_device_list *list, cl_platform_id platform, const char *wanted);

/* Does so for each platform of the ICD loader, but for one that is named `skipped`, which may be NULL. */
void hk_devices_add_installed(struct hk_device_list *list, const char *wanted, const char *skipped);

struct hk_device_names {
    char platform[HK_MAX_DEVICE_NAME], device[HK_MAX_DEVICE_NAME], driver[HK_MAX_DEVICE_NAME];
};

struct hk_device_names hk_device_names(cl_device_id device);

/* NULL after saying which devices there are. */
cl_device_id hk_device_pick(struct hk_device_choice choice);
