/* The calls that this folder implements, without their "cl". See clrt/api.h. */
#pragma once

// clang-format off
#define CLRT_MEMORY_CALLS(X) \
    X(RetainMemObject) \
    X(ReleaseMemObject) \
    X(GetMemObjectInfo) \
    X(SetMemObjectDestructorCallback) \
    X(EnqueueMigrateMemObjects) \
    X(CreateBuffer) \
    X(CreateBufferWithProperties) \
    X(CreateSubBuffer) \
    X(EnqueueReadBuffer) \
    X(EnqueueWriteBuffer) \
    X(EnqueueCopyBuffer) \
    X(EnqueueFillBuffer) \
    X(EnqueueReadBufferRect) \
    X(EnqueueWriteBufferRect) \
    X(EnqueueCopyBufferRect) \
    X(CreateImage) \
    X(CreateImageWithProperties) \
    X(CreateImage2D) \
    X(CreateImage3D) \
    X(GetSupportedImageFormats) \
    X(GetImageInfo) \
    X(EnqueueReadImage) \
    X(EnqueueWriteImage) \
    X(EnqueueCopyImage) \
    X(EnqueueFillImage) \
    X(EnqueueCopyImageToBuffer) \
    X(EnqueueCopyBufferToImage) \
    X(EnqueueMapBuffer) \
    X(EnqueueMapImage) \
    X(EnqueueUnmapMemObject) \
    X(CreateSampler) \
    X(CreateSamplerWithProperties) \
    X(RetainSampler) \
    X(ReleaseSampler) \
    X(GetSamplerInfo) \
    X(SVMAlloc) \
    X(SVMFree) \
    X(EnqueueSVMFree) \
    X(EnqueueSVMMemcpy) \
    X(EnqueueSVMMemFill) \
    X(EnqueueSVMMap) \
    X(EnqueueSVMUnmap) \
    X(EnqueueSVMMigrateMem)

#define CLRT_MEMORY_EXTENSION_CALLS(X) \
    X(HostMemAllocINTEL) \
    X(DeviceMemAllocINTEL) \
    X(SharedMemAllocINTEL) \
    X(MemFreeINTEL) \
    X(MemBlockingFreeINTEL) \
    X(GetMemAllocInfoINTEL) \
    X(EnqueueMemcpyINTEL) \
    X(EnqueueMemFillINTEL) \
    X(EnqueueMemsetINTEL) \
    X(EnqueueMigrateMemINTEL) \
    X(EnqueueMemAdviseINTEL)

// clang-format on
