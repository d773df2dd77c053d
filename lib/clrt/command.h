/* The one way to submit work. An entry point validates its own arguments, describes the work on its stack, and calls
 * clrt_submit, which runs it at once, defers it, or records it in a command buffer:
 *
 *     struct copy copy = {...};
 *     const struct clrt_command command = {.type = CL_COMMAND_COPY_BUFFER, .ops = &copy_ops, .payload = &copy,
 *                                          .payload_size = sizeof copy, .cost_ns = dev_transfer_cost_ns(&copy)};
 *     return clrt_submit(queue, &command, num_events, wait_list, event);
 *
 * Running at once takes no reference and no allocation. */
#pragma once

#include "clrt/queue.h"

enum {
    CLRT_COST_UNKNOWN = 0,
    CLRT_COST_TRIVIAL = 1,
    CLRT_EXTRA_ALIGNMENT = 128,
};

/* Where a command may run. */
struct clrt_run {
    struct hk_workers workers; /* For hk_pool_for. */
    bool alone;                /* The queue is thread-local: do everything on this thread and never touch the pool. */
};

/* Every member is optional. */
struct clrt_command_ops {
    /* Work on a kept payload that comes before `run` and that profiling does not count. Returns as `run` does.
     * It is called only for a command that its queue defers, so `run` must not need it in any other. */
    cl_int (*prepare)(void *payload);
    /* Does all of the work, on any thread, and returns CL_SUCCESS or the event's negative status. It may block.
     * A recorded command runs many times, even on several threads at once. */
    cl_int (*run)(const void *payload, const struct clrt_run *run);
    /* Called on a copy of the payload if the command may outlive the call, and before that returns. Takes references,
     * and moves what the payload points to into `extra`. It cannot fail: ask for the memory through `extra_size`. */
    void (*keep)(void *payload, void *extra);
    /* Undoes `keep`, once, whether or not the command ran. */
    void (*release)(void *payload);
    /* What HK_TRACE calls the command, if its type does not say enough. */
    const char *(*name)(const void *payload);
};

struct clrt_command {
    cl_command_type type;
    const struct clrt_command_ops *ops; /* NULL if there is nothing to do but to take a place in the order. */
    const void *payload;                /* A copy is aligned as by malloc. */
    size_t payload_size;
    size_t extra_size; /* Aligned to CLRT_EXTRA_ALIGNMENT. */
    /* A rough bound on the time that one thread needs. A non-blocking call runs the command itself only if this is
     * small, so leave it unknown for whatever may compile, spin, or call the application.
     * A small command may run with its queue locked. */
    uint64_t cost_ns;
    /* Optional, for a cost that may become known later: a command buffer asks it, with the kept payload, at each
     * replay. */
    uint64_t (*current_cost)(const void *payload);
    bool blocking;
};

/* Checks the wait list too. After a failure the command has not run, or has itself failed; nothing is kept. */
cl_int clrt_submit(struct clrt_queue *queue, const struct clrt_command *command, cl_uint wait_count,
                   const cl_event *wait_list, cl_event *event_ret);

/* Waits for all that has been submitted so far, working on it meanwhile. */
cl_int clrt_drain(struct clrt_queue *queue);

/* A command's work, made to outlive the call that described it. Zero is no work. */
struct clrt_work {
    const struct clrt_command_ops *ops;
    void *payload;
    bool on_heap;
};

/* Copies the payload to `room` if it fits there, else to the heap. Returns false if memory ran out. */
bool clrt_work_keep(struct clrt_work *work, const struct clrt_command *command, void *room, size_t room_size);
cl_int clrt_work_prepare(const struct clrt_work *work);
cl_int clrt_work_run(const struct clrt_work *work, const struct clrt_run *run);
void clrt_work_release(const struct clrt_work *work);

/* Records in HK_TRACE that the work ran from `start_ns` until now. */
void clrt_work_trace(const struct clrt_work *work, cl_command_type type, struct clrt_queue *queue, uint64_t start_ns);
