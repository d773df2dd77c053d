/* The command line. */
#pragma once

#include <jansson.h>

enum zev_mode { ZEV_RUN, ZEV_REPORT, ZEV_DIFF };

struct zev_options {
    enum zev_mode mode;
    char **operands; /* Ends with NULL. */
    bool help, version;
    bool cpu, as_gpu, potential, halt;
    const char *track, *sarif, *dot, *output;
    json_t *suppressions;
    double stall_seconds, threshold_kb, tolerance_percent;
    double findings_status; /* Negative if not given. */
};

/* Says what is wrong if it fails. */
bool zev_options_parse(struct zev_options *options, int argc, char **argv);
void zev_print_help(void);

/* The three modes. Each returns the exit status. */
int zev_run(const struct zev_options *options);
int zev_report(const struct zev_options *options);
int zev_diff(const struct zev_options *options);

/* The status for findings: --error-exitcode, if that is given. */
static inline int zev_findings_status(const struct zev_options *options, int otherwise) {
    return options->findings_status < 0 ? otherwise : (int)options->findings_status;
}
