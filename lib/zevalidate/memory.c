/* A pointer into freed memory looks just like one that malloc has handed out since, which is legal in a command. So a
 * small allocation is held back from the driver for a while after the application frees it, and until then its
 * addresses can mean nothing else. Any other freed pointer is a fault only if nothing at all is mapped there. */
#include "zevalidate/memory.h"

#include "zevalidate/lifetime.h"
#include "zevalidate/model.h"
#include "zevalidate/settings.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

enum { MAX_HELD_SIZE = 4 << 20, MAX_HELD_BYTES = 16 << 20, MIN_HELD_COST = 16 << 10, MAX_GONE = 1024 };

struct range {
    uintptr_t start, end;
};

struct allocation {
    struct zev_object object;
    struct range range;
    ze_context_handle_t context;
    bool is_plain; /* Neither imported nor otherwise extended. */
    /* Under the lock: */
    bool is_indexed;
    bool is_held; /* Freed, but not yet in the driver. */
    bool is_gone; /* Freed there too. */
    TAILQ_ENTRY(allocation) freed;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *ranges; /* A tree of those that are alive, held back or lately gone, with a reference to each. */
static TAILQ_HEAD(, allocation) held = TAILQ_HEAD_INITIALIZER(held), gone = TAILQ_HEAD_INITIALIZER(gone);
static uint64_t held_bytes, gone_count;

static void free_in_driver(const struct allocation *allocation);
static bool driver_knows(ze_context_handle_t context, const void *pointer);

[[gnu::constructor]] static void extend_type(void) {
    zev_type_extend(ZEV_MEMORY, sizeof(struct allocation), NULL);
}

void zev_memory_lock(void) {
    pthread_mutex_lock(&lock);
}

void zev_memory_unlock(void) {
    pthread_mutex_unlock(&lock);
}

static int compare_ranges(const void *left, const void *right) {
    const struct range *a = left;
    const struct range *b = right;
    return (a->start >= b->end) - (a->end <= b->start);
}

static struct allocation *overlapping(struct range range) {
    struct range **found = tfind(&range, &ranges, compare_ranges);
    return found ? HK_CONTAINER_OF(*found, struct allocation, range) : NULL;
}

static uint64_t cost_of(const struct allocation *allocation) {
    return HK_MAX(allocation->object.bytes, MIN_HELD_COST);
}

static void unindex(struct allocation *allocation) {
    if (allocation->is_held) {
        TAILQ_REMOVE(&held, allocation, freed);
        held_bytes -= cost_of(allocation);
    } else if (allocation->is_gone) {
        TAILQ_REMOVE(&gone, allocation, freed);
        gone_count--;
    }
    allocation->is_held = allocation->is_gone = false;
    if (allocation->is_indexed) {
        allocation->is_indexed = false;
        tdelete(&allocation->range, &ranges, compare_ranges);
        zev_unref(&allocation->object);
    }
}

static void release(struct allocation *allocation) {
    if (allocation->object.process == zev_process)
        free_in_driver(allocation);
    unindex(allocation);
}

static void hold_back(struct allocation *allocation) {
    zev_memory_lock();
    TAILQ_INSERT_TAIL(&held, allocation, freed);
    allocation->is_held = true;
    held_bytes += cost_of(allocation);
    while (held_bytes > MAX_HELD_BYTES)
        release(TAILQ_FIRST(&held));
    zev_memory_unlock();
}

/* Its range stays known for a while, unless another thread has been given a part of it already. */
static void remember_gone(struct allocation *allocation) {
    zev_memory_lock();
    if (allocation->is_indexed) {
        TAILQ_INSERT_TAIL(&gone, allocation, freed);
        allocation->is_gone = true;
        if (++gone_count > MAX_GONE)
            unindex(TAILQ_FIRST(&gone));
    }
    zev_memory_unlock();
}

void zev_memory_flush(ze_context_handle_t context) {
    zev_memory_lock();
    for (struct allocation *allocation = TAILQ_FIRST(&held), *next; allocation; allocation = next) {
        next = TAILQ_NEXT(allocation, freed);
        if (allocation->context == context)
            release(allocation);
    }
    zev_memory_unlock();
}

static struct range byte_at(const void *pointer) {
    return (struct range){(uintptr_t)pointer, (uintptr_t)pointer + 1};
}

/* The driver is about to be asked about the pointer, so it must know if that has been freed. */
static void release_around(const void *pointer) {
    zev_memory_lock();
    struct allocation *allocation = overlapping(byte_at(pointer));
    if (allocation && allocation->is_held)
        release(allocation);
    zev_memory_unlock();
}

/* Returns a new reference to what is alive or held back there, or with `is_gone` to what is gone; or NULL. */
static struct allocation *containing(const void *pointer, bool is_gone) {
    zev_memory_lock();
    struct allocation *allocation = overlapping(byte_at(pointer));
    if (allocation && (is_gone ? !allocation->is_gone : allocation->object.dead && !allocation->is_held))
        allocation = NULL;
    if (allocation)
        zev_ref(&allocation->object);
    zev_memory_unlock();
    return allocation;
}

static bool is_surely_gone(const struct allocation *allocation, const void *pointer) {
    unsigned char resident;
    const uintptr_t page = (uintptr_t)pointer & -(uintptr_t)getpagesize();
    const struct zev_object *context = zev_parent(&allocation->object);
    return mincore((void *)page, 1, &resident) != 0 && errno == ENOMEM && !(context && context->dead) &&
           !driver_knows(allocation->context, pointer);
}

struct zev_object *zev_call_find_memory(struct zev_call *call, const void *pointer) {
    if (!pointer)
        return NULL;
    struct allocation *allocation = zev_object_find(ZEV_MEMORY, pointer);
    if (!allocation || allocation->object.dead) {
        struct allocation *former = allocation;
        allocation = containing(pointer, false);
        if (!allocation && !former)
            former = containing(pointer, true);
        if (!allocation && former && is_surely_gone(former, pointer))
            allocation = zev_ref(&former->object);
        zev_unref((struct zev_object *)former);
    }
    if (!allocation)
        return NULL;
    if (allocation->object.dead) {
        zev_report_use_after_destroy(call, &allocation->object, NULL);
        zev_unref(&allocation->object);
        return NULL;
    }
    zev_call_hold(call, &allocation->object);
    return &allocation->object;
}

static void add(struct zev_call *call, struct zev_object *context, ze_context_handle_t context_handle, void *pointer,
                size_t size, bool is_plain) {
    struct allocation *allocation = zev_object_create(call, ZEV_MEMORY, pointer, context);
    allocation->object.bytes = size;
    allocation->range = (struct range){(uintptr_t)pointer, (uintptr_t)pointer + HK_MAX(size, 1)};
    allocation->context = context_handle;
    allocation->is_plain = is_plain;
    zev_memory_lock();
    /* They are gone, perhaps with their context, or another thread is freeing them. */
    for (struct allocation *stale; (stale = overlapping(allocation->range));)
        unindex(stale);
    hk_allocated(tsearch(&allocation->range, &ranges, compare_ranges));
    zev_ref(&allocation->object);
    allocation->is_indexed = true;
    zev_memory_unlock();
    zev_object_publish(&allocation->object);
}

#define ALLOCATE(function, is_plain, ...)                                   \
    ZEV_CALL(function, ZEV_CREATES);                                        \
    struct zev_object *parent = zev_call_find(&call, ZEV_CONTEXT, context); \
    const ze_result_t result = ZEV_FORWARD(__VA_ARGS__);                    \
    if (result == ZE_RESULT_SUCCESS)                                        \
        add(&call, parent, context, *pointer, size, is_plain);              \
    return result

#define IS_PLAIN(desc) (!(desc) || !(desc)->pNext)

ZEV_HOOK(Mem, AllocHost, ze_context_handle_t context, const ze_host_mem_alloc_desc_t *host, size_t size,
         size_t alignment, void **pointer) {
    ALLOCATE(zeMemAllocHost, IS_PLAIN(host), context, host, size, alignment, pointer);
}

ZEV_HOOK(Mem, AllocDevice, ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc, size_t size,
         size_t alignment, ze_device_handle_t device, void **pointer) {
    ALLOCATE(zeMemAllocDevice, IS_PLAIN(desc), context, desc, size, alignment, device, pointer);
}

ZEV_HOOK(Mem, AllocShared, ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc,
         const ze_host_mem_alloc_desc_t *host, size_t size, size_t alignment, ze_device_handle_t device,
         void **pointer) {
    ALLOCATE(zeMemAllocShared, IS_PLAIN(desc) && IS_PLAIN(host), context, desc, host, size, alignment, device, pointer);
}

static void report_invalid_free(const struct zev_call *call, const void *pointer, const struct allocation *around) {
    struct hk_finding *finding;
    if (!zev_settings.lifetimes || !zev_fault_begin(&finding, ZEV_INVALID_FREE, call->site, NULL))
        return;
    if (!around)
        hk_finding_line(finding, NULL, "%p is not memory that the driver allocated", pointer);
    else if (pointer == around->object.foreign.handle)
        hk_finding_line(finding, NULL, "%s belongs to another context", zev_name(&around->object).text);
    else
        hk_finding_line(finding, NULL, "%p is %zu bytes inside %s", pointer, (uintptr_t)pointer - around->range.start,
                        zev_name(&around->object).text);
    const struct zev_origin origin = zev_origin_of(call);
    zev_describe_origin(finding, "passed to", &origin);
    if (around)
        zev_describe_object(finding, &around->object);
    hk_finding_end(finding);
}

/* Like zev_destroy_begin. Memory that the layer has not seen allocated may come from an extension. */
static struct allocation *begin_free(struct zev_call *call, ze_context_handle_t context, void *pointer,
                                     bool must_be_idle) {
    zev_call_find(call, ZEV_CONTEXT, context);
    if (call->refused || !pointer || !context)
        return NULL;
    struct allocation *around = containing(pointer, false);
    if (!around && driver_knows(context, pointer))
        return NULL;
    if (!around)
        around = zev_object_find(ZEV_MEMORY, pointer);
    if (around)
        zev_call_hold(call, &around->object);
    const bool is_start = around && around->object.foreign.handle == pointer;
    if (around && around->object.dead)
        release_around(pointer); /* The driver may get this call, and must not get ours afterwards. */
    if (is_start && around->object.dead) {
        call->refused = zev_report_double_destroy(call, &around->object);
        return NULL;
    }
    if (!is_start || around->context != context)
        report_invalid_free(call, pointer, around);
    return is_start ? zev_destroy_begin(call, ZEV_MEMORY, pointer, must_be_idle) : NULL;
}

static ze_result_t end_free(struct allocation *allocation, ze_result_t result) {
    if (allocation && result == ZE_RESULT_SUCCESS)
        remember_gone(allocation);
    return zev_destroy_end((struct zev_object *)allocation, result);
}

/* The tracker must see what a free really does. */
static bool can_hold_back(const struct allocation *allocation, ze_context_handle_t context) {
    return allocation && zev_settings.lifetimes && !zev_settings.tracker && allocation->is_plain &&
           allocation->context == context && allocation->object.bytes <= MAX_HELD_SIZE;
}

ZEV_HOOK(Mem, Free, ze_context_handle_t context, void *pointer) {
    ZEV_CALL(zeMemFree, ZEV_DESTROYS);
    struct allocation *allocation = begin_free(&call, context, pointer, true);
    if (!can_hold_back(allocation, context))
        return end_free(allocation, ZEV_FORWARD(context, pointer));
    hold_back(allocation);
    return zev_destroy_end(&allocation->object, zev_call_leave(&call, ZE_RESULT_SUCCESS));
}

ZEV_HOOK(Mem, FreeExt, ze_context_handle_t context, const ze_memory_free_ext_desc_t *desc, void *pointer) {
    ZEV_CALL(zeMemFreeExt, ZEV_DESTROYS);
    struct allocation *allocation = begin_free(&call, context, pointer, !desc || !desc->freePolicy);
    const ze_result_t result = end_free(allocation, ZEV_FORWARD(context, desc, pointer));
    if (allocation && result == ZE_RESULT_SUCCESS && desc &&
        (desc->freePolicy & ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE)) {
        zev_model_lock();
        for (const struct zev_stamp *use; (use = zev_uses_unordered(&allocation->object.uses, NULL));)
            zev_stream_force(zev_stream_of(use), use->position);
        zev_model_unlock();
    }
    return result;
}

ZEV_HOOK(Mem, GetAllocProperties, ze_context_handle_t context, const void *pointer,
         ze_memory_allocation_properties_t *properties, ze_device_handle_t *device) {
    ZEV_CALL(zeMemGetAllocProperties, ZEV_PLAIN);
    zev_call_find(&call, ZEV_CONTEXT, context);
    release_around(pointer);
    return ZEV_FORWARD(context, pointer, properties, device);
}

ZEV_HOOK(Mem, GetAddressRange, ze_context_handle_t context, const void *pointer, void **base, size_t *size) {
    ZEV_CALL(zeMemGetAddressRange, ZEV_PLAIN);
    zev_call_find(&call, ZEV_CONTEXT, context);
    release_around(pointer);
    return ZEV_FORWARD(context, pointer, base, size);
}

static void free_in_driver(const struct allocation *allocation) {
    ZEV_NEXT(zeMemFree)(allocation->context, (void *)allocation->range.start);
}

static bool driver_knows(ze_context_handle_t context, const void *pointer) {
    ze_memory_allocation_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    auto const ask = ZEV_NEXT(zeMemGetAllocProperties);
    return ask && ask(context, pointer, &properties, NULL) == ZE_RESULT_SUCCESS &&
           properties.type != ZE_MEMORY_TYPE_UNKNOWN;
}
