#include "options.h"

#include <stdlib.h>
#include <string.h>

static const struct hk_kind kinds[] = {
    CHK_KINDS,
    {"mismatch", "An argument does not hold the values that its file expects."},
    {"timeout", "A kernel is still running when --timeout has passed."},
    {"crash", "A signal such as SIGSEGV ends a kernel that runs unchecked."},
};

const struct hk_tool hk_tool = {"kernel-runner", kinds, HK_COUNT(kinds)};

#define FIELD(member) offsetof(struct sim_options, member)

static const struct hk_flag flags[] = {
    {"global-mem", HK_SWITCH, FIELD(global_memory), .help = "print the bytes of every buffer after the run",
     .letter = 'g'},
    {"no-check", HK_SWITCH, FIELD(unchecked), .help = "run at full speed, without any check of the kernel"},
    {"time", HK_SWITCH, FIELD(timed), .help = "print how long the kernel took, on stderr"},
    {"timeout", HK_REAL, FIELD(timeout_seconds), "SECONDS", "stop a kernel that runs for longer", .least = 1e-3,
     .most = 1e9},
    {"junit", HK_PATH, FIELD(junit), "FILE", .help = "write each file's result as JUnit XML"},
    {"interactive", HK_SWITCH, FIELD(interactive), .help = "open the kernel in gdb, and stop at each finding",
     .letter = 'i', .variable = "OCLGRIND_INTERACTIVE"},
    {"work-item", HK_TEXT, FIELD(work_item), "X,Y,Z", .help = "with -i: stop where this work-item starts (the first)"},
    {SIM_DEBUGGED_FLAG, HK_SWITCH, .field = FIELD(is_debugged)},
    {},
};

static const struct hk_example examples[] = {
    {"kernel-runner scale.sim", "run a kernel with the default checks, and print its dumps"},
    {"kernel-runner --data-races --uninitialized scale.sim", "run it with every check"},
    {"kernel-runner --timeout 10 --junit out.xml tests/*.sim", "run files with expected values as unit tests"},
    {"kernel-runner -i --work-item 5 scale.sim", "step through one work-item"},
    {"kernel-runner --time --platform nvidia scale.sim", "time it on another device"},
    {},
};

static const struct hk_command command = {
    .purpose = "run and check an OpenCL kernel without a host program",
    .description = "Runs the OpenCL kernel that each file describes, checks it, and prints or verifies its results.\n"
                   "It takes the files, flags and OCLGRIND_* variables of oclgrind-kernel.",
    .modes = (const struct hk_mode[]){{NULL, "FILE.sim...", "a .sim file", 1, SIZE_MAX, .suffix = ".sim"}, {}},
    .groups =
        (const struct hk_flag_group[]){
            {"Running", .flags = flags},
            CHK_FLAG_GROUPS(FIELD(shared)),
            {"Another OpenCL device, without checks", hk_device_flags, FIELD(device)},
            {},
        },
    .examples = examples,
    .notes = "A .sim file:\n"
             "  scale.cl                    # the program: OpenCL C, SPIR-V or SPIR\n"
             "  scale                       # the kernel\n"
             "  8 1 1                       # the global size\n"
             "  4 1 1                       # the local size\n"
             "  <size=32 range=1:1:8 dump>  # a buffer, printed after the run\n"
             "  <expect range=2.5:2.5:20>   # what it should then hold\n"
             "  <size=4> 2.5                # a value",
    .exit_status = "0 if all is well, 1 for bad usage, a bad file or a failed build, and 2 for findings.",
};

static bool check_combination(const struct sim_options *options) {
    for (const struct hk_flag *flag = chk_check_flags; flag->name && options->unchecked; flag++)
        if (flag->type == HK_SWITCH && *(const bool *)((const char *)&options->shared + flag->field))
            return hk_tool_say("--%s (or %s) needs the checks, which %s leaves out", flag->name, flag->variable,
                               options->device.platform ? "--platform" : "--no-check");
    if (options->device.device && !options->device.platform)
        return hk_tool_say("hetkit has one device; --platform chooses among the others");
    if (!options->interactive)
        return !options->work_item || hk_tool_say("--work-item needs --interactive");
    return (options->files.count == 1 && !options->device.platform && !options->timeout_seconds) ||
           hk_tool_say("--interactive takes one file, and neither --platform nor --timeout");
}

void sim_options_parse(struct sim_options *options, int argc, char **argv) {
    *options = (struct sim_options){.argv = argv, .shared = CHK_DEFAULT_FLAGS};
    options->files = hk_command_parse(&command, options, argc, argv);
    if (options->device.platform && strcasecmp(options->device.platform, "hetkit") == 0)
        options->device.platform = NULL;
    options->unchecked |= options->device.platform != NULL;
    /* A kernel cannot ask for the number of compute units. It meets them only as threads. */
    options->shared.threads = options->shared.threads ?: options->shared.compute_units;
    if (options->interactive) /* So that stepping stays with one work-item. */
        options->shared.threads = 1;
    if (!check_combination(options))
        exit(HK_EXIT_ERROR);
}
