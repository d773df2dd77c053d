#include "clrt/command_buffer.h"

#include <stdckdint.h>
#include <stdlib.h>

struct clrt_recorded {
    struct clrt_recorded *next;
    struct clrt_work work;
    uint64_t cost_ns;
    uint64_t (*current_cost)(const void *payload);
};

static void free_recorded(struct clrt_recorded *recorded) {
    clrt_work_release(&recorded->work);
    free(recorded);
}

static void destroy(struct hk_object *object) {
    struct clrt_command_buffer *buffer = (struct clrt_command_buffer *)object;
    while (buffer->first) {
        struct clrt_recorded *recorded = buffer->first;
        buffer->first = recorded->next;
        free_recorded(recorded);
    }
    if (buffer->recorder)
        hk_object_release(&buffer->recorder->base);
    pthread_mutex_destroy(&buffer->lock);
}

CLRT_DEFINE_TYPE(clrt_command_buffer, "cl_command_buffer_khr", CL_INVALID_COMMAND_BUFFER_KHR, destroy);

static cl_int bad_buffer(cl_command_buffer_khr handle) {
    return clrt_bad_handle(NULL, &clrt_command_buffer_type, "command_buffer", handle);
}

static cl_int find_queue(const struct clrt_context *context, cl_uint count, const cl_command_queue *handles,
                         struct clrt_queue **out) {
    if (count != 1 || !handles)
        return clrt_fail(context, CL_INVALID_VALUE, "queues must list exactly one queue");
    *out = clrt_queue_from_handle(handles[0]);
    return *out ? CL_SUCCESS : clrt_bad_handle(context, &clrt_queue_type, "queues[0]", handles[0]);
}

static cl_int create(struct clrt_queue *queue, const cl_properties *list, const void *site,
                     struct clrt_command_buffer **out) {
    static const cl_properties known[] = {CL_COMMAND_BUFFER_FLAGS_KHR, 0};
    struct clrt_command_buffer *buffer = hk_object_create(&clrt_command_buffer_type.core, &queue->base, site);
    if (!buffer)
        return clrt_no_memory(queue->context);
    *out = buffer;
    buffer->queue = queue;
    pthread_mutex_init(&buffer->lock, NULL);
    buffer->recorder = clrt_queue_create(queue->context, queue->device, site);
    if (!buffer->recorder)
        return clrt_no_memory(queue->context);
    buffer->recorder->recording = buffer;

    const cl_int status = clrt_properties_read(queue->context, list, known, CL_INVALID_VALUE, &buffer->properties);
    if (status != CL_SUCCESS)
        return status;
    const cl_properties flags = clrt_properties_get(&buffer->properties, CL_COMMAND_BUFFER_FLAGS_KHR, 0);
    if (flags & ~(cl_properties)CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR)
        return clrt_fail(queue->context, CL_INVALID_VALUE, "properties has the invalid flags %#lx", flags);
    return CL_SUCCESS;
}

cl_command_buffer_khr clrt_CreateCommandBufferKHR(cl_uint num_queues, const cl_command_queue *queues,
                                                  const cl_command_buffer_properties_khr *properties,
                                                  cl_int *errcode_ret) {
    struct clrt_queue *queue = NULL;
    struct clrt_command_buffer *buffer = NULL;
    cl_int status = find_queue(NULL, num_queues, queues, &queue);
    if (status == CL_SUCCESS)
        status = create(queue, properties, HK_CALLER(), &buffer);
    return clrt_created(buffer, status, errcode_ret);
}

cl_int clrt_RetainCommandBufferKHR(cl_command_buffer_khr handle) {
    return clrt_retain(&clrt_command_buffer_type, handle);
}

cl_int clrt_ReleaseCommandBufferKHR(cl_command_buffer_khr handle) {
    return clrt_release(&clrt_command_buffer_type, handle);
}

static cl_int already_finalized(const struct clrt_command_buffer *buffer) {
    return clrt_fail(buffer->queue->context, CL_INVALID_OPERATION, "command_buffer has been finalized");
}

cl_int clrt_command_buffer_record(struct clrt_command_buffer *buffer, const struct clrt_command *command) {
    struct clrt_recorded *recorded = calloc(1, sizeof *recorded);
    if (!recorded || !clrt_work_keep(&recorded->work, command, NULL, 0)) {
        free(recorded);
        return clrt_no_memory(buffer->queue->context);
    }
    recorded->cost_ns = command->ops ? command->cost_ns : CLRT_COST_TRIVIAL;
    recorded->current_cost = command->current_cost;
    pthread_mutex_lock(&buffer->lock);
    const bool open = !buffer->finalized;
    if (open) {
        *(buffer->last ? &buffer->last->next : &buffer->first) = recorded;
        buffer->last = recorded;
    }
    pthread_mutex_unlock(&buffer->lock);
    if (open)
        return CL_SUCCESS;
    free_recorded(recorded);
    return already_finalized(buffer);
}

cl_int clrt_FinalizeCommandBufferKHR(cl_command_buffer_khr handle) {
    struct clrt_command_buffer *buffer = clrt_command_buffer_from_handle(handle);
    if (!buffer)
        return bad_buffer(handle);
    pthread_mutex_lock(&buffer->lock);
    const bool was_finalized = atomic_exchange(&buffer->finalized, true);
    pthread_mutex_unlock(&buffer->lock);
    return was_finalized ? already_finalized(buffer) : CL_SUCCESS;
}

struct replay {
    struct clrt_command_buffer *buffer;
};

static cl_int run_replay(const void *payload, const struct clrt_run *run) {
    const struct replay *replay = payload;
    cl_int status = CL_SUCCESS;
    for (const struct clrt_recorded *next = replay->buffer->first; next && status == CL_SUCCESS; next = next->next)
        status = clrt_work_run(&next->work, run);
    return status;
}

static void keep_replay(void *payload, void *extra) {
    (void)extra;
    hk_object_ref(&((struct replay *)payload)->buffer->base);
}

static void release_replay(void *payload) {
    hk_object_unref(&((struct replay *)payload)->buffer->base);
}

static const struct clrt_command_ops replay_ops = {.run = run_replay, .keep = keep_replay, .release = release_replay};

static uint64_t replay_cost(const struct clrt_command_buffer *buffer) {
    uint64_t total = 1;
    for (const struct clrt_recorded *next = buffer->first; next; next = next->next) {
        const uint64_t cost = next->current_cost ? next->current_cost(next->work.payload) : next->cost_ns;
        if (cost == CLRT_COST_UNKNOWN || ckd_add(&total, total, cost))
            return CLRT_COST_UNKNOWN;
    }
    return total;
}

cl_int clrt_EnqueueCommandBufferKHR(cl_uint num_queues, cl_command_queue *queues, cl_command_buffer_khr handle,
                                    cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
    struct clrt_command_buffer *buffer = clrt_command_buffer_from_handle(handle);
    if (!buffer)
        return bad_buffer(handle);
    struct clrt_queue *queue = buffer->queue;
    const struct clrt_context *context = queue->context;
    if (!buffer->finalized)
        return clrt_fail(context, CL_INVALID_OPERATION, "command_buffer has not been finalized");
    const cl_int status = num_queues || queues ? find_queue(context, num_queues, queues, &queue) : CL_SUCCESS;
    if (status != CL_SUCCESS)
        return status;
    if (queue->context != context)
        return clrt_fail(context, CL_INVALID_CONTEXT, "queues[0] belongs to another context than command_buffer");
    if (queue->device != buffer->queue->device)
        return clrt_fail(context, CL_INVALID_DEVICE, "queues[0] is on another device than command_buffer");
    const struct replay replay = {buffer};
    const struct clrt_command command = {.type = CL_COMMAND_COMMAND_BUFFER_KHR,
                                         .ops = &replay_ops,
                                         .payload = &replay,
                                         .payload_size = sizeof replay,
                                         .cost_ns = replay_cost(buffer)};
    return clrt_submit(queue, &command, wait_count, wait_list, event);
}

static cl_int info_context(const void *object, const struct clrt_answer *answer) {
    const struct clrt_command_buffer *buffer = object;
    return CLRT_ANSWER(answer, cl_context, (cl_context)buffer->queue->context);
}

static cl_int info_state(const void *object, const struct clrt_answer *answer) {
    const struct clrt_command_buffer *buffer = object;
    return CLRT_ANSWER(answer, cl_command_buffer_state_khr,
                       buffer->finalized ? CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR
                                         : CL_COMMAND_BUFFER_STATE_RECORDING_KHR);
}

static cl_int info_properties(const void *object, const struct clrt_answer *answer) {
    return clrt_answer_properties(answer, &((const struct clrt_command_buffer *)object)->properties);
}

static const struct clrt_info buffer_info[] = {
    CLRT_INFO_CONST(CL_COMMAND_BUFFER_NUM_QUEUES_KHR, cl_uint, 1),
    CLRT_INFO_HANDLE(CL_COMMAND_BUFFER_QUEUES_KHR, struct clrt_command_buffer, queue),
    CLRT_INFO_FUNC(CL_COMMAND_BUFFER_CONTEXT_KHR, info_context),
    CLRT_INFO_FUNC(CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR, clrt_info_references),
    CLRT_INFO_FUNC(CL_COMMAND_BUFFER_STATE_KHR, info_state),
    CLRT_INFO_FUNC(CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR, info_properties),
};

cl_int clrt_GetCommandBufferInfoKHR(cl_command_buffer_khr handle, cl_command_buffer_info_khr name, size_t capacity,
                                    void *value, size_t *size_ret) {
    const struct clrt_command_buffer *buffer = clrt_command_buffer_from_handle(handle);
    if (!buffer)
        return bad_buffer(handle);
    return CLRT_INFO_ANSWER(buffer_info, buffer, name, buffer->queue->context, capacity, value, size_ret);
}
