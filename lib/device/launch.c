/* Works out what holds for a launch, and finds code that promises no more. */
#include "device/launch.h"

#include "compiler/cpu.h"
#include "core/util.h"
#include "device/checker.h"
#include "device/host.h"
#include "device/shape.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <string.h>

enum {
    ALWAYS_AFFORDABLE_BYTES = 1 << 20, /* Below this, it is not worth asking the system. */
    CORE_CACHE_BYTES = 2 << 20,
    FEW_ITEMS = 4096,
};

bool dev_launch_keeps_groups(const struct dev_kernel *kernel) {
    return dev_kernel_has(kernel, KC_KERNEL_SEES_GROUP) || (dev_checker && dev_checker->needs_groups);
}

uint32_t dev_sub_group_size(const struct kc_kernel_info *kernel) {
    return kernel->required_sub_group_size ?: kc_cpu_sub_group_size(kc_cpu_features());
}

void dev_launch_choose_local_size(const struct dev_kernel *kernel, const uint64_t global_size[3],
                                  uint64_t local_size[3]) {
    if (!kernel->info->required_local_size[0]) {
        dev_shape_choose_group(global_size, dev_kernel_has(kernel, KC_KERNEL_NEEDS_WHOLE_GROUPS), local_size);
        return;
    }
    for (int dim = 0; dim < 3; dim++)
        local_size[dim] = kernel->info->required_local_size[dim];
}

static uint32_t extent_hint(uint64_t extent) {
    return extent >= KC_MAX_LANES ? KC_MAX_LANES : UINT32_C(1) << (31 - __builtin_clz((uint32_t)extent));
}

static void describe_range(const struct dev_range *range, bool sees_group, struct dev_facts *facts) {
    uint32_t flags = KC_SMALL_IDS | KC_ZERO_OFFSET | (sees_group ? KC_WHOLE_GROUPS : 0);
    for (int dim = 0; dim < 3; dim++) {
        uint64_t size = range->global_size[dim];
        if (size >= KC_SMALL_LIMIT || range->global_offset[dim] >= KC_SMALL_LIMIT - size)
            flags &= ~KC_SMALL_IDS;
        if (range->global_offset[dim])
            flags &= ~KC_ZERO_OFFSET;
        if (sees_group && size % range->local_size[dim])
            flags &= ~KC_WHOLE_GROUPS;
        facts->local_size[dim] = sees_group ? (uint32_t)range->local_size[dim] : 0;
        facts->extent_hint[dim] = extent_hint(sees_group ? range->local_size[dim] : size);
    }
    facts->flags |= flags;
}

/* A few work-items may well touch only a corner of large buffers. */
static uint32_t footprint_flags(const struct dev_args *args, uint64_t items) {
    uint64_t bytes = items < FEW_ITEMS ? 0 : dev_args_known_bytes(args);
    if (bytes <= CORE_CACHE_BYTES)
        return 0;
    uint64_t cache_bytes = dev_host_cache_bytes();
    return KC_LARGE_BUFFERS | (items > cache_bytes / HK_CACHE_LINE && bytes > cache_bytes ? KC_EXCEEDS_CACHE : 0);
}

/* Whether every worker can have an arena at once. The system would rather kill the process than refuse the pages. */
static bool is_affordable(uint64_t arena_bytes) {
    return arena_bytes <= ALWAYS_AFFORDABLE_BYTES || arena_bytes <= dev_host_memory() / 2 / hk_pool_size();
}

/* The arena of one group, or of the least tile. */
static uint64_t private_bytes(const struct dev_launch *launch, const struct dev_code *code) {
    if (code->info.step_bytes && dev_launch_keeps_groups(launch->kernel))
        return kc_arena_bytes(&code->info, launch->range.local_size);
    return code->info.fixed_bytes + code->info.step_bytes;
}

bool dev_launch_can_afford(const struct dev_launch *launch, const struct dev_code *code) {
    return is_affordable(private_bytes(launch, code));
}

enum dev_status dev_launch_compile(struct dev_launch *launch, char **reason) {
    if (launch->code)
        return DEV_OK;
    struct dev_code *code = nullptr;
    enum dev_status status = dev_variants_select(launch->kernel, &launch->facts, &code, reason);
    launch->code = code;
    if (status || dev_launch_can_afford(launch, launch->code))
        return status;
    /* A hot variant may be wider, and so need more. */
    status = dev_variants_select_base(launch->kernel, &launch->facts, &launch->code, reason);
    if (status || dev_launch_can_afford(launch, launch->code))
        return status;
    return dev_fail(reason, DEV_NO_RESOURCES,
                    "it needs %" PRIu64 " bytes of private memory on each of %u threads, more than half of all memory",
                    private_bytes(launch, launch->code), hk_pool_size());
}

/* An application that ignores events would never hear of a failure that comes after its call has returned. */
static bool may_lack_memory(const struct dev_launch *launch) {
    uint64_t bytes;
    return ckd_mul(&bytes, launch->kernel->info->private_bytes, KC_MAX_GROUP_ITEMS) || !is_affordable(bytes);
}

static enum dev_status find_code(struct dev_launch *launch, char **reason) {
    enum dev_status status = dev_variants_find(launch->kernel, &launch->facts, &launch->code, reason);
    if (status || (launch->code ? dev_launch_can_afford(launch, launch->code) : !may_lack_memory(launch)))
        return status;
    launch->code = NULL;
    return dev_launch_compile(launch, reason);
}

enum dev_status dev_launch_describe(struct dev_launch *launch, const struct dev_args *args,
                                    const struct dev_range *range, char **reason) {
    struct dev_kernel *kernel = args->kernel;
    uint64_t local_bytes = dev_args_local_bytes(args);
    if (local_bytes > DEV_LOCAL_BYTES)
        return dev_fail(reason, DEV_NO_RESOURCES, "it needs %" PRIu64 " bytes of local memory, and the device has %d",
                        local_bytes, DEV_LOCAL_BYTES);

    launch->kernel = kernel;
    launch->range = *range;
    launch->names_local_size = range->local_size[0];

    launch->local_arg_bytes = args->padded_local_arg_bytes;
    launch->extents_offset = (unsigned char *)args->extents - args->block;
    launch->facts = (struct dev_facts){.flags = dev_args_promises(args), .args = args->block};
    launch->facts.items = range->global_size[0] * range->global_size[1] * range->global_size[2];
    launch->facts.flags |= footprint_flags(args, launch->facts.items);

    bool sees_group = dev_launch_keeps_groups(kernel);
    if (sees_group && !range->local_size[0])
        dev_launch_choose_local_size(kernel, range->global_size, launch->range.local_size);
    describe_range(&launch->range, sees_group, &launch->facts);

    return find_code(launch, reason);
}

enum dev_status dev_launch_init(struct dev_launch *launch, const struct dev_args *args, const struct dev_range *range,
                                char **reason) {
    enum dev_status status = dev_launch_describe(launch, args, range, reason);
    return status ? status : dev_launch_compile(launch, reason);
}

size_t dev_launch_block_bytes(const struct dev_kernel *kernel) {
    return dev_checker ? dev_args_storage_bytes(kernel) : kernel->info->arg_block_size;
}

void dev_launch_detach(struct dev_launch *launch, void *block) {
    launch->facts.args = memcpy(block, launch->facts.args, dev_launch_block_bytes(launch->kernel));
}
