/* Command lists. Whatever its flags, a list runs its commands in order, so a barrier only waits and signals. */
#pragma once

#include "zert/stream.h"

struct zert_list {
    struct hk_object base;
    struct zert_context *context;
    uint32_t ordinal;
    bool immediate;
    struct zert_stream stream; /* Of an immediate list. */

    /* Of a regular list. */
    ze_command_list_flags_t flags;
    bool closed;
    struct zert_script *script; /* NULL while it is empty. */
};

extern struct hk_type zert_list_type;

/* The end of every call that appends. `work` may be NULL. */
ze_result_t zert_list_append(struct zert_list *list, const struct zert_work *work, HK_ZE_EVENTS);

/* Checks regular lists, and submits them between two commands. */
ze_result_t zert_lists_execute(struct zert_stream *stream, uint32_t count, const ze_command_list_handle_t *lists,
                               const struct zert_command *before, const struct zert_command *after);
