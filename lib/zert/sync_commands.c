/* The commands that order others or tell the time: barriers, signals, waits, resets, timestamps and host functions. */
#include "zert/list.h"

#include <string.h>

static uint64_t trivial_cost([[maybe_unused]] const void *payload) {
    return ZERT_COST_TRIVIAL;
}

ze_result_t zert_CommandListAppendBarrier(ze_command_list_handle_t handle, HK_ZE_EVENTS) {
    ZERT_OBJECT(list, handle);
    return zert_list_append(list, NULL, signal, wait_count, waits);
}

ze_result_t zert_CommandListAppendMemoryRangesBarrier(ze_command_list_handle_t handle, uint32_t count,
                                                      const size_t *sizes, const void **ranges, HK_ZE_EVENTS) {
    if (count) {
        ZERT_REQUIRE(sizes);
        ZERT_REQUIRE(ranges);
    }
    return zert_CommandListAppendBarrier(handle, signal, wait_count, waits);
}

ze_result_t zert_CommandListAppendSignalEvent(ze_command_list_handle_t handle, ze_event_handle_t signal) {
    ZERT_OBJECT(event, signal);
    return zert_CommandListAppendBarrier(handle, signal, 0, NULL);
}

ze_result_t zert_CommandListAppendSignalEventWithParameters(ze_command_list_handle_t handle, const void *next,
                                                            ze_event_handle_t signal) {
    ZERT_REQUIRE_NO_EXTENSION(next);
    return zert_CommandListAppendSignalEvent(handle, signal);
}

ze_result_t zert_CommandListAppendWaitOnEvents(ze_command_list_handle_t handle, uint32_t count,
                                               ze_event_handle_t *events) {
    ZERT_REQUIRE(events);
    return zert_CommandListAppendBarrier(handle, NULL, count, events);
}

ze_result_t zert_CommandListAppendWaitOnEventsWithParameters(ze_command_list_handle_t handle, const void *next,
                                                             uint32_t count, ze_event_handle_t *events) {
    ZERT_REQUIRE_NO_EXTENSION(next);
    return zert_CommandListAppendWaitOnEvents(handle, count, events);
}

struct reset {
    struct zert_event *event;
};

static ze_result_t run_reset(const void *payload) {
    zert_event_reset(((const struct reset *)payload)->event);
    return ZE_RESULT_SUCCESS;
}

static bool keep_reset(void *payload, [[maybe_unused]] void *extra) {
    hk_object_ref(&((struct reset *)payload)->event->base);
    return true;
}

static void release_reset(void *payload) {
    hk_object_unref(&((struct reset *)payload)->event->base);
}

ze_result_t zert_CommandListAppendEventReset(ze_command_list_handle_t handle, ze_event_handle_t event_handle) {
    static const struct zert_work_ops ops = {"reset event", run_reset, trivial_cost, keep_reset, release_reset};
    ZERT_OBJECT(list, handle);
    ZERT_OBJECT(event, event_handle);
    ZERT_TRY(zert_event_check_ordinary(event));
    struct reset reset = {event};
    return zert_list_append(list, &ZERT_WORK(ops, reset, 0), NULL, 0, NULL);
}

static ze_result_t write_timestamp(const void *payload) {
    memcpy(*(void *const *)payload, &(uint64_t){zert_timestamp()}, sizeof(uint64_t));
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_CommandListAppendWriteGlobalTimestamp(ze_command_list_handle_t handle, uint64_t *to, HK_ZE_EVENTS) {
    static const struct zert_work_ops ops = {
        .name = "write timestamp", .run = write_timestamp, .cost_ns = trivial_cost};
    ZERT_OBJECT(list, handle);
    ZERT_TRY(zert_context_check_range(list->context, "dstptr", to, sizeof *to));
    void *place = to;
    return zert_list_append(list, &ZERT_WORK(ops, place, 0), signal, wait_count, waits);
}

struct query {
    uint32_t count;
    struct zert_event **events;
    const size_t *offsets; /* Or NULL. */
    char *to;
};

static size_t offset_of_result(const struct query *query, uint32_t index) {
    return query->offsets ? query->offsets[index] : index * sizeof(ze_kernel_timestamp_result_t);
}

static ze_result_t run_query(const void *payload) {
    const struct query *query = payload;
    for (uint32_t i = 0; i < query->count; i++) {
        const ze_kernel_timestamp_result_t result = zert_event_timestamp(query->events[i]);
        memcpy(query->to + offset_of_result(query, i), &result, sizeof result);
    }
    return ZE_RESULT_SUCCESS;
}

static uint64_t query_cost(const void *payload) {
    enum { NS_PER_EVENT = 20 };
    return ZERT_COST_TRIVIAL + ((uint64_t)((const struct query *)payload)->count * NS_PER_EVENT);
}

static bool keep_query(void *payload, void *extra) {
    struct query *query = payload;
    struct zert_event **events = extra;
    for (uint32_t i = 0; i < query->count; i++)
        hk_object_ref(&(events[i] = query->events[i])->base);
    query->events = events;
    if (query->offsets)
        query->offsets = memcpy((void *)(events + query->count), query->offsets, query->count * sizeof(size_t));
    return true;
}

static void release_query(void *payload) {
    const struct query *query = payload;
    for (uint32_t i = 0; i < query->count; i++)
        hk_object_unref(&query->events[i]->base);
}

ze_result_t zert_CommandListAppendQueryKernelTimestamps(ze_command_list_handle_t handle, uint32_t count,
                                                        ze_event_handle_t *events, void *to, const size_t *offsets,
                                                        HK_ZE_EVENTS) {
    static const struct zert_work_ops ops = {"query timestamps", run_query, query_cost, keep_query, release_query};
    ZERT_OBJECT(list, handle);
    ZERT_REQUIRE(events);
    struct query query = {count, (struct zert_event **)events, offsets, to};
    for (uint32_t i = 0; i < count; i++) {
        ZERT_OBJECT(event, events[i]);
        ZERT_TRY(zert_event_check_timed(event));
        const size_t end =
            HK_MIN(offset_of_result(&query, i), (size_t)PTRDIFF_MAX) + sizeof(ze_kernel_timestamp_result_t);
        ZERT_TRY(zert_context_check_range(list->context, "dstptr", to, end));
    }
    const size_t extra_size = count * (sizeof(struct zert_event *) + sizeof *offsets);
    return zert_list_append(list, &ZERT_WORK(ops, query, extra_size), signal, wait_count, waits);
}

struct host_call {
    void (*function)(void *);
    void *user_data;
};

static ze_result_t run_host_call(const void *payload) {
    const struct host_call *call = payload;
    call->function(call->user_data);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_CommandListAppendHostFunction(ze_command_list_handle_t handle, void (*function)(void *),
                                               void *user_data, const void *next, HK_ZE_EVENTS) {
    static const struct zert_work_ops ops = {.name = "host function", .run = run_host_call};
    ZERT_OBJECT(list, handle);
    ZERT_REQUIRE(function);
    ZERT_REQUIRE_NO_EXTENSION(next);
    struct host_call call = {function, user_data};
    return zert_list_append(list, &ZERT_WORK(ops, call, 0), signal, wait_count, waits);
}
