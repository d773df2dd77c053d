/* A stream runs the commands of one queue or immediate list, one after another and apart from all other streams. */
#pragma once

#include "zert/command.h"

struct zert_stream {
    struct zert_context *context;
    ze_command_queue_desc_t desc;
    pthread_mutex_t lock;     /* Held by the thread that submits. Steps never take it. */
    struct zert_step *newest; /* Or NULL. It may have ended. */
    uint64_t serial;
    struct zert_track *track; /* Or NULL. */
    struct zert_stream *prev; /* Among all streams. */
    struct zert_stream *next;
};

ze_result_t zert_stream_check_desc(ze_device_handle_t device, const ze_command_queue_desc_t *desc);

void zert_stream_init(struct zert_stream *stream, struct zert_context *context, const ze_command_queue_desc_t *desc);

/* What has been submitted still runs. */
void zert_stream_destroy(struct zert_stream *stream);

/* Waits for all that has been submitted so far. */
ze_result_t zert_stream_wait(struct zert_stream *stream, uint64_t timeout_ns);

/* Gives a reference to a step that ends after all that has been submitted to the streams of the context, or of every
 * context if that is NULL. NULL if there is no memory. */
struct zert_step *zert_streams_follow(const struct zert_context *context);

/* An error if the context of any stream is lost. */
ze_result_t zert_streams_status(void);

/* The commands of one call, between which no other thread's can come. */
struct zert_submission {
    struct zert_stream *stream;
    uint64_t budget_ns; /* What the caller may still run itself. */
    ze_result_t result; /* After a failure, nothing more is submitted. */
};

struct zert_submission zert_submission_begin(struct zert_stream *stream);
void zert_submit_command(struct zert_submission *submission, const struct zert_command *command);
void zert_submit_script(struct zert_submission *submission, struct zert_script *script);

/* On a synchronous stream, also waits. */
ze_result_t zert_submission_end(struct zert_submission *submission);
