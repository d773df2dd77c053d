#include "files.h"

#include "cli/tool.h"
#include "core/folders.h"

#include <err.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool hist_make_directory(const char *path) {
    char *folders = hk_format("%s/", path);
    const bool is_made = hk_make_parents(folders, ACCESSPERMS);
    free(folders);
    return is_made;
}

struct hist_draft hist_draft_start(const char *directory, const char *stem, const char *suffix) {
    struct hist_draft draft = {
        .path = hk_format("%s/%s%s", directory, stem, suffix),
        .temporary_path = hk_format("%s/.%s%s.%d", directory, stem, suffix, getpid()),
    };
    if (!(draft.file = fopen(draft.temporary_path, "w")))
        err(HK_EXIT_ERROR, "cannot write %s", draft.path);
    return draft;
}

void hist_draft_commit(struct hist_draft draft) {
    if (fflush(draft.file) != 0 || ferror(draft.file) || fdatasync(fileno(draft.file)) != 0 ||
        fclose(draft.file) != 0 || rename(draft.temporary_path, draft.path) != 0) {
        warn("cannot write %s", draft.path);
        unlink(draft.temporary_path);
        exit(HK_EXIT_ERROR);
    }
    free(draft.temporary_path);
    free(draft.path);
}
