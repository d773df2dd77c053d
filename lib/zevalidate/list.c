#include "zevalidate/list.h"

#include "zevalidate/lifetime.h"
#include "zevalidate/lookahead.h"
#include "zevalidate/potential.h"
#include "zevalidate/settings.h"

static void destroy_queue(struct hk_object *object) {
    pthread_mutex_destroy(&((struct zev_queue *)object)->lock);
}

[[gnu::constructor]] static void extend_types(void) {
    zev_type_extend(ZEV_QUEUE, sizeof(struct zev_queue), destroy_queue);
    zev_type_extend(ZEV_LIST, sizeof(struct zev_list), destroy_queue);
}

void zev_queue_open(struct zev_queue *queue, const void *device, const ze_command_queue_desc_t *desc) {
    pthread_mutex_init(&queue->lock, NULL);
    if (!desc)
        return;
    queue->is_synchronous = desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
    zev_model_lock();
    queue->stream = zev_stream_open(zev_parent(&queue->object), device);
    zev_model_unlock();
}

void zev_queue_close(struct zev_queue *queue) {
    if (queue->stream)
        zev_stream_close(queue->stream);
}

static uint32_t object_count(const struct zev_command *command) {
    return command->wait_count + command->use_count;
}

void zev_list_record(struct zev_list *list, const struct zev_command *command, struct zev_object *const *objects) {
    if (zev_settings.potential)
        zev_sketch_add(list, command, objects);
    pthread_mutex_lock(&list->queue.lock);
    struct zev_record *record =
        zev_fifo_push(&list->records, sizeof *record + (object_count(command) * sizeof *record->objects));
    record->next = NULL;
    record->command = *command;
    for (uint32_t i = 0; i < object_count(command); i++)
        record->objects[i] = objects[i];
    *(list->first ? &list->last->next : &list->first) = record;
    list->last = record;
    pthread_mutex_unlock(&list->queue.lock);
}

void zev_list_copy(struct zev_list *to, struct zev_list *from) {
    for (const struct zev_record *record = from->first; record; record = record->next) {
        for (uint32_t i = 0; i < object_count(&record->command); i++)
            zev_ref(record->objects[i]);
        if (record->command.target)
            zev_ref(&record->command.target->object);
        zev_list_record(to, &record->command, record->objects);
    }
    to->is_mutated = from->is_mutated;
}

void zev_list_clear(struct zev_list *list, bool free_memory) {
    pthread_mutex_lock(&list->queue.lock);
    for (const struct zev_record *record; (record = list->first); zev_fifo_pop(&list->records)) {
        list->first = record->next;
        zev_unref((struct zev_object *)record->command.target);
        for (uint32_t i = 0; i < object_count(&record->command); i++)
            zev_unref(record->objects[i]);
    }
    list->is_mutated = false;
    if (free_memory)
        zev_fifo_trim(&list->records);
    pthread_mutex_unlock(&list->queue.lock);
    if (zev_settings.potential) {
        zev_model_lock();
        zev_sketch_discard(list);
        zev_model_unlock();
    }
}

static void expose_events(const struct zev_command *command, struct zev_object *const *objects) {
    for (uint32_t i = 0; i < command->wait_count; i++)
        zev_event_expose((struct zev_event *)objects[i]);
    if (command->target)
        zev_event_expose(command->target);
}

static void expose_list(struct zev_list *list) {
    for (const struct zev_record *record = list->first; record; record = record->next)
        expose_events(&record->command, record->objects);
}

/* A counter-based event may be destroyed while commands still name it. */
static void check_alive(const struct zev_call *call, const struct zev_origin *origin, struct zev_object *object) {
    if (!object || !object->dead || (object->type == ZEV_EVENT && ((struct zev_event *)object)->counter_based))
        return;
    zev_report_use_after_destroy(call, object, origin);
    if (object->type == ZEV_EVENT)
        zev_event_expose((struct zev_event *)object);
}

/* The list is in use until its last busy command is over: an application may wait for that one's event and ignore a
 * barrier behind it. */
static void submit_list(const struct zev_submission *submission, struct zev_list *list) {
    const struct zev_queue *queue = submission->queue;
    struct zev_origin origin = {.submitted_at = submission->call->site,
                                .list = list->queue.object.number,
                                .queue = queue->object.type == ZEV_QUEUE ? queue->object.number : 0};
    const bool is_mutated = list->is_mutated;
    if (is_mutated)
        expose_list(list);
    struct zev_lookahead lookahead = zev_lookahead_start(list->first);
    for (const struct zev_record *record = list->first; record; record = record->next) {
        zev_lookahead_step(&lookahead);
        struct zev_command command = record->command;
        command.is_busy |= record == list->first;
        command.use_count = is_mutated ? 0 : command.use_count;
        origin.hook = command.hook;
        origin.site = command.site;
        origin.thread = command.thread;
        if (!is_mutated) {
            for (uint32_t i = 0; i < object_count(&command); i++)
                check_alive(submission->call, &origin, record->objects[i]);
            check_alive(submission->call, &origin, (struct zev_object *)command.target);
        }
        zev_stream_push(queue->stream, &origin, &command, record->objects);
    }
    if (list->first)
        zev_uses_add(&list->queue.object.uses, &queue->stream->last_busy);
    zev_sketch_discard(list);
}

/* Each in turn, under its lock. */
static void for_each_list(const struct zev_submission *submission,
                          void (*act)(const struct zev_submission *, struct zev_list *)) {
    for (uint32_t i = 0; i < submission->list_count; i++) {
        struct zev_list *list = submission->lists[i];
        if (list->queue.stream) /* The driver will refuse an immediate one. */
            continue;
        pthread_mutex_lock(&list->queue.lock);
        act(submission, list);
        pthread_mutex_unlock(&list->queue.lock);
    }
}

static void submit(const struct zev_submission *submission) {
    const struct zev_queue *queue = submission->queue;
    struct zev_origin origin = zev_origin_of(submission->call);
    *(queue->object.type == ZEV_QUEUE ? &origin.queue : &origin.list) = queue->object.number;
    struct zev_command rest = *submission->command;
    struct zev_object *const *objects = submission->objects;
    if (submission->list_count) {
        const struct zev_command waits = {.wait_count = rest.wait_count, .is_busy = rest.wait_count > 0};
        zev_stream_push(queue->stream, &origin, &waits, objects);
        for_each_list(submission, submit_list);
        objects += rest.wait_count;
        rest.wait_count = 0;
        rest.is_busy = false;
    }
    if (rest.target && rest.target->object.type == ZEV_FENCE)
        zev_uses_add(&rest.target->object.uses, &queue->stream->last_busy);
    zev_stream_push(queue->stream, &origin, &rest, objects);
}

void zev_submission_begin(struct zev_submission *submission) {
    struct zev_queue *queue = submission->queue;
    pthread_mutex_lock(&queue->lock);
    zev_model_lock();
    submit(submission);
    zev_model_unlock();
    if (queue->is_synchronous) {
        submission->wait = (struct zev_host_wait){.stream = queue->stream, .timeout_ns = UINT64_MAX};
        zev_host_wait_begin(&submission->wait, submission->call);
    }
}

static void take_back_list(const struct zev_submission *, struct zev_list *list) {
    expose_list(list);
}

/* The model cannot undo what the driver has refused, so it stops judging all that this has touched. */
static void take_back(const struct zev_submission *submission) {
    zev_model_lock();
    expose_events(submission->command, submission->objects);
    for_each_list(submission, take_back_list);
    zev_model_unlock();
    zev_model_lock();
    zev_stream_retire(submission->queue->stream, UINT64_MAX);
    zev_model_unlock();
}

ze_result_t zev_submission_end(struct zev_submission *submission, ze_result_t result) {
    struct zev_queue *queue = submission->queue;
    if (result != ZE_RESULT_SUCCESS)
        take_back(submission);
    /* Only the holder of the queue's lock changes `submitted`. */
    submission->wait.accepted = queue->stream->submitted;
    atomic_store_explicit(&queue->stream->accepted, submission->wait.accepted, memory_order_release);
    if (queue->is_synchronous)
        zev_host_wait_end(&submission->wait, result);
    pthread_mutex_unlock(&queue->lock);
    return result;
}
