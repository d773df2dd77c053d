#include "store.h"

#include "files.h"
#include "rows.h"
#include "t4.h"

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#define META_SUFFIX ".meta.json"

static void make_room(struct hist_store *store) {
    const struct hist_space *space = store->conditions.space;
    if (!store->results.by_id)
        store->results = (struct hist_results){space, store->conditions.input_size,
                                               hk_allocated(calloc(space->design_count, sizeof(struct hist_result)))};
}

static bool load_part(struct hist_store *store, const char *journal_path, struct hist_csv_ending *ending) {
    char *path = hk_format("%.*s" META_SUFFIX, (int)(strrchr(journal_path, '.') - journal_path), journal_path);
    struct hist_conditions conditions;
    const bool is_loaded = hist_conditions_load(&conditions, path);
    free(path);
    if (!is_loaded)
        return false;
    if (!store->conditions.space)
        store->conditions = conditions;
    if (!store->conditions.reading_ns)
        store->conditions.reading_ns = conditions.reading_ns;
    make_room(store);
    return hist_conditions_match(&store->conditions, &conditions, journal_path) &&
           hist_csv_read(&store->results, journal_path, ending);
}

static int is_journal(const struct dirent *entry) {
    return strcmp(entry->d_name, "results.csv") == 0 || fnmatch("results-*-of-*[0-9].csv", entry->d_name, 0) == 0;
}

/* `own_ending` is NULL for a store that only reads. Otherwise it is set if the store's own journal is there. */
static bool load_parts(struct hist_store *store, const char *directory, struct hist_csv_ending *own_ending) {
    struct dirent **entries;
    const int count = scandir(directory, &entries, is_journal, versionsort);
    if (count < 0)
        return hk_tool_say("cannot read %s: %s", directory, strerror(errno));
    bool is_loaded = count || own_ending || hk_tool_say("%s holds no results of a sweep", directory);
    for (int i = 0; i < count; i++) {
        char *path = hk_format("%s/%s", directory, entries[i]->d_name);
        const bool is_own = own_ending && strcmp(path, store->journal_path) == 0;
        is_loaded = is_loaded && load_part(store, path, is_own ? own_ending : &(struct hist_csv_ending){});
        free(path);
        free(entries[i]);
    }
    free(entries);
    return is_loaded;
}

bool hist_store_load(struct hist_store *store, const char *directory) {
    return load_parts(store, directory, NULL);
}

/* Locks of this kind work over NFS, end with the process, and do not pass to its children. Byte 0 guards joining. */
static bool lock_byte(const struct hist_store *store, int command, short type, off_t byte) {
    if (fcntl(store->lock, command, &(struct flock){.l_type = type, .l_start = byte, .l_len = 1}) == 0)
        return true;
    if (errno != EACCES && errno != EAGAIN)
        err(HK_EXIT_ERROR, "cannot lock %s", store->directory);
    return false;
}

static void flush_journal(const struct hist_store *store) {
    if (fflush(store->journal) != 0 || ferror(store->journal))
        err(HK_EXIT_ERROR, "cannot write %s", store->journal_path);
}

static void open_journal(struct hist_store *store, struct hist_csv_ending ending) {
    store->journal = fopen(store->journal_path, "ae");
    if (!store->journal || ftruncate(fileno(store->journal), ending.whole_bytes) != 0)
        err(HK_EXIT_ERROR, "cannot write %s", store->journal_path);
    if (!ending.has_newline)
        fputc('\n', store->journal);
    if (!ending.is_ours)
        hist_csv_write_header(store->conditions.space, store->journal);
    flush_journal(store);
}

static void write_conditions(const struct hist_store *store, const char *stem) {
    const struct hist_draft draft = hist_draft_start(store->directory, stem, META_SUFFIX);
    json_t *root = hist_conditions_to_json(&store->conditions);
    json_dumpf(root, draft.file, JSON_INDENT(2));
    fputc('\n', draft.file);
    json_decref(root);
    hist_draft_commit(draft);
}

void hist_store_join(struct hist_store *store, const char *directory, const char *stem,
                     uint64_t (*time_reading)(void *context), void *context) {
    store->directory = directory;
    store->journal_path = hk_format("%s/%s.csv", directory, stem);
    char *lock_path = hk_format("%s/.lock", directory);
    if (!hist_make_directory(directory) || (store->lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)) < 0)
        err(HK_EXIT_ERROR, "cannot write in %s", directory);
    free(lock_path);
    if (!lock_byte(store, F_SETLK, F_WRLCK, 1 + (off_t)(XXH3_64bits(stem, strlen(stem)) >> 2)))
        errx(HK_EXIT_ERROR, "another sweep is writing %s", store->journal_path);

    lock_byte(store, F_SETLKW, F_WRLCK, 0);
    struct hist_csv_ending ending = {.has_newline = true};
    make_room(store);
    if (!load_parts(store, directory, &ending))
        exit(HK_EXIT_ERROR);
    if (!store->conditions.reading_ns && time_reading)
        store->conditions.reading_ns = time_reading(context);
    if (!ending.whole_bytes)
        write_conditions(store, stem);
    open_journal(store, ending);
    lock_byte(store, F_SETLK, F_UNLCK, 0);
}

void hist_store_add(struct hist_store *store, unsigned id, const struct hist_result *result) {
    store->results.by_id[id] = *result;
    hist_csv_write_row(&store->results, id, store->journal);
    flush_journal(store);
}

void hist_store_sync(struct hist_store *store) {
    if (fdatasync(fileno(store->journal)) != 0)
        err(HK_EXIT_ERROR, "cannot write %s", store->journal_path);
}

void hist_store_export_t4(const struct hist_store *store, const char *directory, const char *stem) {
    const struct hist_draft draft = hist_draft_start(directory, stem, ".t4.json");
    hist_t4_write(&store->results, hist_conditions_to_json(&store->conditions), draft.file);
    hist_draft_commit(draft);
}

void hist_store_export_csv(const struct hist_store *store, const char *directory, const char *stem) {
    const struct hist_draft draft = hist_draft_start(directory, stem, ".csv");
    hist_csv_write_header(store->results.space, draft.file);
    for (unsigned id = 0; id < store->results.space->design_count; id++)
        if (store->results.by_id[id].status != HIST_UNTRIED)
            hist_csv_write_row(&store->results, id, draft.file);
    hist_draft_commit(draft);
}

void hist_store_close(struct hist_store *store) {
    if (store->journal) {
        fclose(store->journal);
        close(store->lock);
    }
    free(store->journal_path);
    free(store->results.by_id);
}
