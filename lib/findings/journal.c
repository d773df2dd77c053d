/* The file has no name but its descriptor's in /proc, so it vanishes with the launcher however that ends. */
#include "findings/journal.h"

#include "cli/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

static const char variable[] = "HK_JOURNAL";

/* One write, so that the lines of several processes do not mix. */
static bool write_line(int descriptor, const json_t *record) {
    char *text = hk_allocated(json_dumps(record, JSON_COMPACT));
    const size_t length = strlen(text);
    const bool written = writev(descriptor, (struct iovec[]){{text, length}, {"\n", 1}}, 2) == (ssize_t)length + 1;
    free(text);
    return written;
}

/* NULL at the end, and for a line that its writer did not live to finish. */
static json_t *read_line(FILE *file) {
    return json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL);
}

int hk_journal_create(const json_t *settings) {
    const int descriptor = memfd_create(hk_tool.name, MFD_CLOEXEC);
    if (descriptor < 0 || !write_line(descriptor, settings)) {
        hk_tool_say("cannot create a file for the findings: %s", strerror(errno));
        return -1;
    }
    char *path = hk_format("/proc/%d/fd/%d", getpid(), descriptor);
    setenv(variable, path, true);
    free(path);
    return descriptor;
}

json_t *hk_journal_read(int descriptor) {
    FILE *file = hk_allocated(fdopen(descriptor, "r"));
    fseek(file, 0, SEEK_SET);
    json_decref(read_line(file));
    json_t *records = hk_allocated(json_array());
    for (json_t *record; (record = read_line(file));)
        json_array_append_new(records, record);
    fclose(file);
    return records;
}

json_t *hk_journal_findings(const json_t *records) {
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

static pthread_once_t once = PTHREAD_ONCE_INIT;
static json_t *settings;
static char *journal_path; /* Opened for each record, since an application may close descriptors that are not its. */

static void read_settings(void) {
    const char *path = getenv(variable);
    FILE *file = path ? fopen(path, "re") : NULL;
    if (file) {
        settings = read_line(file);
        journal_path = settings ? hk_format("%s", path) : NULL;
        fclose(file);
    }
}

const json_t *hk_journal_setting(const char *name) {
    pthread_once(&once, read_settings);
    return json_object_get(settings, name);
}

void hk_journal_append(json_t *record) {
    pthread_once(&once, read_settings);
    const int descriptor = journal_path ? open(journal_path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (descriptor >= 0) {
        if (!write_line(descriptor, hk_allocated(record)))
            hk_tool_say("cannot pass a finding to the launcher: %s", strerror(errno));
        close(descriptor);
    }
    json_decref(record);
}

void hk_journal_fail(void) {
    hk_journal_append(json_pack("{sb}", "failed", true));
}
