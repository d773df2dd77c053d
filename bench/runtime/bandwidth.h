/* What the machine's memory can do without a runtime: the yardstick for transfers and memory-bound kernels. */
#pragma once

#include <stddef.h>

/* One pass over arrays of equal size. */
struct traffic {
    size_t array_bytes;
    int inputs; /* Up to 2. */
    bool has_output;
};

#define COPIES(bytes) {bytes, .inputs = 1, .has_output = true}

static inline int traffic_arrays(struct traffic traffic) {
    return traffic.inputs + traffic.has_output;
}

static inline size_t traffic_bytes(struct traffic traffic) {
    return traffic.array_bytes * traffic_arrays(traffic);
}

/* The arrays, on huge pages, a share of them for each allowed CPU, and the fastest of a few plain loops. */
struct bandwidth *bandwidth_create(struct traffic traffic);
void bandwidth_destroy(struct bandwidth *bandwidth);

/* Repeats that loop on all those CPUs for so long, and returns the mean time of a pass. */
double bandwidth_turn(struct bandwidth *bandwidth, double seconds);
