/* What to check, from the launcher's options and the variables of Intel's layer. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

struct zev_settings {
    bool leaks;
    bool lifetimes;
    bool events;
    bool potential;
    bool tracker;
    /* Whether submitted work is followed, for `events` or `lifetimes`. It ends if the application goes out of sight. */
    atomic_bool model;
    uint64_t stall_ns;
    int64_t threshold_kb;
    const char *csv_path; /* This and the next may be NULL. */
    const char *dot_path;
};

extern struct zev_settings zev_settings;

void zev_settings_read(void);
