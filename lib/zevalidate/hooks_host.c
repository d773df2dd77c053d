/* The calls with which the host signals, resets, waits and polls. */
#include "zevalidate/potential.h"
#include "zevalidate/settings.h"

/* The body of a hook. `target` is a designated initialiser of struct zev_host_wait, in which `call` may be used. */
#define WAIT(function, target, timeout, ...)                       \
    ZEV_CALL(function, ZEV_PLAIN);                                 \
    struct zev_host_wait wait = {target, .timeout_ns = (timeout)}; \
    zev_host_wait_begin(&wait, &call);                             \
    return zev_host_wait_end(&wait, ZEV_FORWARD(__VA_ARGS__))

#define FOR_EVENT(handle) .event = zev_call_find(&call, ZEV_EVENT, handle)
#define FOR_FENCE(handle) .event = zev_call_find(&call, ZEV_FENCE, handle)

static struct zev_stream *stream_of(const struct zev_queue *queue) {
    return queue ? queue->stream : NULL;
}

ZEV_HOOK(Event, HostSynchronize, ze_event_handle_t event, uint64_t timeout) {
    WAIT(zeEventHostSynchronize, FOR_EVENT(event), timeout, event, timeout);
}

ZEV_HOOK(Event, QueryStatus, ze_event_handle_t event) {
    WAIT(zeEventQueryStatus, FOR_EVENT(event), 0, event);
}

ZEV_HOOK(Fence, HostSynchronize, ze_fence_handle_t fence, uint64_t timeout) {
    WAIT(zeFenceHostSynchronize, FOR_FENCE(fence), timeout, fence, timeout);
}

ZEV_HOOK(Fence, QueryStatus, ze_fence_handle_t fence) {
    WAIT(zeFenceQueryStatus, FOR_FENCE(fence), 0, fence);
}

ZEV_HOOK(CommandQueue, Synchronize, ze_command_queue_handle_t queue, uint64_t timeout) {
    WAIT(zeCommandQueueSynchronize, .stream = stream_of(zev_call_find(&call, ZEV_QUEUE, queue)), timeout, queue,
         timeout);
}

ZEV_LATER_HOOK(zeCommandListHostSynchronize, ze_command_list_handle_t list, uint64_t timeout) {
    WAIT(zeCommandListHostSynchronize, .stream = stream_of(zev_call_find(&call, ZEV_LIST, list)), timeout, list,
         timeout);
}

ZEV_LATER_HOOK(zeDeviceSynchronize, ze_device_handle_t device) {
    WAIT(zeDeviceSynchronize, .device = device, UINT64_MAX, device);
}

/* A timestamp is there once the event is signaled, so asking for one is a poll. */
ZEV_HOOK(Event, QueryKernelTimestamp, ze_event_handle_t event, ze_kernel_timestamp_result_t *timestamp) {
    WAIT(zeEventQueryKernelTimestamp, FOR_EVENT(event), 0, event, timestamp);
}

/* Asking only how many there are says nothing of the event. */
ZEV_LATER_HOOK(zeEventQueryKernelTimestampsExt, ze_event_handle_t handle, ze_device_handle_t device, uint32_t *count,
               struct hk_ze_timestamp_results *results) {
    ZEV_CALL(zeEventQueryKernelTimestampsExt, ZEV_PLAIN);
    struct zev_event *event = zev_call_find(&call, ZEV_EVENT, handle);
    struct zev_host_wait wait = {.event = results && count && *count ? event : NULL};
    zev_host_wait_begin(&wait, &call);
    return zev_host_wait_end(&wait, ZEV_FORWARD(handle, device, count, results));
}

/* Before the driver, which may run the waiters and let another thread see that. */
ZEV_HOOK(Event, HostSignal, ze_event_handle_t handle) {
    ZEV_CALL(zeEventHostSignal, ZEV_PLAIN);
    struct zev_event *event = zev_call_find(&call, ZEV_EVENT, handle);
    if (event && !event->counter_based && zev_settings.model) {
        zev_model_lock();
        zev_event_signal(event, &(struct zev_stamp){.origin = zev_origin_of(&call)});
        zev_model_unlock();
    }
    return ZEV_FORWARD(handle);
}

/* The model's lock is held through the driver's part, so that no thread can find the two at odds. */
static ze_result_t end_reset(const struct zev_call *call, struct zev_event *event, ze_result_t result) {
    if (event && result == ZE_RESULT_SUCCESS && zev_settings.model) {
        zev_event_reset(event, &(struct zev_stamp){.origin = zev_origin_of(call)});
        zev_sketch_end_period(event);
    }
    zev_model_unlock();
    return result;
}

ZEV_HOOK(Event, HostReset, ze_event_handle_t handle) {
    ZEV_CALL(zeEventHostReset, ZEV_PLAIN);
    struct zev_event *event = zev_call_find(&call, ZEV_EVENT, handle);
    zev_model_lock();
    return end_reset(&call, event, ZEV_FORWARD(handle));
}

ZEV_HOOK(Fence, Reset, ze_fence_handle_t handle) {
    ZEV_CALL(zeFenceReset, ZEV_PLAIN);
    struct zev_event *fence = zev_call_find(&call, ZEV_FENCE, handle);
    zev_model_lock();
    return end_reset(&call, fence, ZEV_FORWARD(handle));
}
