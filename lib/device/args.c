#include "device/args.h"

#include "core/util.h"

#include <stdlib.h>
#include <string.h>

/* Far more than any device has, and too little for a sum to overflow. */
#define ABSURD_LOCAL_BYTES (UINT64_C(1) << 48)

static const char *type_name(const struct dev_kernel *kernel, uint32_t index) {
    return kc_info_string(kernel->program->info, kernel->args[index].base_type_name);
}

bool dev_args_interchangeable(const struct dev_kernel *left, const struct dev_kernel *right) {
    if (left->info->arg_count != right->info->arg_count)
        return false;
    for (uint32_t i = 0; i < left->info->arg_count; i++)
        if (left->args[i].kind != right->args[i].kind || left->args[i].offset != right->args[i].offset ||
            left->args[i].size != right->args[i].size || strcmp(type_name(left, i), type_name(right, i)) != 0)
            return false;
    return true;
}

/* The extents follow the block, in one allocation. */
static size_t extents_offset(const struct dev_kernel *kernel) {
    return hk_align_up(kernel->info->arg_block_size, alignof(struct dev_extent));
}

size_t dev_args_storage_bytes(const struct dev_kernel *kernel) {
    size_t bytes = extents_offset(kernel) + (kernel->info->arg_count * sizeof(struct dev_extent));
    return hk_align_up(HK_MAX(bytes, 1), KC_ARENA_ALIGNMENT);
}

bool dev_args_init(struct dev_args *args, struct dev_kernel *kernel) {
    unsigned char *block = aligned_alloc(KC_ARENA_ALIGNMENT, dev_args_storage_bytes(kernel));
    if (!block)
        return false;
    memset(block, 0, dev_args_storage_bytes(kernel));
    *args = (struct dev_args){.kernel = kernel, .block = block, .extents = (void *)(block + extents_offset(kernel))};
    return true;
}

void dev_args_destroy(struct dev_args *args) {
    free(args->block);
}

void dev_args_copy(struct dev_args *to, const struct dev_args *from) {
    memcpy(to->block, from->block, dev_args_storage_bytes(from->kernel));
    to->local_arg_bytes = from->local_arg_bytes;
    to->padded_local_arg_bytes = from->padded_local_arg_bytes;
}

void dev_args_set_value(struct dev_args *args, uint32_t index, const void *value) {
    const struct kc_arg_info *arg = &args->kernel->args[index];
    memcpy(args->block + arg->offset, value, arg->size);
}

void dev_args_set_memory(struct dev_args *args, uint32_t index, const void *value, struct dev_extent extent) {
    dev_args_set_value(args, index, value);
    args->extents[index] = extent;
}

void dev_args_set_pointer(struct dev_args *args, uint32_t index, const void *pointer,
                          struct dev_allocations *allocations) {
    struct dev_extent extent = pointer ? DEV_EXTENT_UNKNOWN : (struct dev_extent){0};
    struct dev_allocation allocation;
    if (pointer && dev_allocations_find(allocations, pointer, &allocation))
        extent = (struct dev_extent){.start = (uintptr_t)allocation.base, .size = allocation.size};
    dev_args_set_memory(args, index, (const void *)&pointer, extent);
}

void dev_args_set_local(struct dev_args *args, uint32_t index, size_t bytes) {
    args->extents[index].size = HK_MIN(bytes, ABSURD_LOCAL_BYTES);
    args->local_arg_bytes = args->padded_local_arg_bytes = 0;
    for (uint32_t i = 0; i < args->kernel->info->arg_count; i++) {
        if (args->kernel->args[i].kind != KC_ARG_LOCAL)
            continue;
        dev_args_set_value(args, i, &args->padded_local_arg_bytes);
        args->local_arg_bytes += args->extents[i].size;
        args->padded_local_arg_bytes += hk_align_up(args->extents[i].size, KC_ARENA_ALIGNMENT);
    }
}

static bool reaches_memory(const struct dev_args *args, uint32_t index) {
    return args->extents[index].size && args->kernel->args[index].kind != KC_ARG_LOCAL;
}

static bool may_be_written(const struct kc_arg_info *arg) {
    if (arg->kind == KC_ARG_IMAGE)
        return arg->flags & KC_ARG_WRITE_ACCESS;
    return arg->kind == KC_ARG_GLOBAL && !(arg->flags & KC_ARG_NEVER_WRITTEN);
}

static bool overlaps_another(const struct dev_args *args, uint32_t index) {
    for (uint32_t i = 0; i < args->kernel->info->arg_count; i++)
        if (i != index && reaches_memory(args, i) && dev_extents_overlap(args->extents[index], args->extents[i]))
            return true;
    return false;
}

uint32_t dev_args_promises(const struct dev_args *args) {
    const struct dev_kernel *kernel = args->kernel;
    if (dev_kernel_has(kernel, KC_KERNEL_LOADS_POINTERS))
        return 0;
    uint32_t flags = KC_DISJOINT_BUFFERS;
    uint64_t largest = kernel->program->info->global_variable_bytes;
    for (uint32_t i = 0; i < kernel->info->arg_count; i++) {
        if (!reaches_memory(args, i))
            continue;
        largest = HK_MAX(largest, args->extents[i].size);
        if (flags && may_be_written(&kernel->args[i]) && overlaps_another(args, i))
            flags = 0;
    }
    /* An unknown pointer may even lead to a variable of the program. */
    if (largest == SIZE_MAX)
        return 0;
    return largest < KC_SMALL_LIMIT ? flags | KC_SMALL_BUFFERS : flags;
}

uint64_t dev_args_known_bytes(const struct dev_args *args) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < args->kernel->info->arg_count; i++)
        if (reaches_memory(args, i) && args->extents[i].size != SIZE_MAX)
            bytes += args->extents[i].size;
    return bytes;
}
