/* Writing files so that a kill leaves either the old or the new. A failure ends the process. */
#pragma once

#include <stdio.h>

/* With its parents. Returns false and sets errno if it cannot. */
bool hist_make_directory(const char *path);

struct hist_draft {
    FILE *file;
    char *path, *temporary_path;
};

/* The file will be DIRECTORY/STEMSUFFIX. */
struct hist_draft hist_draft_start(const char *directory, const char *stem, const char *suffix);
void hist_draft_commit(struct hist_draft draft);
