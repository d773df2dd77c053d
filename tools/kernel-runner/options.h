/* The command line. */
#pragma once

#include "check/flags.h"
#include "cli/device.h"

struct sim_options {
    struct hk_operands files;
    char **argv;
    struct chk_flags shared;
    struct hk_device_choice device; /* No platform: hetkit's own runtime. */
    const char *junit;
    double timeout_seconds; /* 0: none. */
    const char *work_item;
    bool global_memory, unchecked, timed, interactive;
    bool is_debugged; /* This process is the one that --interactive has gdb run. */
};

#define SIM_DEBUGGED_FLAG "under-gdb"

/* Ends the process after --help, --version and bad usage. */
void sim_options_parse(struct sim_options *options, int argc, char **argv);
