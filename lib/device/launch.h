/* One launch of a kernel: its arguments and range. It can run any number of times, on several threads at once. */
#pragma once

#include "core/pool.h"
#include "device/args.h"

enum {
    DEV_LOCAL_BYTES = 1 << 20,         /* The most local memory that a group may have. */
    DEV_PREFERRED_GROUP_MULTIPLE = 32, /* Fills the vectors of most kernels. */
};

/* Unused dimensions have sizes of 1 and an offset of 0. No global size is 0, and their product fits in 64 bits. */
struct dev_range {
    uint32_t work_dim;
    uint64_t global_offset[3];
    uint64_t global_size[3];
    uint64_t local_size[3]; /* All 0: the device chooses. */
};

struct dev_launch {
    struct dev_kernel *kernel;
    struct dev_code *code; /* NULL until it is compiled. */
    struct dev_range range;
    struct dev_facts facts;
    size_t local_arg_bytes;
    uint32_t extents_offset; /* From the argument block. */
    bool names_local_size;
};

uint32_t dev_sub_group_size(const struct kc_kernel_info *kernel);

/* If not, neither the kernel nor a checker can tell its groups apart, and the range is cut into any tiles. */
bool dev_launch_keeps_groups(const struct dev_kernel *kernel);

/* The local size that a launch has if it names none. */
void dev_launch_choose_local_size(const struct dev_kernel *kernel, const uint64_t global_size[3],
                                  uint64_t local_size[3]);

/* For a call that must not wait. It leaves the launch without code if making that would take time and is all but sure
 * to succeed. The launch borrows the program, the memory that the arguments lead to, and the block of `args`. */
enum dev_status dev_launch_describe(struct dev_launch *launch, const struct dev_args *args,
                                    const struct dev_range *range, char **reason);

/* Gives the launch code, unless it has some. It cannot run without. */
enum dev_status dev_launch_compile(struct dev_launch *launch, char **reason);

/* Both of those. */
enum dev_status dev_launch_init(struct dev_launch *launch, const struct dev_args *args, const struct dev_range *range,
                                char **reason);

/* Whether the machine has the private memory that `code` needs on all workers at once. */
bool dev_launch_can_afford(const struct dev_launch *launch, const struct dev_code *code);

/* What dev_launch_detach copies. */
size_t dev_launch_block_bytes(const struct dev_kernel *kernel);

/* Copies the argument block to `block`, which is aligned to KC_ARENA_ALIGNMENT, so that the arguments may change. */
void dev_launch_detach(struct dev_launch *launch, void *block);

/* A rough bound on its time on one thread, or 0 if it may loop, print or compile. */
uint64_t dev_launch_cost_ns(const struct dev_launch *launch);

/* Returns when every work-item has run, here and on `workers`. If that is NULL, no other thread is involved.
 * Fails only for want of memory, with DEV_NO_RESOURCES. */
enum dev_status dev_launch_run(const struct dev_launch *launch, const struct hk_workers *workers);
