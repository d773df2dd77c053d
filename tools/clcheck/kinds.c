#include "check/check.h"
#include "cli/tool.h"

static const struct hk_kind kinds[] = {
    CHK_KINDS,
    CHK_MAP_KIND,
    {"api-error", "An OpenCL call fails."},
    {"device-limit", "A launch needs more than a flag such as --max-wgsize allows."},
    {"leak", "An OpenCL object has not been released when the process ends."},
};

const struct hk_tool hk_tool = {"clcheck", kinds, HK_COUNT(kinds)};
