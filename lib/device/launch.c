#include "device/launch.h"

#include "compiler/cpu.h"
#include "core/fpenv.h"
#include "core/util.h"
#include "device/arena.h"
#include "device/checker.h"
#include "device/host.h"
#include "device/loader.h"
#include "device/printf.h"
#include "device/shape.h"
#include "device/stack.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <string.h>

enum {
    CYCLES_PER_NS = 3,
    BRIEF_NS = 5000,     /* Work that takes less is not worth sharing. */
    BRIEF_DISCOUNT = 64, /* Hot code gains so little in a brief launch that it hardly counts toward making some. */
    CLAIM_NS = 2000,     /* The least work that a worker should claim at once. */
    /* Shares of a launch for each worker. They even out the load, and let a hot variant take over in the middle. */
    WANTED_SHARES = 16,
    NEEDED_SHARES = 4,
    /* Only spilled registers lie on the stack, but a large kernel has hundreds of kilobytes of them. */
    KERNEL_STACK_BYTES = 1536 << 10,
    ALWAYS_AFFORDABLE_BYTES = 1 << 20, /* Below this, it is not worth asking the system. */
    CORE_CACHE_BYTES = 2 << 20,
    FEW_ITEMS = 4096,
};

/* One run of a launch. */
struct run {
    const struct dev_launch *launch;
    const struct hk_workers *workers;
    struct dev_code *code; /* At the start. */
    struct chk_launch *checked;
    struct kc_launch grid;
    uint64_t group_count;
    uint64_t start_ns;
    atomic_bool improved; /* A hot variant has taken over. */
    atomic_bool failed;
};

static bool has_flag(const struct dev_kernel *kernel, enum kc_kernel_flags flag) {
    return kernel->info->flags & flag;
}

static bool keeps_groups(const struct dev_kernel *kernel) {
    return has_flag(kernel, KC_KERNEL_SEES_GROUP) || (dev_checker && dev_checker->needs_groups);
}

uint32_t dev_sub_group_size(const struct kc_kernel_info *kernel) {
    return kernel->required_sub_group_size ?: kc_cpu_sub_group_size(kc_cpu_features());
}

void dev_launch_choose_local_size(const struct dev_kernel *kernel, const uint64_t global_size[3],
                                  uint64_t local_size[3]) {
    if (!kernel->info->required_local_size[0]) {
        dev_shape_choose_group(global_size, has_flag(kernel, KC_KERNEL_NEEDS_WHOLE_GROUPS), local_size);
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
    if (code->info.step_bytes && keeps_groups(launch->kernel))
        return kc_arena_bytes(&code->info, launch->range.local_size);
    return code->info.fixed_bytes + code->info.step_bytes;
}

enum dev_status dev_launch_compile(struct dev_launch *launch, char **reason) {
    if (launch->code)
        return DEV_OK;
    struct dev_code *code = nullptr;
    enum dev_status status = dev_variants_select(launch->kernel, &launch->facts, &code, reason);
    launch->code = code;
    if (status || is_affordable(private_bytes(launch, launch->code)))
        return status;
    /* A hot variant may be wider, and so need more. */
    status = dev_variants_select_base(launch->kernel, &launch->facts, &launch->code, reason);
    if (status || is_affordable(private_bytes(launch, launch->code)))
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
    if (status || (launch->code ? is_affordable(private_bytes(launch, launch->code)) : !may_lack_memory(launch)))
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

    bool sees_group = keeps_groups(kernel);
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

/* From the compiler's count of instructions; UINT64_MAX if that bounds nothing. */
static uint64_t bound_ns(const struct dev_launch *launch, const struct dev_code *code) {
    uint64_t cycles;
    if (code->info.item_cost == UINT32_MAX || ckd_mul(&cycles, launch->facts.items, code->info.item_cost + 1))
        return UINT64_MAX;
    return hk_div_up(cycles, CYCLES_PER_NS);
}

uint64_t dev_launch_cost_ns(const struct dev_launch *launch) {
    if (!launch->code)
        return 0;
    uint64_t ns = bound_ns(launch, launch->code);
    bool may_compile =
        (!launch->code->final && ns > BRIEF_NS) || dev_variants_compile_is_due(&launch->kernel->variants, launch->code);
    return ns == UINT64_MAX || may_compile || has_flag(launch->kernel, KC_KERNEL_PRINTS) ? 0 : ns;
}

/* The time on one thread, going by the last launch if there was one. */
static uint64_t expected_ns(const struct run *run) {
    float ns = atomic_load_explicit(&run->code->item_ns, memory_order_relaxed) * (float)run->launch->facts.items;
    return ns > 0 && ns < (float)INT64_MAX ? (uint64_t)ns : bound_ns(run->launch, run->code);
}

static void record_speed(const struct run *run, struct dev_code *code, uint64_t groups, uint64_t ns) {
    float items = (float)run->launch->facts.items * (float)groups / (float)run->group_count;
    atomic_store_explicit(&code->item_ns, (float)ns / items, memory_order_relaxed);
}

static void lay_grid(struct run *run, uint64_t wanted_tiles, uint64_t needed_tiles) {
    const struct dev_range *range = &run->launch->range;
    struct kc_launch *grid = &run->grid;
    grid->work_dim = range->work_dim;
    memcpy(grid->global_size, range->global_size, sizeof grid->global_size);
    memcpy(grid->global_offset, range->global_offset, sizeof grid->global_offset);
    if (keeps_groups(run->launch->kernel))
        memcpy(grid->local_size, range->local_size, sizeof grid->local_size);
    else
        dev_shape_choose_tile(range->global_size, &run->code->info, wanted_tiles, needed_tiles, grid->local_size);

    run->group_count = 1;
    for (int dim = 0; dim < 3; dim++) {
        bool single = grid->global_size[dim] <= grid->local_size[dim];
        grid->group_count[dim] = single ? 1 : hk_div_up(grid->global_size[dim], grid->local_size[dim]);
        run->group_count *= grid->group_count[dim];
    }
}

static uint64_t arena_bytes(const struct run *run, const struct dev_code *code) {
    return code->info.step_bytes ? kc_arena_bytes(&code->info, run->grid.local_size) : code->info.fixed_bytes;
}

static struct chk_launch *begin_checks(const struct dev_launch *launch) {
    return dev_checker->begin(&(struct dev_checked_launch){
        .kernel = launch->kernel,
        .range = &launch->range,
        .names_local_size = launch->names_local_size,
        .args = launch->facts.args,
        .extents = (const struct dev_extent *)(launch->facts.args + launch->extents_offset),
        .table = dev_object_find(launch->code->object, KC_CHECK_TABLE_SYMBOL),
        .variables = dev_object_symbols(launch->kernel->program->variables),
    });
}

static void run_groups(struct run *run, const struct dev_code *code, uint64_t first, uint64_t end) {
    size_t arena_offset = KC_ARENA_SLACK + run->launch->local_arg_bytes + KC_ARENA_SLACK;
    size_t bytes = arena_offset + arena_bytes(run, code) + KC_ARENA_SLACK;
    unsigned char *memory = dev_arena_borrow(bytes);
    if (!memory) {
        run->failed = true;
        return;
    }
    bool flushes = has_flag(run->launch->kernel, KC_KERNEL_FLUSHES_DENORMALS);
    hk_fp_state ordinary = flushes ? hk_fp_enter_flushing() : (hk_fp_state){};
    if (run->checked)
        dev_checker->run(run->checked, &(struct dev_checked_call){code->entry, &run->grid, memory + arena_offset,
                                                                  memory + KC_ARENA_SLACK, first, end,
                                                                  dev_object_symbols(code->object)});
    else
        code->entry(&run->grid, run->launch->facts.args, memory + arena_offset, memory + KC_ARENA_SLACK, first, end);
    if (flushes)
        hk_fp_leave(ordinary);
    dev_arena_return(memory, bytes);
}

static struct dev_code *best_code(struct run *run, uint64_t running_ns) {
    struct dev_code *code = dev_variants_improve(run->launch->kernel, &run->launch->facts, run->code, running_ns);
    if (code == run->code || !is_affordable(private_bytes(run->launch, code)))
        return run->code;
    atomic_store_explicit(&run->improved, true, memory_order_relaxed);
    return code;
}

static void run_share(void *context, uint64_t first, uint64_t end, unsigned worker) {
    (void)worker;
    struct run *run = context;
    struct dev_code *code = run->code->final ? run->code : best_code(run, hk_now_ns() - run->start_ns);
    if (first) {
        run_groups(run, code, first, end);
        return;
    }
    uint64_t start = hk_now_ns();
    run_groups(run, code, first, end);
    record_speed(run, code, end, hk_now_ns() - start);
}

static void run_alone(struct run *run) {
    uint64_t shares = run->code->final || expected_ns(run) <= BRIEF_NS ? 1 : WANTED_SHARES;
    lay_grid(run, shares, 1);
    uint64_t share = hk_div_up(run->group_count, shares);
    for (uint64_t first = 0, end; first < run->group_count; first = end) {
        end = first + HK_MIN(share, run->group_count - first);
        run_share(run, first, end, 0);
    }
}

/* Runs the groups from `skipped` on. */
struct remainder {
    struct run *run;
    uint64_t skipped;
};

static void run_remainder(void *context, uint64_t first, uint64_t end, unsigned worker) {
    const struct remainder *remainder = context;
    run_share(remainder->run, remainder->skipped + first, remainder->skipped + end, worker);
}

static void share_out(struct run *run, uint64_t skipped, uint64_t grain) {
    hk_pool_for(&(struct hk_loop){
        .body = run_remainder,
        .context = &(struct remainder){run, skipped},
        .name = run->launch->kernel->name,
        .count = run->group_count - skipped,
        .grain = grain,
        .workers = *run->workers,
        .in_order = has_flag(run->launch->kernel, KC_KERNEL_POLLS),
    });
}

/* The last launch was brief, but other arguments may make this one long: a first share tells. */
static void run_hoping_brief(struct run *run, uint64_t shares) {
    uint64_t first_share = hk_div_up(run->group_count, shares);
    run_groups(run, run->code, 0, first_share);
    uint64_t ns = hk_now_ns() - run->start_ns;
    if (first_share < run->group_count && ns > BRIEF_NS) {
        record_speed(run, run->code, first_share, ns);
        share_out(run, first_share, 1);
        return;
    }
    if (first_share < run->group_count)
        run_groups(run, run->code, first_share, run->group_count);
    record_speed(run, run->code, run->group_count, hk_now_ns() - run->start_ns);
}

static void run_on_workers(struct run *run, uint64_t worker_count) {
    uint64_t ns = expected_ns(run);
    uint64_t needed = worker_count * NEEDED_SHARES;
    /* Groups that poll may be waiting for each other. */
    if (ns <= BRIEF_NS && !has_flag(run->launch->kernel, KC_KERNEL_POLLS)) {
        lay_grid(run, needed, needed);
        run_hoping_brief(run, needed);
        return;
    }
    uint64_t claims = HK_MAX(ns / CLAIM_NS, worker_count);
    lay_grid(run, HK_MIN(claims, worker_count * WANTED_SHARES), HK_MIN(claims, needed));
    /* Since the expectation may be wrong, every worker still gets several claims. */
    share_out(run, 0, run->group_count / HK_MAX(claims, needed));
}

static unsigned count_workers(const struct hk_workers *workers) {
    if (!workers)
        return 1;
    return workers->count ? workers->count : hk_pool_size();
}

/* Returns how long it took, if that is still of interest. */
static uint64_t run_timed(struct run *run) {
    /* Reading the clock would cost more than many of these do. */
    uint64_t ns = bound_ns(run->launch, run->code);
    if (ns <= BRIEF_NS) {
        lay_grid(run, 1, 1);
        run_groups(run, run->code, 0, run->group_count);
        return ns / BRIEF_DISCOUNT;
    }
    run->start_ns = hk_now_ns();
    unsigned worker_count = count_workers(run->workers);
    if (worker_count > 1)
        run_on_workers(run, worker_count);
    else
        run_alone(run);
    return run->code->final || run->improved ? 0 : hk_now_ns() - run->start_ns;
}

static void run_all(void *context) {
    struct run *run = context;
    if (!run->code->final)
        run->code = best_code(run, 0);
    uint64_t ns = run_timed(run);
    if (run->code->final)
        return;
    dev_variants_charge(&run->launch->kernel->variants, ns);
    /* Programs expect the first launches to be slow, and measure the later ones. */
    if (ns > BRIEF_NS)
        best_code(run, 0);
}

enum dev_status dev_launch_run(const struct dev_launch *launch, const struct hk_workers *workers) {
    struct run run = {.launch = launch, .workers = workers, .code = launch->code};
    struct dev_printf_stream stream;
    if (has_flag(launch->kernel, KC_KERNEL_PRINTS)) {
        if (!dev_printf_open(&stream))
            return DEV_NO_RESOURCES;
        run.grid.printf_stream = &stream;
    }

    run.checked = dev_checker ? begin_checks(launch) : NULL;
    hk_fp_state host_state = hk_fp_enter();
    bool has_stack = !dev_call_with_stack(KERNEL_STACK_BYTES, run_all, &run);
    hk_fp_leave(host_state);

    if (run.grid.printf_stream)
        dev_printf_close(&stream, stdout);
    if (run.checked)
        dev_checker->end(run.checked);
    if (!has_stack)
        return DEV_NO_MEMORY;
    return run.failed ? DEV_NO_RESOURCES : DEV_OK;
}
