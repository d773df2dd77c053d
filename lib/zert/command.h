/* A command waits for events, does its work, and signals an event. An entry point describes one on its stack. Unless
 * it runs at once, it is copied into a script: the contents of a regular list, or one command of an immediate list. */
#pragma once

#include "core/trace.h"
#include "zert/event.h"

enum {
    ZERT_COST_UNKNOWN = 0,
    ZERT_COST_TRIVIAL = 1,
    ZERT_COST_OVERHEAD = 20, /* Of any command, which limits how much of a long list runs within a call. */
};

/* Only `name` and `run` are required. */
struct zert_work_ops {
    const char *name; /* For HK_TRACE. */
    /* On any thread, any number of times, even on several at once. It may block. */
    ze_result_t (*run)(const void *payload);
    /* A rough bound on the time that one thread needs. Absent, the cost is unknown, as it must be for whatever may
     * compile, spin or call the application. */
    uint64_t (*cost_ns)(const void *payload);
    /* Called on a copy of the payload. Takes references, and moves what the payload points to into `extra`, which is
     * aligned as an argument block must be. False if there is no memory. */
    bool (*keep)(void *payload, void *extra);
    /* Undoes `keep`, even one that failed. */
    void (*release)(void *payload);
};

struct zert_work {
    const struct zert_work_ops *ops; /* NULL if the command only waits and signals. */
    void *payload;
    size_t payload_size;
    size_t extra_size;
    const char *name; /* Optional, in place of that of `ops`. */
};

#define ZERT_WORK(ops, payload, extra_size) \
    ((struct zert_work){&(ops), (void *)&(payload), sizeof(payload), extra_size, NULL})

struct zert_command {
    struct zert_work work;
    struct zert_event *signal; /* Or NULL. */
    uint32_t wait_count;
    struct zert_event *const *waits;
    struct zert_command *next; /* In a script. */
};

/* It does not change once it has been submitted. */
struct zert_script {
    struct hk_object base; /* The parent is its context. */
    struct zert_command *first;
    struct zert_command *last;
};

/* A stream's timeline in a trace, which its steps keep alive. */
struct zert_track {
    struct hk_object base;
    struct hk_trace_track spans;
};

/* Checks the events of a call, and gives the command that names them. */
ze_result_t zert_command_init(struct zert_command *command, const struct zert_work *work, HK_ZE_EVENTS);

static inline uint64_t zert_command_cost_ns(const struct zert_command *command) {
    const struct zert_work_ops *ops = command->work.ops;
    if (!ops)
        return ZERT_COST_OVERHEAD;
    const uint64_t ns = ops->cost_ns ? ops->cost_ns(command->work.payload) : ZERT_COST_UNKNOWN;
    return ns == ZERT_COST_UNKNOWN ? ns : HK_MAX(ns, (uint64_t)ZERT_COST_OVERHEAD);
}

static inline void zert_work_run(const struct zert_work *work, struct zert_context *context) {
    if (work->ops && work->ops->run(work->payload) != ZE_RESULT_SUCCESS)
        atomic_store_explicit(&context->lost, true, memory_order_relaxed);
}

/* The rarer half of zert_command_run, apart so that the rest stays inline. */
void zert_command_run_observed(const struct zert_command *command, struct zert_context *context,
                               const struct zert_step *step, struct zert_track *track);

/* Does the work and signals, without a look at the waits. `step` is as for zert_event_signal, and `track` is NULL
 * unless HK_TRACE is set. */
static inline void zert_command_run(const struct zert_command *command, struct zert_context *context,
                                    const struct zert_step *step, struct zert_track *track) {
    if (command->signal || track)
        zert_command_run_observed(command, context, step, track);
    else /* Most commands of a list. */
        zert_work_run(&command->work, context);
}

/* An empty one, with one internal reference. NULL if there is no memory. */
struct zert_script *zert_script_create(struct zert_context *context);

/* Adds a copy of the command, or nothing. */
ze_result_t zert_script_add(struct zert_script *script, const struct zert_command *command);
