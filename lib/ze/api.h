/* The Level Zero API: Debian 12's headers, which end at version 1.4, and what we use of later versions.
 * The later names have a prefix, so that newer headers do not clash with them. */
#pragma once

#include "ze/tables.h"

enum {
    HK_ZE_INIT_DRIVER_TYPE_GPU = 1 << 0,
    HK_ZE_CONTEXT_FLAG_HINTS = 3, /* To save memory, or time. */
    HK_ZE_QUEUE_FLAG_IN_ORDER = 1 << 1,
    HK_ZE_LIST_FLAG_IN_ORDER = 1 << 3,
    HK_ZE_POOL_FLAG_MAPPED_TIMESTAMP = 1 << 3,
    HK_ZE_READ_ONLY_ENFORCED = 2,
    HK_ZE_TIMESTAMPS_KERNEL = 1 << 0,
    HK_ZE_TIMESTAMPS_SYNCHRONIZED = 1 << 1,
};

#define HK_ZE_MODULE_FORMAT_OPENCL_C ((ze_module_format_t)3)
#define HK_ZE_RESULT_ERROR_ADDRESS_NOT_FOUND ((ze_result_t)0x78000021)

enum hk_ze_counter_based_flag {
    HK_ZE_COUNTER_BASED_IMMEDIATE = 1 << 0,
    HK_ZE_COUNTER_BASED_NON_IMMEDIATE = 1 << 1,
    HK_ZE_COUNTER_BASED_HOST_VISIBLE = 1 << 2,
    HK_ZE_COUNTER_BASED_IPC = 1 << 3,
    HK_ZE_COUNTER_BASED_DEVICE_TIMESTAMP = 1 << 4,
    HK_ZE_COUNTER_BASED_HOST_TIMESTAMP = 1 << 5,
};

enum hk_ze_structure_type {
    HK_ZE_STRUCTURE_TIMESTAMP_PROPERTIES = 0x10011, /* struct hk_ze_flags_desc, in a device's pNext. */
    HK_ZE_STRUCTURE_MAX_GROUP_SIZE = 0x10013,
    HK_ZE_STRUCTURE_READ_ONLY_PROPERTIES = 0x10015, /* struct hk_ze_flags_desc, in a device's pNext. */
    HK_ZE_STRUCTURE_RELAXED_LIMITS = 0x10016,       /* struct hk_ze_flags_desc, in an allocation's pNext. */
    HK_ZE_STRUCTURE_COUNTER_BASED_POOL = 0x20014,   /* struct hk_ze_flags_desc, in a pool's pNext. */
    HK_ZE_STRUCTURE_COOPERATIVE = 0x20036,
    HK_ZE_STRUCTURE_MAPPED_SYSTEM_MEMORY = 0x20037,
    HK_ZE_STRUCTURE_COUNTER_BASED_EVENT = 0x2003a,
    HK_ZE_STRUCTURE_EVENT_SYNC_MODE = 0x2003c,
    HK_ZE_STRUCTURE_EVENT_PROPERTIES = 0x2003e, /* struct hk_ze_flags_desc, in a device's pNext. */
};

struct hk_ze_flags_desc {
    ze_structure_type_t stype;
    const void *pNext;
    uint32_t flags;
};

/* Also the descriptor of zexCounterBasedEventCreate2, which zeDriverGetExtensionFunctionAddress hands out, and whose
 * type is that of zeEventCounterBasedCreate. */
struct hk_ze_counter_based_event_desc {
    ze_structure_type_t stype;
    const void *pNext;
    uint32_t flags;
    ze_event_scope_flags_t signal;
    ze_event_scope_flags_t wait;
};

struct hk_ze_cooperative_desc {
    ze_structure_type_t stype;
    const void *pNext;
    ze_bool_t cooperative;
};

struct hk_ze_timestamp_results {
    ze_structure_type_t stype;
    void *pNext;
    ze_kernel_timestamp_result_t *kernel;
    ze_kernel_timestamp_result_t *synchronized; /* In the host's nanoseconds. */
};

struct hk_ze_max_group_size_properties {
    ze_structure_type_t stype;
    void *pNext;
    uint32_t items;
};

struct hk_ze_physical_properties {
    ze_structure_type_t stype;
    void *pNext;
    uint64_t id;
    uint64_t size;
};

struct hk_ze_group_size {
    uint32_t x, y, z;
};

/* The last parameters of most calls that append to a list. */
#define HK_ZE_EVENTS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits

/* X(function, table, slot, parameters...). All return a ze_result_t. */
#define HK_ZE_LATER_FUNCTIONS(X)                                                                                       \
    X(zeInitDrivers, Global, 1, uint32_t *, ze_driver_handle_t *, struct hk_ze_flags_desc *)                           \
    X(zeDriverGetLastErrorDescription, Driver, 6, ze_driver_handle_t, const char **)                                   \
    X(zeDeviceGetRootDevice, Device, 18, ze_device_handle_t, ze_device_handle_t *)                                     \
    X(zeDeviceSynchronize, Device, 22, ze_device_handle_t)                                                             \
    X(zeCommandQueueGetOrdinal, CommandQueue, 4, ze_command_queue_handle_t, uint32_t *)                                \
    X(zeCommandQueueGetIndex, CommandQueue, 5, ze_command_queue_handle_t, uint32_t *)                                  \
    X(zeCommandQueueGetFlags, CommandQueue, 6, ze_command_queue_handle_t, uint32_t *)                                  \
    X(zeCommandQueueGetMode, CommandQueue, 7, ze_command_queue_handle_t, ze_command_queue_mode_t *)                    \
    X(zeCommandQueueGetPriority, CommandQueue, 8, ze_command_queue_handle_t, ze_command_queue_priority_t *)            \
    X(zeCommandListHostSynchronize, CommandList, 28, ze_command_list_handle_t, uint64_t timeout)                       \
    X(zeCommandListGetDeviceHandle, CommandList, 29, ze_command_list_handle_t, ze_device_handle_t *)                   \
    X(zeCommandListGetContextHandle, CommandList, 30, ze_command_list_handle_t, ze_context_handle_t *)                 \
    X(zeCommandListGetOrdinal, CommandList, 31, ze_command_list_handle_t, uint32_t *)                                  \
    X(zeCommandListImmediateGetIndex, CommandList, 32, ze_command_list_handle_t, uint32_t *)                           \
    X(zeCommandListIsImmediate, CommandList, 33, ze_command_list_handle_t, ze_bool_t *)                                \
    X(zeCommandListAppendSignalExternalSemaphoreExt, CommandList, 34, ze_command_list_handle_t, uint32_t count,        \
      void *semaphores, void *parameters, HK_ZE_EVENTS)                                                                \
    X(zeCommandListAppendWaitExternalSemaphoreExt, CommandList, 35, ze_command_list_handle_t, uint32_t count,          \
      void *semaphores, void *parameters, HK_ZE_EVENTS)                                                                \
    X(zeCommandListAppendLaunchKernelWithParameters, CommandList, 36, ze_command_list_handle_t, ze_kernel_handle_t,    \
      const ze_group_count_t *, const void *next, HK_ZE_EVENTS)                                                        \
    X(zeCommandListAppendLaunchKernelWithArguments, CommandList, 37, ze_command_list_handle_t, ze_kernel_handle_t,     \
      ze_group_count_t, struct hk_ze_group_size, void **arguments, const void *next, HK_ZE_EVENTS)                     \
    X(zeCommandListAppendMemoryCopyWithParameters, CommandList, 38, ze_command_list_handle_t, void *to,                \
      const void *from, size_t size, const void *next, HK_ZE_EVENTS)                                                   \
    X(zeCommandListAppendMemoryFillWithParameters, CommandList, 39, ze_command_list_handle_t, void *to,                \
      const void *pattern, size_t pattern_size, size_t size, const void *next, HK_ZE_EVENTS)                           \
    X(zeCommandListImmediateAppendCommandListsWithParameters, CommandList, 40, ze_command_list_handle_t,               \
      uint32_t count, ze_command_list_handle_t *lists, const void *next, HK_ZE_EVENTS)                                 \
    X(zeCommandListGetFlags, CommandList, 41, ze_command_list_handle_t, uint32_t *)                                    \
    X(zeCommandListImmediateGetFlags, CommandList, 42, ze_command_list_handle_t, uint32_t *)                           \
    X(zeCommandListImmediateGetMode, CommandList, 43, ze_command_list_handle_t, ze_command_queue_mode_t *)             \
    X(zeCommandListImmediateGetPriority, CommandList, 44, ze_command_list_handle_t, ze_command_queue_priority_t *)     \
    X(zeCommandListBeginGraphCaptureExt, CommandList, 45, ze_command_list_handle_t, const void *next)                  \
    X(zeCommandListBeginCaptureIntoGraphExt, CommandList, 46, ze_command_list_handle_t, void *graph, const void *next) \
    X(zeCommandListAppendGraphExt, CommandList, 50, ze_command_list_handle_t, void *graph, const void *next,           \
      HK_ZE_EVENTS)                                                                                                    \
    X(zeCommandListAppendHostFunction, CommandList, 51, ze_command_list_handle_t, void (*function)(void *),            \
      void *user_data, const void *next, HK_ZE_EVENTS)                                                                 \
    X(zeCommandListAppendSignalEventWithParameters, CommandList, 52, ze_command_list_handle_t, const void *next,       \
      ze_event_handle_t)                                                                                               \
    X(zeCommandListAppendWaitOnEventsWithParameters, CommandList, 53, ze_command_list_handle_t, const void *next,      \
      uint32_t count, ze_event_handle_t *)                                                                             \
    X(zeCommandListUpdateMutableCommandsExt, CommandList, 57, ze_command_list_handle_t, const void *desc)              \
    X(zeCommandListUpdateMutableCommandSignalEventExt, CommandList, 59, ze_command_list_handle_t, uint64_t command,    \
      ze_event_handle_t)                                                                                               \
    X(zeCommandListUpdateMutableCommandWaitEventsExt, CommandList, 60, ze_command_list_handle_t, uint64_t command,     \
      uint32_t count, ze_event_handle_t *)                                                                             \
    X(zeCommandListUpdateMutableCommandKernelsExt, CommandList, 61, ze_command_list_handle_t, uint32_t count,          \
      uint64_t *commands, ze_kernel_handle_t *)                                                                        \
    X(zeCommandListCreateCloneExp, CommandListExp, 0, ze_command_list_handle_t, ze_command_list_handle_t *clone)       \
    X(zeCommandListImmediateAppendCommandListsExp, CommandListExp, 1, ze_command_list_handle_t, uint32_t count,        \
      ze_command_list_handle_t *lists, HK_ZE_EVENTS)                                                                   \
    X(zeCommandListUpdateMutableCommandsExp, CommandListExp, 3, ze_command_list_handle_t, const void *desc)            \
    X(zeCommandListUpdateMutableCommandSignalEventExp, CommandListExp, 4, ze_command_list_handle_t, uint64_t command,  \
      ze_event_handle_t)                                                                                               \
    X(zeCommandListUpdateMutableCommandWaitEventsExp, CommandListExp, 5, ze_command_list_handle_t, uint64_t command,   \
      uint32_t count, ze_event_handle_t *)                                                                             \
    X(zeCommandListUpdateMutableCommandKernelsExp, CommandListExp, 7, ze_command_list_handle_t, uint32_t count,        \
      uint64_t *commands, ze_kernel_handle_t *)                                                                        \
    X(zeImageViewCreateExt, Image, 4, ze_context_handle_t, ze_device_handle_t, const ze_image_desc_t *,                \
      ze_image_handle_t, ze_image_handle_t *view)                                                                      \
    X(zeEventPoolGetContextHandle, EventPool, 6, ze_event_pool_handle_t, ze_context_handle_t *)                        \
    X(zeEventPoolGetFlags, EventPool, 7, ze_event_pool_handle_t, uint32_t *)                                           \
    X(zeEventQueryKernelTimestampsExt, Event, 7, ze_event_handle_t, ze_device_handle_t, uint32_t *count,               \
      struct hk_ze_timestamp_results *)                                                                                \
    X(zeEventGetEventPool, Event, 8, ze_event_handle_t, ze_event_pool_handle_t *)                                      \
    X(zeEventGetSignalScope, Event, 9, ze_event_handle_t, uint32_t *)                                                  \
    X(zeEventGetWaitScope, Event, 10, ze_event_handle_t, uint32_t *)                                                   \
    X(zeEventCounterBasedCreate, Event, 11, ze_context_handle_t, ze_device_handle_t,                                   \
      const struct hk_ze_counter_based_event_desc *, ze_event_handle_t *)                                              \
    X(zeEventCounterBasedOpenIpcHandle, Event, 13, ze_context_handle_t, ze_ipc_event_pool_handle_t,                    \
      ze_event_handle_t *)                                                                                             \
    X(zeEventCounterBasedCloseIpcHandle, Event, 14, ze_event_handle_t)                                                 \
    X(zeEventGetCounterBasedFlags, Event, 16, ze_event_handle_t, uint32_t *)                                           \
    X(zePhysicalMemGetProperties, PhysicalMem, 2, ze_context_handle_t, ze_physical_mem_handle_t,                       \
      struct hk_ze_physical_properties *)                                                                              \
    X(zeModuleGetDeviceHandle, Module, 9, ze_module_handle_t, ze_device_handle_t *)                                    \
    X(zeKernelGetModuleHandle, Kernel, 12, ze_kernel_handle_t, ze_module_handle_t *)

/* For each of them, the function type hk_NAME_fn and the constants HK_SLOT_NAME and HK_TABLE_OF_NAME. */
#define X(function, table, slot, ...)                    \
    typedef ze_result_t hk_##function##_fn(__VA_ARGS__); \
    enum { HK_SLOT_##function = (slot), HK_TABLE_OF_##function = HK_ZE_TABLE_##table };
HK_ZE_LATER_FUNCTIONS(X)
#undef X

/* The one function that returns something else. */
typedef ze_context_handle_t hk_zeDriverGetDefaultContext_fn(ze_driver_handle_t);
enum { HK_SLOT_zeDriverGetDefaultContext = 8, HK_TABLE_OF_zeDriverGetDefaultContext = HK_ZE_TABLE_Driver };

/* The first structure of a type on a pNext chain, or NULL. */
static inline void *hk_ze_find_next(const void *next, uint32_t type) {
    const ze_base_desc_t *link = next;
    while (link && link->stype != type)
        link = link->pNext;
    return (void *)link;
}

/* Whether a pNext chain has a structure of any type but this one. */
static inline bool hk_ze_has_other_next(const void *next, uint32_t type) {
    const ze_base_desc_t *link = next;
    while (link && link->stype == type)
        link = link->pNext;
    return link;
}
