#include "target.h"

#include "cli/tool.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_PIECE_BYTES = 1 << 30, /* Well within what 32-bit counters and indices take. */
    PIECE_ALIGNMENT = 1 << 12,
    BEYOND_GPU_CACHE = 256 << 20, /* No query gives the size of a GPU's last cache. */
    MAX_COPIES = 256,
    HISTOGRAM_BYTES = sizeof(cl_uint) * HIST_BINS,
};

static cl_ulong query(cl_device_id device, cl_device_info name) {
    cl_ulong value = 0;
    clGetDeviceInfo(device, name, sizeof value, &value, NULL);
    return value;
}

static cl_mem send_piece(const struct hist_target *target, uint64_t piece, cl_int *error) {
    const uint64_t start = piece * target->piece_bytes;
    const uint64_t size = HK_MIN(target->input->size - start, target->piece_bytes);
    if (!size)
        return clCreateBuffer(target->context, CL_MEM_READ_ONLY, 1, NULL, error);
    return clCreateBuffer(target->context, CL_MEM_READ_ONLY | target->input_flags, size,
                          (void *)(target->input->bytes + start), error);
}

static cl_int send_input(struct hist_target *target) {
    const bool is_cpu = query(target->id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
    const uint64_t room = query(target->id, CL_DEVICE_GLOBAL_MEM_SIZE) / 2;
    const uint64_t size = HK_MAX(target->input->size, 1);
    const uint64_t largest = query(target->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE) / PIECE_ALIGNMENT * PIECE_ALIGNMENT;
    target->input_flags = is_cpu ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
    target->piece_bytes = HK_MAX(HK_MIN(largest, MAX_PIECE_BYTES), PIECE_ALIGNMENT);
    target->piece_count = hk_div_up(size, target->piece_bytes);
    target->copies = is_cpu ? 1 : HK_MAX(HK_MIN(HK_MIN(room, BEYOND_GPU_CACHE) / size, MAX_COPIES), 1);
    if (size > room)
        return CL_SUCCESS;

    cl_int error = CL_SUCCESS;
    const size_t count = target->copies * target->piece_count;
    target->pieces = hk_allocated(calloc(count, sizeof(cl_mem)));
    for (size_t i = 0; i < count && !error; i++)
        target->pieces[i] = send_piece(target, i % target->piece_count, &error);
    /* Else each copy would be moved by its first launch, and be fresh in the cache. */
    if (!error && !is_cpu)
        error = clEnqueueMigrateMemObjects(target->queue, count, target->pieces, 0, 0, NULL, NULL);
    return error ? error : clFinish(target->queue);
}

static cl_command_queue create_queue(const struct hist_target *target, cl_int *error) {
    return clCreateCommandQueue(target->context, target->id, CL_QUEUE_PROFILING_ENABLE, error);
}

cl_int hist_target_open(struct hist_target *target, cl_device_id device, unsigned units,
                        const struct hist_input *input) {
    *target = (struct hist_target){.input = input, .id = device};
    cl_int error = CL_SUCCESS;
    if (units) {
        const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, units,
                                                       CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
        error = clCreateSubDevices(device, counts, 1, &target->id, NULL);
        target->is_part = !error;
    }
    if (!error)
        target->context = clCreateContext(NULL, 1, &target->id, NULL, NULL, &error);
    if (!error)
        target->queue = create_queue(target, &error);
    return error ? error : send_input(target);
}

static void release_buffers(const cl_mem *buffers, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (buffers[i])
            clReleaseMemObject(buffers[i]);
}

void hist_target_close(struct hist_target *target) {
    if (target->pieces)
        release_buffers(target->pieces, target->copies * target->piece_count);
    free(target->pieces);
    if (target->queue)
        clReleaseCommandQueue(target->queue);
    if (target->context)
        clReleaseContext(target->context);
    if (target->is_part)
        clReleaseDevice(target->id);
}

/* Each makes its call unless an earlier one has failed. */
#define CALL(launcher, function, ...) \
    ((void)((launcher)->error || ((launcher)->failed_call = #function, (launcher)->error = function(__VA_ARGS__))))
#define CREATE(launcher, function, ...) \
    ((launcher)->error ? NULL : ((launcher)->failed_call = #function, function(__VA_ARGS__, &(launcher)->error)))

static cl_mem create_histograms(struct hist_launcher *launcher, size_t count, cl_uint filling) {
    const size_t size = count * HISTOGRAM_BYTES;
    cl_mem buffer = CREATE(launcher, clCreateBuffer, launcher->target->context, CL_MEM_READ_WRITE, size, NULL);
    CALL(launcher, clEnqueueFillBuffer, launcher->queue, buffer, &filling, sizeof filling, 0, size, 0, NULL, NULL);
    return buffer;
}

bool hist_launcher_open(struct hist_launcher *launcher, struct hist_target *target, cl_program count, cl_program merge,
                        const struct hist_plan *plan, bool with_own_queue) {
    /* So that a design cannot pass on what an earlier one left in the same memory. */
    const cl_uint poison = 0xa5a5a5a5;
    *launcher = (struct hist_launcher){.target = target, .plan = *plan};
    launcher->queue = with_own_queue ? CREATE(launcher, create_queue, target) : target->queue;
    launcher->count = CREATE(launcher, clCreateKernel, count, "count");
    launcher->bins = create_histograms(launcher, 1, plan->adds_to_bins ? 0 : poison);
    if (plan->adds_to_bins)
        launcher->next_bins = create_histograms(launcher, 1, poison);
    if (plan->partials > 1) {
        launcher->merge = CREATE(launcher, clCreateKernel, merge, "merge");
        launcher->partials = create_histograms(launcher, plan->partials, poison);
    }
    CALL(launcher, clFinish, launcher->queue);
    return !launcher->error;
}

void hist_launcher_close(struct hist_launcher *launcher) {
    release_buffers((cl_mem[]){launcher->partials, launcher->bins, launcher->next_bins}, 3);
    if (launcher->count)
        clReleaseKernel(launcher->count);
    if (launcher->merge)
        clReleaseKernel(launcher->merge);
    if (launcher->queue && launcher->queue != launcher->target->queue)
        clReleaseCommandQueue(launcher->queue);
}

/* Both kernels start with these three parameters. */
static void set_arguments(struct hist_launcher *launcher, cl_kernel kernel, cl_mem in, cl_uint length, cl_mem out) {
    CALL(launcher, clSetKernelArg, kernel, 0, sizeof(cl_mem), &in);
    CALL(launcher, clSetKernelArg, kernel, 1, sizeof length, &length);
    CALL(launcher, clSetKernelArg, kernel, 2, sizeof(cl_mem), &out);
}

/* `local` is 0 to leave the choice to the runtime. */
static cl_event enqueue(struct hist_launcher *launcher, cl_kernel kernel, size_t global, size_t local) {
    cl_event event = NULL;
    CALL(launcher, clEnqueueNDRangeKernel, launcher->queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL,
         &event);
    return event;
}

/* Returns the time that it took. */
static uint64_t count_piece(struct hist_launcher *launcher, cl_mem piece, cl_uint length, cl_uint bins[HIST_BINS]) {
    const struct hist_plan *plan = &launcher->plan;
    cl_mem result = launcher->bins;
    set_arguments(launcher, launcher->count, piece, length, launcher->merge ? launcher->partials : result);
    if (launcher->merge)
        set_arguments(launcher, launcher->merge, launcher->partials, plan->partials * HIST_BINS, result);
    if (plan->adds_to_bins) {
        CALL(launcher, clSetKernelArg, launcher->count, 3, sizeof(cl_mem), &launcher->next_bins);
        launcher->bins = launcher->next_bins;
        launcher->next_bins = result;
    }

    cl_event first = enqueue(launcher, launcher->count, (size_t)plan->items * plan->groups, plan->items);
    cl_event last =
        launcher->merge ? enqueue(launcher, launcher->merge, plan->merge_items, plan->merge_items == 1) : first;
    CALL(launcher, clEnqueueReadBuffer, launcher->queue, result, CL_TRUE, 0, HISTOGRAM_BYTES, bins, 0, NULL, NULL);
    CALL(launcher, clWaitForEvents, 1, &last);

    cl_ulong start = 0;
    cl_ulong end = 0;
    CALL(launcher, clGetEventProfilingInfo, first, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    CALL(launcher, clGetEventProfilingInfo, last, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    if (first)
        clReleaseEvent(first);
    if (last && last != first)
        clReleaseEvent(last);
    return end > start ? end - start : 1;
}

bool hist_launcher_count(struct hist_launcher *launcher, uint64_t length, void (*on_piece)(void),
                         uint64_t bins[HIST_BINS], uint64_t *ns) {
    struct hist_target *target = launcher->target;
    const size_t first_piece = target->turn++ % target->copies * target->piece_count;
    memset(bins, 0, HIST_BINS * sizeof *bins);
    *ns = 0;
    for (uint64_t i = 0; (i == 0 || length) && !launcher->error; i++) {
        cl_mem piece = target->pieces ? target->pieces[first_piece + i] : CREATE(launcher, send_piece, target, i);
        const cl_uint piece_length = HK_MIN(length, target->piece_bytes);
        cl_uint piece_bins[HIST_BINS] = {};
        *ns += count_piece(launcher, piece, piece_length, piece_bins);
        for (unsigned bin = 0; bin < HIST_BINS; bin++)
            bins[bin] += piece_bins[bin];
        length -= piece_length;
        if (!target->pieces)
            release_buffers(&piece, 1);
        on_piece();
    }
    return !launcher->error;
}
