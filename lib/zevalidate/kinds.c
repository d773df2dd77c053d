#include "zevalidate/kinds.h"

#include <stdlib.h>
#include <string.h>

static const struct hk_kind kinds[] = {
#define X(id, name, meaning) {name, meaning},
    ZEV_KINDS(X)
#undef X
};

const struct hk_tool hk_tool = {"zevalidate", kinds, HK_COUNT(kinds)};

const char *const zev_checker_variables[ZEV_CHECKER_COUNT] = {
    [ZEV_CHECKER_LEAKS] = "ZEL_ENABLE_BASIC_LEAK_CHECKER",
    [ZEV_CHECKER_EVENTS] = "ZEL_ENABLE_EVENTS_CHECKER",
    [ZEV_CHECKER_TRACKER] = "ZEL_ENABLE_SYSTEM_RESOURCE_TRACKER_CHECKER",
};

bool zev_wants_upstream(void) {
    static const char *const variables[] = {
        "ZE_ENABLE_PARAMETER_VALIDATION",   "ZE_ENABLE_HANDLE_LIFETIME",      "ZE_ENABLE_THREADING_VALIDATION",
        "ZEL_ENABLE_CERTIFICATION_CHECKER", "ZEL_ENABLE_PERFORMANCE_CHECKER", "ZEL_ENABLE_TIMING_CHECKER",
    };
    for (size_t i = 0; i < HK_COUNT(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value && strcmp(value, "1") == 0)
            return true;
    }
    return false;
}
