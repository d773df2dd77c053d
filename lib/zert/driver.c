#include "zert/driver.h"

#include "core/log.h"
#include "device/uuid.h"

#include <string.h>

enum { LATEST_API_VERSION = ZE_MAKE_VERSION(1, 18), EXTENSION_VERSION = ZE_MAKE_VERSION(1, 0) };

static const char *const extensions[] = {
    ZE_FLOAT_ATOMICS_EXT_NAME,
    ZE_IMAGE_COPY_EXT_NAME,
    ZE_LINKONCE_ODR_EXT_NAME,
    ZE_MEMORY_FREE_POLICIES_EXT_NAME,
    ZE_SRGB_EXT_NAME,
    ZE_SUBGROUPS_EXT_NAME,
    "ZE_extension_event_query_kernel_timestamps",
    "ZE_extension_kernel_max_group_size_properties",
    "ZE_extension_relaxed_allocation_limits",
    "ZE_extension_virtual_mem_readonly_properties",
    ZE_EVENT_QUERY_TIMESTAMPS_EXP_NAME,
    ZE_GLOBAL_OFFSET_EXP_NAME,
    ZE_MODULE_PROGRAM_EXP_NAME,
    ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME,
    "ZE_experimental_event_pool_counter_based",
    "ZE_experimental_immediate_command_list_append",
};

static _Atomic ze_api_version_t api_version = (ze_api_version_t)LATEST_API_VERSION;

static ze_driver_handle_t the_driver(void) {
    static uint64_t identity;
    return (ze_driver_handle_t)&identity;
}

ze_result_t zert_check_driver(ze_driver_handle_t handle) {
    if (handle != the_driver())
        return zert_fail(ZE_RESULT_ERROR_INVALID_NULL_HANDLE, "%p is not the driver", (void *)handle);
    return ZE_RESULT_SUCCESS;
}

void zert_driver_limit_version(ze_api_version_t version) {
    api_version = HK_MIN(version, (ze_api_version_t)LATEST_API_VERSION);
}

static bool leaves_out_device(uint32_t flags, bool means_all, uint32_t gpu_flag) {
    if (means_all || ((flags & gpu_flag) && hk_env()->as_gpu))
        return false;
    hk_debug(HK_DEBUG_API, "flags (%#x) leaves out the device, which is a %s", flags,
             hk_env()->as_gpu ? "GPU because of HK_AS_GPU" : "CPU unless HK_AS_GPU=1");
    return true;
}

ze_result_t zert_Init(ze_init_flags_t flags) {
    ZERT_REQUIRE_AT_MOST(flags, ZE_INIT_FLAG_GPU_ONLY | ZE_INIT_FLAG_VPU_ONLY);
    return leaves_out_device(flags, !flags, ZE_INIT_FLAG_GPU_ONLY) ? ZE_RESULT_ERROR_UNINITIALIZED : ZE_RESULT_SUCCESS;
}

/* There is no flag for a CPU, so one is wanted only by those who ask for every type. Others get an empty list, since
 * after an error the loader would never ask again. */
ze_result_t zert_InitDrivers(uint32_t *count, ze_driver_handle_t *drivers, struct hk_ze_flags_desc *desc) {
    ZERT_REQUIRE(desc);
    if (leaves_out_device(desc->flags, desc->flags == UINT32_MAX, HK_ZE_INIT_DRIVER_TYPE_GPU))
        return ZERT_ANSWER(count, 0);
    return zert_DriverGet(count, drivers);
}

ze_result_t zert_DriverGet(uint32_t *count, ze_driver_handle_t *drivers) {
    ZERT_REQUIRE(count);
    if (zert_list_room(count, drivers, 1))
        drivers[0] = the_driver();
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_DriverGetApiVersion(ze_driver_handle_t driver, ze_api_version_t *version) {
    ZERT_TRY(zert_check_driver(driver));
    return ZERT_ANSWER(version, api_version);
}

ze_result_t zert_DriverGetProperties(ze_driver_handle_t driver, ze_driver_properties_t *properties) {
    ZERT_TRY(zert_check_driver(driver));
    ZERT_REQUIRE(properties);
    ZERT_DESCRIBE(properties, .driverVersion = ZERT_VERSION_NUMBER);
    memcpy(properties->uuid.id, dev_uuid_named("Level Zero hetkit " HK_VERSION).bytes, sizeof properties->uuid.id);
    ze_driver_memory_free_ext_properties_t *freeing =
        hk_ze_find_next(properties->pNext, ZE_STRUCTURE_TYPE_DRIVER_MEMORY_FREE_EXT_PROPERTIES);
    if (freeing)
        freeing->freePolicies =
            ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE | ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_DriverGetIpcProperties(ze_driver_handle_t driver, ze_driver_ipc_properties_t *properties) {
    ZERT_TRY(zert_check_driver(driver));
    ZERT_REQUIRE(properties);
    ZERT_DESCRIBE(properties);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_DriverGetExtensionProperties(ze_driver_handle_t driver, uint32_t *count,
                                              ze_driver_extension_properties_t *properties) {
    ZERT_TRY(zert_check_driver(driver));
    ZERT_REQUIRE(count);
    for (uint32_t i = zert_list_room(count, properties, HK_COUNT(extensions)); i--;) {
        properties[i].version = EXTENSION_VERSION;
        zert_copy_text(&(size_t){sizeof properties[i].name}, properties[i].name, extensions[i]);
    }
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_DriverGetExtensionFunctionAddress(ze_driver_handle_t driver, const char *name, void **address) {
    ZERT_TRY(zert_check_driver(driver));
    ZERT_REQUIRE(name);
    ZERT_REQUIRE(address);
    *address = strcmp(name, "zexCounterBasedEventCreate2") == 0 ? (void *)zert_EventCounterBasedCreate : NULL;
    return *address ? ZE_RESULT_SUCCESS : zert_unsupported(name);
}

ze_result_t zert_DriverGetLastErrorDescription(ze_driver_handle_t driver, const char **text) {
    ZERT_TRY(zert_check_driver(driver));
    return ZERT_ANSWER(text, zert_last_reason());
}
