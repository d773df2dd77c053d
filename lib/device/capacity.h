/* Limits that every API reports and enforces. */
#pragma once

#include "device/host.h"

enum {
    DEV_MAX_PARAMETER_BYTES = 4096,
    DEV_MAX_POINTER_ARGS = DEV_MAX_PARAMETER_BYTES / 8, /* Constant buffers, images or samplers. */
    DEV_IMAGE2D_MAX_EXTENT = 32768,
    DEV_IMAGE3D_MAX_EXTENT = 2048,
    DEV_IMAGE_MAX_ARRAY_SIZE = 2048,
    DEV_IMAGE_MAX_BUFFER_PIXELS = 1 << 27,
    /* A call that must not block may still do this much work itself. It is less than it takes to wake a worker. */
    DEV_SMALL_COST_NS = 20000,
};

static inline uint64_t dev_max_allocation_bytes(void) {
    return dev_host_memory() / 2;
}
