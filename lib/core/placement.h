/* Where each worker of the pool runs. */
#pragma once

#include "core/pool.h"

#include <hwloc.h>

struct hk_placement {
    hwloc_topology_t topology;
    unsigned worker_count;
    hwloc_bitmap_t *worker_cpus;
    unsigned cpu_count;
    unsigned *worker_of_cpu; /* By OS number: the worker that a thread on that CPU stands in for. */
};

struct hk_placement_request {
    hwloc_const_bitmap_t allowed;
    unsigned worker_count;
    bool pin;
    unsigned seed; /* Differs between processes, so that small pools do not all pick the same domains. */
};

/* Takes the loaded topology, even if it fails: NULL when memory runs out or the topology lacks an allowed CPU. */
struct hk_placement *hk_placement_create(hwloc_topology_t topology, const struct hk_placement_request *request);

/* The placement for this machine and process; NULL if the topology cannot be read. */
struct hk_placement *hk_placement_discover(unsigned worker_count);

void hk_placement_destroy(struct hk_placement *placement);

/* Binds the calling thread; false if the system refuses. */
bool hk_placement_bind(const struct hk_placement *placement, unsigned worker);

/* As hk_pool_split, with a count that is not 0. */
unsigned hk_placement_split(const struct hk_placement *placement, struct hk_workers workers, enum hk_domain domain,
                            struct hk_workers *parts, unsigned capacity);
