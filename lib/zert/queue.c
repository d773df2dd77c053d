/* Command queues and their fences. */
#include "zert/list.h"

struct zert_queue {
    struct hk_object base;
    struct zert_stream stream;
};

static void destroy(struct hk_object *object) {
    zert_stream_destroy(&((struct zert_queue *)object)->stream);
}

static struct hk_type zert_queue_type = {
    .name = "command queue", .size = sizeof(struct zert_queue), .destroy = destroy};

struct zert_fence {
    struct zert_event event;        /* The parent is its context. */
    const struct zert_queue *queue; /* Only to compare with. */
};

static struct hk_type zert_fence_type = {.name = "fence", .size = sizeof(struct zert_fence)};

ze_result_t zert_CommandQueueCreate(ze_context_handle_t handle, ze_device_handle_t device,
                                    const ze_command_queue_desc_t *desc, ze_command_queue_handle_t *out) {
    ZERT_OBJECT(context, handle);
    ZERT_TRY(zert_stream_check_desc(device, desc));
    ZERT_REQUIRE(out);
    struct zert_queue *queue = hk_object_create(&zert_queue_type, &context->base, HK_CALLER());
    if (!queue)
        return zert_no_memory();
    zert_stream_init(&queue->stream, context, desc);
    return ZERT_ANSWER(out, (ze_command_queue_handle_t)queue);
}

ze_result_t zert_CommandQueueDestroy(ze_command_queue_handle_t handle) {
    return zert_destroy(&zert_queue_type, handle);
}

ze_result_t zert_CommandQueueExecuteCommandLists(ze_command_queue_handle_t handle, uint32_t count,
                                                 ze_command_list_handle_t *lists, ze_fence_handle_t fence_handle) {
    ZERT_OBJECT(queue, handle);
    struct zert_command after = {};
    if (fence_handle) {
        ZERT_OBJECT(fence, fence_handle);
        if (fence->queue != queue)
            return zert_fail(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT, "fence %p is another queue's",
                             (void *)fence);
        after.signal = &fence->event;
    }
    return zert_lists_execute(&queue->stream, count, lists, &(struct zert_command){}, &after);
}

ze_result_t zert_CommandQueueSynchronize(ze_command_queue_handle_t handle, uint64_t timeout) {
    ZERT_OBJECT(queue, handle);
    return zert_stream_wait(&queue->stream, timeout);
}

ze_result_t zert_DeviceSynchronize(ze_device_handle_t device) {
    ZERT_TRY(zert_check_device(device));
    struct zert_step *last = zert_streams_follow(NULL);
    if (!last)
        return zert_no_memory();
    zert_step_wait(last, HK_FOREVER);
    hk_object_unref(&last->base);
    return zert_streams_status();
}

ze_result_t zert_CommandQueueGetOrdinal(ze_command_queue_handle_t handle, uint32_t *ordinal) {
    ZERT_OBJECT(queue, handle);
    return ZERT_ANSWER(ordinal, queue->stream.desc.ordinal);
}

ze_result_t zert_CommandQueueGetIndex(ze_command_queue_handle_t handle, uint32_t *index) {
    ZERT_OBJECT(queue, handle);
    return ZERT_ANSWER(index, queue->stream.desc.index);
}

ze_result_t zert_CommandQueueGetFlags(ze_command_queue_handle_t handle, uint32_t *flags) {
    ZERT_OBJECT(queue, handle);
    return ZERT_ANSWER(flags, queue->stream.desc.flags);
}

ze_result_t zert_CommandQueueGetMode(ze_command_queue_handle_t handle, ze_command_queue_mode_t *mode) {
    ZERT_OBJECT(queue, handle);
    return ZERT_ANSWER(mode, queue->stream.desc.mode);
}

ze_result_t zert_CommandQueueGetPriority(ze_command_queue_handle_t handle, ze_command_queue_priority_t *priority) {
    ZERT_OBJECT(queue, handle);
    return ZERT_ANSWER(priority, queue->stream.desc.priority);
}

ze_result_t zert_FenceCreate(ze_command_queue_handle_t handle, const ze_fence_desc_t *desc, ze_fence_handle_t *out) {
    ZERT_OBJECT(queue, handle);
    ZERT_REQUIRE(desc);
    ZERT_REQUIRE(out);
    ZERT_REQUIRE_AT_MOST(desc->flags, ZE_FENCE_FLAG_SIGNALED);
    struct zert_context *context = queue->stream.context;
    struct zert_fence *fence =
        (struct zert_fence *)zert_event_create(&zert_fence_type, &context->base, context, HK_CALLER());
    if (!fence)
        return zert_no_memory();
    fence->queue = queue;
    fence->event.counter_based = true;
    atomic_init(&fence->event.signaled, desc->flags & ZE_FENCE_FLAG_SIGNALED);
    return ZERT_ANSWER(out, (ze_fence_handle_t)fence);
}

ze_result_t zert_FenceDestroy(ze_fence_handle_t handle) {
    return zert_destroy(&zert_fence_type, handle);
}

ze_result_t zert_FenceHostSynchronize(ze_fence_handle_t handle, uint64_t timeout) {
    ZERT_OBJECT(fence, handle);
    return zert_event_wait(&fence->event, timeout);
}

ze_result_t zert_FenceQueryStatus(ze_fence_handle_t handle) {
    return zert_FenceHostSynchronize(handle, 0);
}

ze_result_t zert_FenceReset(ze_fence_handle_t handle) {
    ZERT_OBJECT(fence, handle);
    zert_event_reset(&fence->event);
    return ZE_RESULT_SUCCESS;
}
