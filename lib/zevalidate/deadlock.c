/* Describes a cycle, as a finding and as a Graphviz graph, and takes the finding back if it proves wrong. */
#include "findings/journal.h"
#include "findings/source.h"
#include "zevalidate/hang.h"
#include "zevalidate/settings.h"

#include <stdlib.h>

enum { MAX_PRINTED_HOPS = 32 };

void zev_cycle_add(struct zev_cycle *cycle, struct zev_wait *wait, struct zev_node *signal) {
    if (!(cycle->count & (cycle->count - 1)))
        cycle->hops = hk_allocated(reallocarray(cycle->hops, HK_MAX(1, 2 * cycle->count), sizeof *cycle->hops));
    cycle->hops[cycle->count++] = (struct zev_hop){wait, signal};
}

static const struct zev_node *waiter_after(const struct zev_cycle *cycle, size_t index) {
    return cycle->hops[(index + 1) % cycle->count].wait->node;
}

static void describe_hop(struct hk_finding *finding, const struct zev_cycle *cycle, size_t index) {
    const struct zev_hop *hop = &cycle->hops[index];
    const struct zev_origin *signaler = &hop->signal->stamp.origin;
    const size_t next_step = ((index + 1) % cycle->count) + 1;
    char role[96];
    snprintf(role, sizeof role, "%zu. %s is awaited by", index + 1, zev_name(&hop->wait->event->object).text);
    zev_describe_origin(finding, role, &hop->wait->node->stamp.origin);
    if (hop->signal == waiter_after(cycle, index)) {
        hk_finding_line(finding, NULL, "   and is signaled by the waiter of step %zu", next_step);
        return;
    }
    zev_describe_origin(finding, "   and is signaled by", signaler);
    const bool same_list = signaler->list == waiter_after(cycle, index)->stamp.origin.list;
    hk_finding_line(finding, NULL, "     behind the waiter of step %zu in its %s", next_step,
                    same_list ? "list" : "queue");
}

static void draw_node(FILE *file, const struct zev_node *node) {
    const struct zev_origin *origin = &node->stamp.origin;
    fprintf(file, "  \"%p\" [label=\"%s\\ncommand list #%u", (const void *)node, origin->hook->name, origin->list);
    if (origin->queue)
        fprintf(file, ", command queue #%u", origin->queue);
    fputs("\\n", file);
    for (const char *c = hk_source_resolve(origin->site)->text; *c; c++)
        fprintf(file, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    fputs("\"];\n", file);
}

static void draw(FILE *file, const struct zev_cycle *cycle) {
    fputs("digraph deadlock {\n  node [shape=box];\n", file);
    for (size_t i = 0; i < cycle->count; i++) {
        const struct zev_hop *hop = &cycle->hops[i];
        draw_node(file, hop->wait->node);
        fprintf(file, "  \"%p\" -> \"%p\" [label=\"%s\"%s];\n", (void *)hop->signal, (void *)hop->wait->node,
                zev_name(&hop->wait->event->object).text, i ? "" : ", color=red");
        if (hop->signal != waiter_after(cycle, i)) {
            draw_node(file, hop->signal);
            fprintf(file, "  \"%p\" -> \"%p\" [label=\"order\", style=dashed];\n", (const void *)waiter_after(cycle, i),
                    (void *)hop->signal);
        }
    }
    fputs("}\n", file);
}

static void add_to_dot_file(const struct zev_cycle *cycle) {
    FILE *file = hk_output_open(zev_settings.dot_path, "ae");
    if (file)
        draw(file, cycle);
    if (!file || !hk_output_close(file, zev_settings.dot_path))
        hk_journal_fail();
}

struct hk_finding *zev_cycle_report(const struct zev_cycle *cycle, const struct zev_event *suspected) {
    uintptr_t sites = 0; /* The same wherever the cycle is entered. */
    for (size_t i = 0; i < cycle->count; i++)
        sites += (uintptr_t)cycle->hops[i].wait->node->stamp.origin.site;
    struct hk_finding *finding;
    const struct hk_finding_key key = {{(const void *)sites, suspected}};
    if (!hk_finding_begin(&finding, suspected ? HK_SUSPICION : HK_FAULT, zev_kind_name(ZEV_DEADLOCK), key))
        return finding;
    if (cycle->count == 1)
        hk_finding_line(finding, NULL, "the signal of %s depends on a wait for it",
                        zev_name(&cycle->hops->wait->event->object).text);
    else
        hk_finding_line(finding, NULL, "submitted commands wait for each other through %zu events", cycle->count);
    for (size_t i = 0; i < HK_MIN(cycle->count, MAX_PRINTED_HOPS); i++)
        describe_hop(finding, cycle, i);
    if (cycle->count > MAX_PRINTED_HOPS)
        hk_finding_line(finding, NULL, "and %zu more steps, which --dot draws", cycle->count - MAX_PRINTED_HOPS);
    hk_finding_end(finding);
    if (zev_settings.dot_path && !hk_finding_suppressed(finding))
        add_to_dot_file(cycle);
    return finding;
}

void zev_deadlock_report(const struct zev_cycle *cycle) {
    struct hk_finding *finding = zev_cycle_report(cycle, NULL);
    for (size_t i = 0; i < cycle->count; i++) {
        struct zev_event *event = cycle->hops[i].wait->event;
        if (event->deadlock) /* An earlier one, which stands. */
            zev_deadlock_end(event, false);
        zev_hang_dismiss(event);
        event->explained = true;
        event->deadlock = finding;
        event->deadlocked = zev_ref(&cycle->hops[(i + 1) % cycle->count].wait->event->object);
    }
}

void zev_deadlock_end(struct zev_event *event, bool by_command) {
    if (by_command) {
        char *reason = hk_format("%s has been signaled by a later submission", zev_name(&event->object).text);
        hk_finding_withdraw(event->deadlock, reason);
        free(reason);
    }
    for (struct zev_event *member = event->deadlocked, *next; member; member = next) {
        next = member == event ? NULL : member->deadlocked;
        member->deadlock = NULL;
        member->deadlocked = NULL;
        if (by_command) {
            member->explained = false;
            zev_graph_event_changed(member);
        }
        zev_unref(&member->object);
    }
}
