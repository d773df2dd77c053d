/* Puts commands in order and runs them.
 *
 * A small command with nothing to wait for runs within the call. Any other becomes a node of the event DAG, inside its
 * event, and stays on its queue's list until it ends. Two rules give every kind of order: a command that `follows_all`
 * waits for the whole list, and every command waits for the queue's `fence`. In an in-order queue each command does
 * both; in an out-of-order one only markers and barriers do. Only a wait list passes on a failure. */
#include "clrt/command_buffer.h"
#include "clrt/event.h"
#include "core/stack.h"

enum {
    /* What a command may use of the caller's stack. Kernels and the compiler run on stacks of their own. */
    COMMAND_STACK_BYTES = 32 << 10,
};

struct submission {
    struct clrt_queue *queue;
    const struct clrt_command *command;
    cl_uint wait_count;
    struct clrt_event *const *waits;
    cl_event *event_ret;
    bool alone;
    bool profiled;
    bool follows_all;
    bool fences;
};

/* With one internal reference. */
static struct clrt_event *create_event(const struct submission *submission) {
    struct clrt_queue *queue = submission->queue;
    struct clrt_event *event = hk_object_create_internal(&clrt_event_type.core, &queue->base, NULL);
    if (!event)
        return NULL;
    event->context = queue->context;
    event->queue = queue;
    event->type = submission->command->type;
    event->alone = submission->alone;
    event->follows_all = submission->follows_all;
    event->profiled = submission->profiled;
    if (event->profiled)
        event->queued_ns = hk_now_ns();
    return event;
}

/* Ends a call: gives the application the event if it wants it and all went well, and drops the call's reference. */
static cl_int conclude(const struct submission *submission, struct clrt_event *event, cl_int status) {
    if (event && submission->event_ret && status == CL_SUCCESS) {
        hk_object_retain(&event->base);
        *submission->event_ret = (cl_event)event;
    }
    if (event)
        hk_object_unref(&event->base);
    if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        return clrt_fail(submission->queue->context, status, "an event in event_wait_list failed");
    return status == CL_SUCCESS ? CL_SUCCESS : clrt_fail(submission->queue->context, status, "the command failed");
}

static bool is_small(const struct clrt_command *command) {
    return !command->ops || (command->cost_ns != CLRT_COST_UNKNOWN && command->cost_ns <= DEV_SMALL_COST_NS);
}

static bool waits_are_complete(const struct submission *submission) {
    for (cl_uint i = 0; i < submission->wait_count; i++)
        if (clrt_event_status(submission->waits[i]) != CL_COMPLETE)
            return false;
    return true;
}

/* `profiled` is the event that wants the times, or NULL. */
static cl_int run_timed(const struct clrt_work *work, cl_command_type type, struct clrt_queue *queue, bool alone,
                        struct clrt_event *profiled) {
    const uint64_t start_ns = profiled || queue->track.kind ? hk_now_ns() : 0;
    const cl_int status = clrt_work_run(work, &(struct clrt_run){queue->device->workers, alone});
    if (profiled) {
        profiled->start_ns = start_ns;
        profiled->end_ns = hk_now_ns();
    }
    if (queue->track.kind)
        clrt_work_trace(work, type, queue, start_ns);
    return status;
}

/* `event` may be NULL. It is born complete, since nobody else has seen it. */
static cl_int run_now(const struct submission *submission, struct clrt_event *event) {
    const struct clrt_command *command = submission->command;
    const struct clrt_work work = {.ops = command->ops, .payload = (void *)command->payload};
    return run_timed(&work, command->type, submission->queue, submission->alone, submission->profiled ? event : NULL);
}

/* Returns false, having done nothing, if the queue holds something that must come first. */
static bool try_run_now(const struct submission *submission, struct clrt_event *event, cl_int *status) {
    struct clrt_queue *queue = submission->queue;
    pthread_mutex_lock(&queue->lock);
    const bool ready = !(submission->follows_all ? queue->newest : queue->fence);
    if (ready && submission->fences) /* The lock holds back later commands, and not for long. */
        *status = run_now(submission, event);
    pthread_mutex_unlock(&queue->lock);
    if (ready && !submission->fences)
        *status = run_now(submission, event);
    return ready;
}

static int run_node(struct hk_node *node) {
    struct clrt_event *event = HK_CONTAINER_OF(node, struct clrt_event, node);
    atomic_store_explicit(&event->status, CL_RUNNING, memory_order_release);
    clrt_callbacks_fire(&event->on_start);
    const cl_int status = clrt_work_prepare(&event->work);
    if (status != CL_SUCCESS)
        return status;
    return run_timed(&event->work, event->type, event->queue, event->alone, event->profiled ? event : NULL);
}

static void take_off_queue(struct clrt_event *event) {
    struct clrt_queue *queue = event->queue;
    pthread_mutex_lock(&queue->lock);
    if (event->older)
        event->older->newer = event->newer;
    if (event->newer)
        event->newer->older = event->older;
    if (queue->newest == event)
        queue->newest = event->older;
    if (queue->fence == event)
        queue->fence = NULL;
    pthread_mutex_unlock(&queue->lock);
}

static int finish_node(struct hk_node *node, int status) {
    struct clrt_event *event = HK_CONTAINER_OF(node, struct clrt_event, node);
    if (clrt_event_status(event) != CL_RUNNING)
        status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    /* In this order, whoever finds the queue empty sees the event's end, and whoever sees that finds its objects free.
     */
    clrt_work_release(&event->work);
    atomic_store_explicit(&event->status, status, memory_order_release);
    take_off_queue(event);
    return status;
}

static void retire_node(struct hk_node *node) {
    struct clrt_event *event = HK_CONTAINER_OF(node, struct clrt_event, node);
    if (clrt_event_status(event) < 0)
        clrt_callbacks_fire(&event->on_start);
    clrt_callbacks_fire(&event->on_end);
    hk_object_unref(&event->base);
}

static const struct hk_node_ops node_ops = {.run = run_node, .finish = finish_node, .retire = retire_node};

/* Walks the commands of the queue that a new one must follow: pass NULL for the first. Needs the lock.
 * Stopping at the last one that follows all keeps a run of markers linear. */
static struct clrt_event *next_to_follow(const struct submission *submission, const struct clrt_event *previous) {
    if (!previous)
        return submission->follows_all ? submission->queue->newest : submission->queue->fence;
    return submission->follows_all && !previous->follows_all ? previous->older : NULL;
}

/* Gives the node its edges and its place on the queue, or does nothing if memory runs out. */
static bool put_on_queue(const struct submission *submission, struct clrt_event *event) {
    struct clrt_queue *queue = submission->queue;
    pthread_mutex_lock(&queue->lock);
    size_t edges = submission->wait_count;
    for (struct clrt_event *older = NULL; (older = next_to_follow(submission, older));)
        edges++;
    const bool has_room = hk_node_reserve(&event->node, edges) == 0;
    if (has_room) {
        hk_node_set_group(&event->node, queue, ++queue->serial, submission->follows_all);
        for (struct clrt_event *older = NULL; (older = next_to_follow(submission, older));)
            hk_node_after(&event->node, &older->node, HK_EDGE_ORDERS);
        event->older = queue->newest;
        if (event->older)
            event->older->newer = event;
        queue->newest = event;
        if (submission->fences)
            queue->fence = event;
    }
    pthread_mutex_unlock(&queue->lock);
    return has_room;
}

static cl_int defer(const struct submission *submission, struct clrt_event *event) {
    const struct clrt_command *command = submission->command;
    atomic_init(&event->status, CL_QUEUED);
    hk_node_init(&event->node, &node_ops);
    if (!clrt_work_keep(&event->work, command, event->room, sizeof event->room) || !put_on_queue(submission, event)) {
        clrt_work_release(&event->work);
        return CL_OUT_OF_HOST_MEMORY;
    }
    for (cl_uint i = 0; i < submission->wait_count; i++)
        if (clrt_event_status(submission->waits[i]) != CL_COMPLETE)
            hk_node_after(&event->node, &submission->waits[i]->node, HK_EDGE_NEEDS);

    hk_object_ref(&event->base); /* Until the node retires. */
    if (command->blocking || submission->alone) {
        hk_node_submit(&event->node, HK_RUN_CALLER);
        return clrt_event_status(event);
    }
    hk_node_submit(&event->node, command->ops ? HK_RUN_POOL : HK_RUN_INLINE);
    return CL_SUCCESS;
}

static cl_int submit(const struct submission *submission) {
    struct clrt_event *event = NULL;
    if (submission->event_ret && !(event = create_event(submission)))
        return clrt_no_memory(submission->queue->context);
    cl_int status = CL_SUCCESS;
    if (is_small(submission->command) && waits_are_complete(submission) && try_run_now(submission, event, &status))
        return conclude(submission, event, status);
    if (!event && !(event = create_event(submission)))
        return clrt_no_memory(submission->queue->context);
    return conclude(submission, event, defer(submission, event));
}

cl_int clrt_submit(struct clrt_queue *queue, const struct clrt_command *command, cl_uint wait_count,
                   const cl_event *wait_list, cl_event *event_ret) {
    if (queue->recording)
        return clrt_command_buffer_record(queue->recording, command);
    if (!wait_list != !wait_count)
        return clrt_fail(queue->context, CL_INVALID_EVENT_WAIT_LIST, "event_wait_list is %p, but its length is %u",
                         (const void *)wait_list, wait_count);
    const cl_int status = clrt_events_check(queue->context, wait_count, wait_list, CL_INVALID_EVENT_WAIT_LIST);
    if (status != CL_SUCCESS)
        return status;

    const cl_command_queue_properties flags = clrt_queue_flags(queue);
    const bool alone = flags & CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL;
    if (alone && command->ops && hk_stack_remaining() < COMMAND_STACK_BYTES)
        return clrt_fail(queue->context, CL_OUT_OF_HOST_MEMORY, "a thread-local command needs %d bytes of stack",
                         COMMAND_STACK_BYTES);

    /* On a thread-local queue, a marker or barrier means no more than its wait list. */
    const bool in_order = !(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    const bool barrier = !alone && command->type == CL_COMMAND_BARRIER;
    const bool marker = !alone && command->type == CL_COMMAND_MARKER;
    return submit(&(struct submission){
        .queue = queue,
        .command = command,
        .wait_count = wait_count,
        .waits = (struct clrt_event *const *)wait_list,
        .event_ret = event_ret,
        .alone = alone,
        .profiled = event_ret && (flags & CL_QUEUE_PROFILING_ENABLE),
        .follows_all = in_order || ((barrier || marker) && !wait_count),
        .fences = in_order || barrier,
    });
}

cl_int clrt_drain(struct clrt_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    struct clrt_event *newest = queue->newest;
    const bool suffices = newest && (newest->follows_all || !newest->older);
    if (suffices)
        hk_object_ref(&newest->base);
    pthread_mutex_unlock(&queue->lock);
    if (suffices) {
        clrt_event_wait(newest);
        hk_object_unref(&newest->base);
    } else if (newest) {
        const struct clrt_command marker = {.type = CL_COMMAND_MARKER, .blocking = true};
        return submit(&(struct submission){.queue = queue, .command = &marker, .follows_all = true});
    }
    return CL_SUCCESS;
}
