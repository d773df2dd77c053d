/* Facts about the machine that the device reports. Each group is read once, when it is first asked for. */
#pragma once

#include "clrt/api.h"

struct clrt_cpu {
    char name[128];
    char vendor[64];
    cl_uint vendor_id; /* The maker's PCI id, or 0. */
    cl_uint megahertz;
    cl_ulong cache_bytes; /* Of the last level. */
};

const struct clrt_cpu *clrt_host_cpu(void);

/* Physical memory, or the limit of our control group if that is lower. */
cl_ulong clrt_host_memory(void);
