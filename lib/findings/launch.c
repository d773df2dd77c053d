#include "findings/launch.h"

#include "findings/journal.h"
#include "findings/sarif.h"
#include "findings/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

char *hk_launch_find(const char *name, const char *built, const char *installed) {
    char *directory = hk_allocated(realpath("/proc/self/exe", NULL));
    *strrchr(directory, '/') = '\0';
    char *candidates[] = {
        hk_format("%s/../../%s/%s", directory, built, name),
        hk_format("%s/../%s/%s/%s", directory, HK_LIBDIR, installed, name),
        hk_format("%s/%s/%s", HK_FULL_LIBDIR, installed, name),
    };
    char *found = NULL;
    for (size_t i = 0; i < HK_COUNT(candidates); i++) {
        found = found ? found : realpath(candidates[i], NULL);
        free(candidates[i]);
    }
    if (!found)
        hk_tool_say("%s is neither built beside this command nor installed below %s", name, HK_FULL_LIBDIR);
    free(directory);
    return found;
}

static void add_to_list(const char *variable, const char *item) {
    const char *old = getenv(variable);
    char *list = old && *old ? hk_format("%s:%s", old, item) : hk_format("%s", item);
    setenv(variable, list, true);
    free(list);
}

void hk_launch_preload(const char *path) {
    /* The variable has no way to quote its separators. */
    char *name = strpbrk(path, " :") ? hk_format("/proc/%d/fd/%d", getpid(), open(path, O_RDONLY | O_CLOEXEC))
                                     : hk_format("%s", path);
    add_to_list("LD_PRELOAD", name);
    free(name);
    /* AddressSanitizer would refuse to start behind any preloaded library. */
    add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0");
}

[[noreturn]] static void become_application(char **command, const sigset_t *mask) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* Whoever kills the launcher means the application. */
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(command[0], command);
    hk_tool_say("cannot run %s: %s", command[0], strerror(errno));
    hk_journal_fail();
    _exit(HK_EXIT_ERROR);
}

/* Returns the status as waitpid gives it. */
static int run(char **command) {
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals;
    sigset_t original;
    sigemptyset(&signals);
    for (size_t i = 0; i < HK_COUNT(awaited); i++)
        sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &original);
    const pid_t child = fork();
    if (child == 0)
        become_application(command, &original);
    int status = W_EXITCODE(HK_EXIT_ERROR, 0);
    if (child < 0)
        hk_tool_say("cannot run %s: %s", command[0], strerror(errno));
    while (child > 0 && waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        /* What the terminal sends has reached the application already. */
        if (sigwaitinfo(&signals, &info) > 0 && info.si_signo != SIGCHLD && info.si_code != SI_KERNEL)
            kill(child, info.si_signo);
    }
    return status;
}

static bool any_record_has(const json_t *records, const char *key) {
    for (size_t i = 0; i < json_array_size(records); i++)
        if (json_object_get(json_array_get(records, i), key))
            return true;
    return false;
}

/* Prints those that their process did not live to print. */
static json_t *standing_findings(const json_t *records) {
    json_t *latest = hk_allocated(json_object());
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        json_object_set(latest, json_string_value(json_object_get(record, "id")), record);
    }
    json_t *standing = hk_allocated(json_array());
    for (void *entry = json_object_iter(latest); entry; entry = json_object_iter_next(latest, entry)) {
        json_t *finding = json_object_iter_value(entry);
        if (!json_integer_value(json_object_get(finding, "count")))
            continue;
        if (!json_is_true(json_object_get(finding, "shown")))
            hk_tool_print(json_string_value(json_object_get(finding, "kind")), true,
                          json_string_value(json_object_get(finding, "text")));
        json_array_append(standing, finding);
    }
    json_decref(latest);
    return standing;
}

static bool write_sarif(FILE *file, const char *path, const json_t *findings) {
    json_t *log = hk_sarif_log(findings);
    json_dumpf(log, file, JSON_INDENT(2));
    fputc('\n', file);
    json_decref(log);
    return hk_output_close(file, path);
}

/* The application has left its core dump, which ours must not replace. */
static int die_by(int signal_number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){});
    signal(signal_number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(signal_number);
    return 128 + signal_number;
}

int hk_launch(const struct hk_launch *launch) {
    json_object_set(launch->settings, "suppressions", launch->suppressions);
    if (launch->halt)
        json_object_set_new(launch->settings, "halt", json_integer(launch->findings_status));
    const int journal = hk_journal_create(launch->settings);
    FILE *sarif = NULL;
    if (journal < 0 || (launch->sarif_path && !(sarif = hk_output_open(launch->sarif_path, "we"))))
        return HK_EXIT_ERROR;

    const int status = run(launch->command);

    json_t *records = hk_journal_read(journal);
    json_t *findings = standing_findings(records);
    bool failed = any_record_has(records, "failed");
    if (!failed && !any_record_has(records, "attached"))
        hk_tool_print("note", false, launch->unchecked_note);
    if (sarif && !write_sarif(sarif, launch->sarif_path, findings))
        failed = true;
    const bool found = json_array_size(findings) > 0;
    json_decref(findings);
    json_decref(records);

    if (WIFSIGNALED(status))
        return die_by(WTERMSIG(status));
    if (WEXITSTATUS(status))
        return WEXITSTATUS(status);
    if (failed)
        return HK_EXIT_ERROR;
    return found ? launch->findings_status : HK_EXIT_CLEAN;
}
