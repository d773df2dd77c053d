/* The calls that append commands, submit lists, or change what a list holds. */
#include "zevalidate/kernel.h"
#include "zevalidate/lifetime.h"
#include "zevalidate/list.h"
#include "zevalidate/memory.h"
#include "zevalidate/settings.h"

/* The handles that a call names. */
struct request {
    ze_event_handle_t signal, reset;
    ze_fence_handle_t fence;
    uint32_t wait_count, kernel_count, list_count, queried_count, named_count;
    const ze_event_handle_t *waits, *queried;
    const ze_kernel_handle_t *kernels;
    const ze_command_list_handle_t *lists;
    const void *pointers[2];
    const void *const *named; /* Memory that only the call needs, and not the command. */
    ze_image_handle_t images[2];
    ze_context_handle_t context;
    bool only_orders; /* It does no work of its own. */
    bool is_exposed;  /* As in struct zev_command. */
    bool replaces_arguments;
};

struct append {
    struct zev_command command;
    struct zev_queue *queue; /* NULL if the model has nothing to do. */
    struct zev_submission submission;
};

static void find_uses(struct zev_call *call, const struct request *request) {
    for (size_t i = 0; i < HK_COUNT(request->pointers); i++) {
        if (request->pointers[i] && zev_settings.lifetimes)
            zev_call_find_memory(call, request->pointers[i]);
        if (request->images[i])
            zev_call_find(call, ZEV_IMAGE, request->images[i]);
    }
    for (uint32_t i = 0; request->kernels && i < request->kernel_count; i++) {
        struct zev_kernel *kernel = zev_call_find(call, ZEV_KERNEL, request->kernels[i]);
        if (kernel && request->replaces_arguments)
            zev_kernel_forget_arguments(kernel);
        else if (kernel)
            zev_kernel_hold_arguments(kernel, call);
    }
    for (uint32_t i = 0; request->queried && i < request->queried_count; i++)
        zev_call_find(call, ZEV_EVENT, request->queried[i]);
}

static void find_target(struct zev_call *call, const struct request *request, struct zev_command *command) {
    const void *handle = request->signal ? request->signal : request->reset;
    if (request->fence)
        command->target = zev_call_find(call, ZEV_FENCE, request->fence);
    else if (handle)
        command->target = zev_call_find(call, ZEV_EVENT, handle);
    if (command->target)
        command->effect = request->reset ? ZEV_RESETS : ZEV_SIGNALS;
    command->is_exposed = request->is_exposed || (handle && !command->target);
}

/* The call comes to hold the command's objects first, then its target and then the lists, so that each lie in a row. */
static void append_begin(struct append *append, struct zev_call *call, enum zev_type type, const void *handle,
                         const struct request *request) {
    append->queue = NULL;
    if (!zev_settings.model && !zev_settings.lifetimes)
        return;
    struct zev_command *command = &append->command;
    *command = (struct zev_command){call->hook, call->site, .thread = call->thread};
    for (uint32_t i = 0; request->waits && i < request->wait_count; i++)
        zev_call_find(call, ZEV_EVENT, request->waits[i]);
    command->wait_count = call->held_count;
    find_uses(call, request);
    command->use_count = call->held_count - command->wait_count;
    command->is_busy = !request->only_orders || command->wait_count;
    find_target(call, request, command);

    const uint32_t first_list = call->held_count;
    for (uint32_t i = 0; request->lists && i < request->list_count; i++)
        zev_call_find(call, ZEV_LIST, request->lists[i]);
    const uint32_t list_count = call->held_count - first_list;

    for (uint32_t i = 0; request->named && zev_settings.lifetimes && i < request->named_count; i++)
        zev_call_find_memory(call, request->named[i]);
    if (request->context)
        zev_call_find(call, ZEV_CONTEXT, request->context);
    struct zev_queue *queue = zev_call_find(call, type, handle);
    if (!queue || call->refused || !zev_settings.model)
        return;
    append->queue = queue;
    if (queue->stream) {
        const struct zev_object *context = zev_parent(&queue->object);
        if (context && context->dead)
            zev_report_use_after_destroy(call, context, NULL);
        append->submission = (struct zev_submission){
            call, queue, command, call->held, (struct zev_list **)call->held + first_list, .list_count = list_count};
        zev_submission_begin(&append->submission);
    }
}

static ze_result_t append_end(struct append *append, struct zev_call *call, ze_result_t result) {
    if (append->queue && append->queue->stream)
        return zev_submission_end(&append->submission, result);
    if (append->queue && result == ZE_RESULT_SUCCESS) {
        const struct zev_command *command = &append->command;
        zev_list_record((struct zev_list *)append->queue, command, call->held);
        call->handed_on = command->wait_count + command->use_count + (command->target != NULL);
    }
    return result;
}

#define UNPACK(...) __VA_ARGS__

/* The body of a hook whose first parameter is `list`. The rest of the macro's arguments fill a struct request. */
#define APPEND_BODY(function, arguments, ...)                                           \
    ZEV_CALL(function, ZEV_APPENDS);                                                    \
    struct append append;                                                               \
    append_begin(&append, &call, ZEV_LIST, list, &(const struct request){__VA_ARGS__}); \
    return append_end(&append, &call, ZEV_FORWARD(list, UNPACK arguments))

#define WITH_EVENTS .signal = signal, .wait_count = wait_count, .waits = waits

/* Whole hooks for calls that end with a signal and waits. `parameters` and `arguments` are what lies between. */
#define APPEND(member, parameters, arguments, ...)                                                                   \
    ZEV_HOOK(CommandList, member, ze_command_list_handle_t list, UNPACK parameters, HK_ZE_EVENTS) {                  \
        APPEND_BODY(zeCommandList##member, (UNPACK arguments, signal, wait_count, waits), WITH_EVENTS, __VA_ARGS__); \
    }
#define LATER_APPEND(member, parameters, arguments, ...)                                                             \
    ZEV_LATER_HOOK(zeCommandList##member, ze_command_list_handle_t list, UNPACK parameters, HK_ZE_EVENTS) {          \
        APPEND_BODY(zeCommandList##member, (UNPACK arguments, signal, wait_count, waits), WITH_EVENTS, __VA_ARGS__); \
    }

#define LAUNCHES(kernel) .kernels = &(kernel), .kernel_count = 1
#define FILLS(to, pattern) .pointers = {to}, .named = &(pattern), .named_count = 1

/* clang-format off */
APPEND(AppendWriteGlobalTimestamp, (uint64_t *to), (to), .pointers = {to})
APPEND(AppendMemoryRangesBarrier, (uint32_t count, const size_t *sizes, const void **ranges), (count, sizes, ranges),
       .named = ranges, .named_count = count, .only_orders = true)
APPEND(AppendMemoryCopy, (void *to, const void *from, size_t size), (to, from, size), .pointers = {to, from})
APPEND(AppendMemoryFill, (void *to, const void *pattern, size_t pattern_size, size_t size),
       (to, pattern, pattern_size, size), FILLS(to, pattern))
APPEND(AppendMemoryCopyRegion,
       (void *to, const ze_copy_region_t *to_region, uint32_t to_row, uint32_t to_slice,
        const void *from, const ze_copy_region_t *from_region, uint32_t from_row, uint32_t from_slice),
       (to, to_region, to_row, to_slice, from, from_region, from_row, from_slice), .pointers = {to, from})
APPEND(AppendMemoryCopyFromContext, (void *to, ze_context_handle_t context, const void *from, size_t size),
       (to, context, from, size), .pointers = {to, from}, .context = context)
APPEND(AppendImageCopy, (ze_image_handle_t to, ze_image_handle_t from), (to, from), .images = {to, from})
APPEND(AppendImageCopyRegion,
       (ze_image_handle_t to, ze_image_handle_t from, const ze_image_region_t *to_region,
        const ze_image_region_t *from_region),
       (to, from, to_region, from_region), .images = {to, from})
APPEND(AppendImageCopyToMemory, (void *to, ze_image_handle_t from, const ze_image_region_t *region),
       (to, from, region), .pointers = {to}, .images = {from})
APPEND(AppendImageCopyFromMemory, (ze_image_handle_t to, const void *from, const ze_image_region_t *region),
       (to, from, region), .pointers = {from}, .images = {to})
APPEND(AppendImageCopyToMemoryExt,
       (void *to, ze_image_handle_t from, const ze_image_region_t *region, uint32_t row, uint32_t slice),
       (to, from, region, row, slice), .pointers = {to}, .images = {from})
APPEND(AppendImageCopyFromMemoryExt,
       (ze_image_handle_t to, const void *from, const ze_image_region_t *region, uint32_t row, uint32_t slice),
       (to, from, region, row, slice), .pointers = {from}, .images = {to})
APPEND(AppendQueryKernelTimestamps, (uint32_t count, ze_event_handle_t *events, void *to, const size_t *offsets),
       (count, events, to, offsets), .pointers = {to}, .queried = events, .queried_count = count)
APPEND(AppendLaunchKernel, (ze_kernel_handle_t kernel, const ze_group_count_t *groups), (kernel, groups),
       LAUNCHES(kernel))
APPEND(AppendLaunchCooperativeKernel, (ze_kernel_handle_t kernel, const ze_group_count_t *groups), (kernel, groups),
       LAUNCHES(kernel))
APPEND(AppendLaunchKernelIndirect, (ze_kernel_handle_t kernel, const ze_group_count_t *groups), (kernel, groups),
       LAUNCHES(kernel), .pointers = {groups})
APPEND(AppendLaunchMultipleKernelsIndirect,
       (uint32_t count, ze_kernel_handle_t *kernels, const uint32_t *launched, const ze_group_count_t *groups),
       (count, kernels, launched, groups), .kernels = kernels, .kernel_count = count, .pointers = {launched, groups})

LATER_APPEND(AppendLaunchKernelWithParameters,
             (ze_kernel_handle_t kernel, const ze_group_count_t *groups, const void *more), (kernel, groups, more),
             LAUNCHES(kernel))
LATER_APPEND(AppendLaunchKernelWithArguments,
             (ze_kernel_handle_t kernel, ze_group_count_t groups, struct hk_ze_group_size size, void **values,
              const void *more),
             (kernel, groups, size, values, more), LAUNCHES(kernel), .replaces_arguments = true)
LATER_APPEND(AppendMemoryCopyWithParameters, (void *to, const void *from, size_t size, const void *more),
             (to, from, size, more), .pointers = {to, from})
LATER_APPEND(AppendMemoryFillWithParameters,
             (void *to, const void *pattern, size_t pattern_size, size_t size, const void *more),
             (to, pattern, pattern_size, size, more), FILLS(to, pattern))
LATER_APPEND(AppendSignalExternalSemaphoreExt, (uint32_t count, void *semaphores, void *values),
             (count, semaphores, values), .is_exposed = true)
LATER_APPEND(AppendWaitExternalSemaphoreExt, (uint32_t count, void *semaphores, void *values),
             (count, semaphores, values))
LATER_APPEND(AppendHostFunction, (void (*function)(void *), void *data, const void *more), (function, data, more),
             .is_exposed = true)
LATER_APPEND(AppendGraphExt, (void *graph, const void *more), (graph, more))
LATER_APPEND(ImmediateAppendCommandListsExp, (uint32_t count, ze_command_list_handle_t *lists), (count, lists),
             .lists = lists, .list_count = count)
LATER_APPEND(ImmediateAppendCommandListsWithParameters,
             (uint32_t count, ze_command_list_handle_t *lists, const void *more), (count, lists, more),
             .lists = lists, .list_count = count)
/* clang-format on */

ZEV_HOOK(CommandList, AppendBarrier, ze_command_list_handle_t list, HK_ZE_EVENTS) {
    APPEND_BODY(zeCommandListAppendBarrier, (signal, wait_count, waits), WITH_EVENTS, .only_orders = true);
}

ZEV_HOOK(CommandList, AppendSignalEvent, ze_command_list_handle_t list, ze_event_handle_t event) {
    APPEND_BODY(zeCommandListAppendSignalEvent, (event), .signal = event, .only_orders = true);
}

ZEV_LATER_HOOK(zeCommandListAppendSignalEventWithParameters, ze_command_list_handle_t list, const void *more,
               ze_event_handle_t event) {
    APPEND_BODY(zeCommandListAppendSignalEventWithParameters, (more, event), .signal = event, .only_orders = true);
}

ZEV_HOOK(CommandList, AppendEventReset, ze_command_list_handle_t list, ze_event_handle_t event) {
    APPEND_BODY(zeCommandListAppendEventReset, (event), .reset = event, .only_orders = true);
}

ZEV_HOOK(CommandList, AppendWaitOnEvents, ze_command_list_handle_t list, uint32_t count, ze_event_handle_t *events) {
    APPEND_BODY(zeCommandListAppendWaitOnEvents, (count, events), .waits = events, .wait_count = count);
}

ZEV_LATER_HOOK(zeCommandListAppendWaitOnEventsWithParameters, ze_command_list_handle_t list, const void *more,
               uint32_t count, ze_event_handle_t *events) {
    APPEND_BODY(zeCommandListAppendWaitOnEventsWithParameters, (more, count, events), .waits = events,
                .wait_count = count);
}

/* These two are hints with no event, so nobody waits for them. */
ZEV_HOOK(CommandList, AppendMemoryPrefetch, ze_command_list_handle_t list, const void *pointer, size_t size) {
    ZEV_CALL(zeCommandListAppendMemoryPrefetch, ZEV_APPENDS);
    zev_call_find(&call, ZEV_LIST, list);
    zev_call_find_memory(&call, pointer);
    return ZEV_FORWARD(list, pointer, size);
}

ZEV_HOOK(CommandList, AppendMemAdvise, ze_command_list_handle_t list, ze_device_handle_t device, const void *pointer,
         size_t size, ze_memory_advice_t advice) {
    ZEV_CALL(zeCommandListAppendMemAdvise, ZEV_APPENDS);
    zev_call_find(&call, ZEV_LIST, list);
    zev_call_find_memory(&call, pointer);
    return ZEV_FORWARD(list, device, pointer, size, advice);
}

ZEV_HOOK(CommandQueue, ExecuteCommandLists, ze_command_queue_handle_t queue, uint32_t count,
         ze_command_list_handle_t *lists, ze_fence_handle_t fence) {
    ZEV_CALL(zeCommandQueueExecuteCommandLists, ZEV_PLAIN);
    struct append append;
    append_begin(&append, &call, ZEV_QUEUE, queue,
                 &(const struct request){.lists = lists, .list_count = count, .fence = fence, .only_orders = true});
    return append_end(&append, &call, ZEV_FORWARD(queue, count, lists, fence));
}

ZEV_HOOK(CommandList, Reset, ze_command_list_handle_t handle) {
    ZEV_CALL(zeCommandListReset, ZEV_PLAIN);
    struct zev_list *list = zev_call_find(&call, ZEV_LIST, handle);
    if (list && !list->queue.stream)
        zev_check_idle(&call, &list->queue.object);
    const ze_result_t result = ZEV_FORWARD(handle);
    if (list && result == ZE_RESULT_SUCCESS && list->queue.stream) {
        zev_model_lock();
        zev_stream_retire(list->queue.stream, UINT64_MAX); /* A driver may wait for an immediate list here. */
        zev_model_unlock();
    } else if (list && result == ZE_RESULT_SUCCESS) {
        zev_list_clear(list, false);
    }
    return result;
}

/* The layer does not know which command changes, so it stops judging the list's events and the new ones. */
static void mutate(struct zev_call *call, ze_command_list_handle_t handle, uint32_t count,
                   const ze_event_handle_t *events) {
    struct zev_list *list = zev_call_find(call, ZEV_LIST, handle);
    if (list)
        list->is_mutated = true;
    for (uint32_t i = 0; events && i < count; i++) {
        struct zev_event *event = zev_call_find(call, ZEV_EVENT, events[i]);
        if (event) {
            zev_model_lock();
            zev_event_expose(event);
            zev_model_unlock();
        }
    }
}

#define MUTATOR(member, parameters, arguments, count, events)                                 \
    ZEV_LATER_HOOK(zeCommandList##member, ze_command_list_handle_t list, UNPACK parameters) { \
        ZEV_CALL(zeCommandList##member, ZEV_PLAIN);                                           \
        mutate(&call, list, count, events);                                                   \
        return ZEV_FORWARD(list, UNPACK arguments);                                           \
    }

/* API 1.20 has the experimental calls again, as an extension. */
/* clang-format off */
#define MUTATORS(suffix)                                                                                             \
    MUTATOR(UpdateMutableCommands##suffix, (const void *desc), (desc), 0, NULL)                                      \
    MUTATOR(UpdateMutableCommandKernels##suffix, (uint32_t count, uint64_t *ids, ze_kernel_handle_t *kernels),       \
            (count, ids, kernels), 0, NULL)                                                                          \
    MUTATOR(UpdateMutableCommandSignalEvent##suffix, (uint64_t id, ze_event_handle_t event), (id, event), 1, &event) \
    MUTATOR(UpdateMutableCommandWaitEvents##suffix, (uint64_t id, uint32_t count, ze_event_handle_t *events),        \
            (id, count, events), count, events)
MUTATORS(Exp)
MUTATORS(Ext)
/* clang-format on */

/* From here on an append to any immediate list may be a recording. */
static ze_result_t begin_capture(const struct zev_call *call, ze_result_t result) {
    struct hk_finding *note;
    if (result == ZE_RESULT_SUCCESS && atomic_exchange(&zev_settings.model, false) &&
        zev_note_begin(&note, call->site)) {
        hk_finding_line(note, call->site, "submitted work is no longer checked, because graph capture began");
        hk_finding_end(note);
    }
    return result;
}

ZEV_LATER_HOOK(zeCommandListBeginGraphCaptureExt, ze_command_list_handle_t list, const void *more) {
    ZEV_CALL(zeCommandListBeginGraphCaptureExt, ZEV_PLAIN);
    zev_call_find(&call, ZEV_LIST, list);
    return begin_capture(&call, ZEV_FORWARD(list, more));
}

ZEV_LATER_HOOK(zeCommandListBeginCaptureIntoGraphExt, ze_command_list_handle_t list, void *graph, const void *more) {
    ZEV_CALL(zeCommandListBeginCaptureIntoGraphExt, ZEV_PLAIN);
    zev_call_find(&call, ZEV_LIST, list);
    return begin_capture(&call, ZEV_FORWARD(list, graph, more));
}
