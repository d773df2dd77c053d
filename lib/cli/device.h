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

/* NULL after saying which devices there are. */
cl_device_id hk_device_pick(struct hk_device_choice choice);
