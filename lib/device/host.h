/* Facts about the machine. Each group is read once, when it is first asked for. */
#pragma once

#include <stdint.h>

struct dev_cpu {
    char name[128];
    char vendor[64];
    uint32_t vendor_id; /* The maker's PCI id, or 0. */
    uint32_t megahertz;
};

const struct dev_cpu *dev_host_cpu(void);

/* Physical memory, or the limit of our control group if that is lower. */
uint64_t dev_host_memory(void);

/* The last-level cache that one core can use. */
uint64_t dev_host_cache_bytes(void);
