/* Runs a launch: cuts its range into shares, by how long it is expected to take, and calls the kernel on each. */
#include "core/fpenv.h"
#include "core/util.h"
#include "device/arena.h"
#include "device/checker.h"
#include "device/launch.h"
#include "device/loader.h"
#include "device/printf.h"
#include "device/shape.h"
#include "device/stack.h"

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
    CONTEST_PIECES = 4, /* In each share. */
    /* Only spilled registers lie on the stack, but a large kernel has hundreds of kilobytes of them. */
    KERNEL_STACK_BYTES = 1536 << 10,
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
    return ns == UINT64_MAX || may_compile || dev_kernel_has(launch->kernel, KC_KERNEL_PRINTS) ? 0 : ns;
}

/* The time on one thread, going by the last launch if there was one. */
static uint64_t expected_ns(const struct run *run) {
    float ns = atomic_load_explicit(&run->code->item_ns, memory_order_relaxed) * (float)run->launch->facts.items;
    return ns > 0 && ns < (float)INT64_MAX ? (uint64_t)ns : bound_ns(run->launch, run->code);
}

static float items_in(const struct run *run, uint64_t groups) {
    return (float)run->launch->facts.items * (float)groups / (float)run->group_count;
}

static void record_speed(const struct run *run, struct dev_code *code, uint64_t groups, uint64_t ns) {
    atomic_store_explicit(&code->item_ns, (float)ns / items_in(run, groups), memory_order_relaxed);
}

static void lay_grid(struct run *run, uint64_t wanted_tiles, uint64_t needed_tiles) {
    const struct dev_range *range = &run->launch->range;
    struct kc_launch *grid = &run->grid;
    grid->work_dim = range->work_dim;
    memcpy(grid->global_size, range->global_size, sizeof grid->global_size);
    memcpy(grid->global_offset, range->global_offset, sizeof grid->global_offset);
    if (dev_launch_keeps_groups(run->launch->kernel))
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

static bool is_contested(const struct dev_code *code) {
    return code->contest.winner == DEV_UNDECIDED;
}

static void call_code(struct run *run, const struct dev_code *code, uint64_t first, uint64_t end) {
    size_t arena_offset = KC_ARENA_SLACK + run->launch->local_arg_bytes + KC_ARENA_SLACK;
    size_t bytes = arena_offset + arena_bytes(run, code) + KC_ARENA_SLACK;
    unsigned char *memory = dev_arena_borrow(bytes);
    if (!memory) {
        run->failed = true;
        return;
    }
    bool flushes = dev_kernel_has(run->launch->kernel, KC_KERNEL_FLUSHES_DENORMALS);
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

static void run_groups(struct run *run, const struct dev_code *code, uint64_t first, uint64_t end) {
    call_code(run, code->contest.winner == DEV_RIVAL ? code->rival : code, first, end);
}

static void run_contest(struct run *run, struct dev_code *code, uint64_t first, uint64_t end) {
    uint64_t piece = hk_div_up(end - first, CONTEST_PIECES);
    for (uint64_t count; first < end; first += count) {
        count = HK_MIN(piece, end - first);
        enum dev_side side = dev_contest_next(&code->contest);
        uint64_t start = hk_now_ns();
        call_code(run, side == DEV_RIVAL ? code->rival : code, first, first + count);
        dev_contest_record(&code->contest, side, items_in(run, count), hk_now_ns() - start);
    }
}

static struct dev_code *best_code(struct run *run, uint64_t running_ns) {
    struct dev_code *code = dev_variants_improve(run->launch->kernel, &run->launch->facts, run->code, running_ns);
    if (code == run->code || !dev_launch_can_afford(run->launch, code))
        return run->code;
    atomic_store_explicit(&run->improved, true, memory_order_relaxed);
    return code;
}

static void run_share(void *context, uint64_t first, uint64_t end, unsigned worker) {
    (void)worker;
    struct run *run = context;
    struct dev_code *code = run->code->final ? run->code : best_code(run, hk_now_ns() - run->start_ns);
    uint64_t start = first ? 0 : hk_now_ns();
    if (is_contested(code))
        run_contest(run, code, first, end);
    else
        run_groups(run, code, first, end);
    if (!first)
        record_speed(run, code, end, hk_now_ns() - start);
}

static void run_alone(struct run *run) {
    bool is_settled = run->code->final && !is_contested(run->code);
    uint64_t shares = is_settled || expected_ns(run) <= BRIEF_NS ? 1 : WANTED_SHARES;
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
        .in_order = dev_kernel_has(run->launch->kernel, KC_KERNEL_POLLS),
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
    if (ns <= BRIEF_NS && !dev_kernel_has(run->launch->kernel, KC_KERNEL_POLLS)) {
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
    if (is_contested(run->code))
        dev_contest_end_launch(&run->code->contest);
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
    if (dev_kernel_has(launch->kernel, KC_KERNEL_PRINTS)) {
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
