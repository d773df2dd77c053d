#include "zevalidate/kernel.h"

#include "zevalidate/lifetime.h"
#include "zevalidate/memory.h"
#include "zevalidate/settings.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct argument {
    const void *value;
    struct zev_object *object; /* With a reference. NULL if the value names none. */
};

struct zev_kernel {
    struct zev_object object;
    pthread_mutex_t lock;
    struct argument *arguments;
    uint32_t argument_count;
};

void zev_kernel_forget_arguments(struct zev_kernel *kernel) {
    pthread_mutex_lock(&kernel->lock);
    while (kernel->argument_count)
        zev_unref(kernel->arguments[--kernel->argument_count].object);
    pthread_mutex_unlock(&kernel->lock);
}

static void destroy_kernel(struct hk_object *object) {
    struct zev_kernel *kernel = (struct zev_kernel *)object;
    zev_kernel_forget_arguments(kernel);
    free(kernel->arguments);
    pthread_mutex_destroy(&kernel->lock);
}

[[gnu::constructor]] static void extend_type(void) {
    zev_type_extend(ZEV_KERNEL, sizeof(struct zev_kernel), destroy_kernel);
}

ZEV_HOOK(Kernel, Create, ze_module_handle_t module, const ze_kernel_desc_t *desc, ze_kernel_handle_t *out) {
    ZEV_CALL(zeKernelCreate, ZEV_CREATES);
    struct zev_object *parent = zev_call_find(&call, ZEV_MODULE, module);
    const ze_result_t result = ZEV_FORWARD(module, desc, out);
    if (result == ZE_RESULT_SUCCESS) {
        struct zev_kernel *kernel = zev_object_create(&call, ZEV_KERNEL, *out, parent);
        pthread_mutex_init(&kernel->lock, NULL);
        zev_object_publish(&kernel->object);
    }
    return result;
}

/* Returns a new reference to live memory, or to an image or sampler that is dead or alive, or NULL. */
static struct zev_object *object_named_by(struct zev_call *call, const void *value) {
    struct zev_object *object = zev_call_find_memory(call, value);
    if (object)
        return zev_ref(object);
    struct zev_object *image = zev_object_find(ZEV_IMAGE, value);
    struct zev_object *sampler = zev_object_find(ZEV_SAMPLER, value);
    const bool is_sampler = sampler && (!image || sampler->serial > image->serial);
    zev_unref(is_sampler ? image : sampler);
    return is_sampler ? sampler : image;
}

static bool has_taken(struct zev_kernel *kernel, uint32_t index, enum zev_type type) {
    pthread_mutex_lock(&kernel->lock);
    const struct zev_object *last = index < kernel->argument_count ? kernel->arguments[index].object : NULL;
    const bool is_same = last && last->type == type;
    pthread_mutex_unlock(&kernel->lock);
    return is_same;
}

static void set_argument(struct zev_kernel *kernel, uint32_t index, struct argument argument) {
    pthread_mutex_lock(&kernel->lock);
    if (index >= kernel->argument_count) {
        kernel->arguments = hk_allocated(reallocarray(kernel->arguments, (size_t)index + 1, sizeof argument));
        while (kernel->argument_count <= index)
            kernel->arguments[kernel->argument_count++] = (struct argument){};
    }
    zev_unref(kernel->arguments[index].object);
    kernel->arguments[index] = argument;
    pthread_mutex_unlock(&kernel->lock);
}

ZEV_HOOK(Kernel, SetArgumentValue, ze_kernel_handle_t handle, uint32_t index, size_t size, const void *value) {
    ZEV_CALL(zeKernelSetArgumentValue, ZEV_PLAIN);
    struct zev_kernel *kernel = zev_call_find(&call, ZEV_KERNEL, handle);
    if (!kernel || !zev_settings.lifetimes)
        return ZEV_FORWARD(handle, index, size, value);
    struct argument argument = {};
    if (value && size == sizeof argument.value) {
        memcpy(&argument.value, value, size);
        argument.object = object_named_by(&call, argument.value);
    }
    /* The address of a dead image or sampler may be plain memory by now. It is not, if the argument is known to take
     * such an object or the driver refuses it. */
    struct zev_object *dead = argument.object && argument.object->dead ? argument.object : NULL;
    if (dead) {
        zev_call_hold(&call, dead);
        argument.object = NULL;
        call.refused = has_taken(kernel, index, dead->type) && zev_report_use_after_destroy(&call, dead, NULL);
    }
    const ze_result_t result = ZEV_FORWARD(handle, index, size, value);
    if (dead && !call.refused && result != ZE_RESULT_SUCCESS)
        zev_report_use_after_destroy(&call, dead, NULL);
    if (result == ZE_RESULT_SUCCESS)
        set_argument(kernel, index, argument);
    else
        zev_unref(argument.object);
    return result;
}

void zev_kernel_hold_arguments(struct zev_kernel *kernel, struct zev_call *call) {
    pthread_mutex_lock(&kernel->lock);
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        struct zev_object *object = kernel->arguments[i].object;
        if (!object)
            continue;
        if (!object->dead)
            zev_call_hold(call, zev_ref(object));
        else if (object->type == ZEV_MEMORY) /* Its address may have been allocated again. */
            zev_call_find_memory(call, kernel->arguments[i].value);
        else
            zev_report_use_after_destroy(call, object, NULL);
    }
    pthread_mutex_unlock(&kernel->lock);
}
