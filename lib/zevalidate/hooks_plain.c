/* The other calls that take a handle. They need only be alive, so a hook is made from the types of the parameters. */
#include "zevalidate/memory.h"

#define TYPE_OF(argument)                     \
    _Generic((argument),                      \
        ze_context_handle_t: ZEV_CONTEXT,     \
        ze_command_queue_handle_t: ZEV_QUEUE, \
        ze_module_handle_t: ZEV_MODULE,       \
        ze_kernel_handle_t: ZEV_KERNEL,       \
        ze_event_pool_handle_t: ZEV_POOL,     \
        ze_command_list_handle_t: ZEV_LIST,   \
        ze_event_handle_t: ZEV_EVENT,         \
        ze_image_handle_t: ZEV_IMAGE,         \
        default: -1)

static void check(struct zev_call *call, int type, const void *argument) {
    if (type >= 0)
        zev_call_find(call, type, *(const void *const *)argument);
}

/* EACH(F, types...) is F(type, name), ... with a name for each. */
#define EACH_1(F, type) F(type, a1)
#define EACH_2(F, type, ...) F(type, a2), EACH_1(F, __VA_ARGS__)
#define EACH_3(F, type, ...) F(type, a3), EACH_2(F, __VA_ARGS__)
#define EACH_4(F, type, ...) F(type, a4), EACH_3(F, __VA_ARGS__)
#define EACH_5(F, type, ...) F(type, a5), EACH_4(F, __VA_ARGS__)
#define EACH_6(F, type, ...) F(type, a6), EACH_5(F, __VA_ARGS__)
#define EACH_7(F, type, ...) F(type, a7), EACH_6(F, __VA_ARGS__)
#define EIGHTH(a, b, c, d, e, f, g, eighth, ...) eighth
#define EACH(F, ...) EIGHTH(__VA_ARGS__, EACH_7, EACH_6, EACH_5, EACH_4, EACH_3, EACH_2, EACH_1)(F, __VA_ARGS__)

#define PARAMETER(type, name) type name
#define ARGUMENT(type, name) name
#define CHECK(type, name) check(&call, TYPE_OF(name), &(name))

#define BODY(function, ...)                              \
    {                                                    \
        ZEV_CALL(function, ZEV_PLAIN);                   \
        EACH(CHECK, __VA_ARGS__);                        \
        return ZEV_FORWARD(EACH(ARGUMENT, __VA_ARGS__)); \
    }

#define PLAIN(table, member, ...) \
    ZEV_HOOK(table, member, EACH(PARAMETER, __VA_ARGS__)) BODY(ze##table##member, __VA_ARGS__)
#define EXP(object, member, ...)                                                          \
    ZEV_TABLE_HOOK(ze##object##member, object##Exp, member, EACH(PARAMETER, __VA_ARGS__)) \
    BODY(ze##object##member, __VA_ARGS__)
#define LATER(function, ...) ZEV_LATER_HOOK(function, EACH(PARAMETER, __VA_ARGS__)) BODY(function, __VA_ARGS__)

typedef ze_context_handle_t context;
typedef ze_device_handle_t device;
typedef ze_command_queue_handle_t queue;
typedef ze_command_list_handle_t list;
typedef ze_module_handle_t module;
typedef ze_kernel_handle_t kernel;
typedef ze_event_pool_handle_t pool;
typedef ze_event_handle_t event;
typedef ze_image_handle_t image;

PLAIN(Context, GetStatus, context)
PLAIN(Context, SystemBarrier, context, device)
PLAIN(Context, MakeImageResident, context, device, image)
PLAIN(Context, EvictImage, context, device, image)
PLAIN(CommandList, Close, list)
PLAIN(EventPool, GetIpcHandle, pool, ze_ipc_event_pool_handle_t *)
PLAIN(Image, GetAllocPropertiesExt, context, image, ze_image_allocation_ext_properties_t *)
PLAIN(Mem, OpenIpcHandle, context, device, ze_ipc_mem_handle_t, ze_ipc_memory_flags_t, void **)
PLAIN(Mem, CloseIpcHandle, context, const void *)
PLAIN(Module, GetNativeBinary, module, size_t *, uint8_t *)
PLAIN(Module, GetGlobalPointer, module, const char *, size_t *, void **)
PLAIN(Module, GetKernelNames, module, uint32_t *, const char **)
PLAIN(Module, GetProperties, module, ze_module_properties_t *)
PLAIN(Module, GetFunctionPointer, module, const char *, void **)
PLAIN(Kernel, SetCacheConfig, kernel, ze_cache_config_flags_t)
PLAIN(Kernel, SetGroupSize, kernel, uint32_t, uint32_t, uint32_t)
PLAIN(Kernel, SuggestGroupSize, kernel, uint32_t, uint32_t, uint32_t, uint32_t *, uint32_t *, uint32_t *)
PLAIN(Kernel, SuggestMaxCooperativeGroupCount, kernel, uint32_t *)
PLAIN(Kernel, SetIndirectAccess, kernel, ze_kernel_indirect_access_flags_t)
PLAIN(Kernel, GetIndirectAccess, kernel, ze_kernel_indirect_access_flags_t *)
PLAIN(Kernel, GetSourceAttributes, kernel, uint32_t *, char **)
PLAIN(Kernel, GetProperties, kernel, ze_kernel_properties_t *)
PLAIN(Kernel, GetName, kernel, size_t *, char *)
PLAIN(PhysicalMem, Create, context, device, ze_physical_mem_desc_t *, ze_physical_mem_handle_t *)
PLAIN(PhysicalMem, Destroy, context, ze_physical_mem_handle_t)
PLAIN(VirtualMem, Reserve, context, const void *, size_t, void **)
PLAIN(VirtualMem, Free, context, const void *, size_t)
PLAIN(VirtualMem, QueryPageSize, context, device, size_t, size_t *)
PLAIN(VirtualMem, Map, context, const void *, size_t, ze_physical_mem_handle_t, size_t, ze_memory_access_attribute_t)
PLAIN(VirtualMem, Unmap, context, const void *, size_t)
PLAIN(VirtualMem, SetAccessAttribute, context, const void *, size_t, ze_memory_access_attribute_t)
PLAIN(VirtualMem, GetAccessAttribute, context, const void *, size_t, ze_memory_access_attribute_t *, size_t *)
EXP(Event, QueryTimestampsExp, event, device, uint32_t *, ze_kernel_timestamp_result_t *)
EXP(Image, GetMemoryPropertiesExp, image, ze_image_memory_properties_exp_t *)
EXP(Kernel, SetGlobalOffsetExp, kernel, uint32_t, uint32_t, uint32_t)
EXP(Kernel, SchedulingHintExp, kernel, ze_scheduling_hint_exp_desc_t *)
LATER(zeCommandQueueGetOrdinal, queue, uint32_t *)
LATER(zeCommandQueueGetIndex, queue, uint32_t *)
LATER(zeCommandQueueGetFlags, queue, uint32_t *)
LATER(zeCommandQueueGetMode, queue, ze_command_queue_mode_t *)
LATER(zeCommandQueueGetPriority, queue, ze_command_queue_priority_t *)
LATER(zeCommandListGetDeviceHandle, list, device *)
LATER(zeCommandListGetContextHandle, list, context *)
LATER(zeCommandListGetOrdinal, list, uint32_t *)
LATER(zeCommandListImmediateGetIndex, list, uint32_t *)
LATER(zeCommandListIsImmediate, list, ze_bool_t *)
LATER(zeCommandListGetFlags, list, uint32_t *)
LATER(zeCommandListImmediateGetFlags, list, uint32_t *)
LATER(zeCommandListImmediateGetMode, list, ze_command_queue_mode_t *)
LATER(zeCommandListImmediateGetPriority, list, ze_command_queue_priority_t *)
LATER(zeEventPoolGetContextHandle, pool, context *)
LATER(zeEventPoolGetFlags, pool, uint32_t *)
LATER(zeEventGetEventPool, event, pool *)
LATER(zeEventGetSignalScope, event, uint32_t *)
LATER(zeEventGetWaitScope, event, uint32_t *)
LATER(zeEventGetCounterBasedFlags, event, uint32_t *)
LATER(zePhysicalMemGetProperties, context, ze_physical_mem_handle_t, struct hk_ze_physical_properties *)
LATER(zeModuleGetDeviceHandle, module, device *)
LATER(zeKernelGetModuleHandle, kernel, module *)

/* The body of a hook that is passed memory. */
#define WITH_MEMORY(function, ...)            \
    ZEV_CALL(function, ZEV_PLAIN);            \
    zev_call_find(&call, ZEV_CONTEXT, owner); \
    zev_call_find_memory(&call, pointer);     \
    return ZEV_FORWARD(__VA_ARGS__)

ZEV_HOOK(Context, MakeMemoryResident, context owner, device where, void *pointer, size_t size) {
    WITH_MEMORY(zeContextMakeMemoryResident, owner, where, pointer, size);
}

ZEV_HOOK(Context, EvictMemory, context owner, device where, void *pointer, size_t size) {
    WITH_MEMORY(zeContextEvictMemory, owner, where, pointer, size);
}

ZEV_HOOK(Mem, GetIpcHandle, context owner, const void *pointer, ze_ipc_mem_handle_t *ipc) {
    WITH_MEMORY(zeMemGetIpcHandle, owner, pointer, ipc);
}

ZEV_HOOK(Module, DynamicLink, uint32_t count, module *modules, ze_module_build_log_handle_t *log) {
    ZEV_CALL(zeModuleDynamicLink, ZEV_PLAIN);
    for (uint32_t i = 0; modules && i < count; i++)
        zev_call_find(&call, ZEV_MODULE, modules[i]);
    return ZEV_FORWARD(count, modules, log);
}
