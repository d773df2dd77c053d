/* Sub-devices: each is a run of consecutive workers of its parent. */
#include "clrt/device.h"

#include <stdlib.h>
#include <string.h>

/* From the outermost inwards, which is the order that "next partitionable" tries. */
static const struct {
    cl_device_affinity_domain bit;
    enum hk_domain domain;
} domains[] = {
    {CL_DEVICE_AFFINITY_DOMAIN_NUMA, HK_DOMAIN_NUMA},   {CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE, HK_DOMAIN_L4},
    {CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE, HK_DOMAIN_L3}, {CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE, HK_DOMAIN_L2},
    {CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE, HK_DOMAIN_L1},
};

struct split {
    struct hk_workers whole;
    unsigned count;
    struct hk_workers parts[HK_MAX_WORKERS];
    /* What the sub-devices report as their CL_DEVICE_PARTITION_TYPE. */
    size_t word_count;
    cl_device_partition_property words[HK_MAX_WORKERS + 3];
};

cl_device_affinity_domain clrt_device_domains(const struct clrt_device *device) {
    cl_device_affinity_domain bits = 0;
    for (size_t i = 0; i < HK_COUNT(domains); i++)
        if (hk_pool_split(device->workers, domains[i].domain, NULL, 0) > 1)
            bits |= domains[i].bit | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
    return bits;
}

static cl_int split_equally(struct split *split, cl_device_partition_property units) {
    if (units <= 0)
        return clrt_fail(NULL, CL_INVALID_VALUE, "properties asks for sub-devices of %ld compute units", units);
    if (units > split->whole.count)
        return clrt_fail(NULL, CL_INVALID_DEVICE_PARTITION_COUNT, "properties asks for %ld compute units out of %u",
                         units, split->whole.count);
    if (units == split->whole.count)
        return clrt_fail(NULL, CL_DEVICE_PARTITION_FAILED, "properties asks for the whole device as one part");
    split->count = split->whole.count / units;
    for (unsigned i = 0; i < split->count; i++)
        split->parts[i] = (struct hk_workers){split->whole.first + (i * units), units};
    split->words[split->word_count++] = units;
    return CL_SUCCESS;
}

static cl_int split_by_counts(struct split *split, const cl_device_partition_property *counts) {
    unsigned used = 0;
    for (; *counts != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; counts++) {
        if (*counts < 0 || *counts > split->whole.count - used)
            return clrt_fail(NULL, CL_INVALID_DEVICE_PARTITION_COUNT,
                             "properties asks for %ld compute units where %u are left", *counts,
                             split->whole.count - used);
        split->parts[split->count++] = (struct hk_workers){split->whole.first + used, *counts};
        split->words[split->word_count++] = *counts;
        used += *counts;
    }
    if (!used)
        return clrt_fail(NULL, CL_INVALID_DEVICE_PARTITION_COUNT, "properties holds no count");
    split->words[split->word_count++] = CL_DEVICE_PARTITION_BY_COUNTS_LIST_END;
    return CL_SUCCESS;
}

static cl_int split_by_domain(struct split *split, cl_device_affinity_domain wanted) {
    for (size_t i = 0; i < HK_COUNT(domains); i++) {
        if (wanted != domains[i].bit && wanted != CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE)
            continue;
        split->count = hk_pool_split(split->whole, domains[i].domain, split->parts, HK_MAX_WORKERS);
        if (split->count > 1) {
            split->words[split->word_count++] = (cl_device_partition_property)domains[i].bit;
            return CL_SUCCESS;
        }
    }
    return clrt_fail(NULL, CL_INVALID_VALUE, "the affinity domain %#lx in properties does not split in_device", wanted);
}

static cl_int plan(struct split *split, const cl_device_partition_property *properties) {
    if (!properties)
        return clrt_fail(NULL, CL_INVALID_VALUE, "properties is NULL");
    if (split->whole.count == 1)
        return clrt_fail(NULL, CL_INVALID_VALUE, "in_device has one compute unit, and supports no partition");
    split->words[split->word_count++] = properties[0];
    switch (properties[0]) {
    case CL_DEVICE_PARTITION_EQUALLY:
        return split_equally(split, properties[1]);
    case CL_DEVICE_PARTITION_BY_COUNTS:
        return split_by_counts(split, properties + 1);
    case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN:
        return split_by_domain(split, properties[1]);
    default:
        return clrt_fail(NULL, CL_INVALID_VALUE, "properties names the unknown scheme %#lx", properties[0]);
    }
}

static struct clrt_device *create_part(struct clrt_device *parent, const struct split *split, unsigned index,
                                       const void *site) {
    struct clrt_device *device = hk_object_create(&clrt_device_type.core, &parent->base, site);
    if (!device)
        return NULL;
    device->workers = split->parts[index];
    device->partition_count = split->word_count + 1; /* With the terminator. */
    device->partition = calloc(device->partition_count, sizeof *device->partition);
    if (!device->partition)
        return clrt_created(device, CL_OUT_OF_HOST_MEMORY, NULL);
    memcpy(device->partition, split->words, split->word_count * sizeof *device->partition);
    return device;
}

static cl_int create_parts(struct clrt_device *parent, const struct split *split, cl_uint capacity, cl_device_id *out,
                           const void *site) {
    if (capacity < split->count)
        return clrt_fail(NULL, CL_INVALID_VALUE, "num_devices is %u, but there are %u parts", capacity, split->count);
    for (unsigned i = 0; i < split->count; i++) {
        out[i] = (cl_device_id)create_part(parent, split, i, site);
        if (out[i])
            continue;
        while (i--)
            clrt_ReleaseDevice(out[i]);
        return clrt_no_memory(NULL);
    }
    return CL_SUCCESS;
}

cl_int clrt_CreateSubDevices(cl_device_id handle, const cl_device_partition_property *properties, cl_uint num_devices,
                             cl_device_id *out_devices, cl_uint *num_devices_ret) {
    struct clrt_device *device = clrt_device_from_handle(handle);
    if (!device)
        return clrt_bad_handle(NULL, &clrt_device_type, "in_device", handle);
    struct split *split = calloc(1, sizeof *split);
    if (!split)
        return clrt_no_memory(NULL);
    split->whole = (struct hk_workers){device->workers.first, clrt_device_compute_units(device)};
    cl_int status = plan(split, properties);
    if (status == CL_SUCCESS && out_devices)
        status = create_parts(device, split, num_devices, out_devices, HK_CALLER());
    if (status == CL_SUCCESS && num_devices_ret)
        *num_devices_ret = split->count;
    free(split);
    return status;
}
