/* The calls that this folder implements, without their "cl". See clrt/api.h. */
#pragma once

// clang-format off
#define CLRT_BASE_CALLS(X) \
    X(GetPlatformIDs) \
    X(GetPlatformInfo) \
    X(GetExtensionFunctionAddress) \
    X(GetExtensionFunctionAddressForPlatform) \
    X(GetDeviceIDs) \
    X(GetDeviceInfo) \
    X(CreateSubDevices) \
    X(RetainDevice) \
    X(ReleaseDevice) \
    X(GetDeviceAndHostTimer) \
    X(GetHostTimer) \
    X(CreateContext) \
    X(CreateContextFromType) \
    X(RetainContext) \
    X(ReleaseContext) \
    X(GetContextInfo) \
    X(SetContextDestructorCallback) \
    X(CreateCommandQueue) \
    X(CreateCommandQueueWithProperties) \
    X(RetainCommandQueue) \
    X(ReleaseCommandQueue) \
    X(GetCommandQueueInfo) \
    X(SetCommandQueueProperty) \
    X(Flush) \
    X(Finish) \
    X(EnqueueMarker) \
    X(EnqueueMarkerWithWaitList) \
    X(EnqueueBarrier) \
    X(EnqueueBarrierWithWaitList) \
    X(EnqueueWaitForEvents) \
    X(CreateUserEvent) \
    X(SetUserEventStatus) \
    X(RetainEvent) \
    X(ReleaseEvent) \
    X(WaitForEvents) \
    X(SetEventCallback) \
    X(GetEventInfo) \
    X(GetEventProfilingInfo)

#define CLRT_BASE_EXTENSION_CALLS(X) \
    X(IcdGetPlatformIDsKHR) \
    X(CreateCommandQueueWithPropertiesKHR)

// clang-format on
