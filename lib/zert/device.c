/* The device and its properties. */
#include "compiler/cpu.h"
#include "compiler/spirv/support.h"
#include "core/env.h"
#include "core/log.h"
#include "device/capacity.h"
#include "device/launch.h"
#include "device/memory/transfer.h"
#include "device/printf.h"
#include "device/uuid.h"
#include "zert/driver.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    NS_PER_SECOND = 1000000000,
    MEMORY_BUS_BITS = 64,
    MOST_ENGINES = 4,
    RUNS_KERNELS =
        ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS,
    IEEE_754 = ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN | ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST |
               ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO | ZE_DEVICE_FP_FLAG_ROUND_TO_INF | ZE_DEVICE_FP_FLAG_FMA,
    EVERY_FLOAT_ATOMIC = ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_LOAD_STORE | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD |
                         ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_MIN_MAX | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_LOAD_STORE |
                         ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_MIN_MAX,
    EVERY_ACCESS = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC |
                   ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT | ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC,
};

ze_device_handle_t zert_device(void) {
    static uint64_t identity;
    return (ze_device_handle_t)&identity;
}

uint64_t zert_timestamp(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return ((uint64_t)now.tv_sec * NS_PER_SECOND) + (uint64_t)now.tv_nsec;
}

ze_result_t zert_check_device(ze_device_handle_t handle) {
    if (handle != zert_device())
        return zert_fail(ZE_RESULT_ERROR_INVALID_NULL_HANDLE, "%p is not the device", (void *)handle);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_check_devices(uint32_t count, const ze_device_handle_t *devices) {
    if (count && !devices)
        return zert_fail(ZE_RESULT_ERROR_INVALID_SIZE, "the list of devices is NULL, but its length is %u", count);
    for (uint32_t i = 0; i < count; i++)
        ZERT_TRY(zert_check_device(devices[i]));
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_check_ordinal(uint32_t ordinal) {
    if (ordinal >= ZERT_GROUP_COUNT)
        return zert_fail(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the device has no queue group of ordinal %u", ordinal);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t check_query(ze_device_handle_t device, const void *result) {
    ZERT_TRY(zert_check_device(device));
    ZERT_REQUIRE(result);
    return ZE_RESULT_SUCCESS;
}

/* The mask has commas between its entries, DEVICE or DEVICE.PART. This device is number 0, and its own only part. */
static bool is_masked_out(void) {
    const char *mask = getenv("ZE_AFFINITY_MASK");
    if (!mask || !*mask)
        return false;
    for (const char *entry = mask; *entry; entry += strspn(entry, ", ")) {
        const size_t length = strcspn(entry, ", ");
        if (length && strspn(entry, "0.") == length)
            return false;
        entry += length;
    }
    hk_debug(HK_DEBUG_API, "ZE_AFFINITY_MASK (%s) leaves out the device, which is number 0", mask);
    return true;
}

ze_result_t zert_DeviceGet(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *devices) {
    ZERT_TRY(zert_check_driver(driver));
    ZERT_REQUIRE(count);
    if (zert_list_room(count, devices, !is_masked_out()))
        devices[0] = zert_device();
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_DeviceGetSubDevices(ze_device_handle_t device, uint32_t *count, ze_device_handle_t *parts) {
    ZERT_TRY(check_query(device, count));
    zert_list_room(count, parts, 0);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_DeviceGetRootDevice(ze_device_handle_t device, ze_device_handle_t *root) {
    ZERT_TRY(zert_check_device(device));
    return ZERT_ANSWER(root, NULL);
}

static void set_next_flags(void *next, enum hk_ze_structure_type type, uint32_t flags) {
    struct hk_ze_flags_desc *properties = hk_ze_find_next(next, type);
    if (properties)
        properties->flags = flags;
}

/* A worker is an EU with one thread. */
ze_result_t zert_DeviceGetProperties(ze_device_handle_t device, ze_device_properties_t *properties) {
    ZERT_TRY(check_query(device, properties));
    const struct dev_cpu *cpu = dev_host_cpu();
    /* The timer counts nanoseconds. API 1.2 changed the unit of its resolution to ticks per second. */
    const bool in_ticks = properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
    ZERT_DESCRIBE(
        properties, .type = hk_env()->as_gpu ? ZE_DEVICE_TYPE_GPU : ZE_DEVICE_TYPE_CPU, .vendorId = cpu->vendor_id,
        .flags = ZE_DEVICE_PROPERTY_FLAG_INTEGRATED | ZE_DEVICE_PROPERTY_FLAG_ONDEMANDPAGING,
        .coreClockRate = cpu->megahertz, .maxMemAllocSize = dev_max_allocation_bytes(),
        .maxHardwareContexts = UINT16_MAX, .numThreadsPerEU = 1,
        .physicalEUSimdWidth = kc_cpu_vector_bytes(kc_cpu_features()) / sizeof(float), .numEUsPerSubslice = 1,
        .numSubslicesPerSlice = hk_pool_size(), .numSlices = 1, .timerResolution = in_ticks ? NS_PER_SECOND : 1,
        .timestampValidBits = 64, .kernelTimestampValidBits = 64);
    memcpy(properties->uuid.id, dev_device_uuid((struct hk_workers){}).bytes, sizeof properties->uuid.id);
    zert_copy_text(&(size_t){sizeof properties->name}, properties->name, cpu->name);
    set_next_flags(properties->pNext, HK_ZE_STRUCTURE_TIMESTAMP_PROPERTIES,
                   HK_ZE_TIMESTAMPS_KERNEL | HK_ZE_TIMESTAMPS_SYNCHRONIZED);
    set_next_flags(properties->pNext, HK_ZE_STRUCTURE_READ_ONLY_PROPERTIES, HK_ZE_READ_ONLY_ENFORCED);
    set_next_flags(properties->pNext, HK_ZE_STRUCTURE_EVENT_PROPERTIES, 0);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_DeviceGetComputeProperties(ze_device_handle_t device, ze_device_compute_properties_t *properties) {
    ZERT_TRY(check_query(device, properties));
    ZERT_DESCRIBE(properties, .maxTotalGroupSize = KC_MAX_GROUP_ITEMS, .maxGroupSizeX = KC_MAX_GROUP_ITEMS,
                  .maxGroupSizeY = KC_MAX_GROUP_ITEMS, .maxGroupSizeZ = KC_MAX_GROUP_ITEMS,
                  .maxGroupCountX = UINT32_MAX, .maxGroupCountY = UINT32_MAX, .maxGroupCountZ = UINT32_MAX,
                  .maxSharedLocalMemory = DEV_LOCAL_BYTES, .numSubGroupSizes = HK_COUNT(((int[]){KC_SUB_GROUP_SIZES})),
                  .subGroupSizes = {KC_SUB_GROUP_SIZES});
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_DeviceGetModuleProperties(ze_device_handle_t device, ze_device_module_properties_t *properties) {
    ZERT_TRY(check_query(device, properties));
    ZERT_DESCRIBE(
        properties, .spirvVersionSupported = ZE_MAKE_VERSION(1, KC_SPIRV_NEWEST_MINOR),
        .flags = ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_FP64 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS,
        .fp16flags = IEEE_754, .fp32flags = IEEE_754 | ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT, .fp64flags = IEEE_754,
        .maxArgumentsSize = DEV_MAX_PARAMETER_BYTES, .printfBufferSize = DEV_PRINTF_BYTES);
    /* Every release loads the binaries of those before it. */
    memcpy(properties->nativeKernelSupported.id, dev_uuid_named("hetkit program binary").bytes,
           sizeof properties->nativeKernelSupported.id);
    ze_float_atomic_ext_properties_t *atomics =
        hk_ze_find_next(properties->pNext, ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES);
    if (atomics)
        atomics->fp16Flags = atomics->fp32Flags = atomics->fp64Flags = EVERY_FLOAT_ATOMIC;
    return ZE_RESULT_SUCCESS;
}

/* Any number of queues progress independently, whatever their indices. But applications make one for each engine, and
 * only as many can run at once as there are workers. */
static uint32_t engines_per_group(void) {
    return HK_MIN(hk_pool_size(), (unsigned)MOST_ENGINES);
}

ze_result_t zert_DeviceGetCommandQueueGroupProperties(ze_device_handle_t device, uint32_t *count,
                                                      ze_command_queue_group_properties_t *groups) {
    ZERT_TRY(check_query(device, count));
    for (uint32_t i = zert_list_room(count, groups, ZERT_GROUP_COUNT); i--;)
        ZERT_DESCRIBE(&groups[i],
                      .flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY | (i == ZERT_COMPUTE_GROUP ? RUNS_KERNELS : 0),
                      .maxMemoryFillPatternSize = DEV_MAX_PATTERN_SIZE, .numQueues = engines_per_group());
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_DeviceGetMemoryProperties(ze_device_handle_t device, uint32_t *count,
                                           ze_device_memory_properties_t *memories) {
    ZERT_TRY(check_query(device, count));
    if (zert_list_room(count, memories, 1))
        ZERT_DESCRIBE(memories, .maxBusWidth = MEMORY_BUS_BITS, .totalSize = dev_host_memory(), .name = "host");
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_DeviceGetMemoryAccessProperties(ze_device_handle_t device,
                                                 ze_device_memory_access_properties_t *properties) {
    ZERT_TRY(check_query(device, properties));
    ZERT_DESCRIBE(properties, .hostAllocCapabilities = EVERY_ACCESS, .deviceAllocCapabilities = EVERY_ACCESS,
                  .sharedSingleDeviceAllocCapabilities = EVERY_ACCESS,
                  .sharedCrossDeviceAllocCapabilities = EVERY_ACCESS, .sharedSystemAllocCapabilities = EVERY_ACCESS);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_DeviceGetCacheProperties(ze_device_handle_t device, uint32_t *count,
                                          ze_device_cache_properties_t *caches) {
    ZERT_TRY(check_query(device, count));
    if (zert_list_room(count, caches, 1))
        ZERT_DESCRIBE(caches, .cacheSize = dev_host_cache_bytes());
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_DeviceGetImageProperties(ze_device_handle_t device, ze_device_image_properties_t *properties) {
    ZERT_TRY(check_query(device, properties));
    ZERT_DESCRIBE(properties, .maxImageDims1D = DEV_IMAGE2D_MAX_EXTENT, .maxImageDims2D = DEV_IMAGE2D_MAX_EXTENT,
                  .maxImageDims3D = DEV_IMAGE3D_MAX_EXTENT, .maxImageBufferSize = DEV_IMAGE_MAX_BUFFER_PIXELS,
                  .maxImageArraySlices = DEV_IMAGE_MAX_ARRAY_SIZE, .maxSamplers = DEV_MAX_POINTER_ARGS,
                  .maxReadImageArgs = DEV_MAX_POINTER_ARGS, .maxWriteImageArgs = DEV_MAX_POINTER_ARGS);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_DeviceGetExternalMemoryProperties(ze_device_handle_t device,
                                                   ze_device_external_memory_properties_t *properties) {
    ZERT_TRY(check_query(device, properties));
    ZERT_DESCRIBE(properties);
    return ZE_RESULT_SUCCESS;
}

/* The only peer is the device itself. */
ze_result_t zert_DeviceGetP2PProperties(ze_device_handle_t device, ze_device_handle_t peer,
                                        ze_device_p2p_properties_t *properties) {
    ZERT_TRY(zert_check_device(device));
    ZERT_TRY(check_query(peer, properties));
    ZERT_DESCRIBE(properties, .flags = ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS | ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zert_DeviceCanAccessPeer(ze_device_handle_t device, ze_device_handle_t peer, ze_bool_t *answer) {
    ZERT_TRY(zert_check_device(device));
    ZERT_TRY(zert_check_device(peer));
    return ZERT_ANSWER(answer, true);
}

ze_result_t zert_DeviceGetStatus(ze_device_handle_t device) {
    return zert_check_device(device);
}

ze_result_t zert_DeviceGetGlobalTimestamps(ze_device_handle_t device, uint64_t *on_host, uint64_t *on_device) {
    ZERT_TRY(check_query(device, on_host));
    *on_host = zert_timestamp();
    return ZERT_ANSWER(on_device, *on_host);
}
