#include "zert/context.h"

#include "zert/image.h"

#include <unistd.h>

static void destroy(struct hk_object *object) {
    struct zert_context *context = (struct zert_context *)object;
    dev_allocations_destroy(&context->allocations);
    zert_reservations_destroy(&context->reservations);
}

struct hk_type zert_context_type = {.name = "context", .size = sizeof(struct zert_context), .destroy = destroy};

static struct zert_context *create(const void *site) {
    struct zert_context *context = hk_object_create(&zert_context_type, NULL, site);
    if (context) {
        dev_allocations_init(&context->allocations);
        /* Programs that were tested on a GPU may overrun into the rest of a page, which here would be the heap. */
        context->allocations.granule = getpagesize();
        zert_reservations_init(&context->reservations);
    }
    return context;
}

ze_result_t zert_ContextCreateEx(ze_driver_handle_t driver, const ze_context_desc_t *desc, uint32_t device_count,
                                 ze_device_handle_t *devices, ze_context_handle_t *out) {
    ZERT_TRY(zert_check_driver(driver));
    ZERT_REQUIRE(desc);
    ZERT_REQUIRE(out);
    ZERT_REQUIRE_AT_MOST(desc->flags, HK_ZE_CONTEXT_FLAG_HINTS);
    ZERT_TRY(zert_check_devices(device_count, devices));
    *out = (ze_context_handle_t)create(HK_CALLER());
    return *out ? ZE_RESULT_SUCCESS : zert_no_memory();
}

ze_result_t zert_ContextCreate(ze_driver_handle_t driver, const ze_context_desc_t *desc, ze_context_handle_t *out) {
    return zert_ContextCreateEx(driver, desc, 0, NULL, out);
}

static _Atomic(struct zert_context *) default_context;

ze_context_handle_t zert_DriverGetDefaultContext(ze_driver_handle_t driver) {
    if (zert_check_driver(driver) != ZE_RESULT_SUCCESS)
        return NULL;
    struct zert_context *none = NULL;
    struct zert_context *fresh = default_context ? NULL : create(NULL);
    if (fresh && !atomic_compare_exchange_strong(&default_context, &none, fresh))
        hk_object_release(&fresh->base);
    return (ze_context_handle_t)default_context;
}

ze_result_t zert_ContextDestroy(ze_context_handle_t handle) {
    if (handle && handle == (ze_context_handle_t)default_context)
        return zert_fail(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the default context belongs to the driver");
    return zert_destroy(&zert_context_type, handle);
}

ze_result_t zert_ContextGetStatus(ze_context_handle_t handle) {
    ZERT_OBJECT(context, handle);
    return zert_context_status(context);
}

ze_result_t zert_context_check_range(struct zert_context *context, const char *name, const void *pointer, size_t size) {
    if (!pointer)
        return zert_fail(ZE_RESULT_ERROR_INVALID_NULL_POINTER, "%s is NULL", name);
    if (!dev_allocations_admit(&context->allocations, pointer, size))
        return zert_fail(ZE_RESULT_ERROR_INVALID_SIZE, "%zu bytes at %s (%p) run past the end of its allocation", size,
                         name, pointer);
    return ZE_RESULT_SUCCESS;
}

/* All memory is coherent and within the device's reach, so the calls from here on need only be well formed. */
ze_result_t zert_ContextSystemBarrier(ze_context_handle_t handle, ze_device_handle_t device) {
    ZERT_OBJECT(context, handle);
    return zert_check_device(device);
}

ze_result_t zert_ContextMakeMemoryResident(ze_context_handle_t handle, ze_device_handle_t device, void *pointer,
                                           size_t size) {
    ZERT_OBJECT(context, handle);
    ZERT_TRY(zert_check_device(device));
    return zert_context_check_range(context, "ptr", pointer, size);
}

ze_result_t zert_ContextEvictMemory(ze_context_handle_t handle, ze_device_handle_t device, void *pointer, size_t size) {
    return zert_ContextMakeMemoryResident(handle, device, pointer, size);
}

ze_result_t zert_ContextMakeImageResident(ze_context_handle_t handle, ze_device_handle_t device,
                                          ze_image_handle_t image_handle) {
    ZERT_OBJECT(context, handle);
    ZERT_OBJECT(image, image_handle);
    return zert_check_device(device);
}

ze_result_t zert_ContextEvictImage(ze_context_handle_t handle, ze_device_handle_t device, ze_image_handle_t image) {
    return zert_ContextMakeImageResident(handle, device, image);
}
