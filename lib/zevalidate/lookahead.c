#include "zevalidate/lookahead.h"

enum { NEAR_COMMANDS = 6, RECORD_BYTES_AHEAD = 1 << 10 };

static const struct zev_record *skip(const struct zev_record *record, int count) {
    while (record && count--)
        record = record->next;
    return record;
}

struct zev_lookahead zev_lookahead_start(const struct zev_record *first) {
    return (struct zev_lookahead){skip(first, NEAR_COMMANDS), skip(first, 2 * NEAR_COMMANDS)};
}

static void fetch_event(const struct zev_event *event) {
    __builtin_prefetch(event, 1);
    __builtin_prefetch(&event->signaled, 1);
}

static void fetch_events(const struct zev_record *record) {
    __builtin_prefetch((const char *)record + RECORD_BYTES_AHEAD);
    if (record->command.target)
        fetch_event(record->command.target);
    for (uint32_t i = 0; i < record->command.wait_count; i++)
        fetch_event((const struct zev_event *)record->objects[i]);
}

static void fetch_range(uintptr_t start, uintptr_t end) {
    for (uintptr_t line = start & -(uintptr_t)HK_CACHE_LINE; line < end; line += HK_CACHE_LINE)
        __builtin_prefetch((const void *)line, 1);
}

/* The signals that the command's waits will be linked to; and the wait that its signal will be, with its node if that
 * has no earlier wait. */
static void fetch_nodes(const struct zev_record *record) {
    for (uint32_t i = 0; i < record->command.wait_count; i++) {
        const struct zev_node *signal = ((const struct zev_event *)record->objects[i])->signals;
        if (signal)
            fetch_range((uintptr_t)signal, (uintptr_t)&signal->stamp.origin);
    }
    const struct zev_wait *wait = record->command.target ? LIST_FIRST(&record->command.target->unlinked) : NULL;
    if (wait)
        fetch_range((uintptr_t)wait - sizeof(struct zev_node), (uintptr_t)(wait + 1));
}

void zev_lookahead_step(struct zev_lookahead *lookahead) {
    if (lookahead->far) {
        fetch_events(lookahead->far);
        lookahead->far = lookahead->far->next;
    }
    if (lookahead->near) {
        fetch_nodes(lookahead->near);
        lookahead->near = lookahead->near->next;
    }
}
