/* Enqueueing kernels. */
#include "clrt/command.h"
#include "clrt/memory/memory.h"
#include "clrt/program/kernel.h"
#include "core/log.h"
#include "device/launch.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <stdlib.h>

#define CANNOT_RUN "kernel '%s' cannot run: %s"

static_assert((int)CLRT_EXTRA_ALIGNMENT % KC_ARENA_ALIGNMENT == 0, "a kept argument block must be aligned");

/* The arguments of a call that describe its range. */
struct request {
    cl_uint work_dim;
    const size_t *offset;
    const size_t *global_size;
    const size_t *local_size;
};

/* A call that has been checked. */
struct target {
    struct clrt_queue *queue;
    const struct clrt_kernel *kernel;
    struct dev_args values;
    struct dev_range range;
    bool empty;
};

/* A deferred launch keeps the executable rather than the kernel, so that the program may be rebuilt meanwhile. */
struct payload {
    struct dev_launch launch;
    const struct clrt_kernel_arg *args; /* Until it is kept. */
    struct hk_object **held;            /* Ends with NULL. */
};

static size_t held_offset(const struct dev_kernel *kernel) {
    return hk_align_up(dev_launch_block_bytes(kernel), sizeof(struct hk_object *));
}

static cl_int error_code(enum dev_status status) {
    return status == DEV_NO_MEMORY ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
}

/* The call has returned, and few applications ask an event what became of it, so a failure goes to stderr. */
static cl_int compile_launch(void *data) {
    struct payload *payload = data;
    char *reason = NULL;
    enum dev_status status = dev_launch_compile(&payload->launch, &reason);
    if (status)
        hk_log(CANNOT_RUN, payload->launch.kernel->name, reason ? reason : "no memory");
    free(reason);
    return status ? error_code(status) : CL_SUCCESS;
}

static cl_int run_launch(const void *data, const struct clrt_run *run) {
    const struct payload *payload = data;
    enum dev_status status = dev_launch_run(&payload->launch, run->alone ? NULL : &run->workers);
    if (!status)
        return CL_SUCCESS;
    /* Not to the context's callback, since the queue may be locked. */
    hk_debug(HK_DEBUG_API, "there is no memory to run kernel '%s' in", payload->launch.kernel->name);
    return error_code(status);
}

static void keep_launch(void *data, void *extra) {
    struct payload *payload = data;
    const struct dev_kernel *kernel = payload->launch.kernel;
    dev_program_ref(kernel->program);
    dev_launch_detach(&payload->launch, extra);
    struct hk_object **held = payload->held = (struct hk_object **)((char *)extra + held_offset(kernel));
    for (uint32_t i = 0; i < kernel->info->arg_count; i++)
        if (payload->args[i].mem)
            hk_object_ref(*held++ = &payload->args[i].mem->base);
    *held = NULL;
}

static void release_launch(void *data) {
    struct payload *payload = data;
    for (struct hk_object **held = payload->held; *held; held++)
        hk_object_unref(*held);
    dev_program_unref(payload->launch.kernel->program);
}

static uint64_t launch_cost(const void *data) {
    return dev_launch_cost_ns(&((const struct payload *)data)->launch);
}

static const char *launch_name(const void *data) {
    return ((const struct payload *)data)->launch.kernel->name;
}

static const struct clrt_command_ops launch_ops = {
    .prepare = compile_launch,
    .run = run_launch,
    .keep = keep_launch,
    .release = release_launch,
    .name = launch_name,
};

static cl_int find_target(cl_command_queue queue_handle, cl_kernel kernel_handle, struct target *target) {
    struct clrt_queue *queue = target->queue = clrt_queue_from_handle(queue_handle);
    if (!queue)
        return clrt_bad_handle(NULL, &clrt_queue_type, "command_queue", queue_handle);
    const struct clrt_kernel *kernel = target->kernel = clrt_kernel_from_handle(kernel_handle);
    if (!kernel)
        return clrt_bad_handle(queue->context, &clrt_kernel_type, "kernel", kernel_handle);
    if (kernel->context != queue->context)
        return clrt_fail(queue->context, CL_INVALID_CONTEXT, "kernel and command_queue are of different contexts");
    target->values = kernel->values;
    target->values.kernel = clrt_kernel_for_device(kernel, queue->device);
    if (!target->values.kernel)
        return clrt_fail(queue->context, CL_INVALID_PROGRAM_EXECUTABLE,
                         "kernel '%s' has not been built for the device of command_queue", clrt_kernel_name(kernel));
    return clrt_kernel_check_args(kernel);
}

static cl_int read_global_size(const struct request *request, struct target *target) {
    const struct clrt_context *context = target->queue->context;
    if (request->work_dim < 1 || request->work_dim > 3)
        return clrt_fail(context, CL_INVALID_WORK_DIMENSION, "work_dim is %u, not 1, 2 or 3", request->work_dim);
    struct dev_range *range = &target->range;
    *range = (struct dev_range){.work_dim = request->work_dim, .global_size = {1, 1, 1}};
    uint64_t items = 1;
    for (cl_uint dim = 0; dim < request->work_dim; dim++) {
        uint64_t size = range->global_size[dim] = request->global_size ? request->global_size[dim] : 0;
        range->global_offset[dim] = request->offset ? request->offset[dim] : 0;
        if (range->global_offset[dim] > SIZE_MAX - size)
            return clrt_fail(context, CL_INVALID_GLOBAL_OFFSET,
                             "global_work_offset[%u] plus global_work_size[%u] does not fit in a size_t", dim, dim);
        if (ckd_mul(&items, items, size))
            return clrt_fail(context, CL_INVALID_GLOBAL_WORK_SIZE, "global_work_size has 2^64 work-items or more");
    }
    target->empty = !items;
    return CL_SUCCESS;
}

static cl_int check_local_size(const struct target *target) {
    const struct clrt_context *context = target->queue->context;
    const struct dev_kernel *kernel = target->values.kernel;
    const uint32_t *required = kernel->info->required_local_size;
    uint64_t items = 1;
    for (int dim = 0; dim < 3; dim++) {
        uint64_t size = target->range.local_size[dim];
        if (size > KC_MAX_GROUP_ITEMS)
            return clrt_fail(context, CL_INVALID_WORK_ITEM_SIZE, "local_work_size[%d] is %" PRIu64 ", more than %d",
                             dim, size, KC_MAX_GROUP_ITEMS);
        if (!size)
            return clrt_fail(context, CL_INVALID_WORK_GROUP_SIZE, "local_work_size[%d] is 0", dim);
        if (required[0] && size != required[dim])
            return clrt_fail(context, CL_INVALID_WORK_GROUP_SIZE,
                             "local_work_size[%d] is %" PRIu64 ", but kernel '%s' requires %u", dim, size, kernel->name,
                             required[dim]);
        if (dev_kernel_has(kernel, KC_KERNEL_NEEDS_WHOLE_GROUPS) && size > 1 && target->range.global_size[dim] % size)
            return clrt_fail(context, CL_INVALID_WORK_GROUP_SIZE,
                             "local_work_size[%d] does not divide global_work_size[%d], as it must unless the program "
                             "is built with -cl-std=CL2.0 or later and without -cl-uniform-work-group-size",
                             dim, dim);
        items *= size;
    }
    if (items > KC_MAX_GROUP_ITEMS)
        return clrt_fail(context, CL_INVALID_WORK_GROUP_SIZE,
                         "local_work_size makes groups of %" PRIu64 " work-items, more than %d", items,
                         KC_MAX_GROUP_ITEMS);
    return CL_SUCCESS;
}

static cl_int read_local_size(const struct request *request, struct target *target) {
    struct dev_range *range = &target->range;
    if (request->local_size)
        for (cl_uint dim = 0; dim < 3; dim++)
            range->local_size[dim] = dim < request->work_dim ? request->local_size[dim] : 1;
    else if (target->values.kernel->info->required_local_size[0])
        dev_launch_choose_local_size(target->values.kernel, range->global_size, range->local_size);
    else
        return CL_SUCCESS;
    return check_local_size(target);
}

static cl_int describe_launch(const struct target *target, struct payload *payload, struct clrt_command *command) {
    const struct dev_kernel *kernel = target->values.kernel;
    payload->args = target->kernel->args;
    char *reason = NULL;
    enum dev_status status = dev_launch_describe(&payload->launch, &target->values, &target->range, &reason);
    /* A recording may run on several threads at once, and a thread-local call waits anyway. */
    if (!status &&
        (target->queue->recording || (clrt_queue_flags(target->queue) & CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL)))
        status = dev_launch_compile(&payload->launch, &reason);
    if (status) {
        cl_int code = error_code(status);
        clrt_report(target->queue->context, code, CANNOT_RUN, kernel->name, reason ? reason : "no memory");
        free(reason);
        return code;
    }
    command->ops = &launch_ops;
    command->payload = payload;
    command->payload_size = sizeof *payload;
    command->extra_size = held_offset(kernel) + ((kernel->info->arg_count + 1) * sizeof(struct hk_object *));
    command->cost_ns = launch_cost(payload);
    command->current_cost = launch_cost;
    return CL_SUCCESS;
}

static cl_int enqueue(cl_command_type type, cl_command_queue queue, cl_kernel kernel, const struct request *request,
                      cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    struct target target;
    cl_int status = find_target(queue, kernel, &target);
    if (status == CL_SUCCESS)
        status = read_global_size(request, &target);
    if (status != CL_SUCCESS)
        return status;

    /* An empty range only takes its place in the order. */
    struct payload payload;
    struct clrt_command command = {.type = type, .cost_ns = CLRT_COST_TRIVIAL};
    if (!target.empty && (status = read_local_size(request, &target)) == CL_SUCCESS)
        status = describe_launch(&target, &payload, &command);
    return status == CL_SUCCESS ? clrt_submit(target.queue, &command, wait_count, wait_list, event) : status;
}

cl_int CL_API_CALL clrt_EnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint work_dim,
                                             const size_t *global_work_offset, const size_t *global_work_size,
                                             const size_t *local_work_size, cl_uint wait_count,
                                             const cl_event *wait_list, cl_event *event) {
    const struct request request = {work_dim, global_work_offset, global_work_size, local_work_size};
    return enqueue(CL_COMMAND_NDRANGE_KERNEL, queue, kernel, &request, wait_count, wait_list, event);
}

cl_int CL_API_CALL clrt_EnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                                    const cl_event *wait_list, cl_event *event) {
    static const size_t one = 1;
    static const struct request request = {1, NULL, &one, &one};
    return enqueue(CL_COMMAND_TASK, queue, kernel, &request, wait_count, wait_list, event);
}

cl_int CL_API_CALL clrt_GetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queue, cl_kernel kernel, cl_uint work_dim,
                                                           const size_t *global_work_offset,
                                                           const size_t *global_work_size, size_t *suggested) {
    struct target target;
    cl_int status = find_target(queue, kernel, &target);
    if (status == CL_SUCCESS)
        status = read_global_size(&(struct request){work_dim, global_work_offset, global_work_size, NULL}, &target);
    if (status != CL_SUCCESS)
        return status;
    if (target.empty)
        return clrt_fail(target.queue->context, CL_INVALID_GLOBAL_WORK_SIZE, "global_work_size is NULL or holds a 0");
    if (!suggested)
        return clrt_fail(target.queue->context, CL_INVALID_VALUE, "suggested_local_work_size is NULL");
    dev_launch_choose_local_size(target.values.kernel, target.range.global_size, target.range.local_size);
    for (cl_uint dim = 0; dim < work_dim; dim++)
        suggested[dim] = target.range.local_size[dim];
    return CL_SUCCESS;
}
