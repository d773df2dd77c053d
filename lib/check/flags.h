/* The flags that kernel-runner and clcheck share: Oclgrind's, with their OCLGRIND_* variables, and those for reports.
 */
#pragma once

#include "check/check.h"
#include "cli/command.h"

#include <jansson.h>

struct chk_flags {
    bool data_races, uniform_writes, uninitialized, instruction_counts, quick;

    const char *log, *sarif;
    json_t *suppressions;
    uint64_t max_reports, findings_status;

    const char *build_options;
    bool dump_ir;
    uint64_t threads;
    uint64_t compute_units, constant_bytes, global_bytes, local_bytes, group_size; /* 0: as the device has it. */
};

#define CHK_DEFAULT_FLAGS ((struct chk_flags){.max_reports = 1000, .findings_status = HK_EXIT_FINDINGS})

extern const struct hk_flag chk_check_flags[], chk_report_flags[], chk_device_flags[];

/* For a command's table. `offset` is that of its struct chk_flags. */
// clang-format off
#define CHK_FLAG_GROUPS(offset)              \
    {"Checks", chk_check_flags, (offset)},   \
    {"Reports", chk_report_flags, (offset)}, \
    {"Compiler and device", chk_device_flags, (offset)}
// clang-format on

struct chk_options chk_flags_options(const struct chk_flags *flags);

/* Sets the HK_* variables that the flags stand for, and empties the log. Says so if it cannot. */
bool chk_flags_apply(const struct chk_flags *flags);
