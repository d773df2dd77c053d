/* Event pools, and the host's calls on events. */
#include "zert/event.h"

enum {
    POOL_FLAGS = 0xf,
    TIMED_POOL_FLAGS = ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP | HK_ZE_POOL_FLAG_MAPPED_TIMESTAMP,
    SCOPE_FLAGS = 0x7, /* All memory is coherent, so they change nothing. */
    COUNTER_BASED_FLAGS = 0xff,
    IMMEDIACY_FLAGS = HK_ZE_COUNTER_BASED_IMMEDIATE | HK_ZE_COUNTER_BASED_NON_IMMEDIATE,
};

/* An event takes no room in its pool, which only says what kind it is. */
struct zert_pool {
    struct hk_object base; /* The parent is its context. */
    ze_event_pool_flags_t flags;
    uint32_t counter_based_flags;
    uint32_t count;
};

static struct hk_type zert_pool_type = {.name = "event pool", .size = sizeof(struct zert_pool)};

static uint32_t immediate_by_default(uint32_t flags) {
    return flags & IMMEDIACY_FLAGS ? flags : flags | HK_ZE_COUNTER_BASED_IMMEDIATE;
}

ze_result_t zert_EventPoolCreate(ze_context_handle_t handle, const ze_event_pool_desc_t *desc, uint32_t device_count,
                                 ze_device_handle_t *devices, ze_event_pool_handle_t *out) {
    ZERT_OBJECT(context, handle);
    ZERT_REQUIRE(desc);
    ZERT_REQUIRE(out);
    ZERT_REQUIRE_AT_MOST(desc->flags, POOL_FLAGS);
    ZERT_TRY(zert_check_devices(device_count, devices));
    if (!desc->count)
        return zert_fail(ZE_RESULT_ERROR_INVALID_SIZE, "desc->count is 0");
    struct zert_pool *pool = hk_object_create(&zert_pool_type, &context->base, HK_CALLER());
    if (!pool)
        return zert_no_memory();
    const struct hk_ze_flags_desc *counter_based = hk_ze_find_next(desc->pNext, HK_ZE_STRUCTURE_COUNTER_BASED_POOL);
    pool->counter_based_flags = counter_based ? immediate_by_default(counter_based->flags) : 0;
    pool->flags = desc->flags;
    pool->count = desc->count;
    return ZERT_ANSWER(out, (ze_event_pool_handle_t)pool);
}

ze_result_t zert_EventPoolDestroy(ze_event_pool_handle_t handle) {
    return zert_destroy(&zert_pool_type, handle);
}

ze_result_t zert_EventPoolGetContextHandle(ze_event_pool_handle_t handle, ze_context_handle_t *context) {
    ZERT_OBJECT(pool, handle);
    return ZERT_ANSWER(context, (ze_context_handle_t)pool->base.parent);
}

ze_result_t zert_EventPoolGetFlags(ze_event_pool_handle_t handle, uint32_t *flags) {
    ZERT_OBJECT(pool, handle);
    return ZERT_ANSWER(flags, pool->flags);
}

struct request {
    struct hk_object *parent;
    struct zert_context *context;
    uint32_t counter_based_flags; /* 0 for an ordinary event. */
    bool timed;
    ze_event_scope_flags_t signal;
    ze_event_scope_flags_t wait;
    const void *site;
};

static ze_result_t create_event(const struct request *desc, ze_event_handle_t *out) {
    ZERT_REQUIRE(out);
    ZERT_REQUIRE_AT_MOST(desc->signal, SCOPE_FLAGS);
    ZERT_REQUIRE_AT_MOST(desc->wait, SCOPE_FLAGS);
    struct zert_event *event = zert_event_create(&zert_event_type, desc->parent, desc->context, desc->site);
    if (!event)
        return zert_no_memory();
    event->counter_based_flags = desc->counter_based_flags;
    event->counter_based = desc->counter_based_flags;
    atomic_init(&event->signaled, event->counter_based);
    event->timed = desc->timed;
    event->signal_scope = desc->signal;
    event->wait_scope = desc->wait;
    return ZERT_ANSWER(out, (ze_event_handle_t)event);
}

ze_result_t zert_EventCreate(ze_event_pool_handle_t handle, const ze_event_desc_t *desc, ze_event_handle_t *out) {
    ZERT_OBJECT(pool, handle);
    ZERT_REQUIRE(desc);
    if (desc->index >= pool->count)
        return zert_fail(ZE_RESULT_ERROR_INVALID_ARGUMENT, "desc->index is %u, and the pool has %u events", desc->index,
                         pool->count);
    const struct request request = {&pool->base,
                                    (struct zert_context *)pool->base.parent,
                                    pool->counter_based_flags,
                                    pool->flags & TIMED_POOL_FLAGS,
                                    desc->signal,
                                    desc->wait,
                                    HK_CALLER()};
    return create_event(&request, out);
}

ze_result_t zert_EventCounterBasedCreate(ze_context_handle_t handle, ze_device_handle_t device,
                                         const struct hk_ze_counter_based_event_desc *desc, ze_event_handle_t *out) {
    ZERT_OBJECT(context, handle);
    ZERT_TRY(zert_check_device(device));
    ZERT_REQUIRE(desc);
    ZERT_REQUIRE_AT_MOST(desc->flags, COUNTER_BASED_FLAGS);
    if (desc->flags & HK_ZE_COUNTER_BASED_IPC)
        return zert_unsupported("sharing an event between processes");
    if (hk_ze_has_other_next(desc->pNext, HK_ZE_STRUCTURE_EVENT_SYNC_MODE))
        return zert_unsupported("a counter in the application's memory");
    const bool timed = desc->flags & (HK_ZE_COUNTER_BASED_DEVICE_TIMESTAMP | HK_ZE_COUNTER_BASED_HOST_TIMESTAMP);
    const struct request request = {&context->base, context,    immediate_by_default(desc->flags), timed, desc->signal,
                                    desc->wait,     HK_CALLER()};
    return create_event(&request, out);
}

ze_result_t zert_EventDestroy(ze_event_handle_t handle) {
    return zert_destroy(&zert_event_type, handle);
}

ze_result_t zert_EventHostSignal(ze_event_handle_t handle) {
    ZERT_OBJECT(event, handle);
    ZERT_TRY(zert_event_check_ordinary(event));
    const uint64_t now = event->timed ? zert_timestamp() : 0;
    zert_event_signal(event, NULL, (ze_kernel_timestamp_data_t){now, now});
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_EventHostReset(ze_event_handle_t handle) {
    ZERT_OBJECT(event, handle);
    ZERT_TRY(zert_event_check_ordinary(event));
    zert_event_reset(event);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_EventHostSynchronize(ze_event_handle_t handle, uint64_t timeout) {
    ZERT_OBJECT(event, handle);
    return zert_event_wait(event, timeout);
}

ze_result_t zert_EventQueryStatus(ze_event_handle_t handle) {
    return zert_EventHostSynchronize(handle, 0);
}

ze_result_t zert_EventQueryKernelTimestamp(ze_event_handle_t handle, ze_kernel_timestamp_result_t *result) {
    ZERT_OBJECT(event, handle);
    ZERT_REQUIRE(result);
    ZERT_TRY(zert_event_check_timed(event));
    ZERT_TRY(zert_event_wait(event, 0));
    return ZERT_ANSWER(result, zert_event_timestamp(event));
}

/* A command runs on one device, and so has one timestamp. */
ze_result_t zert_EventQueryTimestampsExp(ze_event_handle_t handle, ze_device_handle_t device, uint32_t *count,
                                         ze_kernel_timestamp_result_t *results) {
    ZERT_OBJECT(event, handle);
    ZERT_TRY(zert_check_device(device));
    ZERT_REQUIRE(count);
    return zert_list_room(count, results, 1) ? zert_EventQueryKernelTimestamp(handle, results) : ZE_RESULT_SUCCESS;
}

/* The device's clock is the host's. */
ze_result_t zert_EventQueryKernelTimestampsExt(ze_event_handle_t handle, ze_device_handle_t device, uint32_t *count,
                                               struct hk_ze_timestamp_results *results) {
    const bool wants_results = results && count && *count;
    ze_kernel_timestamp_result_t result;
    ZERT_TRY(zert_EventQueryTimestampsExp(handle, device, count, wants_results ? &result : NULL));
    if (wants_results && results->kernel)
        *results->kernel = result;
    if (wants_results && results->synchronized)
        *results->synchronized = result;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_EventGetEventPool(ze_event_handle_t handle, ze_event_pool_handle_t *pool) {
    ZERT_OBJECT(event, handle);
    return ZERT_ANSWER(pool, hk_object_check(event->base.parent, &zert_pool_type));
}

ze_result_t zert_EventGetSignalScope(ze_event_handle_t handle, uint32_t *scope) {
    ZERT_OBJECT(event, handle);
    return ZERT_ANSWER(scope, event->signal_scope);
}

ze_result_t zert_EventGetWaitScope(ze_event_handle_t handle, uint32_t *scope) {
    ZERT_OBJECT(event, handle);
    return ZERT_ANSWER(scope, event->wait_scope);
}

ze_result_t zert_EventGetCounterBasedFlags(ze_event_handle_t handle, uint32_t *flags) {
    ZERT_OBJECT(event, handle);
    return ZERT_ANSWER(flags, event->counter_based_flags);
}
