/* Turns this copy of clrt into a checked one when the ICD loader opens it, as the launcher's settings say. */
#include "caller.h"
#include "capture.h"
#include "check/check.h"
#include "clrt/error.h"
#include "findings/finding.h"
#include "findings/journal.h"
#include "leaks.h"
#include "smaller.h"

#include <stdlib.h>
#include <unistd.h>

static pid_t first_process;

static bool is_on(const char *setting) {
    return json_is_true(hk_journal_setting(setting));
}

static void report_refusal(cl_int code, const char *reason) {
    if (code == CL_DEVICE_NOT_FOUND) /* That is an answer. */
        return;
    const struct clcheck_call call = clcheck_current_call();
    struct hk_finding *finding;
    if (!hk_finding_begin(&finding, HK_FAULT, "api-error",
                          (struct hk_finding_key){{call.site, (void *)(intptr_t)code}}))
        return;
    char *name = clcheck_call_name(call);
    hk_finding_line(finding, NULL, "%s failed with %s", name, reason);
    free(name);
    hk_finding_line(finding, call.site, "it was called");
    hk_finding_end(finding);
}

static void *observe(const struct dev_checked_launch *launch) {
    clcheck_check_limits(launch);
    return hk_journal_setting("capture") ? clcheck_capture_begin(launch) : NULL;
}

[[gnu::constructor]] static void start(void) {
    const char *log = json_string_value(hk_journal_setting("log"));
    if (log)
        hk_tool_log_to(log);
    first_process = getpid();
    hk_findings_attach();
    dev_checker = chk_start(&(struct chk_options){
        .data_races = is_on("data-races"),
        .uniform_writes = is_on("uniform-writes"),
        .uninitialized = is_on("uninitialized"),
        .instruction_counts = is_on("inst-counts"),
        .quick = is_on("quick"),
        .max_reports = json_integer_value(hk_journal_setting("max-errors")),
        .before_launch = observe,
        .after_launch = clcheck_capture_end,
    });
    if (is_on("check-api"))
        clrt_on_refusal = report_refusal;
    if (is_on("leaks"))
        clcheck_track_objects();
}

static void finish(int, void *) {
    (void)fflush(NULL); /* The application's last words come first. */
    chk_flush();
    /* A forked child has its parent's objects. */
    if (is_on("leaks") && getpid() == first_process)
        clcheck_report_leaks();
    hk_findings_finish();
}

/* The destructors of other libraries may still release objects. A handler that is added now runs after those. */
[[gnu::destructor]] static void finish_last(void) {
    if (on_exit(finish, NULL) != 0)
        finish(0, NULL);
}
