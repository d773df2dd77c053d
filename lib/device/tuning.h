/* The -hk-* build options. They choose variants, so they are the device's business and the compiler never sees them. */
#pragma once

#include "device/status.h"

#include <stdint.h>

enum dev_tier { DEV_TIER_AUTOMATIC, DEV_TIER_QUICK, DEV_TIER_HOT, DEV_TIER_DEBUG };

struct dev_tuning {
    enum dev_tier tier;
    uint32_t lanes; /* 0: the compiler's choice. */
    uint32_t rows;
};

/* Applies -g and the -hk-* options to `tuning`, and gives all but the latter in `rest`, to be freed whatever the
 * status. `options` may be NULL. */
enum dev_status dev_tuning_extract(const char *options, struct dev_tuning *tuning, char **rest, char **log);
