/* Finding an OpenCL device, and what a design comes to on it. */
#pragma once

#include "cli/device.h"
#include "space.h"

enum { HIST_NAME_BYTES = 128 };

/* In place of a device's number: clrt, else the first GPU, else the first device. */
#define HIST_DEFAULT_DEVICE UINT64_MAX

/* Plain data, which passes between processes and is stored with results. */
struct hist_device {
    char platform[HIST_NAME_BYTES];
    char name[HIST_NAME_BYTES];
    char driver[HIST_NAME_BYTES];
    cl_device_type type;
    cl_uint units;
    bool can_partition;
    size_t max_items; /* In a group. */
    cl_ulong local_bytes;
};

/* Both end the process if nothing matches. */
void hist_devices_print(struct hk_device_choice choice);
cl_device_id hist_device_open(struct hk_device_choice choice, struct hist_device *device);

/* Whether results from the two can be compared. */
bool hist_device_equal(const struct hist_device *a, const struct hist_device *b);

bool hist_device_is_clrt(const struct hist_device *device);

/* Equal bytes for designs that are the same on a device. */
struct hist_identity {
    uint8_t code[HIST_MAX_KNOBS]; /* The choices that reach the compiler. */
    struct hist_plan plan;
};

struct hist_identity hist_device_identify(const struct hist_device *device, const struct hist_design *design);

/* If the design is beyond the device's limits, says how. */
bool hist_device_fits(const struct hist_device *device, const struct hist_design *design, char *reason, size_t size);
