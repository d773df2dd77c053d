/* Queues and command lists: what a list records, and how that is submitted. */
#pragma once

#include "zevalidate/hang.h"

#include <pthread.h>

/* A queue, or the part of a list that an immediate one has in common with it. */
struct zev_queue {
    struct zev_object object;
    /* Guards a regular list's recording. Otherwise it is held through a submission, so that the model and the driver
     * get them in one order. A submitter's is taken before the model's lock, and a regular list's after it. */
    pthread_mutex_t lock;
    struct zev_stream *stream; /* NULL for a regular list. */
    bool is_synchronous;
};

struct zev_record {
    struct zev_record *next;
    struct zev_command command;
    struct zev_object *objects[]; /* Each with a reference, as the target has. */
};

struct zev_list {
    struct zev_queue queue;
    struct zev_record *first, *last;
    struct zev_fifo records;
    atomic_bool is_mutated;    /* The recording no longer says what it does. */
    struct zev_sketch *sketch; /* Under the model's lock. */
};

/* Makes a new queue or list ready. `desc` is NULL for a regular list. */
void zev_queue_open(struct zev_queue *queue, const void *device, const ze_command_queue_desc_t *desc);

/* Needs the model's lock. */
void zev_queue_close(struct zev_queue *queue);

/* Adds a command to a regular list, which takes over a reference to its target and to each of its objects. */
void zev_list_record(struct zev_list *list, const struct zev_command *command, struct zev_object *const *objects);
void zev_list_copy(struct zev_list *to, struct zev_list *from);
void zev_list_clear(struct zev_list *list, bool free_memory);

/* One call's work for a queue or an immediate list: the waits of `command`, the lists, and then the rest of it. */
struct zev_submission {
    struct zev_call *call;
    struct zev_queue *queue;
    const struct zev_command *command;
    struct zev_object *const *objects;
    struct zev_list *const *lists;
    uint32_t list_count;
    struct zev_host_wait wait; /* Private. */
};

/* Around the driver's part. The second returns `result`. */
void zev_submission_begin(struct zev_submission *submission);
ze_result_t zev_submission_end(struct zev_submission *submission, ze_result_t result);
