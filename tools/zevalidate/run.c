/* Sets up the environment in which the loader takes our layer, and runs the application. */
#include "findings/launch.h"
#include "options.h"
#include "zevalidate/kinds.h"

#include <stdlib.h>
#include <unistd.h>

static bool select_cpu_driver(bool as_gpu) {
    char *driver = hk_launch_find("libzert.so.1", "lib/zert", "");
    if (!driver)
        return false;
    setenv("ZE_ENABLE_ALT_DRIVERS", driver, true);
    if (as_gpu)
        setenv("HK_AS_GPU", "1", true);
    free(driver);
    return true;
}

static bool plug_in_layer(void) {
    char *shim = hk_launch_find("libzevalidate-shim.so", "lib/zevalidate", "hetkit/zevalidate");
    if (!shim)
        return false;
    hk_launch_preload(shim);
    setenv("ZE_ENABLE_VALIDATION_LAYER", "1", true);
    free(shim);
    return true;
}

/* Otherwise Intel's layer, beneath ours, would run the checkers that ours replaces. */
static void hide_checker_variables(json_t *settings) {
    for (const char *const *name = zev_checker_variables; name < zev_checker_variables + ZEV_CHECKER_COUNT; name++) {
        const char *value = getenv(*name);
        if (value && *value)
            json_object_set_new(settings, *name, json_string(value));
        unsetenv(*name);
    }
}

int zev_run(const struct zev_options *options) {
    json_t *settings = hk_allocated(json_pack("{sb sf sf}", "potential", options->potential, "stall",
                                              options->stall_seconds, "threshold", (double)options->threshold_kb));
    if (zev_wants_upstream())
        hide_checker_variables(settings);
    const struct hk_launch launch = {
        .command = options->operands,
        .settings = settings,
        .suppressions = options->suppressions,
        .sarif_path = options->sarif,
        .unchecked_note = getenv("ZEL_LIBRARY_PATH")
                              ? "nothing was checked: ZEL_LIBRARY_PATH makes the loader pass over our layer"
                              : "nothing was checked: the application did not start Level Zero, or found no driver "
                                "(--cpu gives it one)",
        .findings_status = zev_findings_status(options, HK_EXIT_FINDINGS),
        .halt = options->halt,
    };
    const bool ready = hk_launch_set_path(settings, "csv", options->track) &&
                       hk_launch_set_path(settings, "dot", options->dot) &&
                       (!options->dot || hk_output_empty(options->dot)) && plug_in_layer() &&
                       (!(options->cpu || options->as_gpu) || select_cpu_driver(options->as_gpu));
    const int status = ready ? hk_launch(&launch) : HK_EXIT_ERROR;
    json_decref(settings);
    return status;
}
