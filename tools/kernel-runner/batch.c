#include "batch.h"

#include "error.h"
#include "findings/child.h"
#include "findings/journal.h"
#include "findings/sarif.h"
#include "junit.h"
#include "run.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

struct job {
    const struct sim_options *options;
    const char *path;
    int signal_number; /* That ended its run. */
};

static int run_job(const void *context) {
    const struct job *job = context;
    if (job->options->files.count > 1) {
        printf("==> %s <==\n", job->path);
        fflush(stdout);
    }
    return sim_run(job->options, job->path);
}

/* This too runs in a child, since only a child writes to the journal. */
static int report_signal(const void *context) {
    const struct job *job = context;
    const struct sim_place place = {.path = job->path};
    if (job->signal_number == SIGKILL) {
        sim_print_error(place, "the run was killed, perhaps for lack of memory");
        return HK_EXIT_ERROR;
    }
    struct hk_finding *finding =
        sim_begin_finding("crash", place, "SIG%s ended the run", sigabbrev_np(job->signal_number));
    if (job->options->unchecked)
        hk_finding_line(finding, NULL, "a run with the checks may show why");
    hk_finding_end(finding);
    return HK_EXIT_CLEAN;
}

/* Any other signal comes from outside, and is meant for the whole command. */
static bool is_own_fault(int signal_number) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGKILL};
    for (size_t i = 0; i < HK_COUNT(faults); i++)
        if (signal_number == faults[i])
            return true;
    return false;
}

static json_t *first_error(const json_t *records, int status) {
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *error = json_object_get(json_array_get(records, i), "error");
        if (error)
            return json_incref(error);
    }
    return status ? json_string("the run failed; stderr says why") : NULL;
}

static struct sim_result run_file(const struct sim_options *options, const char *path) {
    json_t *settings = hk_allocated(json_pack("{sO*}", "suppressions", options->shared.suppressions));
    const int journal = hk_journal_create(settings);
    json_decref(settings);
    if (journal < 0)
        exit(HK_EXIT_ERROR);

    const uint64_t start_ns = hk_now_ns();
    struct job job = {options, .path = path};
    int status = hk_child_run(run_job, &job);
    if (WIFSIGNALED(status)) {
        job.signal_number = WTERMSIG(status);
        if (!is_own_fault(job.signal_number))
            exit(hk_child_die_by(job.signal_number));
        status = hk_child_run(report_signal, &job);
    }
    json_t *records = hk_journal_read(journal);
    const struct sim_result result = {path, (double)(hk_now_ns() - start_ns) / 1e9, hk_journal_findings(records),
                                      first_error(records, status)};
    json_decref(records);
    return result;
}

/* A file that did not run is no finding, but a log without a word of it would pass for a clean one. */
static json_t *sarif_log(const struct sim_result *results, size_t count) {
    json_t *findings = hk_allocated(json_array());
    json_t *errors = hk_allocated(json_array());
    for (const struct sim_result *result = results; result < results + count; result++) {
        json_array_extend(findings, result->findings);
        if (result->error)
            json_array_append_new(errors, json_pack("{ss s{sO}}", "level", "error", "message", "text", result->error));
    }
    json_t *log = hk_sarif_log(findings);
    json_decref(findings);
    json_object_set_new(json_array_get(json_object_get(log, "runs"), 0), "invocations",
                        json_pack("[{sb so}]", "executionSuccessful", json_array_size(errors) == 0,
                                  "toolExecutionNotifications", errors));
    return log;
}

int sim_run_batch(const struct sim_options *options) {
    FILE *sarif = NULL;
    FILE *junit = NULL;
    if ((options->shared.sarif && !(sarif = hk_output_open(options->shared.sarif, "we"))) ||
        (options->junit && !(junit = hk_output_open(options->junit, "we"))))
        return HK_EXIT_ERROR;

    const size_t count = options->files.count;
    struct sim_result *results = hk_allocated(calloc(count, sizeof *results));
    struct sim_totals totals = {.files = count};
    for (size_t i = 0; i < count; i++) {
        results[i] = run_file(options, options->files.words[i]);
        const bool failed = !results[i].error && json_array_size(results[i].findings);
        totals.errors += results[i].error != NULL;
        totals.failures += failed;
        totals.seconds += results[i].seconds;
        if (failed && count > 1)
            hk_tool_say("%s failed", results[i].path);
    }
    if (count > 1)
        hk_tool_say("%zu files: %zu passed, %zu failed, %zu could not run", count,
                    count - totals.failures - totals.errors, totals.failures, totals.errors);

    bool written = !sarif || hk_sarif_write(sarif, options->shared.sarif, sarif_log(results, count));
    written &= !junit || sim_junit_write(junit, options->junit, results, totals);
    for (size_t i = 0; i < count; i++) {
        json_decref(results[i].findings);
        json_decref(results[i].error);
    }
    free(results);
    if (totals.errors || !written)
        return HK_EXIT_ERROR;
    return totals.failures ? (int)options->shared.findings_status : HK_EXIT_CLEAN;
}
