/* Describes a launch's memory to its code, and runs its groups. */
#include "check/launch.h"

#include <string.h>

enum { HARMLESS_ALIGNMENT = 128 };

static unsigned char *harmless_memory(const struct chk_launch *launch) {
    size_t size = hk_align_up(launch->what.table->largest_access + 1, HARMLESS_ALIGNMENT);
    return memset(hk_allocated(aligned_alloc(HARMLESS_ALIGNMENT, size)), 0, size);
}

bool chk_may_write(const struct chk_launch *launch, size_t argument) {
    return !(launch->what.kernel->args[argument].flags & KC_ARG_NEVER_WRITTEN) && launch->objects[argument].writable;
}

static struct dev_extent argument_extent(struct chk_launch *launch, size_t index) {
    struct dev_extent extent = launch->what.extents[index];
    const struct kc_arg_info *arg = &launch->what.kernel->args[index];
    extent.denies_writes |= arg->kind == KC_ARG_CONSTANT;
    if (extent.size != SIZE_MAX)
        return extent;
    uintptr_t pointer;
    memcpy(&pointer, launch->what.args + arg->offset, sizeof pointer);
    launch->reaches_host = true;
    return chk_memory_find_host(pointer);
}

static struct kc_check_object describe_object(struct chk_launch *launch, size_t number) {
    const struct kc_check_variable *variable = &launch->variables[number];
    struct dev_extent extent = {.size = variable->size, .denies_writes = variable->space == KC_IN_CONSTANT};
    if (number < launch->what.kernel->info->arg_count)
        extent = argument_extent(launch, number);
    return (struct kc_check_object){
        .number = number,
        .readable = extent.denies_reads ? 0 : extent.size,
        .writable = extent.denies_writes ? 0 : extent.size,
        .flags = variable->space == KC_IN_GLOBAL ? KC_OBJECT_GLOBAL : 0,
        .start = extent.start,
        .size = extent.size,
    };
}

static void find_shadows(struct chk_launch *launch) {
    const bool hides_pixels = launch->what.table->flags & KC_TABLE_HIDES_PIXELS;
    for (size_t i = 0; i < launch->object_count; i++) {
        struct kc_check_object *object = &launch->objects[i];
        unsigned char *shadow = object->start ? chk_memory_shadow(chk_extent_of(object)) : NULL;
        if (shadow && hides_pixels && chk_image_of(launch, i) && chk_may_write(launch, i))
            memset(shadow, 0, object->size);
        object->shadow = shadow ?: chk_memory_blank_shadow(object->size);
    }
}

struct chk_launch *chk_launch_begin(const struct dev_checked_launch *what) {
    const struct kc_check_table *table = what->table;
    struct chk_launch *launch = CHK_NEW(struct chk_launch, 1);
    *launch = (struct chk_launch){
        .what = *what,
        .sites = chk_table_list(table, KC_SITES),
        .places = chk_table_list(table, KC_PLACES),
        .variables = chk_table_list(table, KC_VARIABLES),
        .strings = chk_table_list(table, KC_STRINGS),
        .site_count = table->lists[KC_SITES].bytes / sizeof *launch->sites,
        .object_count = table->lists[KC_VARIABLES].bytes / sizeof *launch->variables,
        .start_ns = hk_now_ns(),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    launch->zeros = harmless_memory(launch);
    launch->objects = CHK_NEW(struct kc_check_object, launch->object_count);
    for (size_t i = 0; i < launch->object_count; i++)
        launch->objects[i] = describe_object(launch, i);
    chk_maps_check_launch(launch);
    if (chk_options.uninitialized)
        find_shadows(launch);
    if (chk_options.data_races)
        chk_races_open(launch);
    chk_faults_open(launch);
    if (chk_options.before_launch)
        launch->note = chk_options.before_launch(what);
    return launch;
}

static bool has_own_shadow(const struct chk_launch *launch, size_t object) {
    return chk_options.uninitialized && launch->variables[object].space == KC_IN_LOCAL;
}

static struct chk_worker *create_worker(struct chk_launch *launch) {
    size_t object_bytes = launch->object_count * sizeof *launch->objects;
    struct chk_worker *worker = hk_allocated(calloc(1, sizeof *worker + object_bytes));
    struct kc_check_state *state = &worker->state;
    worker->launch = launch;
    state->zeros = launch->zeros;
    state->sink = harmless_memory(launch);
    state->shadow_sink = harmless_memory(launch);
    state->block_runs = CHK_NEW(uint64_t, launch->what.table->block_count);
    memcpy(state->objects, launch->objects, object_bytes);
    for (size_t i = 0; i < launch->object_count; i++)
        if (has_own_shadow(launch, i))
            state->objects[i].shadow =
                (unsigned char *)hk_allocated(malloc(KC_ARENA_SLACK + state->objects[i].size + KC_ARENA_SLACK)) +
                KC_ARENA_SLACK;
    return worker;
}

static void destroy_worker(struct chk_worker *worker) {
    for (size_t i = 0; i < worker->launch->object_count; i++)
        if (has_own_shadow(worker->launch, i))
            free(worker->state.objects[i].shadow - KC_ARENA_SLACK);
    chk_races_destroy(worker);
    chk_copies_destroy(worker->copies);
    chk_pointers_destroy(worker->pointers);
    free(worker->state.sink);
    free(worker->state.shadow_sink);
    free(worker->state.block_runs);
    free(worker);
}

static struct chk_worker *borrow_worker(struct chk_launch *launch) {
    pthread_mutex_lock(&launch->lock);
    struct chk_worker *worker = launch->idle_workers;
    if (worker)
        launch->idle_workers = worker->next;
    pthread_mutex_unlock(&launch->lock);
    return worker ?: create_worker(launch);
}

static void return_worker(struct chk_worker *worker) {
    struct chk_launch *launch = worker->launch;
    pthread_mutex_lock(&launch->lock);
    worker->next = launch->idle_workers;
    launch->idle_workers = worker;
    pthread_mutex_unlock(&launch->lock);
}

void chk_group_box(const struct chk_worker *worker, uint64_t group, uint64_t size[3], uint64_t origin[3]) {
    const struct kc_launch *grid = worker->call->grid;
    for (int dim = 0; dim < 3; dim++) {
        uint64_t start = group % grid->group_count[dim] * grid->local_size[dim];
        group /= grid->group_count[dim];
        size[dim] = HK_MIN(grid->local_size[dim], grid->global_size[dim] - start);
        origin[dim] = grid->global_offset[dim] + start;
    }
}

struct chk_side chk_side_of(const struct chk_worker *worker, uint32_t site, uint64_t group, uint32_t item) {
    struct chk_side side = {site, .is_group = item == CHK_WHOLE_GROUP};
    uint64_t size[3];
    chk_group_box(worker, group, size, side.id);
    for (int dim = 0; dim < 3 && !side.is_group; dim++) {
        side.id[dim] += item % size[dim];
        item /= size[dim];
    }
    return side;
}

static void begin_group(struct chk_worker *worker, uint64_t group) {
    const struct chk_launch *launch = worker->launch;
    struct kc_check_state *state = &worker->state;
    worker->group = group;
    worker->group_diverged = worker->awaits_dissenter = false;
    memset(state->arrivals, 0, sizeof state->arrivals);
    memset(state->fences, 0, sizeof state->fences);
    for (size_t i = 0; chk_options.uninitialized && i < launch->object_count; i++)
        if (has_own_shadow(launch, i))
            memset(state->objects[i].shadow, launch->variables[i].origin, state->objects[i].size);
    if (chk_options.data_races)
        chk_races_begin_group(worker);
}

static bool needs_each_group(const struct chk_launch *launch) {
    return (launch->what.table->flags & KC_TABLE_MEETS) || chk_options.data_races || chk_options.quick ||
           (chk_options.uninitialized && dev_kernel_has(launch->what.kernel, KC_KERNEL_SEES_GROUP));
}

void chk_launch_run(struct chk_launch *launch, const struct dev_checked_call *call) {
    struct chk_worker *worker = borrow_worker(launch);
    struct kc_launch grid = *call->grid;
    grid.check_state = &worker->state;
    worker->call = call;
    uint64_t last = (grid.group_count[0] * grid.group_count[1] * grid.group_count[2]) - 1;
    uint64_t stride = needs_each_group(launch) ? 1 : call->end_group - call->first_group;
    for (uint64_t group = call->first_group; group < call->end_group; group += stride) {
        if (chk_options.quick && group && group != last)
            continue;
        begin_group(worker, group);
        call->entry(&grid, launch->what.args, call->arena, call->local_args, group, group + stride);
        if (worker->copies)
            chk_copies_end_group(worker);
    }
    return_worker(worker);
}

void chk_launch_end(struct chk_launch *launch) {
    if (launch->note)
        chk_options.after_launch(&launch->what, launch->note);
    chk_faults_close(launch);
    if (chk_options.instruction_counts)
        chk_print_counts(launch);
    for (struct chk_worker *worker = launch->idle_workers, *next; worker; worker = next) {
        next = worker->next;
        destroy_worker(worker);
    }
    chk_races_close(launch);
    chk_others_destroy(launch);
    free(launch->zeros);
    free(launch->objects);
    free(launch);
}
