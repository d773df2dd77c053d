#include "options.h"

#include "error.h"

#include <getopt.h>
#include <stdio.h>

static const char no_checks[] = "this version runs kernels without checking them";
static const char no_analysis[] = "this version only runs kernels";

#define FIELD(member) offsetof(struct sim_options, member)

static const struct flag {
    const char *name;
    char letter;
    const char *value; /* What it takes, for the help. With one, `field` is a string; else a bool. */
    size_t field;      /* In struct sim_options. */
    const char *help;
    const char *refusal; /* For a flag of oclgrind-kernel that would be wrong to ignore. */
} flags[] = {
    {"build-options", 0, "TEXT", FIELD(build_options), .help = "pass options to the OpenCL C compiler"},
    {"global-mem", 'g', NULL, FIELD(global_memory), .help = "print the bytes of every buffer after the run"},
    {"help", 'h', NULL, FIELD(help), .help = "print this help"},
    {"version", 'v', NULL, FIELD(version), .help = "print the version"},
    {"data-races", .refusal = no_checks},
    {"uniform-writes", .refusal = no_checks},
    {"uninitialized", .refusal = no_checks},
    {"log", .value = "FILE", .refusal = no_checks},
    {"max-errors", .value = "N", .refusal = no_checks},
    {"inst-counts", .refusal = no_analysis},
    {"interactive", 'i', .refusal = no_analysis},
    {"quick", 'q', .refusal = "every work-group is run"},
    {"plugins", .value = "FILES", .refusal = "plugins extend Oclgrind's interpreter, and kernels are compiled here"},
};

/* getopt_long's code for a flag without a letter. */
enum { FIRST_LONG_CODE = 256 };

static int code_of(size_t index) {
    return flags[index].letter ? flags[index].letter : FIRST_LONG_CODE + (int)index;
}

static bool apply(struct sim_options *options, int code) {
    for (size_t i = 0; i < HK_COUNT(flags); i++) {
        const struct flag *flag = &flags[i];
        if (code_of(i) != code)
            continue;
        if (flag->refusal)
            return SIM_FAIL(SIM_NOWHERE, "--%s is not available: %s", flag->name, flag->refusal);
        void *field = (char *)options + flag->field;
        if (!flag->value)
            *(bool *)field = true;
        else if (*(const char **)field)
            return SIM_FAIL(SIM_NOWHERE, "--%s is given twice", flag->name);
        else
            *(const char **)field = optarg;
        return true;
    }
    return SIM_FAIL(SIM_NOWHERE, "--help lists the options"); /* getopt_long has named the fault. */
}

bool sim_options_parse(struct sim_options *options, int argc, char **argv) {
    struct option long_options[HK_COUNT(flags) + 1] = {0};
    char letters[(2 * HK_COUNT(flags)) + 1] = "";
    for (size_t i = 0, length = 0; i < HK_COUNT(flags); i++) {
        long_options[i] =
            (struct option){flags[i].name, flags[i].value ? required_argument : no_argument, NULL, code_of(i)};
        if (flags[i].letter)
            letters[length++] = flags[i].letter;
        if (flags[i].letter && flags[i].value)
            letters[length++] = ':';
    }

    *options = (struct sim_options){0};
    for (int code; (code = getopt_long(argc, argv, letters, long_options, NULL)) != -1;)
        if (!apply(options, code))
            return false;
    if (options->help || options->version)
        return true;
    if (argc - optind != 1)
        return SIM_FAIL(SIM_NOWHERE, "expected one .sim file, not %d; --help shows the usage", argc - optind);
    options->path = argv[optind];
    return true;
}

void sim_print_help(void) {
    puts("Usage: kernel-runner [OPTION...] FILE.sim\n"
         "Runs one OpenCL kernel on the CPU, with the arguments that FILE.sim describes.\n");
    for (size_t i = 0; i < HK_COUNT(flags); i++) {
        const struct flag *flag = &flags[i];
        if (!flag->help)
            continue;
        const int width = (flag->letter ? printf("  -%c, ", flag->letter) : printf("      ")) +
                          printf("--%s %s", flag->name, flag->value ? flag->value : "");
        printf("%*s%s\n", 28 - width, "", flag->help);
    }
    puts("\nA .sim file:\n"
         "  scale.cl                    # the program\n"
         "  scale                       # the kernel\n"
         "  8 1 1                       # the global size\n"
         "  4 1 1                       # the local size\n"
         "  <size=32 range=1:1:8 dump>  # a buffer, printed after the run\n"
         "  <size=4> 2.5                # a value\n"
         "\nThe exit status is 0 after a run, and 1 for bad usage, a bad file or a failed build.");
}
