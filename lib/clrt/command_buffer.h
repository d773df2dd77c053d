/* cl_khr_command_buffer. */
#pragma once

#include "clrt/command.h"
#include "clrt/command_buffer_api.h"

// clang-format off
#define CLRT_COMMAND_BUFFER_OBJECT_CALLS(X) \
    X(CreateCommandBufferKHR) \
    X(FinalizeCommandBufferKHR) \
    X(RetainCommandBufferKHR) \
    X(ReleaseCommandBufferKHR) \
    X(EnqueueCommandBufferKHR) \
    X(GetCommandBufferInfoKHR)

#define CLRT_COMMAND_BUFFER_RECORDING_CALLS(X) \
    X(CommandBarrierWithWaitListKHR) \
    X(CommandCopyBufferKHR) \
    X(CommandCopyBufferRectKHR) \
    X(CommandCopyBufferToImageKHR) \
    X(CommandCopyImageKHR) \
    X(CommandCopyImageToBufferKHR) \
    X(CommandFillBufferKHR) \
    X(CommandFillImageKHR) \
    X(CommandNDRangeKernelKHR) \
    X(CommandSVMMemcpyKHR) \
    X(CommandSVMMemFillKHR)
// clang-format on

#define CLRT_COMMAND_BUFFER_CALLS(X) CLRT_COMMAND_BUFFER_OBJECT_CALLS(X) CLRT_COMMAND_BUFFER_RECORDING_CALLS(X)

#define CLRT_DECLARE_RECORDING_CALL(name) clrt_##name##_fn clrt_##name;
CLRT_COMMAND_BUFFER_OBJECT_CALLS(CLRT_DECLARE_CALL)
CLRT_COMMAND_BUFFER_RECORDING_CALLS(CLRT_DECLARE_RECORDING_CALL)

struct clrt_command_buffer {
    struct hk_object base;
    struct clrt_queue *queue;    /* The parent, and where it runs by default. */
    struct clrt_queue *recorder; /* What is enqueued here is recorded. */
    struct clrt_properties properties;
    _Atomic cl_sync_point_khr sync_points; /* Those from 1 to this have been given out. */
    _Atomic bool finalized;

    pthread_mutex_t lock; /* Guards the rest while it is recording; after that, nothing changes. */
    struct clrt_recorded *first;
    struct clrt_recorded *last;
};

CLRT_DECLARE_TYPE(clrt_command_buffer)

cl_int clrt_command_buffer_record(struct clrt_command_buffer *buffer, const struct clrt_command *command);
