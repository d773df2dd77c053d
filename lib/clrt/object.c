#include "clrt/object.h"

#include <stdlib.h>

struct clrt_destructor {
    struct clrt_destructor *next;
    clrt_destructor_fn notify;
    void *user_data;
};

cl_int clrt_retain(const struct clrt_type *type, const void *handle) {
    struct hk_object *object = hk_object_check(handle, &type->core);
    if (!object)
        return clrt_bad_handle(NULL, type, "the object to retain", handle);
    if (!hk_object_retain(object))
        return clrt_fail(NULL, CL_OUT_OF_RESOURCES, "the %s %p has too many references", type->core.name, handle);
    return CL_SUCCESS;
}

cl_int clrt_release(const struct clrt_type *type, const void *handle) {
    struct hk_object *object = hk_object_check(handle, &type->core);
    if (!object || !hk_object_release(object))
        return clrt_bad_handle(NULL, type, "the object to release", handle);
    return CL_SUCCESS;
}

void *clrt_created(void *object, cl_int status, cl_int *errcode_ret) {
    if (errcode_ret)
        *errcode_ret = status;
    if (status == CL_SUCCESS)
        return object;
    if (object)
        hk_object_release(object);
    return NULL;
}

cl_int clrt_destructors_push(const struct clrt_context *context, struct clrt_destructors *stack,
                             clrt_destructor_fn notify, void *user_data) {
    if (!notify)
        return clrt_fail(context, CL_INVALID_VALUE, "pfn_notify is NULL");
    struct clrt_destructor *entry = malloc(sizeof *entry);
    if (!entry)
        return clrt_no_memory(context);
    *entry = (struct clrt_destructor){.next = atomic_load(&stack->top), .notify = notify, .user_data = user_data};
    while (!atomic_compare_exchange_weak(&stack->top, &entry->next, entry)) {
    }
    return CL_SUCCESS;
}

void clrt_destructors_run(struct clrt_destructors *stack, void *handle) {
    struct clrt_destructor *entry = atomic_load(&stack->top);
    while (entry) {
        struct clrt_destructor *next = entry->next;
        entry->notify(handle, entry->user_data);
        free(entry);
        entry = next;
    }
}

static bool is_known(const cl_properties *known, cl_properties name) {
    while (*known && *known != name)
        known++;
    return *known != 0;
}

static const cl_properties *find_value(const struct clrt_properties *properties, cl_properties name) {
    for (size_t i = 0; i + 1 < properties->count; i += 2)
        if (properties->words[i] == name)
            return &properties->words[i + 1];
    return NULL;
}

cl_int clrt_properties_read(const struct clrt_context *context, const cl_properties *list, const cl_properties *known,
                            cl_int error, struct clrt_properties *out) {
    out->count = 0;
    if (!list)
        return CL_SUCCESS;
    for (; *list; list += 2) {
        if (!is_known(known, *list))
            return clrt_fail(context, error, "properties holds the unsupported name %#lx", *list);
        if (find_value(out, *list))
            return clrt_fail(context, error, "properties holds the name %#lx twice", *list);
        out->words[out->count++] = list[0];
        out->words[out->count++] = list[1];
    }
    out->words[out->count++] = 0;
    return CL_SUCCESS;
}

cl_properties clrt_properties_get(const struct clrt_properties *properties, cl_properties name,
                                  cl_properties fallback) {
    const cl_properties *value = find_value(properties, name);
    return value ? *value : fallback;
}
