#include "clrt/event.h"

#include <utlist.h>

static void destroy(struct hk_object *object) {
    struct clrt_queue *queue = (struct clrt_queue *)object;
    pthread_mutex_lock(&queue->context->queues_lock);
    DL_DELETE(queue->context->queues, queue);
    pthread_mutex_unlock(&queue->context->queues_lock);
    pthread_mutex_destroy(&queue->lock);
}

CLRT_DEFINE_TYPE(clrt_queue, "cl_command_queue", CL_INVALID_COMMAND_QUEUE, destroy);

struct clrt_queue *clrt_queue_create(struct clrt_context *context, struct clrt_device *device, const void *site) {
    struct clrt_queue *queue = hk_object_create(&clrt_queue_type.core, &context->base, site);
    if (!queue)
        return NULL;
    queue->context = context;
    queue->device = device;
    queue->track.kind = hk_tracing() ? "queue" : NULL;
    /* It is held only briefly, so spinning beats a system call. */
    queue->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    pthread_mutex_lock(&context->queues_lock);
    DL_PREPEND(context->queues, queue);
    pthread_mutex_unlock(&context->queues_lock);
    return queue;
}

/* Trades the reference to `queue`, which is NULL at first, for one to the next live queue of the context. */
static struct clrt_queue *next_queue(struct clrt_context *context, struct clrt_queue *queue) {
    pthread_mutex_lock(&context->queues_lock);
    struct clrt_queue *next = queue ? queue->next : context->queues;
    while (next && !hk_object_try_ref(&next->base))
        next = next->next;
    pthread_mutex_unlock(&context->queues_lock);
    if (queue)
        hk_object_unref(&queue->base);
    return next;
}

cl_int clrt_context_finish(struct clrt_context *context) {
    cl_int status = CL_SUCCESS;
    for (struct clrt_queue *queue = NULL; (queue = next_queue(context, queue));)
        if (status == CL_SUCCESS)
            status = clrt_drain(queue);
    return status;
}

static cl_int check_flags(const struct clrt_context *context, cl_command_queue_properties flags) {
    const cl_command_queue_properties on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    if (!(flags & ~CLRT_QUEUE_FLAGS))
        return CL_SUCCESS;
    if ((flags & on_device) == on_device && !(flags & ~(CLRT_QUEUE_FLAGS | on_device | CL_QUEUE_ON_DEVICE_DEFAULT)))
        return clrt_fail(context, CL_INVALID_QUEUE_PROPERTIES,
                         "properties asks for a device-side queue; there are none");
    return clrt_fail(context, CL_INVALID_VALUE, "properties has the invalid flags %#lx", flags & ~CLRT_QUEUE_FLAGS);
}

/* The flags come from `list` if it has them. */
static cl_int create(cl_context context_handle, cl_device_id device, const cl_queue_properties *list,
                     cl_command_queue_properties flags, const void *site, struct clrt_queue **out) {
    static const cl_properties known[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE, 0};
    struct clrt_context *context = clrt_context_from_handle(context_handle);
    if (!context)
        return clrt_bad_handle(NULL, &clrt_context_type, "context", context_handle);
    if (clrt_context_device_index(context, device) < 0)
        return clrt_fail(context, CL_INVALID_DEVICE, "device (%p) is not in the context", (void *)device);
    struct clrt_queue *queue = clrt_queue_create(context, (struct clrt_device *)device, site);
    if (!queue)
        return clrt_no_memory(context);
    *out = queue;
    cl_int status = clrt_properties_read(context, list, known, CL_INVALID_VALUE, &queue->properties);
    if (status != CL_SUCCESS)
        return status;
    queue->flags = clrt_properties_get(&queue->properties, CL_QUEUE_PROPERTIES, flags);
    status = check_flags(context, queue->flags);
    if (status == CL_SUCCESS && clrt_properties_get(&queue->properties, CL_QUEUE_SIZE, 0))
        return clrt_fail(context, CL_INVALID_VALUE, "properties has CL_QUEUE_SIZE, which is for device-side queues");
    return status;
}

cl_command_queue clrt_CreateCommandQueue(cl_context context, cl_device_id device,
                                         cl_command_queue_properties properties, cl_int *errcode_ret) {
    struct clrt_queue *queue = NULL;
    const cl_int status = create(context, device, NULL, properties, HK_CALLER(), &queue);
    return clrt_created(queue, status, errcode_ret);
}

cl_command_queue clrt_CreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                       const cl_queue_properties *properties, cl_int *errcode_ret) {
    struct clrt_queue *queue = NULL;
    const cl_int status = create(context, device, properties, 0, HK_CALLER(), &queue);
    return clrt_created(queue, status, errcode_ret);
}

CLRT_ALIAS(CreateCommandQueueWithPropertiesKHR, CreateCommandQueueWithProperties);

cl_int clrt_RetainCommandQueue(cl_command_queue handle) {
    return clrt_retain(&clrt_queue_type, handle);
}

cl_int clrt_ReleaseCommandQueue(cl_command_queue handle) {
    return clrt_release(&clrt_queue_type, handle);
}

static cl_int bad_queue(cl_command_queue handle) {
    return clrt_bad_handle(NULL, &clrt_queue_type, "command_queue", handle);
}

cl_int clrt_SetCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties properties, cl_bool enable,
                                    cl_command_queue_properties *old_properties) {
    struct clrt_queue *queue = clrt_queue_from_handle(handle);
    if (!queue)
        return bad_queue(handle);
    cl_int status = check_flags(queue->context, properties);
    if (status == CL_SUCCESS && (properties & ~CL_QUEUE_PROFILING_ENABLE))
        status = clrt_drain(queue);
    if (status != CL_SUCCESS)
        return status;
    const cl_command_queue_properties old =
        enable ? atomic_fetch_or(&queue->flags, properties) : atomic_fetch_and(&queue->flags, ~properties);
    if (old_properties)
        *old_properties = old;
    return CL_SUCCESS;
}

/* Commands are never held back, so there is nothing to flush. */
cl_int clrt_Flush(cl_command_queue handle) {
    return clrt_queue_from_handle(handle) ? CL_SUCCESS : bad_queue(handle);
}

cl_int clrt_Finish(cl_command_queue handle) {
    struct clrt_queue *queue = clrt_queue_from_handle(handle);
    if (!queue)
        return bad_queue(handle);
    return clrt_queue_flags(queue) & CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL ? CL_SUCCESS : clrt_drain(queue);
}

static cl_int synchronize(cl_command_queue handle, cl_command_type type, cl_uint wait_count, const cl_event *wait_list,
                          cl_event *event) {
    struct clrt_queue *queue = clrt_queue_from_handle(handle);
    if (!queue)
        return bad_queue(handle);
    return clrt_submit(queue, &(struct clrt_command){.type = type}, wait_count, wait_list, event);
}

cl_int clrt_EnqueueMarkerWithWaitList(cl_command_queue handle, cl_uint wait_count, const cl_event *wait_list,
                                      cl_event *event) {
    return synchronize(handle, CL_COMMAND_MARKER, wait_count, wait_list, event);
}

cl_int clrt_EnqueueBarrierWithWaitList(cl_command_queue handle, cl_uint wait_count, const cl_event *wait_list,
                                       cl_event *event) {
    return synchronize(handle, CL_COMMAND_BARRIER, wait_count, wait_list, event);
}

cl_int clrt_EnqueueMarker(cl_command_queue handle, cl_event *event) {
    const struct clrt_queue *queue = clrt_queue_from_handle(handle);
    if (queue && !event)
        return clrt_fail(queue->context, CL_INVALID_VALUE, "event is NULL");
    return synchronize(handle, CL_COMMAND_MARKER, 0, NULL, event);
}

cl_int clrt_EnqueueBarrier(cl_command_queue handle) {
    return synchronize(handle, CL_COMMAND_BARRIER, 0, NULL, NULL);
}

cl_int clrt_EnqueueWaitForEvents(cl_command_queue handle, cl_uint num_events, const cl_event *event_list) {
    const struct clrt_queue *queue = clrt_queue_from_handle(handle);
    if (queue && (!num_events || !event_list))
        return clrt_fail(queue->context, CL_INVALID_VALUE, "event_list is NULL or num_events is 0");
    const cl_int status =
        queue ? clrt_events_check(queue->context, num_events, event_list, CL_INVALID_EVENT) : CL_SUCCESS;
    return status == CL_SUCCESS ? synchronize(handle, CL_COMMAND_BARRIER, num_events, event_list, NULL) : status;
}

static cl_int info_flags(const void *object, const struct clrt_answer *answer) {
    return CLRT_ANSWER(answer, cl_command_queue_properties, clrt_queue_flags(object));
}

static cl_int info_properties(const void *object, const struct clrt_answer *answer) {
    return clrt_answer_properties(answer, &((const struct clrt_queue *)object)->properties);
}

static cl_int info_size(const void *object, const struct clrt_answer *answer) {
    return clrt_fail(answer->context, CL_INVALID_COMMAND_QUEUE, "command_queue (%p) is not a device-side queue",
                     object);
}

static const struct clrt_info queue_info[] = {
    CLRT_INFO_HANDLE(CL_QUEUE_CONTEXT, struct clrt_queue, context),
    CLRT_INFO_HANDLE(CL_QUEUE_DEVICE, struct clrt_queue, device),
    CLRT_INFO_FUNC(CL_QUEUE_REFERENCE_COUNT, clrt_info_references),
    CLRT_INFO_FUNC(CL_QUEUE_PROPERTIES, info_flags),
    CLRT_INFO_FUNC(CL_QUEUE_PROPERTIES_ARRAY, info_properties),
    CLRT_INFO_FUNC(CL_QUEUE_SIZE, info_size),
    CLRT_INFO_CONST(CL_QUEUE_DEVICE_DEFAULT, cl_command_queue, NULL),
};

cl_int clrt_GetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t capacity, void *value,
                                size_t *size_ret) {
    const struct clrt_queue *queue = clrt_queue_from_handle(handle);
    if (!queue)
        return bad_queue(handle);
    return CLRT_INFO_ANSWER(queue_info, queue, name, queue->context, capacity, value, size_ret);
}
