/* The commands that launch kernels. */
#include "zert/list.h"
#include "zert/module.h"

#include <stdckdint.h>
#include <stdlib.h>

static ze_result_t find_kernel(const struct zert_list *list, ze_kernel_handle_t handle, struct zert_kernel **out) {
    ZERT_OBJECT(kernel, handle);
    if (list->ordinal != ZERT_COMPUTE_GROUP)
        return zert_fail(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE, "a list of queue group %u can only copy",
                         list->ordinal);
    for (uint32_t i = 0; kernel->unset_count; i++)
        if (!kernel->args[i].is_set)
            return zert_fail(ZE_RESULT_ERROR_INVALID_ARGUMENT, "argument %u of kernel '%s' has not been set", i,
                             kernel->values.kernel->name);
    *out = kernel;
    return ZE_RESULT_SUCCESS;
}

static bool is_empty(const ze_group_count_t *groups) {
    return !groups->groupCountX || !groups->groupCountY || !groups->groupCountZ;
}

/* The API has no count of dimensions, so those that follow the last one in use are left out. */
static ze_result_t prepare(const struct zert_kernel *kernel, const ze_group_count_t *groups,
                           struct dev_launch *launch) {
    const uint32_t counts[] = {groups->groupCountX, groups->groupCountY, groups->groupCountZ};
    struct dev_range range = {.work_dim = 1};
    uint64_t items = 1;
    for (int dim = 0; dim < 3; dim++) {
        range.local_size[dim] = kernel->group_size[dim];
        range.global_size[dim] = range.local_size[dim] * counts[dim];
        range.global_offset[dim] = kernel->global_offset[dim];
        if (range.global_size[dim] > 1 || range.global_offset[dim])
            range.work_dim = dim + 1;
        if (ckd_mul(&items, items, range.global_size[dim]))
            return zert_fail(ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION, "the launch has 2^64 work-items or more");
    }
    char *reason = NULL;
    const enum dev_status status = dev_launch_init(launch, &kernel->values, &range, &reason);
    if (!status)
        return ZE_RESULT_SUCCESS;
    const ze_result_t result = zert_device_failed(status, reason);
    free(reason);
    return result;
}

static ze_result_t run_prepared(const struct dev_launch *launch) {
    const enum dev_status status = dev_launch_run(launch, &(struct hk_workers){});
    return status ? zert_device_failed(status, "there is no memory to run a kernel in") : ZE_RESULT_SUCCESS;
}

struct direct {
    struct dev_launch launch;
    const struct zert_kernel_arg *args; /* Until it is kept. */
    struct hk_object **images;          /* Ends with NULL. */
};

static size_t images_offset(const struct dev_kernel *kernel) {
    return hk_align_up(dev_launch_block_bytes(kernel), sizeof(struct hk_object *));
}

static ze_result_t run_direct(const void *payload) {
    return run_prepared(&((const struct direct *)payload)->launch);
}

static uint64_t direct_cost(const void *payload) {
    return dev_launch_cost_ns(&((const struct direct *)payload)->launch);
}

static bool keep_direct(void *payload, void *extra) {
    struct direct *direct = payload;
    const struct dev_kernel *kernel = direct->launch.kernel;
    dev_program_ref(kernel->program);
    dev_launch_detach(&direct->launch, extra);
    struct hk_object **held = direct->images = (struct hk_object **)((char *)extra + images_offset(kernel));
    for (uint32_t i = 0; i < kernel->info->arg_count; i++)
        if (direct->args[i].image)
            hk_object_ref(*held++ = &direct->args[i].image->base);
    *held = NULL;
    return true;
}

static void release_direct(void *payload) {
    const struct direct *direct = payload;
    for (struct hk_object **held = direct->images; *held; held++)
        hk_object_unref(*held);
    dev_program_unref(direct->launch.kernel->program);
}

ze_result_t zert_CommandListAppendLaunchKernel(ze_command_list_handle_t handle, ze_kernel_handle_t kernel_handle,
                                               const ze_group_count_t *groups, HK_ZE_EVENTS) {
    static const struct zert_work_ops ops = {"launch", run_direct, direct_cost, keep_direct, release_direct};
    ZERT_OBJECT(list, handle);
    ZERT_REQUIRE(groups);
    struct zert_kernel *kernel;
    ZERT_TRY(find_kernel(list, kernel_handle, &kernel));
    if (is_empty(groups))
        return zert_list_append(list, NULL, signal, wait_count, waits);
    struct direct direct;
    direct.args = kernel->args;
    ZERT_TRY(prepare(kernel, groups, &direct.launch));
    const struct dev_kernel *code = kernel->values.kernel;
    const size_t extra_size = images_offset(code) + ((code->info->arg_count + 1) * sizeof(struct hk_object *));
    struct zert_work work = ZERT_WORK(ops, direct, extra_size);
    work.name = code->name;
    return zert_list_append(list, &work, signal, wait_count, waits);
}

/* The groups of a kernel that polls memory are claimed one at a time, so each worker can hold one. */
ze_result_t zert_KernelSuggestMaxCooperativeGroupCount(ze_kernel_handle_t handle, uint32_t *count) {
    ZERT_OBJECT(kernel, handle);
    return ZERT_ANSWER(count, hk_pool_size());
}

ze_result_t zert_CommandListAppendLaunchCooperativeKernel(ze_command_list_handle_t handle, ze_kernel_handle_t kernel,
                                                          const ze_group_count_t *groups, HK_ZE_EVENTS) {
    ZERT_REQUIRE(groups);
    if ((unsigned __int128)groups->groupCountX * groups->groupCountY * groups->groupCountZ > hk_pool_size())
        return zert_fail(ZE_RESULT_ERROR_INVALID_ARGUMENT, "a cooperative launch can have at most %u groups",
                         hk_pool_size());
    return zert_CommandListAppendLaunchKernel(handle, kernel, groups, signal, wait_count, waits);
}

ze_result_t zert_CommandListAppendLaunchKernelWithParameters(ze_command_list_handle_t handle, ze_kernel_handle_t kernel,
                                                             const ze_group_count_t *groups, const void *next,
                                                             HK_ZE_EVENTS) {
    ZERT_REQUIRE_NO_EXTENSION(hk_ze_has_other_next(next, HK_ZE_STRUCTURE_COOPERATIVE));
    const struct hk_ze_cooperative_desc *desc = next;
    if (desc && desc->cooperative)
        return zert_CommandListAppendLaunchCooperativeKernel(handle, kernel, groups, signal, wait_count, waits);
    return zert_CommandListAppendLaunchKernel(handle, kernel, groups, signal, wait_count, waits);
}

ze_result_t zert_CommandListAppendLaunchKernelWithArguments(ze_command_list_handle_t handle,
                                                            ze_kernel_handle_t kernel_handle, ze_group_count_t groups,
                                                            struct hk_ze_group_size size, void **arguments,
                                                            const void *next, HK_ZE_EVENTS) {
    ZERT_OBJECT(kernel, kernel_handle);
    ZERT_TRY(zert_KernelSetGroupSize(kernel_handle, size.x, size.y, size.z));
    ZERT_TRY(zert_kernel_set_arguments(kernel, arguments));
    return zert_CommandListAppendLaunchKernelWithParameters(handle, kernel_handle, &groups, next, signal, wait_count,
                                                            waits);
}

/* Launches whose sizes are read when they run. */
struct indirect {
    uint32_t capacity;
    struct zert_kernel **kernels; /* Clones, once it is kept. */
    const uint32_t *count;        /* NULL: all of them. */
    const ze_group_count_t *groups;
};

static ze_result_t run_indirect(const void *payload) {
    const struct indirect *indirect = payload;
    const uint32_t count = indirect->count ? *indirect->count : indirect->capacity;
    if (count > indirect->capacity)
        return zert_fail(ZE_RESULT_ERROR_INVALID_SIZE, "the count buffer holds %u, but there are %u kernels", count,
                         indirect->capacity);
    for (uint32_t i = 0; i < count; i++) {
        const ze_group_count_t groups = indirect->groups[i];
        if (is_empty(&groups))
            continue;
        struct dev_launch launch;
        ZERT_TRY(prepare(indirect->kernels[i], &groups, &launch));
        ZERT_TRY(run_prepared(&launch));
    }
    return ZE_RESULT_SUCCESS;
}

static bool keep_indirect(void *payload, void *extra) {
    struct indirect *indirect = payload;
    struct zert_kernel **clones = (struct zert_kernel **)extra;
    bool whole = true;
    for (uint32_t i = 0; i < indirect->capacity; i++)
        whole &= (clones[i] = zert_kernel_clone(indirect->kernels[i])) != NULL;
    indirect->kernels = clones;
    return whole;
}

static void release_indirect(void *payload) {
    const struct indirect *indirect = payload;
    for (uint32_t i = 0; i < indirect->capacity; i++)
        hk_object_unref((struct hk_object *)indirect->kernels[i]);
}

static ze_result_t append_indirect(ze_command_list_handle_t handle, struct indirect indirect, HK_ZE_EVENTS) {
    static const struct zert_work_ops ops = {
        .name = "indirect launch", .run = run_indirect, .keep = keep_indirect, .release = release_indirect};
    ZERT_OBJECT(list, handle);
    ZERT_TRY(zert_context_check_range(list->context, "pLaunchArgumentsBuffer", indirect.groups,
                                      indirect.capacity * sizeof *indirect.groups));
    if (indirect.count)
        ZERT_TRY(zert_context_check_range(list->context, "pCountBuffer", indirect.count, sizeof *indirect.count));
    for (uint32_t i = 0; i < indirect.capacity; i++)
        ZERT_TRY(find_kernel(list, (ze_kernel_handle_t)indirect.kernels[i], &(struct zert_kernel *){}));
    const size_t extra_size = indirect.capacity * sizeof(struct zert_kernel *);
    return zert_list_append(list, &ZERT_WORK(ops, indirect, extra_size), signal, wait_count, waits);
}

ze_result_t zert_CommandListAppendLaunchKernelIndirect(ze_command_list_handle_t handle, ze_kernel_handle_t kernel,
                                                       const ze_group_count_t *groups, HK_ZE_EVENTS) {
    const struct indirect indirect = {1, &(struct zert_kernel *){(struct zert_kernel *)kernel}, NULL, groups};
    return append_indirect(handle, indirect, signal, wait_count, waits);
}

ze_result_t zert_CommandListAppendLaunchMultipleKernelsIndirect(ze_command_list_handle_t handle, uint32_t capacity,
                                                                ze_kernel_handle_t *kernels, const uint32_t *count,
                                                                const ze_group_count_t *groups, HK_ZE_EVENTS) {
    ZERT_REQUIRE(kernels);
    ZERT_REQUIRE(count);
    const struct indirect indirect = {capacity, (struct zert_kernel **)kernels, count, groups};
    return append_indirect(handle, indirect, signal, wait_count, waits);
}
