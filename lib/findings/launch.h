/* A checker's command: runs an application, gathers the findings of all its processes, and decides the exit status. */
#pragma once

#include <jansson.h>

struct hk_launch {
    char **command;
    json_t *settings;     /* An object, for hk_journal_setting. This adds to it. */
    json_t *suppressions; /* From hk_suppressions_load. */
    const char *sarif_path;
    const char *unchecked_note; /* What to say if no process was checked. */
    int findings_status;
    bool halt; /* End a process at its first finding. */
};

/* Returns the status for main: the application's own if it failed, else one for findings. If a signal ended the
 * application, the same one ends the launcher. Signals sent to the launcher are passed on. */
int hk_launch(const struct hk_launch *launch);

/* The full path of one of hetkit's own files, from malloc, or NULL after saying that it is missing.
 * `built` is its directory below the top of the build tree, and `installed` that below libdir. */
char *hk_launch_find(const char *name, const char *built, const char *installed);

/* Adds a setting unless `path` is NULL: the path in full, since the application may change its directory. */
bool hk_launch_set_path(json_t *settings, const char *name, const char *path);

/* Adds a library to LD_PRELOAD. */
void hk_launch_preload(const char *path);
