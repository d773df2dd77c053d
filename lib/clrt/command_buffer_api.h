/* Revision 0.9.8 of cl_khr_command_buffer. Debian 12's headers describe 0.9.0, in which most recording calls lack
 * their `properties`. Each clrt_NAME_fn is the type of clNAME. */
#pragma once

#include "clrt/opencl.h"

#define CL_COMMAND_BUFFER_CONTEXT_KHR 0x1299
#define CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR 0x129A

/* Every recording call starts and ends alike. */
#define CLRT_RECORD_HEAD \
    cl_command_buffer_khr command_buffer, cl_command_queue command_queue, const cl_properties *properties
#define CLRT_RECORD_TAIL                                                                   \
    cl_uint wait_count, const cl_sync_point_khr *wait_list, cl_sync_point_khr *sync_point, \
        cl_mutable_command_khr *mutable_handle

typedef cl_int clrt_CommandBarrierWithWaitListKHR_fn(CLRT_RECORD_HEAD, CLRT_RECORD_TAIL);
typedef cl_int clrt_CommandCopyBufferKHR_fn(CLRT_RECORD_HEAD, cl_mem src, cl_mem dst, size_t src_offset,
                                            size_t dst_offset, size_t size, CLRT_RECORD_TAIL);
typedef cl_int clrt_CommandCopyBufferRectKHR_fn(CLRT_RECORD_HEAD, cl_mem src, cl_mem dst, const size_t *src_origin,
                                                const size_t *dst_origin, const size_t *region, size_t src_row_pitch,
                                                size_t src_slice_pitch, size_t dst_row_pitch, size_t dst_slice_pitch,
                                                CLRT_RECORD_TAIL);
typedef cl_int clrt_CommandCopyBufferToImageKHR_fn(CLRT_RECORD_HEAD, cl_mem src, cl_mem dst, size_t src_offset,
                                                   const size_t *dst_origin, const size_t *region, CLRT_RECORD_TAIL);
typedef cl_int clrt_CommandCopyImageKHR_fn(CLRT_RECORD_HEAD, cl_mem src, cl_mem dst, const size_t *src_origin,
                                           const size_t *dst_origin, const size_t *region, CLRT_RECORD_TAIL);
typedef cl_int clrt_CommandCopyImageToBufferKHR_fn(CLRT_RECORD_HEAD, cl_mem src, cl_mem dst, const size_t *src_origin,
                                                   const size_t *region, size_t dst_offset, CLRT_RECORD_TAIL);
typedef cl_int clrt_CommandFillBufferKHR_fn(CLRT_RECORD_HEAD, cl_mem buffer, const void *pattern, size_t pattern_size,
                                            size_t offset, size_t size, CLRT_RECORD_TAIL);
typedef cl_int clrt_CommandFillImageKHR_fn(CLRT_RECORD_HEAD, cl_mem image, const void *fill_color, const size_t *origin,
                                           const size_t *region, CLRT_RECORD_TAIL);
typedef cl_int clrt_CommandNDRangeKernelKHR_fn(CLRT_RECORD_HEAD, cl_kernel kernel, cl_uint work_dim,
                                               const size_t *global_offset, const size_t *global_size,
                                               const size_t *local_size, CLRT_RECORD_TAIL);
typedef cl_int clrt_CommandSVMMemcpyKHR_fn(CLRT_RECORD_HEAD, void *dst, const void *src, size_t size, CLRT_RECORD_TAIL);
typedef cl_int clrt_CommandSVMMemFillKHR_fn(CLRT_RECORD_HEAD, void *pointer, const void *pattern, size_t pattern_size,
                                            size_t size, CLRT_RECORD_TAIL);
