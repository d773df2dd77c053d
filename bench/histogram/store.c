#include "store.h"

#include "files.h"

#include <ctype.h>
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { FORMAT_VERSION = 1 };

#define META_SUFFIX ".meta.json"

struct hist_conditions hist_conditions_of(const struct hist_space *space, const struct hist_device *device,
                                          const struct hist_input *input) {
    struct hist_conditions conditions = {.space = space, .device = *device, .input_size = input->size};
    const XXH128_hash_t hash = XXH3_128bits(input->bytes, input->size);
    snprintf(conditions.input_hash, sizeof conditions.input_hash, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    memcpy(conditions.input_name, input->description, sizeof conditions.input_name);
    return conditions;
}

/* A file's name need not be UTF-8. */
static json_t *name_to_json(const char *name) {
    json_t *string = json_string(name);
    if (string)
        return string;
    char *ascii = hk_format("%s", name);
    for (char *letter = ascii; *letter; letter++)
        *letter = isascii(*letter) ? *letter : '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

static json_t *conditions_to_json(const struct hist_conditions *conditions) {
    const struct hist_device *device = &conditions->device;
    return json_pack("{si ss s{ss ss ss sI si sb} s{so ss sI} sI}", "version", FORMAT_VERSION, "space",
                     conditions->space->name, "device", "platform", device->platform, "name", device->name, "driver",
                     device->driver, "type", (json_int_t)device->type, "compute_units", (int)device->units,
                     "can_partition", device->can_partition, "input", "name", name_to_json(conditions->input_name),
                     "xxh128", conditions->input_hash, "bytes", (json_int_t)conditions->input_size, "reading_ns",
                     (json_int_t)conditions->reading_ns);
}

static json_t *load_json(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        err(HK_EXIT_ERROR, "cannot read %s, which says what the results beside it were measured on", path);
    for (int letter; (letter = fgetc(file)) != EOF;) { /* Past any byte order mark. */
        if (isascii(letter)) {
            ungetc(letter, file);
            break;
        }
    }
    json_error_t error;
    json_t *root = json_loadf(file, 0, &error);
    fclose(file);
    if (!root)
        errx(HK_EXIT_ERROR, "%s:%d: %s", path, error.line, error.text);
    return root;
}

#define COPY_TEXT(to, from) snprintf(to, sizeof(to), "%s", from)

static struct hist_conditions load_conditions(const char *path) {
    json_t *root = load_json(path);
    if (json_integer_value(json_object_get(root, "version")) > FORMAT_VERSION)
        errx(HK_EXIT_ERROR, "%s is from a later release of hetkit", path);
    const char *space, *platform, *name, *driver, *input_name, *input_hash;
    json_int_t type, size, reading_ns;
    int units, can_partition;
    json_error_t error;
    if (json_unpack_ex(root, &error, 0, "{ss s{ss ss ss sI si sb} s{ss ss sI} sI}", "space", &space, "device",
                       "platform", &platform, "name", &name, "driver", &driver, "type", &type, "compute_units", &units,
                       "can_partition", &can_partition, "input", "name", &input_name, "xxh128", &input_hash, "bytes",
                       &size, "reading_ns", &reading_ns) != 0)
        errx(HK_EXIT_ERROR, "%s: %s", path, error.text);
    struct hist_conditions conditions = {
        .space = hist_space_open(space),
        .device = {.type = type, .units = units, .can_partition = can_partition},
        .input_size = size,
        .reading_ns = reading_ns,
    };
    if (!conditions.space)
        errx(HK_EXIT_ERROR, "%s: unknown space '%s'", path, space);
    if (units < 1 || size < 0 || reading_ns < 0)
        errx(HK_EXIT_ERROR, "%s: compute_units, bytes or reading_ns is out of range", path);
    COPY_TEXT(conditions.device.platform, platform);
    COPY_TEXT(conditions.device.name, name);
    COPY_TEXT(conditions.device.driver, driver);
    COPY_TEXT(conditions.input_name, input_name);
    COPY_TEXT(conditions.input_hash, input_hash);
    json_decref(root);
    return conditions;
}

static void require_equal(const struct hist_conditions *ours, const struct hist_conditions *theirs, const char *path) {
    const struct hist_device *device = &theirs->device;
    if (ours->space != theirs->space)
        errx(HK_EXIT_ERROR, "%s is of another space: %s", path, theirs->space->name);
    if (!hist_device_equal(&ours->device, device))
        errx(HK_EXIT_ERROR, "%s is of another device: %s on %s %s, with %u compute unit%s", path, device->name,
             device->platform, device->driver, device->units, hk_plural(device->units));
    if (strcmp(ours->input_hash, theirs->input_hash) != 0)
        errx(HK_EXIT_ERROR, "%s is of another input: %s, %" PRIu64 " bytes", path, theirs->input_name,
             theirs->input_size);
}

static void make_room(struct hist_store *store) {
    const struct hist_space *space = store->conditions.space;
    if (!store->results.by_id)
        store->results = (struct hist_results){space, store->conditions.input_size,
                                               hk_allocated(calloc(space->design_count, sizeof(struct hist_result)))};
}

static struct hist_csv_ending load_part(struct hist_store *store, const char *journal_path) {
    char *path = hk_format("%.*s" META_SUFFIX, (int)(strrchr(journal_path, '.') - journal_path), journal_path);
    const struct hist_conditions conditions = load_conditions(path);
    free(path);
    if (!store->conditions.space)
        store->conditions = conditions;
    require_equal(&store->conditions, &conditions, journal_path);
    if (!store->conditions.reading_ns)
        store->conditions.reading_ns = conditions.reading_ns;
    make_room(store);
    return hist_csv_read(&store->results, journal_path);
}

static int is_journal(const struct dirent *entry) {
    return strcmp(entry->d_name, "results.csv") == 0 || fnmatch("results-*-of-*[0-9].csv", entry->d_name, 0) == 0;
}

/* Returns how many there are. Sets `ending` if the store's own journal is one of them. */
static int load_parts(struct hist_store *store, const char *directory, struct hist_csv_ending *ending) {
    struct dirent **entries;
    const int count = scandir(directory, &entries, is_journal, versionsort);
    if (count < 0)
        err(HK_EXIT_ERROR, "cannot read %s", directory);
    for (int i = 0; i < count; i++) {
        char *path = hk_format("%s/%s", directory, entries[i]->d_name);
        const struct hist_csv_ending found = load_part(store, path);
        if (ending && strcmp(path, store->journal_path) == 0)
            *ending = found;
        free(path);
        free(entries[i]);
    }
    free(entries);
    return count;
}

void hist_store_load(struct hist_store *store, const char *directory) {
    if (load_parts(store, directory, NULL) == 0)
        errx(HK_EXIT_ERROR, "%s holds no results of a sweep", directory);
}

/* Locks of this kind work over NFS, end with the process, and do not pass to its children. Byte 0 guards the joining.
 */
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
    json_t *root = conditions_to_json(&store->conditions);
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
    load_parts(store, directory, &ending);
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
    hist_t4_write(&store->results, conditions_to_json(&store->conditions), draft.file);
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
