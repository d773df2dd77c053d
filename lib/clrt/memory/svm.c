/* Shared virtual memory. Every allocation behaves as fine-grained with atomics, whatever it asked for. */
#include "clrt/memory/pointer.h"

#include <string.h>

typedef void(CL_CALLBACK *free_fn)(cl_command_queue queue, cl_uint count, void *pointers[], void *user_data);

struct deferred_free {
    struct clrt_queue *queue;
    cl_uint count;
    void **pointers;
    free_fn callback;
    void *user_data;
};

static bool check_svm_flags(struct clrt_call *call, cl_svm_mem_flags flags) {
    if (flags & CL_MEM_SVM_ATOMICS && !(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER))
        return clrt_refuse(call, CL_INVALID_VALUE,
                           "flags holds CL_MEM_SVM_ATOMICS without CL_MEM_SVM_FINE_GRAIN_BUFFER");
    return clrt_check_mem_flags(call, flags,
                                CLRT_DEVICE_ACCESS_FLAGS | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
}

void *clrt_SVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    struct clrt_call call = {0};
    if (!clrt_call_on_context(&call, context) || !check_svm_flags(&call, flags))
        return NULL;
    return clrt_pointer_allocate(&call, (struct dev_allocation){.size = size, .kind = DEV_ALLOCATION_SVM}, alignment);
}

void clrt_SVMFree(cl_context context, void *svm_pointer) {
    struct clrt_call call = {0};
    if (clrt_call_on_context(&call, context))
        clrt_pointer_free(call.context, svm_pointer);
}

static cl_int run_free(const void *payload, const struct clrt_run *run) {
    (void)run;
    const struct deferred_free *work = payload;
    if (work->callback) {
        work->callback((cl_command_queue)work->queue, work->count, work->pointers, work->user_data);
        return CL_SUCCESS;
    }
    for (cl_uint i = 0; i < work->count; i++)
        clrt_pointer_free(work->queue->context, work->pointers[i]);
    return CL_SUCCESS;
}

static void keep_free(void *payload, void *extra) {
    struct deferred_free *work = payload;
    if (work->count)
        work->pointers = memcpy(extra, work->pointers, work->count * sizeof *work->pointers);
}

cl_int clrt_EnqueueSVMFree(cl_command_queue queue, cl_uint count, void *pointers[], free_fn callback, void *user_data,
                           cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    static const struct clrt_command_ops ops = {.run = run_free, .keep = keep_free};
    struct clrt_call call = clrt_command_call(CL_COMMAND_SVM_FREE, CL_FALSE, wait_count, wait_list, event);
    if (!clrt_call_on_queue(&call, queue))
        return call.status;
    if (!count != !pointers)
        return clrt_fail(call.context, CL_INVALID_VALUE, "num_svm_pointers is %u, but svm_pointers is %p", count,
                         (void *)pointers);
    const struct deferred_free work = {call.queue, count, pointers, callback, user_data};
    clrt_call_submit(&call, &(struct clrt_command){.ops = &ops,
                                                   .payload = &work,
                                                   .payload_size = sizeof work,
                                                   .extra_size = count * sizeof *pointers,
                                                   .cost_ns = CLRT_COST_UNKNOWN});
    return call.status;
}

cl_int clrt_EnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *dst_ptr, const void *src_ptr, size_t size,
                             cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_SVM_MEMCPY, blocking, wait_count, wait_list, event);
    return clrt_pointer_copy(&call, queue, dst_ptr, src_ptr, size);
}

cl_int clrt_EnqueueSVMMemFill(cl_command_queue queue, void *svm_ptr, const void *pattern, size_t pattern_size,
                              size_t size, cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_SVM_MEMFILL, CL_FALSE, wait_count, wait_list, event);
    return clrt_pointer_fill(&call, queue, svm_ptr, pattern, pattern_size, size);
}

cl_int clrt_EnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *svm_ptr, size_t size,
                          cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_SVM_MAP, blocking, wait_count, wait_list, event);
    if (clrt_call_on_queue(&call, queue) && clrt_check_pointer_range(&call, "svm_ptr", svm_ptr, size) &&
        clrt_check_not_zero(&call, "size", size) && clrt_check_map_flags(&call, flags))
        clrt_submit_nothing(&call);
    return call.status;
}

cl_int clrt_EnqueueSVMUnmap(cl_command_queue queue, void *svm_ptr, cl_uint wait_count, const cl_event *wait_list,
                            cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_SVM_UNMAP, CL_FALSE, wait_count, wait_list, event);
    if (clrt_call_on_queue(&call, queue) && clrt_check_pointer(&call, "svm_ptr", svm_ptr))
        clrt_submit_nothing(&call);
    return call.status;
}

cl_int clrt_EnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **pointers, const size_t *sizes,
                                 cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *wait_list,
                                 cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_SVM_MIGRATE_MEM, CL_FALSE, wait_count, wait_list, event);
    bool valid = clrt_call_on_queue(&call, queue) && clrt_check_not_zero(&call, "num_svm_pointers", count) &&
                 clrt_check_pointer(&call, "svm_pointers", pointers) && clrt_check_migration_flags(&call, flags);
    for (cl_uint i = 0; valid && i < count; i++)
        valid = clrt_check_pointer_range(&call, "an element of svm_pointers", pointers[i], sizes ? sizes[i] : 0);
    if (valid)
        clrt_submit_nothing(&call);
    return call.status;
}
