/* While a stream is idle, small commands with nothing to wait for run within the call. Any others become a chain of
 * steps: a gate for each wait, which parks on its event and so holds no thread, and a step for each run of commands
 * that ends with a signal or before a wait. A thread that waits for a signal can thus work up to it and no further. */
#include "zert/stream.h"

#include "device/capacity.h"

#include <utlist.h>

enum { QUEUE_FLAGS = 0x7 }; /* All are hints, or ask for the order that every stream has. */

static struct hk_type track_type = {.name = "track", .size = sizeof(struct zert_track)};

/* Taken before the lock of any stream. */
static pthread_mutex_t streams_lock = PTHREAD_MUTEX_INITIALIZER;
static struct zert_stream *streams;

ze_result_t zert_stream_check_desc(ze_device_handle_t device, const ze_command_queue_desc_t *desc) {
    ZERT_TRY(zert_check_device(device));
    ZERT_REQUIRE(desc);
    ZERT_REQUIRE_AT_MOST(desc->flags, QUEUE_FLAGS);
    ZERT_REQUIRE_AT_MOST(desc->mode, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    ZERT_REQUIRE_AT_MOST(desc->priority, ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH);
    return zert_check_ordinal(desc->ordinal);
}

void zert_stream_init(struct zert_stream *stream, struct zert_context *context, const ze_command_queue_desc_t *desc) {
    *stream = (struct zert_stream){.context = context, .desc = *desc, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (hk_tracing() && (stream->track = hk_object_create_internal(&track_type, NULL, NULL)))
        stream->track->spans.kind = "queue";
    pthread_mutex_lock(&streams_lock);
    DL_APPEND(streams, stream);
    pthread_mutex_unlock(&streams_lock);
}

/* Takes over the caller's reference. */
static void set_newest(struct zert_stream *stream, struct zert_step *step) {
    if (stream->newest)
        hk_object_unref(&stream->newest->base);
    stream->newest = step;
}

void zert_stream_destroy(struct zert_stream *stream) {
    pthread_mutex_lock(&streams_lock);
    DL_DELETE(streams, stream);
    pthread_mutex_unlock(&streams_lock);
    set_newest(stream, NULL);
    hk_object_unref((struct hk_object *)stream->track);
}

static bool is_idle(const struct zert_stream *stream) {
    return !stream->newest || zert_step_is_done(stream->newest);
}

ze_result_t zert_stream_wait(struct zert_stream *stream, uint64_t timeout_ns) {
    pthread_mutex_lock(&stream->lock);
    struct zert_step *newest = is_idle(stream) ? NULL : stream->newest;
    if (newest)
        hk_object_ref(&newest->base);
    pthread_mutex_unlock(&stream->lock);
    const bool ended = !newest || zert_step_wait(newest, timeout_ns);
    if (newest)
        hk_object_unref(&newest->base);
    return ended ? zert_context_status(stream->context) : ZE_RESULT_NOT_READY;
}

struct zert_step *zert_streams_follow(const struct zert_context *context) {
    struct zert_step *step = zert_step_create(NULL);
    if (!step)
        return NULL;
    int error = 0;
    pthread_mutex_lock(&streams_lock);
    for (struct zert_stream *stream = streams; stream && !error; stream = stream->next) {
        pthread_mutex_lock(&stream->lock);
        if (stream->newest && (!context || stream->context == context))
            error = hk_node_after(&step->node, &stream->newest->node, HK_EDGE_ORDERS);
        pthread_mutex_unlock(&stream->lock);
    }
    pthread_mutex_unlock(&streams_lock);
    hk_node_submit(&step->node, HK_RUN_INLINE);
    if (error)
        hk_object_unref(&step->base);
    return error ? NULL : step;
}

ze_result_t zert_streams_status(void) {
    ze_result_t result = ZE_RESULT_SUCCESS;
    pthread_mutex_lock(&streams_lock);
    for (const struct zert_stream *stream = streams; stream && result == ZE_RESULT_SUCCESS; stream = stream->next)
        result = zert_context_status(stream->context);
    pthread_mutex_unlock(&streams_lock);
    return result;
}

static int run_commands(struct hk_node *node) {
    const struct zert_step *step = zert_step_of(node);
    struct zert_context *context = (struct zert_context *)step->script->base.parent;
    for (const struct zert_command *command = step->first; command != step->last->next; command = command->next)
        zert_command_run(command, context, step, step->track);
    return 0;
}

static int run_gate(struct hk_node *node) {
    struct zert_step *gate = zert_step_of(node);
    return gate->awaited && zert_event_park(gate->awaited, gate) ? HK_PENDING : 0;
}

static int release_holdings(struct hk_node *node, int status) {
    const struct zert_step *step = zert_step_of(node);
    hk_object_unref(&step->script->base);
    hk_object_unref((struct hk_object *)step->track);
    return status;
}

/* Puts a step at the end of the chain, for the caller to complete and submit. NULL after a failure. */
static struct zert_step *add_step(struct zert_submission *submission, struct zert_script *script,
                                  const struct hk_node_ops *ops) {
    struct zert_stream *stream = submission->stream;
    struct zert_step *step = submission->result == ZE_RESULT_SUCCESS ? zert_step_create(ops) : NULL;
    if (!step) {
        submission->result = zert_no_memory();
        return NULL;
    }
    step->script = script;
    hk_object_ref(&script->base);
    if ((step->track = stream->track))
        hk_object_ref(&step->track->base);
    step->scope = (struct hk_scope){.group = stream, .rank = ++stream->serial};
    hk_node_set_group(&step->node, stream, step->scope.rank, true);
    static_assert(HK_NODE_INLINE_EDGES >= 2, "a step's edges must need no memory");
    if (stream->newest)
        hk_node_after(&step->node, &stream->newest->node, HK_EDGE_ORDERS);
    set_newest(stream, step);
    return step;
}

static bool is_urgent(const struct zert_stream *stream) {
    return stream->desc.priority == ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH;
}

/* Takes the command's cost from the budget, if it is known and fits. */
static inline bool afford(struct zert_submission *submission, const struct zert_command *command) {
    const uint64_t cost_ns = zert_command_cost_ns(command);
    if (cost_ns == ZERT_COST_UNKNOWN || cost_ns > submission->budget_ns)
        return false;
    submission->budget_ns -= cost_ns;
    return true;
}

static void add_gate(struct zert_submission *submission, struct zert_script *script, struct zert_event *event) {
    static const struct hk_node_ops ops = {.run = run_gate, .finish = release_holdings, .retire = zert_step_retire};
    struct zert_step *gate = add_step(submission, script, &ops);
    if (!gate)
        return;
    struct zert_step *signaler = zert_event_bind(event);
    if (signaler) {
        hk_node_after(&gate->node, &signaler->node, HK_EDGE_ORDERS);
        hk_object_unref(&signaler->base);
    }
    gate->urgent = is_urgent(submission->stream);
    gate->awaited = event->counter_based ? NULL : event;
    hk_node_submit(&gate->node, HK_RUN_INLINE);
}

/* Returns the first command that it leaves for another step. */
static const struct zert_command *defer(struct zert_submission *submission, struct zert_script *script,
                                        const struct zert_command *first) {
    static const struct hk_node_ops ops = {.run = run_commands, .finish = release_holdings, .retire = zert_step_retire};
    for (uint32_t i = 0; i < first->wait_count; i++)
        add_gate(submission, script, first->waits[i]);
    if (!first->work.ops && !first->signal)
        return first->next;
    struct zert_step *step = add_step(submission, script, &ops);
    if (!step)
        return NULL;
    const struct zert_command *last = first;
    while (!last->signal && last->next && !last->next->wait_count)
        last = last->next;
    step->first = first;
    step->last = last;
    if (last->signal)
        zert_event_expect(last->signal, step);
    /* While a worker wakes for it, the commands of other queues could overtake. */
    const bool skips_pool = is_urgent(submission->stream) && first == last && afford(submission, first);
    hk_node_submit(&step->node, skips_pool ? HK_RUN_INLINE : HK_RUN_POOL);
    return last->next;
}

static bool is_ready(const struct zert_command *command) {
    for (uint32_t i = 0; i < command->wait_count; i++)
        if (!zert_event_is_signaled(command->waits[i]))
            return false;
    return true;
}

/* Runs what it may of the commands from `command` on, and returns the first that is left. */
static const struct zert_command *run_within_call(struct zert_submission *submission,
                                                  const struct zert_command *command) {
    const struct zert_stream *stream = submission->stream;
    if (submission->result != ZE_RESULT_SUCCESS || !is_idle(stream))
        return command;
    for (; command && is_ready(command) && afford(submission, command); command = command->next)
        zert_command_run(command, stream->context, NULL, stream->track);
    return command;
}

struct zert_submission zert_submission_begin(struct zert_stream *stream) {
    pthread_mutex_lock(&stream->lock);
    return (struct zert_submission){.stream = stream, .budget_ns = DEV_SMALL_COST_NS};
}

void zert_submit_script(struct zert_submission *submission, struct zert_script *script) {
    const struct zert_command *command = run_within_call(submission, script->first);
    while (command && submission->result == ZE_RESULT_SUCCESS)
        command = defer(submission, script, command);
}

void zert_submit_command(struct zert_submission *submission, const struct zert_command *command) {
    const bool is_empty = !command->work.ops && !command->signal && !command->wait_count;
    if (is_empty || submission->result != ZE_RESULT_SUCCESS || !run_within_call(submission, command))
        return;
    struct zert_script *script = zert_script_create(submission->stream->context);
    if (!script) {
        submission->result = zert_no_memory();
        return;
    }
    submission->result = zert_script_add(script, command);
    if (script->first)
        defer(submission, script, script->first);
    hk_object_unref(&script->base);
}

ze_result_t zert_submission_end(struct zert_submission *submission) {
    struct zert_stream *stream = submission->stream;
    pthread_mutex_unlock(&stream->lock);
    ZERT_TRY(submission->result);
    const bool waits = stream->desc.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
    return waits ? zert_stream_wait(stream, HK_FOREVER) : ZE_RESULT_SUCCESS;
}
