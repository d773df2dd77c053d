/* Prints how often each kind of instruction ran. */
#include "check/launch.h"

#include <inttypes.h>
#include <string.h>

struct total {
    const char *name;
    uint64_t count, bytes;
};

static int most_frequent_first(const void *left, const void *right) {
    const struct total *a = left;
    const struct total *b = right;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count) : strcmp(a->name, b->name);
}

static uint64_t runs_of(const struct chk_launch *launch, uint32_t block) {
    uint64_t runs = 0;
    for (const struct chk_worker *worker = launch->idle_workers; worker; worker = worker->next)
        runs += worker->state.block_runs[block];
    return runs;
}

void chk_print_counts(const struct chk_launch *launch) {
    const struct kc_check_instruction *instructions = chk_table_list(launch->what.table, KC_INSTRUCTIONS);
    size_t count = launch->what.table->lists[KC_INSTRUCTIONS].bytes / sizeof *instructions;
    struct total *totals = CHK_NEW(struct total, count);
    size_t kinds = 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = launch->strings + instructions[i].name;
        uint64_t runs = runs_of(launch, instructions[i].block);
        size_t kind = 0;
        while (kind < kinds && strcmp(totals[kind].name, name) != 0)
            kind++;
        kinds += kind == kinds;
        totals[kind] =
            (struct total){name, totals[kind].count + runs, totals[kind].bytes + (runs * instructions[i].bytes)};
    }
    qsort(totals, kinds, sizeof *totals, most_frequent_first);
    flockfile(stdout);
    printf("Instructions executed for kernel '%s':\n", launch->what.kernel->name);
    for (size_t i = 0; i < kinds && totals[i].count; i++) {
        printf("%16" PRIu64 " - %s", totals[i].count, totals[i].name);
        if (totals[i].bytes)
            printf(" (%" PRIu64 " bytes)", totals[i].bytes);
        putchar('\n');
    }
    putchar('\n');
    funlockfile(stdout);
    free(totals);
}
