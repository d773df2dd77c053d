#include "clrt/context.h"

#include <stdlib.h>

static void destroy(struct hk_object *object) {
    struct clrt_context *context = (struct clrt_context *)object;
    clrt_destructors_run(&context->destructors, context);
    for (cl_uint i = 0; i < context->device_count; i++)
        hk_object_unref(&context->devices[i]->base);
    free((void *)context->devices);
    dev_allocations_destroy(&context->allocations);
    pthread_mutex_destroy(&context->queues_lock);
}

CLRT_DEFINE_TYPE(clrt_context, "cl_context", CL_INVALID_CONTEXT, destroy);

int clrt_context_device_index(const struct clrt_context *context, const void *handle) {
    for (cl_uint i = 0; i < context->device_count; i++)
        if (context->devices[i] == handle)
            return (int)i;
    return -1;
}

static cl_int read_properties(struct clrt_context *context, const cl_context_properties *list) {
    static const cl_properties known[] = {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC, 0};
    struct clrt_properties *properties = &context->properties;
    const cl_int status =
        clrt_properties_read(context, (const cl_properties *)list, known, CL_INVALID_PROPERTY, properties);
    if (status != CL_SUCCESS)
        return status;
    const cl_properties ours = (cl_properties)clrt_platform();
    if (clrt_properties_get(properties, CL_CONTEXT_PLATFORM, ours) != ours)
        return clrt_fail(context, CL_INVALID_PLATFORM,
                         "CL_CONTEXT_PLATFORM in properties is not the " CLRT_NAME " platform");
    if (clrt_properties_get(properties, CL_CONTEXT_INTEROP_USER_SYNC, CL_FALSE) > CL_TRUE)
        return clrt_fail(context, CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC in properties is not a cl_bool");
    return CL_SUCCESS;
}

/* Starts a context, which then hears of its own remaining faults. */
static cl_int begin(const cl_context_properties *properties, clrt_notify_fn notify, void *user_data, const void *site,
                    struct clrt_context **out) {
    if (!notify && user_data)
        return clrt_fail(NULL, CL_INVALID_VALUE, "user_data is set, but pfn_notify is NULL");
    struct clrt_context *context = hk_object_create(&clrt_context_type.core, NULL, site);
    if (!context)
        return clrt_no_memory(NULL);
    dev_allocations_init(&context->allocations);
    pthread_mutex_init(&context->queues_lock, NULL);
    context->notify = notify;
    context->user_data = user_data;
    *out = context;
    return read_properties(context, properties);
}

static cl_int add_devices(struct clrt_context *context, cl_uint count, const cl_device_id *handles) {
    if (!count || !handles)
        return clrt_fail(context, CL_INVALID_VALUE, "devices is NULL or num_devices is 0");
    context->device_count = 0;
    context->devices = (struct clrt_device **)calloc(count, sizeof(struct clrt_device *));
    if (!context->devices)
        return clrt_no_memory(context);
    for (cl_uint i = 0; i < count; i++) {
        struct clrt_device *device = clrt_device_from_handle(handles[i]);
        if (!device)
            return clrt_bad_handle(context, &clrt_device_type, "an element of devices", handles[i]);
        if (clrt_context_device_index(context, device) >= 0)
            continue;
        hk_object_ref(&device->base);
        context->devices[context->device_count++] = device;
    }
    return CL_SUCCESS;
}

cl_context clrt_CreateContext(const cl_context_properties *properties, cl_uint num_devices, const cl_device_id *devices,
                              clrt_notify_fn notify, void *user_data, cl_int *errcode_ret) {
    struct clrt_context *context = NULL;
    cl_int status = begin(properties, notify, user_data, HK_CALLER(), &context);
    if (status == CL_SUCCESS)
        status = add_devices(context, num_devices, devices);
    return clrt_created(context, status, errcode_ret);
}

cl_context clrt_CreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                      clrt_notify_fn notify, void *user_data, cl_int *errcode_ret) {
    struct clrt_context *context = NULL;
    struct clrt_device *device = NULL;
    cl_int status = begin(properties, notify, user_data, HK_CALLER(), &context);
    if (status == CL_SUCCESS)
        status = clrt_device_find(context, type, &device);
    if (status == CL_SUCCESS)
        status = add_devices(context, 1, &(cl_device_id){(cl_device_id)device});
    return clrt_created(context, status, errcode_ret);
}

cl_int clrt_RetainContext(cl_context handle) {
    return clrt_retain(&clrt_context_type, handle);
}

cl_int clrt_ReleaseContext(cl_context handle) {
    return clrt_release(&clrt_context_type, handle);
}

cl_int clrt_SetContextDestructorCallback(cl_context handle, void (*notify)(cl_context, void *), void *user_data) {
    struct clrt_context *context = clrt_context_from_handle(handle);
    if (!context)
        return clrt_bad_handle(NULL, &clrt_context_type, "context", handle);
    return clrt_destructors_push(context, &context->destructors, (clrt_destructor_fn)notify, user_data);
}

static cl_int info_devices(const void *object, const struct clrt_answer *answer) {
    const struct clrt_context *context = object;
    return clrt_answer_bytes(answer, (const void *)context->devices, context->device_count * sizeof(cl_device_id));
}

static cl_int info_properties(const void *object, const struct clrt_answer *answer) {
    return clrt_answer_properties(answer, &((const struct clrt_context *)object)->properties);
}

static const struct clrt_info context_info[] = {
    CLRT_INFO_FUNC(CL_CONTEXT_REFERENCE_COUNT, clrt_info_references),
    CLRT_INFO_FIELD(CL_CONTEXT_NUM_DEVICES, cl_uint, struct clrt_context, device_count),
    CLRT_INFO_FUNC(CL_CONTEXT_DEVICES, info_devices),
    CLRT_INFO_FUNC(CL_CONTEXT_PROPERTIES, info_properties),
};

cl_int clrt_GetContextInfo(cl_context handle, cl_context_info name, size_t capacity, void *value, size_t *size_ret) {
    const struct clrt_context *context = clrt_context_from_handle(handle);
    if (!context)
        return clrt_bad_handle(NULL, &clrt_context_type, "context", handle);
    return CLRT_INFO_ANSWER(context_info, context, name, context, capacity, value, size_ret);
}
