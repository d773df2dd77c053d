#include "check/launch.h"

#include <string.h>

struct chk_options chk_options;

static void *import(const char *symbol) {
#define NAMED(name) {KC_CHECK_PREFIX #name, (void *)chk_##name},
    static const struct {
        const char *symbol;
        void *function;
    } calls[] = {KC_CHECK_CALLS(NAMED)};
    for (size_t i = 0; i < HK_COUNT(calls); i++)
        if (strcmp(calls[i].symbol, symbol) == 0)
            return calls[i].function;
    return NULL;
}

const struct dev_checker *chk_start(const struct chk_options *options) {
    static struct dev_checker checker = {
        .import = import,
        .begin = chk_launch_begin,
        .run = chk_launch_run,
        .end = chk_launch_end,
        .created = chk_memory_created,
        .destroyed = chk_memory_destroyed,
        .transferred = chk_memory_transferred,
        .mapped = chk_memory_mapped,
        .unmapped = chk_maps_remove,
    };
    chk_options = *options;
    checker.variant_flags = KC_CHECKED | (options->data_races ? KC_CHECK_RACES : 0) |
                            (options->uninitialized ? KC_CHECK_UNSET : 0) |
                            (options->instruction_counts ? KC_COUNT_INSTRUCTIONS : 0);
    checker.needs_groups = options->data_races || options->quick;
    return &checker;
}

/* Exported, so that a debugger finds it in a stripped command. */
[[gnu::visibility("default"), gnu::noinline]] void chk_found(void) {
}
