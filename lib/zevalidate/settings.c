#include "zevalidate/settings.h"

#include "findings/journal.h"
#include "zevalidate/kinds.h"

#include <stdlib.h>
#include <string.h>

struct zev_settings zev_settings;

/* The launcher moves a variable into the settings when Intel's layer must not see it. */
static const char *checker_variable(enum zev_checker checker) {
    const char *value = getenv(zev_checker_variables[checker]);
    return value && *value ? value : json_string_value(hk_journal_setting(zev_checker_variables[checker]));
}

static bool is_on(enum zev_checker checker) {
    const char *value = checker_variable(checker);
    return value && strcmp(value, "1") == 0;
}

static double number_setting(const char *name, double otherwise) {
    const json_t *value = hk_journal_setting(name);
    return value ? json_number_value(value) : otherwise;
}

void zev_settings_read(void) {
    bool all = true;
    for (int checker = 0; checker < ZEV_CHECKER_COUNT; checker++)
        all = all && !checker_variable(checker);
    struct zev_settings *settings = &zev_settings;
    settings->leaks = all || is_on(ZEV_CHECKER_LEAKS);
    settings->lifetimes = all;
    settings->potential = is_on(ZEV_CHECKER_EVENTS) || json_is_true(hk_journal_setting("potential"));
    settings->events = all || settings->potential;
    settings->model = settings->events || settings->lifetimes;
    settings->stall_ns = (uint64_t)(number_setting("stall", ZEV_DEFAULT_STALL_SECONDS) * 1e9);
    settings->threshold_kb = (int64_t)number_setting("threshold", ZEV_DEFAULT_THRESHOLD_KB);
    settings->dot_path = json_string_value(hk_journal_setting("dot"));
    settings->csv_path = json_string_value(hk_journal_setting("csv"));
    settings->tracker = is_on(ZEV_CHECKER_TRACKER) || settings->csv_path;
    const char *csv_variable = getenv("ZEL_SYSTEM_RESOURCE_TRACKER_CSV");
    if (!settings->csv_path && csv_variable && *csv_variable)
        settings->csv_path = hk_format("%s", csv_variable);
}
