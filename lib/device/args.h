/* The values of a kernel's arguments, which a launch copies. */
#pragma once

#include "device/memory/allocations.h"
#include "device/program.h"

/* The memory that an argument leads to. For local memory, only the size counts. */
struct dev_extent {
    uintptr_t start;
    size_t size;
    bool denies_reads, denies_writes; /* To kernels. Only a checker cares. */
};

static inline bool dev_extents_overlap(struct dev_extent a, struct dev_extent b) {
    return a.size && b.size && a.start < b.start + b.size && b.start < a.start + a.size;
}

/* For a pointer into memory that the runtime did not allocate. */
#define DEV_EXTENT_UNKNOWN ((struct dev_extent){.size = SIZE_MAX})

struct dev_args {
    struct dev_kernel *kernel;
    unsigned char *block;
    struct dev_extent *extents; /* One for each argument. */
    uint64_t local_arg_bytes;
    uint64_t padded_local_arg_bytes; /* What the block's local offsets refer to. */
};

/* Whether the arguments of one kernel may serve the other. */
bool dev_args_interchangeable(const struct dev_kernel *left, const struct dev_kernel *right);

/* The bytes of the block and of the extents, which follow it. */
size_t dev_args_storage_bytes(const struct dev_kernel *kernel);

/* False if there is no memory. Zeroed arguments may be destroyed. */
bool dev_args_init(struct dev_args *args, struct dev_kernel *kernel);
void dev_args_destroy(struct dev_args *args);

/* Both are of one kernel. */
void dev_args_copy(struct dev_args *to, const struct dev_args *from);

/* `value` has the size that the kernel's kc_arg_info gives. */
void dev_args_set_value(struct dev_args *args, uint32_t index, const void *value);

/* `value` is the address of a pointer, or of a struct kc_image. */
void dev_args_set_memory(struct dev_args *args, uint32_t index, const void *value, struct dev_extent extent);

/* Any address at all, or NULL. Its extent is that of the allocation around it. */
void dev_args_set_pointer(struct dev_args *args, uint32_t index, const void *pointer,
                          struct dev_allocations *allocations);

void dev_args_set_local(struct dev_args *args, uint32_t index, size_t bytes);

/* KC_SMALL_BUFFERS and KC_DISJOINT_BUFFERS, if they hold. */
uint32_t dev_args_promises(const struct dev_args *args);

/* The total size of the memory that the arguments lead to, as far as it is known. */
uint64_t dev_args_known_bytes(const struct dev_args *args);

/* The local memory of a group, as the application counts it: variables and arguments. */
static inline uint64_t dev_args_local_bytes(const struct dev_args *args) {
    return args->kernel->info->local_bytes + args->local_arg_bytes;
}
