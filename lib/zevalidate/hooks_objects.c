/* The calls that create and destroy objects. Those of memory and kernels are in files of their own. */
#include "zevalidate/lifetime.h"
#include "zevalidate/list.h"
#include "zevalidate/memory.h"

/* The body of a hook whose last parameter is `out`. `prepare` is an expression that fills in `object`. */
#define CREATE(function, ...)        \
    ZEV_CALL(function, ZEV_CREATES); \
    FORWARD_CREATION(__VA_ARGS__)

#define FORWARD_CREATION(type, parent_type, parent_handle, prepare, ...)          \
    struct zev_object *parent = zev_call_find(&call, parent_type, parent_handle); \
    const ze_result_t result = ZEV_FORWARD(__VA_ARGS__, out);                     \
    if (result == ZE_RESULT_SUCCESS) {                                            \
        struct zev_object *object = zev_object_create(&call, type, *out, parent); \
        prepare;                                                                  \
        zev_object_publish(object);                                               \
    }                                                                             \
    return result

#define DESTROY(function, type)                                               \
    ZEV_CALL(function, ZEV_DESTROYS);                                         \
    struct zev_object *object = zev_destroy_begin(&call, type, handle, true); \
    return zev_destroy_end(object, ZEV_FORWARD(handle))

#define DESTRUCTOR(table, member, type, handle_type) \
    ZEV_HOOK(table, member, handle_type handle) {    \
        DESTROY(ze##table##member, type);            \
    }

DESTRUCTOR(CommandQueue, Destroy, ZEV_QUEUE, ze_command_queue_handle_t)
DESTRUCTOR(CommandList, Destroy, ZEV_LIST, ze_command_list_handle_t)
DESTRUCTOR(Module, Destroy, ZEV_MODULE, ze_module_handle_t)
DESTRUCTOR(Kernel, Destroy, ZEV_KERNEL, ze_kernel_handle_t)
DESTRUCTOR(EventPool, Destroy, ZEV_POOL, ze_event_pool_handle_t)
DESTRUCTOR(EventPool, CloseIpcHandle, ZEV_POOL, ze_event_pool_handle_t)
DESTRUCTOR(Event, Destroy, ZEV_EVENT, ze_event_handle_t)
DESTRUCTOR(Fence, Destroy, ZEV_FENCE, ze_fence_handle_t)
DESTRUCTOR(Image, Destroy, ZEV_IMAGE, ze_image_handle_t)
DESTRUCTOR(Sampler, Destroy, ZEV_SAMPLER, ze_sampler_handle_t)

ZEV_LATER_HOOK(zeEventCounterBasedCloseIpcHandle, ze_event_handle_t handle) {
    DESTROY(zeEventCounterBasedCloseIpcHandle, ZEV_EVENT);
}

ZEV_HOOK(Context, Destroy, ze_context_handle_t handle) {
    zev_memory_flush(handle);
    DESTROY(zeContextDestroy, ZEV_CONTEXT);
}

ZEV_HOOK(Context, Create, ze_driver_handle_t driver, const ze_context_desc_t *desc, ze_context_handle_t *out) {
    CREATE(zeContextCreate, ZEV_CONTEXT, ZEV_CONTEXT, NULL, , driver, desc);
}

ZEV_HOOK(Context, CreateEx, ze_driver_handle_t driver, const ze_context_desc_t *desc, uint32_t count,
         ze_device_handle_t *devices, ze_context_handle_t *out) {
    CREATE(zeContextCreateEx, ZEV_CONTEXT, ZEV_CONTEXT, NULL, , driver, desc, count, devices);
}

ZEV_HOOK(CommandQueue, Create, ze_context_handle_t context, ze_device_handle_t device,
         const ze_command_queue_desc_t *desc, ze_command_queue_handle_t *out) {
    CREATE(zeCommandQueueCreate, ZEV_QUEUE, ZEV_CONTEXT, context, zev_queue_open((void *)object, device, desc), context,
           device, desc);
}

ZEV_HOOK(CommandList, Create, ze_context_handle_t context, ze_device_handle_t device,
         const ze_command_list_desc_t *desc, ze_command_list_handle_t *out) {
    CREATE(zeCommandListCreate, ZEV_LIST, ZEV_CONTEXT, context, zev_queue_open((void *)object, device, NULL), context,
           device, desc);
}

ZEV_HOOK(CommandList, CreateImmediate, ze_context_handle_t context, ze_device_handle_t device,
         const ze_command_queue_desc_t *desc, ze_command_list_handle_t *out) {
    CREATE(zeCommandListCreateImmediate, ZEV_LIST, ZEV_CONTEXT, context, zev_queue_open((void *)object, device, desc),
           context, device, desc);
}

ZEV_LATER_HOOK(zeCommandListCreateCloneExp, ze_command_list_handle_t handle, ze_command_list_handle_t *out) {
    ZEV_CALL(zeCommandListCreateCloneExp, ZEV_CREATES);
    struct zev_list *original = zev_call_find(&call, ZEV_LIST, handle);
    const ze_result_t result = ZEV_FORWARD(handle, out);
    if (result == ZE_RESULT_SUCCESS) {
        struct zev_list *clone = zev_object_create(&call, ZEV_LIST, *out, NULL);
        zev_queue_open(&clone->queue, NULL, NULL);
        if (original)
            zev_list_copy(clone, original);
        zev_object_publish(&clone->queue.object);
    }
    return result;
}

ZEV_HOOK(Module, Create, ze_context_handle_t context, ze_device_handle_t device, const ze_module_desc_t *desc,
         ze_module_handle_t *module, ze_module_build_log_handle_t *log) {
    ZEV_CALL(zeModuleCreate, ZEV_CREATES);
    struct zev_object *parent = zev_call_find(&call, ZEV_CONTEXT, context);
    const ze_result_t result = ZEV_FORWARD(context, device, desc, module, log);
    if (result == ZE_RESULT_SUCCESS) {
        struct zev_object *object = zev_object_create(&call, ZEV_MODULE, *module, parent);
        object->bytes = desc->inputSize;
        zev_object_publish(object);
    }
    return result;
}

struct pool {
    struct zev_object object;
    bool counter_based;
    bool exposed;
};

[[gnu::constructor]] static void extend_type(void) {
    zev_type_extend(ZEV_POOL, sizeof(struct pool), NULL);
}

static void prepare_pool(struct zev_object *object, bool counter_based, bool exposed) {
    ((struct pool *)object)->counter_based = counter_based;
    ((struct pool *)object)->exposed = exposed;
}

ZEV_HOOK(EventPool, Create, ze_context_handle_t context, const ze_event_pool_desc_t *desc, uint32_t count,
         ze_device_handle_t *devices, ze_event_pool_handle_t *out) {
    CREATE(zeEventPoolCreate, ZEV_POOL, ZEV_CONTEXT, context,
           prepare_pool(object, hk_ze_find_next(desc->pNext, HK_ZE_STRUCTURE_COUNTER_BASED_POOL),
                        desc->flags & ZE_EVENT_POOL_FLAG_IPC),
           context, desc, count, devices);
}

ZEV_HOOK(EventPool, OpenIpcHandle, ze_context_handle_t context, ze_ipc_event_pool_handle_t ipc,
         ze_event_pool_handle_t *out) {
    CREATE(zeEventPoolOpenIpcHandle, ZEV_POOL, ZEV_CONTEXT, context, prepare_pool(object, false, true), context, ipc);
}

static void prepare_event(struct zev_object *object, bool counter_based, bool exposed) {
    struct zev_event *event = (struct zev_event *)object;
    event->counter_based = event->signaled = counter_based;
    event->exposed = exposed;
}

static void prepare_pooled_event(struct zev_object *object) {
    const struct pool *pool = (const struct pool *)zev_parent(object);
    prepare_event(object, pool && pool->counter_based, !pool || pool->exposed);
}

/* An extension may give it storage of the application's own. */
static void prepare_counter_event(struct zev_object *object, const struct hk_ze_counter_based_event_desc *desc) {
    prepare_event(object, true,
                  desc && (hk_ze_has_other_next(desc->pNext, HK_ZE_STRUCTURE_EVENT_SYNC_MODE) ||
                           (desc->flags & HK_ZE_COUNTER_BASED_IPC)));
}

ZEV_HOOK(Event, Create, ze_event_pool_handle_t pool, const ze_event_desc_t *desc, ze_event_handle_t *out) {
    CREATE(zeEventCreate, ZEV_EVENT, ZEV_POOL, pool, prepare_pooled_event(object), pool, desc);
}

ZEV_LATER_HOOK(zeEventCounterBasedCreate, ze_context_handle_t context, ze_device_handle_t device,
               const struct hk_ze_counter_based_event_desc *desc, ze_event_handle_t *out) {
    CREATE(zeEventCounterBasedCreate, ZEV_EVENT, ZEV_CONTEXT, context, prepare_counter_event(object, desc), context,
           device, desc);
}

ZEV_DEFINE_HOOK(zexCounterBasedEventCreate2, hk_zeEventCounterBasedCreate_fn, HK_ZE_TABLE_COUNT, 0,
                ze_context_handle_t context, ze_device_handle_t device,
                const struct hk_ze_counter_based_event_desc *desc, ze_event_handle_t *out) {
    CREATE(zexCounterBasedEventCreate2, ZEV_EVENT, ZEV_CONTEXT, context, prepare_counter_event(object, desc), context,
           device, desc);
}

ZEV_LATER_HOOK(zeEventCounterBasedOpenIpcHandle, ze_context_handle_t context, ze_ipc_event_pool_handle_t ipc,
               ze_event_handle_t *out) {
    CREATE(zeEventCounterBasedOpenIpcHandle, ZEV_EVENT, ZEV_CONTEXT, context, prepare_event(object, true, true),
           context, ipc);
}

ZEV_HOOK(Fence, Create, ze_command_queue_handle_t queue, const ze_fence_desc_t *desc, ze_fence_handle_t *out) {
    CREATE(zeFenceCreate, ZEV_FENCE, ZEV_QUEUE, queue,
           ((struct zev_event *)object)->signaled = desc->flags & ZE_FENCE_FLAG_SIGNALED, queue, desc);
}

/* 0 for the media formats, and those of three components. The sizes that a type lacks may hold anything. */
static uint64_t image_bytes(const ze_image_desc_t *desc) {
    static const uint8_t pixel_bytes[] = {1, 2, 4, 2, 4, 4, 8, 8, 16, 4, 4, 2, 2, 2}; /* By layout. */
    if (desc->format.layout >= HK_COUNT(pixel_bytes))
        return 0;
    const bool is_3d = desc->type == ZE_IMAGE_TYPE_3D;
    const bool has_rows = is_3d || desc->type == ZE_IMAGE_TYPE_2D || desc->type == ZE_IMAGE_TYPE_2DARRAY;
    const bool is_array = desc->type == ZE_IMAGE_TYPE_1DARRAY || desc->type == ZE_IMAGE_TYPE_2DARRAY;
    return pixel_bytes[desc->format.layout] * desc->width * (has_rows ? desc->height : 1) * (is_3d ? desc->depth : 1) *
           (is_array ? desc->arraylevels : 1);
}

ZEV_HOOK(Image, Create, ze_context_handle_t context, ze_device_handle_t device, const ze_image_desc_t *desc,
         ze_image_handle_t *out) {
    CREATE(zeImageCreate, ZEV_IMAGE, ZEV_CONTEXT, context, object->bytes = image_bytes(desc), context, device, desc);
}

#define CREATE_VIEW(function)               \
    ZEV_CALL(function, ZEV_CREATES);        \
    zev_call_find(&call, ZEV_IMAGE, image); \
    FORWARD_CREATION(ZEV_IMAGE, ZEV_CONTEXT, context, , context, device, desc, image)

ZEV_TABLE_HOOK(zeImageViewCreateExp, ImageExp, ViewCreateExp, ze_context_handle_t context, ze_device_handle_t device,
               const ze_image_desc_t *desc, ze_image_handle_t image, ze_image_handle_t *out) {
    CREATE_VIEW(zeImageViewCreateExp);
}

ZEV_LATER_HOOK(zeImageViewCreateExt, ze_context_handle_t context, ze_device_handle_t device,
               const ze_image_desc_t *desc, ze_image_handle_t image, ze_image_handle_t *out) {
    CREATE_VIEW(zeImageViewCreateExt);
}

ZEV_HOOK(Sampler, Create, ze_context_handle_t context, ze_device_handle_t device, const ze_sampler_desc_t *desc,
         ze_sampler_handle_t *out) {
    CREATE(zeSamplerCreate, ZEV_SAMPLER, ZEV_CONTEXT, context, , context, device, desc);
}

static hk_zeDriverGetDefaultContext_fn hook_zeDriverGetDefaultContext;
ZEV_REGISTER_HOOK(zeDriverGetDefaultContext, HK_ZE_TABLE_Driver, HK_SLOT_zeDriverGetDefaultContext);

/* The driver owns this context, which may have the address of a dead one. */
static ze_context_handle_t hook_zeDriverGetDefaultContext(ze_driver_handle_t driver) {
    ze_context_handle_t context = ZEV_NEXT(zeDriverGetDefaultContext)(driver);
    struct zev_object *stale = zev_object_find(ZEV_CONTEXT, context);
    if (stale && stale->dead)
        hk_foreign_remove(&stale->foreign);
    zev_unref(stale);
    return context;
}
