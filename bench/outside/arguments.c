#include "arguments.h"

#include "interpose.h"

#include <pthread.h>
#include <search.h>
#include <string.h>

struct argument {
    cl_kernel kernel;
    cl_uint index;
    cl_mem value; /* Or any other value of that size. */
};

struct snapshot {
    cl_command_queue queue;
    size_t count;
    struct saved {
        cl_mem buffer, copy;
        size_t size;
    } saved[];
};

/* Search trees. OpenCL cannot be asked for an argument's value, nor safely whether a value is a buffer.
 * The lock is never held across a call to the runtime, whose threads take it in `forget_buffer`. */
static void *arguments, *live_buffers;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int compare_handles(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static int compare_arguments(const void *left, const void *right) {
    const struct argument *a = left, *b = right;
    return a->kernel == b->kernel ? (int)(a->index - b->index) : compare_handles(a->kernel, b->kernel);
}

static void *insert(const void *key, void **tree, comparison_fn_t compare) {
    void **node = tsearch(key, tree, compare);
    if (!node)
        err(EXIT_FAILURE, "kernel-timer");
    return *node;
}

static void CL_CALLBACK forget_buffer(cl_mem buffer, void *) {
    pthread_mutex_lock(&lock);
    tdelete(buffer, &live_buffers, compare_handles);
    pthread_mutex_unlock(&lock);
}

static cl_mem remember_buffer(cl_mem buffer) {
    if (!buffer)
        return nullptr;
    must(clSetMemObjectDestructorCallback(buffer, forget_buffer, nullptr), "watch a buffer");
    pthread_mutex_lock(&lock);
    insert(buffer, &live_buffers, compare_handles);
    pthread_mutex_unlock(&lock);
    return buffer;
}

INTERPOSED cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status) {
    return remember_buffer(REAL(clCreateBuffer)(context, flags, size, host, status));
}

INTERPOSED cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                               cl_mem_flags flags, size_t size, void *host, cl_int *status) {
    return remember_buffer(REAL(clCreateBufferWithProperties)(context, properties, flags, size, host, status));
}

INTERPOSED cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
                                    cl_int *status) {
    return remember_buffer(REAL(clCreateSubBuffer)(buffer, flags, type, region, status));
}

INTERPOSED cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    cl_int status = REAL(clSetKernelArg)(kernel, index, size, value);
    if (status != CL_SUCCESS)
        return status;
    struct argument *fresh = allocate(1, sizeof *fresh);
    *fresh = (struct argument){.kernel = kernel, .index = index};
    if (value && size == sizeof(cl_mem))
        memcpy(&fresh->value, value, size);

    pthread_mutex_lock(&lock);
    struct argument *kept = insert(fresh, &arguments, compare_arguments);
    kept->value = fresh->value;
    pthread_mutex_unlock(&lock);
    if (kept != fresh)
        free(fresh);
    return CL_SUCCESS;
}

/* Null if the argument is no buffer. */
static cl_mem buffer_argument(cl_kernel kernel, cl_uint index) {
    pthread_mutex_lock(&lock);
    struct argument **found =
        tfind(&(struct argument){.kernel = kernel, .index = index}, &arguments, compare_arguments);
    cl_mem buffer = found && tfind((*found)->value, &live_buffers, compare_handles) ? (*found)->value : nullptr;
    pthread_mutex_unlock(&lock);
    return buffer;
}

static struct saved save(cl_command_queue queue, cl_mem buffer) {
    struct saved saved = {.buffer = buffer};
    cl_context context;
    must(clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &context, nullptr), "ask for a context");
    must(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof saved.size, &saved.size, nullptr), "ask for a buffer's size");
    cl_int status;
    saved.copy = clCreateBuffer(context, CL_MEM_READ_WRITE, saved.size, nullptr, &status);
    must(status, "make room for a buffer's copy");
    must(clEnqueueCopyBuffer(queue, buffer, saved.copy, 0, 0, saved.size, 0, nullptr, nullptr), "save a buffer");
    must(clFinish(queue), "save a buffer");
    return saved;
}

struct snapshot *snapshot_take(cl_command_queue queue, cl_kernel kernel) {
    cl_uint count;
    must(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr), "count a kernel's arguments");
    struct snapshot *snapshot = allocate(1, sizeof *snapshot + count * sizeof(struct saved));
    snapshot->queue = queue;
    for (cl_uint index = 0; index < count; index++) {
        cl_mem buffer = buffer_argument(kernel, index);
        if (buffer)
            snapshot->saved[snapshot->count++] = save(queue, buffer);
    }
    return snapshot;
}

void snapshot_restore(const struct snapshot *snapshot) {
    must(clFinish(snapshot->queue), "finish an untimed launch");
    for (const struct saved *saved = snapshot->saved; saved < snapshot->saved + snapshot->count; saved++)
        must(clEnqueueCopyBuffer(snapshot->queue, saved->copy, saved->buffer, 0, 0, saved->size, 0, nullptr, nullptr),
             "restore a buffer");
    must(clFinish(snapshot->queue), "restore a buffer");
}

void snapshot_free(struct snapshot *snapshot) {
    for (size_t i = 0; i < snapshot->count; i++)
        clReleaseMemObject(snapshot->saved[i].copy);
    free(snapshot);
}
