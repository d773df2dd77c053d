/* The command line. */
#pragma once

#include <jansson.h>
#include <stdint.h>

enum zev_mode { ZEV_RUN, ZEV_REPORT, ZEV_DIFF };

struct zev_options {
    enum zev_mode mode;
    char **operands; /* Ends with NULL. */
    bool cpu, as_gpu, potential, halt;
    const char *track, *sarif, *dot, *output;
    json_t *suppressions;
    double stall_seconds, tolerance_percent;
    uint64_t threshold_kb;
    uint64_t findings_status; /* UINT64_MAX if not given. */
};

/* Ends the process after --help, --version and bad usage. */
void zev_options_parse(struct zev_options *options, int argc, char **argv);

/* The three modes. Each returns the exit status. */
int zev_run(const struct zev_options *options);
int zev_report(const struct zev_options *options);
int zev_diff(const struct zev_options *options);

/* The status for findings: --error-exitcode, if that is given. */
static inline int zev_findings_status(const struct zev_options *options, int otherwise) {
    return options->findings_status == UINT64_MAX ? otherwise : (int)options->findings_status;
}
