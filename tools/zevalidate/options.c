#include "options.h"

#include "findings/suppress.h"
#include "zevalidate/kinds.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RUN = 1 << ZEV_RUN, REPORT = 1 << ZEV_REPORT, DIFF = 1 << ZEV_DIFF, ANY = RUN | REPORT | DIFF };
enum { FIRST_LONG_CODE = 256, HELP_COLUMN = 26, DEFAULT_TOLERANCE_PERCENT = 10 };

enum value { SWITCH, PATH, SUPPRESSIONS, NUMBER, WHOLE_NUMBER };

#define FIELD(member) offsetof(struct zev_options, member)

static const struct flag {
    const char *name;
    unsigned modes;
    enum value type;
    size_t field;
    const char *value;
    const char *help;
    double limit;
    char letter;
} flags[] = {
    {"cpu", RUN, SWITCH, FIELD(cpu), .help = "run on hetkit's CPU driver"},
    {"as-gpu", RUN, SWITCH, FIELD(as_gpu), .help = "the same, with the device presented as a GPU"},
    {"potential", RUN, SWITCH, FIELD(potential), .help = "note cycles among commands that are only recorded"},
    {"stall", RUN, NUMBER, FIELD(stall_seconds), "SECONDS", "explain a hopeless wait after this long (3)",
     .limit = 1e9},
    {"halt", RUN, SWITCH, FIELD(halt), .help = "end the process at its first finding, so that it cannot hang"},
    {"suppressions", RUN, SUPPRESSIONS, 0, "FILE", .help = "ignore findings that match its lines, KIND:PATTERN"},
    {"sarif", RUN, PATH, FIELD(sarif), "FILE", .help = "write the findings as SARIF"},
    {"dot", RUN, PATH, FIELD(dot), "FILE", .help = "write each deadlock as a Graphviz graph"},
    {"track", RUN, PATH, FIELD(track), "NAME.csv", .help = "record memory and objects in NAME_pidPID.csv"},
    {"threshold", ANY, WHOLE_NUMBER, FIELD(threshold_kb), "KB", "flag a destroy that grows memory by more (100)",
     .limit = 1e15},
    {"output", REPORT, PATH, FIELD(output), "FILE", "report: where the page goes (beside the CSV)", .letter = 'o'},
    {"tolerance", DIFF, NUMBER, FIELD(tolerance_percent), "PERCENT", "diff: how much a peak may grow (10)",
     .limit = 1e9},
    {"error-exitcode", ANY, WHOLE_NUMBER, FIELD(findings_status), "N", "the exit status for findings", .limit = 255},
    {"help", ANY, SWITCH, FIELD(help), .help = "print this help", .letter = 'h'},
    {"version", ANY, SWITCH, FIELD(version), .help = "print the version"},
};

static const struct {
    const char *name;
    int operand_count; /* 0: one or more. */
    const char *operands;
} modes[] = {
    [ZEV_RUN] = {"running an application", 0, "an application to run"},
    [ZEV_REPORT] = {"report", 1, "one CSV file"},
    [ZEV_DIFF] = {"diff", 2, "two CSV files"},
};

static int code_of(const struct flag *flag) {
    return flag->letter ? flag->letter : FIRST_LONG_CODE + (int)(flag - flags);
}

static bool parse_number(const struct flag *flag, double *value) {
    char *end;
    *value = strtod(optarg, &end);
    const bool whole = flag->type == WHOLE_NUMBER;
    if (end != optarg && !*end && *value >= 0 && *value <= flag->limit && (!whole || *value == floor(*value)))
        return true;
    return hk_tool_say("--%s takes a %snumber from 0 to %g, not '%s'", flag->name, whole ? "whole " : "", flag->limit,
                       optarg);
}

static bool apply(struct zev_options *options, int code) {
    const struct flag *flag = flags;
    while (flag < flags + HK_COUNT(flags) && code_of(flag) != code)
        flag++;
    if (flag == flags + HK_COUNT(flags))
        return hk_tool_say("--help lists the options"); /* getopt_long has named the fault. */
    if (!(flag->modes & (1U << options->mode)))
        return hk_tool_say("--%s is not an option of %s", flag->name, modes[options->mode].name);
    void *field = (char *)options + flag->field;
    if (flag->type == SUPPRESSIONS)
        return hk_suppressions_load(options->suppressions, optarg);
    if (flag->type == SWITCH)
        return *(bool *)field = true;
    if (flag->type != PATH)
        return parse_number(flag, field);
    *(const char **)field = optarg;
    return *optarg || hk_tool_say("--%s needs the name of a file", flag->name);
}

bool zev_options_parse(struct zev_options *options, int argc, char **argv) {
    *options = (struct zev_options){
        .suppressions = hk_allocated(json_array()),
        .stall_seconds = ZEV_DEFAULT_STALL_SECONDS,
        .threshold_kb = ZEV_DEFAULT_THRESHOLD_KB,
        .tolerance_percent = DEFAULT_TOLERANCE_PERCENT,
        .findings_status = -1,
    };
    for (enum zev_mode mode = ZEV_REPORT; mode <= ZEV_DIFF && argc > 1; mode++)
        if (strcmp(argv[1], modes[mode].name) == 0)
            options->mode = mode;
    argv[0] = (char *)hk_tool.name; /* For getopt_long's messages. */
    if (options->mode != ZEV_RUN) {
        argv[1] = argv[0];
        argv++;
        argc--;
    }

    struct option long_options[HK_COUNT(flags) + 1] = {};
    for (size_t i = 0; i < HK_COUNT(flags); i++)
        long_options[i] = (struct option){flags[i].name, flags[i].type != SWITCH, NULL, code_of(&flags[i])};
    const char *letters = options->mode == ZEV_RUN ? "+ho:" : "ho:"; /* An application's options are its own. */
    for (int code; (code = getopt_long(argc, argv, letters, long_options, NULL)) != -1;)
        if (!apply(options, code))
            return false;

    options->operands = argv + optind;
    const int wanted = modes[options->mode].operand_count;
    return options->help || options->version || (wanted ? argc - optind == wanted : argc > optind) ||
           hk_tool_say("expected %s; --help shows the usage", modes[options->mode].operands);
}

void zev_print_help(void) {
    puts("Usage: zevalidate [OPTION...] APPLICATION [ARGUMENT...]\n"
         "       zevalidate report [OPTION...] FILE.csv\n"
         "       zevalidate diff [OPTION...] BEFORE.csv AFTER.csv\n"
         "Checks a Level Zero application as it runs, on any driver. report and diff read what --track recorded.\n");
    for (const struct flag *flag = flags; flag < flags + HK_COUNT(flags); flag++) {
        const int width = (flag->letter ? printf("  -%c, ", flag->letter) : printf("      ")) +
                          printf("--%s %s", flag->name, flag->value ? flag->value : "");
        printf("%*s%s\n", HELP_COLUMN + 2 - width, "", flag->help);
    }
    puts("\nFindings:");
    for (size_t i = 0; i < hk_tool.kind_count; i++)
        printf("  %-*s%s\n", HELP_COLUMN, hk_tool.kinds[i].name, hk_tool.kinds[i].meaning);
    puts(
        "\nExamples:\n"
        "  zevalidate --cpu ./app                      check it with no GPU\n"
        "  zevalidate --halt --sarif out.sarif ./app   check it in CI\n"
        "  zevalidate --track run.csv ./app            record it, and then:\n"
        "  zevalidate report run_pid1234.csv           sum that up, and draw run_pid1234.html\n"
        "  zevalidate diff old.csv new.csv             fail if the new run needs more\n"
        "\nThe exit status is 0 if all is well, 1 for bad usage or input, and 2 for findings or for growth in a diff.\n"
        "If the application fails, its own status is passed on.");
}
