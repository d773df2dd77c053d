/* clcheck: runs an OpenCL application on a copy of clrt that checks it. */
#include "check/flags.h"
#include "findings/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct options {
    struct chk_flags shared;
    bool check_api, no_leaks, halt;
    const char *capture, *capture_only;
};

#define FIELD(member) offsetof(struct options, member)

static const struct hk_flag own_flags[] = {
    {"check-api", HK_SWITCH, FIELD(check_api), .help = "report each OpenCL call that fails",
     .variable = "OCLGRIND_CHECK_API"},
    {"no-leaks", HK_SWITCH, FIELD(no_leaks), .help = "do not report objects that are alive at exit"},
    {"halt", HK_SWITCH, FIELD(halt), .help = "end the process at its first finding"},
    {"capture", HK_PATH, FIELD(capture), "DIRECTORY", .help = "save launches there, for kernel-runner to replay"},
    {"capture-only", HK_TEXT, FIELD(capture_only), "PATTERN",
     .help = "which, as a shell pattern for KERNEL:NUMBER (*:1)"},
    {},
};

static const struct hk_command command = {
    .purpose = "check the kernels and calls of an OpenCL application",
    .description = "Runs an unmodified application on hetkit's CPU device, with checks compiled into its kernels.",
    .modes = (const struct hk_mode[]){{.operands = "APPLICATION [ARGUMENT...]",
                                       .wanted = "an application to run",
                                       .least = 1,
                                       .most = SIZE_MAX,
                                       .wraps = true},
                                      {}},
    .groups = (const struct hk_flag_group[]){{"The application", own_flags, 0}, CHK_FLAG_GROUPS(FIELD(shared)), {}},
    .examples =
        (const struct hk_example[]){{"clcheck ./app", "find bad accesses, divergent barriers and leaks"},
                                    {"clcheck --data-races --uninitialized ./app", "find races and unset values too"},
                                    {"clcheck --capture out --capture-only 'blur:3' ./app", "save blur's third launch"},
                                    {}},
    .exit_status = "0 if all is well, 1 for bad usage, and 2 for findings.\n"
                   "If the application fails, its own status is passed on.",
};

/* Loaders differ in which variable may name a library. */
static bool select_checked_runtime(void) {
    char *library = hk_launch_find("libclrt-check.so", "tools/clcheck", "");
    if (!library)
        return false;
    setenv("OCL_ICD_VENDORS", library, true);
    setenv("OCL_ICD_FILENAMES", library, true);
    free(library);
    return true;
}

static void add_build_options(const char *options) {
    char *all = hk_format("%s %s", getenv("HK_BUILD_OPTIONS") ?: "", options);
    setenv("HK_BUILD_OPTIONS", all, true);
    free(all);
}

static bool prepare_capture(const struct options *options, json_t *settings) {
    if (!options->capture)
        return !options->capture_only || hk_tool_say("--capture-only needs --capture");
    if (mkdir(options->capture, ACCESSPERMS) != 0 && errno != EEXIST)
        return hk_tool_say("cannot create %s: %s", options->capture, strerror(errno));
    const char *pattern = options->capture_only ?: "*";
    const char *number = options->capture_only ? ":*" : ":1";
    json_object_set_new(settings, "capture-only", json_sprintf("%s%s", pattern, strchr(pattern, ':') ? "" : number));
    return (json_object_get(settings, "capture-only") || hk_tool_say("the pattern of --capture-only is not UTF-8")) &&
           hk_launch_set_path(settings, "capture", options->capture);
}

static json_t *settings_of(const struct options *options) {
    const struct chk_flags *flags = &options->shared;
    const struct chk_options checks = chk_flags_options(flags);
    return hk_allocated(json_pack(
        "{sb sb sb sb sb sb sb sI sI sI sI sI sI}", "data-races", checks.data_races, "uniform-writes",
        checks.uniform_writes, "uninitialized", checks.uninitialized, "inst-counts", checks.instruction_counts, "quick",
        checks.quick, "check-api", options->check_api, "leaks", !options->no_leaks, "max-errors",
        (json_int_t)checks.max_reports, "max-wgsize", (json_int_t)flags->group_size, "global-mem-size",
        (json_int_t)flags->global_bytes, "constant-mem-size", (json_int_t)flags->constant_bytes, "local-mem-size",
        (json_int_t)flags->local_bytes, "compute-units", (json_int_t)flags->compute_units));
}

int main(int argc, char **argv) {
    struct options options = {.shared = CHK_DEFAULT_FLAGS};
    char **application = hk_command_parse(&command, &options, argc, argv).words;
    const struct chk_flags *flags = &options.shared;
    if (flags->build_options)
        add_build_options(flags->build_options);
    const struct hk_launch launch = {
        .command = application,
        .settings = settings_of(&options),
        .suppressions = flags->suppressions,
        .sarif_path = flags->sarif,
        .unchecked_note = "nothing was checked: the application did not ask an ICD loader for OpenCL's platforms",
        .findings_status = (int)flags->findings_status,
        .halt = options.halt,
    };
    const bool ready = chk_flags_apply(flags) && hk_launch_set_path(launch.settings, "log", flags->log) &&
                       prepare_capture(&options, launch.settings) && select_checked_runtime();
    const int status = ready ? hk_launch(&launch) : HK_EXIT_ERROR;
    json_decref(launch.settings);
    json_decref(flags->suppressions);
    return status;
}
