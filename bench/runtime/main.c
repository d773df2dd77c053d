/* Races OpenCL runtimes on kernel speed, call overhead and build time. */
#include "opencl.h"
#include "report.h"

#include <err.h>
#include <fnmatch.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { DEFAULT_ROUNDS = 3, MAX_ROUNDS = 1000, EXIT_WRONG_RESULT = 2 };

static const char usage[] =
    "Usage: runtime-bench [OPTION]... [PATTERN]...\n"
    "Runs the rows whose name, class or CLASS/NAME matches a shell PATTERN; 'kernels' stands for all kernel classes.\n"
    "With no pattern, runs every class but 'builtin'. An ICD is a vendors directory or an .icd file,\n"
    "or " LEVEL_ZERO_PREFIX "PATH for the library of a Level Zero driver.\n"
    "  -p, --peer ICD     a runtime to compare with; may be repeated\n"
    "  -s, --subject ICD  the runtime to rate (default: this build of hetkit)\n"
    "  -i, --il COMMAND   give the last peer named, or else the subject, SPIR-V for the kernel rows: what the shell\n"
    "                     COMMAND prints, given the source as its input, CLASS/NAME as $1 and the build options as $2\n"
    "  -1, --one-setting  run each peer at its first setting only\n"
    "  -r, --rounds N     timed turns for each row (default 3); 0 only verifies\n"
    "  -l, --list         list the rows\n"
    "  -h, --help\n";

struct arguments {
    const char *icds[MAX_RUNTIMES];
    int icd_count;
    const char *il_commands[MAX_RUNTIMES];
    int rounds;
    bool one_setting, list;
    char **patterns;
    int pattern_count;
};

static int parse_number(const char *text, int most) {
    char *end = NULL;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < 0 || number > most)
        errx(EXIT_FAILURE, "'%s' is not a number from 0 to %d", text, most);
    return (int)number;
}

static struct arguments parse_arguments(int argc, char **argv) {
    static const struct option options[] = {
        {"peer", required_argument, NULL, 'p'},   {"subject", required_argument, NULL, 's'},
        {"il", required_argument, NULL, 'i'},     {"one-setting", no_argument, NULL, '1'},
        {"rounds", required_argument, NULL, 'r'}, {"list", no_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},         {0},
    };
    struct arguments arguments = {.icds = {BUILT_ICD}, .icd_count = 1, .rounds = DEFAULT_ROUNDS};
    for (int letter; (letter = getopt_long(argc, argv, "p:s:i:1r:lh", options, NULL)) != -1;) {
        switch (letter) {
        case 'p':
            if (arguments.icd_count == MAX_RUNTIMES)
                errx(EXIT_FAILURE, "at most %d peers can take part", MAX_RUNTIMES - 1);
            arguments.icds[arguments.icd_count++] = optarg;
            break;
        case 's':
            arguments.icds[0] = optarg;
            break;
        case 'i':
            arguments.il_commands[arguments.icd_count - 1] = optarg;
            break;
        case '1':
            arguments.one_setting = true;
            break;
        case 'r':
            arguments.rounds = parse_number(optarg, MAX_ROUNDS);
            break;
        case 'l':
            arguments.list = true;
            break;
        default:
            fputs(usage, letter == 'h' ? stdout : stderr);
            exit(letter == 'h' ? EXIT_SUCCESS : EXIT_FAILURE);
        }
    }
    arguments.patterns = argv + optind;
    arguments.pattern_count = argc - optind;
    return arguments;
}

static bool matches(const char *pattern, const struct row_class *class, const struct row *row) {
    char full_name[128];
    snprintf(full_name, sizeof full_name, "%s/%s", class->name, row->name);
    return fnmatch(pattern, row->name, 0) == 0 || fnmatch(pattern, class->name, 0) == 0 ||
           fnmatch(pattern, full_name, 0) == 0 || (class->kind == KERNEL_CLASS && strcmp(pattern, "kernels") == 0);
}

static bool is_chosen(const struct arguments *arguments, const struct row_class *class, const struct row *row) {
    for (int i = 0; i < arguments->pattern_count; i++)
        if (matches(arguments->patterns[i], class, row))
            return true;
    return arguments->pattern_count == 0 && class->kind != OPTIONAL_CLASS;
}

static bool matches_any_row(const char *pattern) {
    for (int c = 0; c < row_class_count; c++)
        for (int r = 0; r < row_classes[c]->row_count; r++)
            if (matches(pattern, row_classes[c], &row_classes[c]->rows[r]))
                return true;
    return false;
}

static void list_rows(const struct arguments *arguments) {
    for (int c = 0; c < row_class_count; c++)
        for (int r = 0; r < row_classes[c]->row_count; r++)
            if (is_chosen(arguments, row_classes[c], &row_classes[c]->rows[r]))
                printf("%s/%s\n", row_classes[c]->name, row_classes[c]->rows[r].name);
}

static struct race race;

static void retire_runtimes(void) {
    for (int i = 0; i < race.runtime_count; i++)
        runtime_retire(&race.runtimes[i]);
}

static int race_rows(const struct arguments *arguments) {
    race.rounds = arguments->rounds;
    race.data_file = memfd_create("runtime-bench", 0);
    if (race.data_file < 0)
        err(EXIT_FAILURE, "memfd_create");
    atexit(retire_runtimes);
    for (int i = 0; i < arguments->icd_count; i++, race.runtime_count++)
        runtime_enter(&race.runtimes[i], arguments->icds[i], race.data_file, arguments->one_setting);
    for (int i = 0; i < race.runtime_count; i++)
        runtime_take_il(&race.runtimes[i], arguments->il_commands[i]);
    struct report report;
    report_begin(&report, &race);
    for (int c = 0; c < row_class_count; c++) {
        const struct row_class *class = row_classes[c];
        for (int r = 0; r < class->row_count; r++) {
            if (!is_chosen(arguments, class, &class->rows[r]))
                continue;
            struct result results[MAX_RUNTIMES];
            race_row(&race, c, r, results);
            report_row(&report, class, &class->rows[r], results);
        }
        report_end_class(&report, class);
    }
    report_end(&report);
    return report.subject_faults ? EXIT_WRONG_RESULT : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    if (argc == 4 && strcmp(argv[1], WORKER_FLAG) == 0) {
        worker_serve(&opencl_api, parse_number(argv[2], INT32_MAX), parse_number(argv[3], INT32_MAX));
        return EXIT_SUCCESS;
    }
    struct arguments arguments = parse_arguments(argc, argv);
    for (int i = 0; i < arguments.pattern_count; i++)
        if (!matches_any_row(arguments.patterns[i]))
            errx(EXIT_FAILURE, "no row matches '%s'; --list shows them", arguments.patterns[i]);
    if (!arguments.list)
        return race_rows(&arguments);
    list_rows(&arguments);
    return EXIT_SUCCESS;
}
