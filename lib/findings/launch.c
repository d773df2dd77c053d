#include "findings/launch.h"

#include "cli/tool.h"
#include "findings/child.h"
#include "findings/journal.h"
#include "findings/sarif.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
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

bool hk_launch_set_path(json_t *settings, const char *name, const char *path) {
    if (!path)
        return true;
    char *directory = getcwd(NULL, 0);
    char *full = *path == '/' || !directory ? hk_format("%s", path) : hk_format("%s/%s", directory, path);
    const bool set = json_object_set_new(settings, name, json_string(full)) == 0 ||
                     hk_tool_say("cannot write %s: its name is not UTF-8", full);
    free(full);
    free(directory);
    return set;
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

static int become_application(const void *context) {
    char *const *command = context;
    execvp(command[0], command);
    hk_tool_say("cannot run %s: %s", command[0], strerror(errno));
    hk_journal_fail();
    return HK_EXIT_ERROR;
}

static bool any_record_has(const json_t *records, const char *key) {
    for (size_t i = 0; i < json_array_size(records); i++)
        if (json_object_get(json_array_get(records, i), key))
            return true;
    return false;
}

int hk_launch(const struct hk_launch *launch) {
    json_object_set(launch->settings, "suppressions", launch->suppressions);
    if (launch->halt)
        json_object_set_new(launch->settings, "halt", json_integer(launch->findings_status));
    const int journal = hk_journal_create(launch->settings);
    FILE *sarif = NULL;
    if (journal < 0 || (launch->sarif_path && !(sarif = hk_output_open(launch->sarif_path, "we"))))
        return HK_EXIT_ERROR;

    const int status = hk_child_run(become_application, (const void *)launch->command);

    json_t *records = hk_journal_read(journal);
    json_t *findings = hk_journal_findings(records);
    bool failed = any_record_has(records, "failed");
    if (!failed && !any_record_has(records, "attached"))
        hk_tool_print("note", false, launch->unchecked_note);
    if (sarif && !hk_sarif_write(sarif, launch->sarif_path, hk_sarif_log(findings)))
        failed = true;
    const bool found = json_array_size(findings) > 0;
    json_decref(findings);
    json_decref(records);

    if (WIFSIGNALED(status))
        return hk_child_die_by(WTERMSIG(status));
    if (WEXITSTATUS(status))
        return WEXITSTATUS(status);
    if (failed)
        return HK_EXIT_ERROR;
    return found ? launch->findings_status : HK_EXIT_CLEAN;
}
