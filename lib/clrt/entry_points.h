/* The calls that this folder implements, without their "cl". See clrt/api.h. */
#pragma once

// clang-format off
#define CLRT_ABSENT_CALLS(X) \
    X(CreatePipe) \
    X(GetPipeInfo) \
    X(SetDefaultDeviceCommandQueue) \
    X(CreateFromGLBuffer) \
    X(CreateFromGLRenderbuffer) \
    X(CreateFromGLTexture) \
    X(CreateFromGLTexture2D) \
    X(CreateFromGLTexture3D) \
    X(GetGLObjectInfo) \
    X(GetGLTextureInfo) \
    X(GetGLContextInfoKHR) \
    X(CreateEventFromGLsyncKHR) \
    X(EnqueueAcquireGLObjects) \
    X(EnqueueReleaseGLObjects) \
    X(CreateFromEGLImageKHR) \
    X(CreateEventFromEGLSyncKHR) \
    X(EnqueueAcquireEGLObjectsKHR) \
    X(EnqueueReleaseEGLObjectsKHR) \
    X(CreateSubDevicesEXT) \
    X(RetainDeviceEXT) \
    X(ReleaseDeviceEXT)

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
    X(GetEventProfilingInfo) \
    CLRT_ABSENT_CALLS(X)

/* An ICD loader finds clGetPlatformInfo by name too. */
#define CLRT_BASE_EXTENSION_CALLS(X) \
    X(GetPlatformInfo) \
    X(IcdGetPlatformIDsKHR) \
    X(CreateCommandQueueWithPropertiesKHR)

// clang-format on
