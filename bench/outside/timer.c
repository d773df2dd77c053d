/* Preloaded into an unmodified OpenCL program, this times each kernel and sums what is read back, on any runtime.
 * It makes launches and reads blocking, so a program whose commands wait for a later user event would hang. */
#include "arguments.h"
#include "core/util.h"
#include "interpose.h"
#include "kernels.h"

#include <pthread.h>

enum { UNTIMED_LAUNCHES = 2 };

/* Held for a whole launch, so that the launches of several threads do not slow each other. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* What is read back counts for this kernel. */
static struct kernel_record *last_launched;

/* Most benchmarks ask for a GPU. */
INTERPOSED cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type, cl_uint capacity, cl_device_id *devices,
                                 cl_uint *count) {
    return REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, capacity, devices, count);
}

INTERPOSED cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type,
                                              void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                                              void *data, cl_int *status) {
    return REAL(clCreateContextFromType)(properties, CL_DEVICE_TYPE_ALL, notify, data, status);
}

INTERPOSED cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                         const size_t *offset, const size_t *global, const size_t *local,
                                         cl_uint wait_count, const cl_event *waits, cl_event *event) {
    auto enqueue = REAL(clEnqueueNDRangeKernel);
    if (wait_count)
        clWaitForEvents(wait_count, waits);
    pthread_mutex_lock(&lock);
    struct kernel_record *record = clFinish(queue) == CL_SUCCESS ? kernel_record_of(kernel) : nullptr;

    /* Compiling and first touches of memory are not to be timed. An error comes again below. */
    if (record && !record->launches) {
        struct snapshot *snapshot = snapshot_take(queue, kernel);
        for (int i = 0; i < UNTIMED_LAUNCHES; i++) {
            enqueue(queue, kernel, dimensions, offset, global, local, 0, nullptr, nullptr);
            snapshot_restore(snapshot);
        }
        snapshot_free(snapshot);
    }

    uint64_t start = hk_now_ns();
    cl_int status = enqueue(queue, kernel, dimensions, offset, global, local, wait_count, waits, event);
    if (record && status == CL_SUCCESS) {
        must(clFinish(queue), "finish a launch");
        record->nanoseconds += hk_now_ns() - start;
        record->launches++;
        last_launched = record;
    }
    pthread_mutex_unlock(&lock);
    return status;
}

static void add_read_back(const void *data, size_t size) {
    pthread_mutex_lock(&lock);
    if (last_launched)
        kernel_record_add_data(last_launched, data, size);
    pthread_mutex_unlock(&lock);
}

INTERPOSED cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool, size_t offset, size_t size,
                                      void *data, cl_uint wait_count, const cl_event *waits, cl_event *event) {
    cl_int status = REAL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, offset, size, data, wait_count, waits, event);
    if (status == CL_SUCCESS)
        add_read_back(data, size);
    return status;
}

INTERPOSED void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool, cl_map_flags flags, size_t offset,
                                    size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event,
                                    cl_int *status) {
    void *data =
        REAL(clEnqueueMapBuffer)(queue, buffer, CL_TRUE, flags, offset, size, wait_count, waits, event, status);
    if (data && (flags & CL_MAP_READ))
        add_read_back(data, size);
    return data;
}

INTERPOSED cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool, const size_t *origin,
                                     const size_t *region, size_t row_pitch, size_t slice_pitch, void *data,
                                     cl_uint wait_count, const cl_event *waits, cl_event *event) {
    cl_int status = REAL(clEnqueueReadImage)(queue, image, CL_TRUE, origin, region, row_pitch, slice_pitch, data,
                                             wait_count, waits, event);
    if (status != CL_SUCCESS)
        return status;
    size_t pixel;
    must(clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, nullptr), "ask for a pixel's size");
    row_pitch = row_pitch ? row_pitch : region[0] * pixel;
    slice_pitch = slice_pitch ? slice_pitch : region[1] * row_pitch;
    for (size_t z = 0; z < region[2]; z++)
        for (size_t y = 0; y < region[1]; y++)
            add_read_back((char *)data + z * slice_pitch + y * row_pitch, region[0] * pixel);
    return CL_SUCCESS;
}
