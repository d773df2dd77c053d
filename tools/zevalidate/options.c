#include "options.h"

#include "cli/command.h"
#include "findings/suppress.h"
#include "zevalidate/kinds.h"

enum { RUN = 1 << ZEV_RUN, REPORT = 1 << ZEV_REPORT, DIFF = 1 << ZEV_DIFF };
enum { DEFAULT_TOLERANCE_PERCENT = 10 };

#define FIELD(member) offsetof(struct zev_options, member)

static const struct hk_flag flags[] = {
    {"cpu", HK_SWITCH, FIELD(cpu), .help = "run on hetkit's CPU driver", .modes = RUN},
    {"as-gpu", HK_SWITCH, FIELD(as_gpu), .help = "the same, with the device presented as a GPU", .modes = RUN},
    {"potential", HK_SWITCH, FIELD(potential), .help = "note cycles among commands that are only recorded",
     .modes = RUN},
    {"stall", HK_REAL, FIELD(stall_seconds), "SECONDS", "explain a hopeless wait after this long (3)", .most = 1e9,
     .modes = RUN},
    {"halt", HK_SWITCH, FIELD(halt), .help = "end the process at its first finding, so that it cannot hang",
     .modes = RUN},
    {"suppressions", HK_PATH, FIELD(suppressions), "FILE", "ignore findings that match its lines, KIND:PATTERN",
     .modes = RUN, .parse = hk_suppressions_load},
    {"sarif", HK_PATH, FIELD(sarif), "FILE", "write the findings as SARIF", .modes = RUN},
    {"dot", HK_PATH, FIELD(dot), "FILE", "write each deadlock as a Graphviz graph", .modes = RUN},
    {"track", HK_PATH, FIELD(track), "NAME.csv", "record memory and objects in NAME_pidPID.csv", .modes = RUN},
    {"threshold", HK_WHOLE, FIELD(threshold_kb), "KB", "flag a destroy that grows memory by more (100)", .most = 1e15},
    {"output", HK_PATH, FIELD(output), "FILE", "report: where the page goes (beside the CSV)", 'o', .modes = REPORT},
    {"tolerance", HK_REAL, FIELD(tolerance_percent), "PERCENT", "diff: how much a peak may grow (10)", .most = 1e9,
     .modes = DIFF},
    {"error-exitcode", HK_WHOLE, FIELD(findings_status), "N", "the exit status for findings", .most = 255},
    {},
};

static const struct hk_mode modes[] = {
    [ZEV_RUN] = {NULL, "APPLICATION [ARGUMENT...]", "an application to run", 1, SIZE_MAX, .wraps = true},
    [ZEV_REPORT] = {"report", "FILE.csv", "one CSV file", 1, 1, .suffix = ".csv"},
    [ZEV_DIFF] = {"diff", "BEFORE.csv AFTER.csv", "two CSV files", 2, 2, .suffix = ".csv"},
    {},
};

static const struct hk_example examples[] = {
    {"zevalidate --cpu ./app", "check it with no GPU"},
    {"zevalidate --halt --sarif out.sarif ./app", "check it in CI"},
    {"zevalidate --track run.csv ./app", "record it, and then:"},
    {"zevalidate report run_pid1234.csv", "sum that up, and draw run_pid1234.html"},
    {"zevalidate diff old.csv new.csv", "fail if the new run needs more"},
    {},
};

static const struct hk_command command = {
    .purpose = "check a Level Zero application",
    .description = "Checks a Level Zero application as it runs, on any driver. report and diff read what --track\n"
                   "recorded.",
    .modes = modes,
    .groups = (const struct hk_flag_group[]){{"Options", .flags = flags}, {}},
    .examples = examples,
    .exit_status = "0 if all is well, 1 for bad usage or input, and 2 for findings or for growth in a diff.\n"
                   "If the application fails, its own status is passed on.",
};

void zev_options_parse(struct zev_options *options, int argc, char **argv) {
    *options = (struct zev_options){
        .stall_seconds = ZEV_DEFAULT_STALL_SECONDS,
        .threshold_kb = ZEV_DEFAULT_THRESHOLD_KB,
        .tolerance_percent = DEFAULT_TOLERANCE_PERCENT,
        .findings_status = UINT64_MAX,
    };
    const struct hk_operands operands = hk_command_parse(&command, options, argc, argv);
    options->mode = operands.mode;
    options->operands = operands.words;
}
