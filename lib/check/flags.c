#include "check/flags.h"

#include "findings/suppress.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_THREADS = 1024 };
static constexpr double MAX_COUNT = 1e15;

#define FIELD(member) offsetof(struct chk_flags, member)

static bool refuse_plugins(void *, const char *text) {
    return hk_tool_say("cannot load the plugins '%s' of --plugins or OCLGRIND_PLUGINS: they extend Oclgrind's "
                       "interpreter, and kernels are compiled here",
                       text);
}

const struct hk_flag chk_check_flags[] = {
    {"data-races", HK_SWITCH, FIELD(data_races), .help = "also find data races", .variable = "OCLGRIND_DATA_RACES"},
    {"uniform-writes", HK_SWITCH, FIELD(uniform_writes), .help = "with --data-races: writes of equal values race too",
     .variable = "OCLGRIND_UNIFORM_WRITES"},
    {"uninitialized", HK_SWITCH, FIELD(uninitialized), .help = "also find uses of values that were never set",
     .variable = "OCLGRIND_UNINITIALIZED"},
    {"inst-counts", HK_SWITCH, FIELD(instruction_counts), .help = "print how often each kind of instruction ran",
     .variable = "OCLGRIND_INST_COUNTS"},
    {"quick", HK_SWITCH, FIELD(quick), .help = "run only the first and the last work-group", .letter = 'q',
     .variable = "OCLGRIND_QUICK"},
    {"plugins", HK_IGNORED, .value = "FILES", .variable = "OCLGRIND_PLUGINS", .parse = refuse_plugins},
    {},
};

const struct hk_flag chk_report_flags[] = {
    {"log", HK_PATH, FIELD(log), "FILE", "write the findings there, not on stderr", .variable = "OCLGRIND_LOG"},
    {"max-errors", HK_WHOLE, FIELD(max_reports), "N", "report at most N findings (1000); 0 for all", .most = MAX_COUNT,
     .variable = "OCLGRIND_MAX_ERRORS"},
    {"suppressions", HK_PATH, FIELD(suppressions), "FILE", "ignore findings that match its lines, KIND:PATTERN",
     .parse = hk_suppressions_load},
    {"sarif", HK_PATH, FIELD(sarif), "FILE", .help = "write the findings as SARIF"},
    {"error-exitcode", HK_WHOLE, FIELD(findings_status), "N", "the exit status for findings (2)", .most = 255},
    {},
};

const struct hk_flag chk_device_flags[] = {
    {"build-options", HK_TEXT, FIELD(build_options), "TEXT", "pass options to the OpenCL C compiler",
     .variable = "OCLGRIND_BUILD_OPTIONS", .once = true},
    {"dump-spir", HK_SWITCH, FIELD(dump_ir), .help = "save each program as .cl, .ll and .bc under $TMPDIR",
     .variable = "OCLGRIND_DUMP_SPIR"},
    {"num-threads", HK_WHOLE, FIELD(threads), "N", "use N worker threads", .least = 1, .most = MAX_THREADS,
     .variable = "OCLGRIND_NUM_THREADS"},
    {"max-wgsize", HK_WHOLE, FIELD(group_size), "N", "allow work-groups of at most N work-items", .least = 1,
     .most = MAX_COUNT, .variable = "OCLGRIND_MAX_WGSIZE"},
    {"global-mem-size", HK_WHOLE, FIELD(global_bytes), "BYTES", "allow at most this much global memory", .least = 1,
     .most = MAX_COUNT, .variable = "OCLGRIND_GLOBAL_MEM_SIZE"},
    {"constant-mem-size", HK_WHOLE, FIELD(constant_bytes), "BYTES", "the same for constant memory", .least = 1,
     .most = MAX_COUNT, .variable = "OCLGRIND_CONSTANT_MEM_SIZE"},
    {"local-mem-size", HK_WHOLE, FIELD(local_bytes), "BYTES", "the same for local memory", .least = 1,
     .most = MAX_COUNT, .variable = "OCLGRIND_LOCAL_MEM_SIZE"},
    {"compute-units", HK_WHOLE, FIELD(compute_units), "N", "give the device N compute units", .least = 1,
     .most = MAX_THREADS, .variable = "OCLGRIND_COMPUTE_UNITS"},
    /* No precompiled header is read from disk here. */
    {"disable-pch", .type = HK_IGNORED},
    {"pch-dir", HK_IGNORED, .value = "DIRECTORY"},
    {},
};

struct chk_options chk_flags_options(const struct chk_flags *flags) {
    return (struct chk_options){
        .data_races = flags->data_races,
        .uniform_writes = flags->data_races && flags->uniform_writes,
        .uninitialized = flags->uninitialized,
        .instruction_counts = flags->instruction_counts,
        .quick = flags->quick,
        .max_reports = flags->max_reports,
    };
}

static void set_variable(const char *name, char *value) {
    setenv(name, value, true);
    free(value);
}

bool chk_flags_apply(const struct chk_flags *flags) {
    if (flags->threads)
        set_variable("HK_THREADS", hk_format("%" PRIu64, flags->threads));
    if (flags->dump_ir) {
        const char *debug = getenv("HK_DEBUG");
        set_variable("HK_DEBUG", debug && *debug ? hk_format("%s,spir", debug) : hk_format("spir"));
    }
    return !flags->log || hk_output_empty(flags->log);
}
