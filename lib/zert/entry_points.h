/* Every call that the driver has. zeFoo is implemented by zert_Foo, with the same type. */
#pragma once

#include "ze/api.h"

/* clang-format off */
/* Of API 1.4, as X(table, the table's name in ze_ddi.h, member). The call's name joins the table and the member. */
#define ZERT_CALLS(X)                                                                                                 \
    X(Driver, driver, Get) X(Driver, driver, GetApiVersion) X(Driver, driver, GetProperties)                          \
    X(Driver, driver, GetIpcProperties) X(Driver, driver, GetExtensionProperties)                                     \
    X(Driver, driver, GetExtensionFunctionAddress)                                                                    \
    X(Device, device, Get) X(Device, device, GetSubDevices) X(Device, device, GetProperties)                          \
    X(Device, device, GetComputeProperties) X(Device, device, GetModuleProperties)                                    \
    X(Device, device, GetCommandQueueGroupProperties) X(Device, device, GetMemoryProperties)                          \
    X(Device, device, GetMemoryAccessProperties) X(Device, device, GetCacheProperties)                                \
    X(Device, device, GetImageProperties) X(Device, device, GetExternalMemoryProperties)                              \
    X(Device, device, GetP2PProperties) X(Device, device, CanAccessPeer) X(Device, device, GetStatus)                 \
    X(Device, device, GetGlobalTimestamps)                                                                            \
    X(Context, context, Create) X(Context, context, CreateEx) X(Context, context, Destroy)                            \
    X(Context, context, GetStatus) X(Context, context, SystemBarrier) X(Context, context, MakeMemoryResident)         \
    X(Context, context, EvictMemory) X(Context, context, MakeImageResident) X(Context, context, EvictImage)           \
    X(CommandQueue, command_queue, Create) X(CommandQueue, command_queue, Destroy)                                    \
    X(CommandQueue, command_queue, ExecuteCommandLists) X(CommandQueue, command_queue, Synchronize)                   \
    X(CommandList, command_list, Create) X(CommandList, command_list, CreateImmediate)                                \
    X(CommandList, command_list, Destroy) X(CommandList, command_list, Close) X(CommandList, command_list, Reset)     \
    X(CommandList, command_list, AppendWriteGlobalTimestamp) X(CommandList, command_list, AppendBarrier)              \
    X(CommandList, command_list, AppendMemoryRangesBarrier) X(CommandList, command_list, AppendMemoryCopy)            \
    X(CommandList, command_list, AppendMemoryFill) X(CommandList, command_list, AppendMemoryCopyRegion)               \
    X(CommandList, command_list, AppendMemoryCopyFromContext) X(CommandList, command_list, AppendImageCopy)           \
    X(CommandList, command_list, AppendImageCopyRegion) X(CommandList, command_list, AppendImageCopyToMemory)         \
    X(CommandList, command_list, AppendImageCopyFromMemory) X(CommandList, command_list, AppendImageCopyToMemoryExt)  \
    X(CommandList, command_list, AppendImageCopyFromMemoryExt) X(CommandList, command_list, AppendMemoryPrefetch)     \
    X(CommandList, command_list, AppendMemAdvise) X(CommandList, command_list, AppendSignalEvent)                     \
    X(CommandList, command_list, AppendWaitOnEvents) X(CommandList, command_list, AppendEventReset)                   \
    X(CommandList, command_list, AppendQueryKernelTimestamps) X(CommandList, command_list, AppendLaunchKernel)        \
    X(CommandList, command_list, AppendLaunchKernelIndirect)                                                          \
    X(CommandList, command_list, AppendLaunchCooperativeKernel)                                                       \
    X(CommandList, command_list, AppendLaunchMultipleKernelsIndirect)                                                 \
    X(Fence, fence, Create) X(Fence, fence, Destroy) X(Fence, fence, HostSynchronize) X(Fence, fence, QueryStatus)    \
    X(Fence, fence, Reset)                                                                                            \
    X(EventPool, event_pool, Create) X(EventPool, event_pool, Destroy)                                                \
    X(Event, event, Create) X(Event, event, Destroy) X(Event, event, HostSignal) X(Event, event, HostSynchronize)     \
    X(Event, event, QueryStatus) X(Event, event, HostReset) X(Event, event, QueryKernelTimestamp)                     \
    X(Mem, mem, AllocShared) X(Mem, mem, AllocDevice) X(Mem, mem, AllocHost) X(Mem, mem, Free) X(Mem, mem, FreeExt)   \
    X(Mem, mem, GetAllocProperties) X(Mem, mem, GetAddressRange)                                                      \
    X(VirtualMem, virtual_mem, Reserve) X(VirtualMem, virtual_mem, Free) X(VirtualMem, virtual_mem, QueryPageSize)    \
    X(VirtualMem, virtual_mem, Map) X(VirtualMem, virtual_mem, Unmap) X(VirtualMem, virtual_mem, SetAccessAttribute)  \
    X(VirtualMem, virtual_mem, GetAccessAttribute)                                                                    \
    X(PhysicalMem, physical_mem, Create) X(PhysicalMem, physical_mem, Destroy)                                        \
    X(Image, image, GetProperties) X(Image, image, Create) X(Image, image, Destroy)                                   \
    X(Sampler, sampler, Create) X(Sampler, sampler, Destroy)                                                          \
    X(Module, module, Create) X(Module, module, Destroy) X(Module, module, DynamicLink)                               \
    X(Module, module, GetNativeBinary) X(Module, module, GetGlobalPointer) X(Module, module, GetKernelNames)          \
    X(Module, module, GetProperties)                                                                                  \
    X(ModuleBuildLog, module_build_log, Destroy) X(ModuleBuildLog, module_build_log, GetString)                       \
    X(Kernel, kernel, Create) X(Kernel, kernel, Destroy) X(Kernel, kernel, SetCacheConfig)                            \
    X(Kernel, kernel, SetGroupSize) X(Kernel, kernel, SuggestGroupSize) X(Kernel, kernel, SetArgumentValue)           \
    X(Kernel, kernel, SetIndirectAccess) X(Kernel, kernel, GetIndirectAccess) X(Kernel, kernel, GetSourceAttributes)  \
    X(Kernel, kernel, GetProperties) X(Kernel, kernel, GetName) X(Kernel, kernel, SuggestMaxCooperativeGroupCount)

/* Those that are named otherwise, as X(name, table, the table's name in ze_ddi.h, member). */
#define ZERT_IRREGULAR_CALLS(X)                                                                                       \
    X(Init, Global, global, Init)                                                                                     \
    X(EventQueryTimestampsExp, EventExp, event_exp, QueryTimestampsExp)                                               \
    X(KernelSetGlobalOffsetExp, KernelExp, kernel_exp, SetGlobalOffsetExp)

/* Of later versions. */
#define ZERT_LATER_CALLS(X)                                                                                           \
    X(InitDrivers) X(DriverGetLastErrorDescription) X(DriverGetDefaultContext)                                        \
    X(DeviceGetRootDevice) X(DeviceSynchronize)                                                                       \
    X(CommandQueueGetOrdinal) X(CommandQueueGetIndex) X(CommandQueueGetFlags) X(CommandQueueGetMode)                  \
    X(CommandQueueGetPriority)                                                                                        \
    X(CommandListHostSynchronize) X(CommandListGetDeviceHandle) X(CommandListGetContextHandle)                        \
    X(CommandListGetOrdinal) X(CommandListImmediateGetIndex) X(CommandListIsImmediate) X(CommandListGetFlags)         \
    X(CommandListImmediateGetFlags) X(CommandListImmediateGetMode) X(CommandListImmediateGetPriority)                 \
    X(CommandListAppendLaunchKernelWithParameters) X(CommandListAppendLaunchKernelWithArguments)                      \
    X(CommandListAppendMemoryCopyWithParameters) X(CommandListAppendMemoryFillWithParameters)                         \
    X(CommandListAppendSignalEventWithParameters) X(CommandListAppendWaitOnEventsWithParameters)                      \
    X(CommandListImmediateAppendCommandListsExp) X(CommandListImmediateAppendCommandListsWithParameters)              \
    X(CommandListAppendHostFunction)                                                                                  \
    X(EventPoolGetContextHandle) X(EventPoolGetFlags) X(EventGetEventPool) X(EventGetSignalScope)                     \
    X(EventGetWaitScope) X(EventCounterBasedCreate) X(EventGetCounterBasedFlags) X(EventQueryKernelTimestampsExt)     \
    X(PhysicalMemGetProperties) X(ModuleGetDeviceHandle) X(KernelGetModuleHandle)
/* clang-format on */

#define X(table, ddi_name, member) typeof(ze##table##member) zert_##table##member;
ZERT_CALLS(X)
#undef X

#define X(name, ...) typeof(ze##name) zert_##name;
ZERT_IRREGULAR_CALLS(X)
#undef X

#define X(name) hk_ze##name##_fn zert_##name;
ZERT_LATER_CALLS(X)
#undef X
