#include "zevalidate/balance.h"

#include "findings/leaks.h"
#include "zevalidate/object.h"

#include <stdlib.h>
#include <unistd.h>

/* A function that the table lacks is counted with its nearest relative, so that the balance is right. */
struct cell {
    const char *name;
    const char *relative;
};

static const struct group {
    struct cell creators[3];
    struct cell destroyers[2];
} groups[] = {
    {{{"zeContextCreate", "zeContextCreateEx"}}, {{.name = "zeContextDestroy"}}},
    {{{.name = "zeCommandQueueCreate"}}, {{.name = "zeCommandQueueDestroy"}}},
    {{{.name = "zeModuleCreate"}}, {{.name = "zeModuleDestroy"}}},
    {{{.name = "zeKernelCreate"}}, {{.name = "zeKernelDestroy"}}},
    {{{"zeEventPoolCreate", "zeEventPoolOpenIpcHandle"}}, {{"zeEventPoolDestroy", "zeEventPoolCloseIpcHandle"}}},
    {{{.name = "zeCommandListCreateImmediate"}, {"zeCommandListCreate", "zeCommandListCreateCloneExp"}},
     {{.name = "zeCommandListDestroy"}}},
    {{{.name = "zeEventCreate"}, {"zexCounterBasedEventCreate2", "zeEventCounterBasedCreate"}},
     {{.name = "zeEventDestroy"}}},
    {{{.name = "zeFenceCreate"}}, {{.name = "zeFenceDestroy"}}},
    {{{.name = "zeImageCreate"}, {"zeImageViewCreateExt", "zeImageViewCreateExp"}}, {{.name = "zeImageDestroy"}}},
    {{{.name = "zeSamplerCreate"}}, {{.name = "zeSamplerDestroy"}}},
    {{{.name = "zeMemAllocDevice"}, {.name = "zeMemAllocHost"}, {.name = "zeMemAllocShared"}},
     {{.name = "zeMemFree"}, {.name = "zeMemFreeExt"}}},
};

static intmax_t print_cell(FILE *out, const struct cell *cell) {
    const intmax_t count = (intmax_t)zev_hook_named(cell->name)->successes +
                           (cell->relative ? (intmax_t)zev_hook_named(cell->relative)->successes : 0);
    fprintf(out, "%30s = %-5jd", cell->name, count);
    return count;
}

static void print_group(FILE *out, const struct group *group) {
    intmax_t balance = 0;
    for (size_t i = 0; i < HK_COUNT(group->creators) && group->creators[i].name; i++) {
        fputs(i ? " |\n" : "", out);
        balance += print_cell(out, &group->creators[i]);
    }
    for (size_t i = 0; i < HK_COUNT(group->destroyers) && group->destroyers[i].name; i++) {
        fprintf(out, i ? "\n%44s" : " %s", "\\--->");
        balance -= print_cell(out, &group->destroyers[i]);
    }
    if (balance)
        fprintf(out, " ---> LEAK = %jd", balance);
    fputc('\n', out);
}

/* In one piece, since several processes may share the terminal. */
static void print_table(void) {
    char *text;
    size_t length;
    FILE *out = hk_allocated(open_memstream(&text, &length));
    fputs("Check balance of create/destroy calls\n----------------------------------------------------------\n", out);
    for (size_t i = 0; i < HK_COUNT(groups); i++)
        print_group(out, &groups[i]);
    fclose(out);
    dprintf(STDERR_FILENO, "%s", text);
    free(text);
}

static bool describe_leak(const struct hk_object *base, struct hk_leak *leak) {
    const struct zev_object *object = (const struct zev_object *)base;
    *leak = (struct hk_leak){object->created_by->name, object->bytes, .serial = object->serial};
    snprintf(leak->name, sizeof leak->name, "%s (%p, thread %d)", zev_name(object).text, object->foreign.handle,
             object->creator);
    return object->process == zev_process && !object->dead;
}

void zev_report_leaks(void) {
    bool was_used = !zev_process;
    for (struct zev_hook *const *hook = zev_hooks_begin; hook != zev_hooks_end; hook++)
        was_used |= (*hook)->successes > 0;
    if (was_used)
        print_table();
    hk_report_leaks(describe_leak);
}

void zev_balance_after_fork(void) {
    for (struct zev_hook *const *hook = zev_hooks_begin; hook != zev_hooks_end; hook++)
        (*hook)->successes = 0;
}
