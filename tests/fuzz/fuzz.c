#include "fuzz.h"

#include <err.h>
#include <ftw.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

void fuzz_fail(const char *file, int line, const char *condition) {
    warnx("%s:%d: %s does not hold", file, line, condition);
    abort();
}

void *fuzz_copy(const void *data, size_t size) {
    void *copy = malloc(size);
    FUZZ_REQUIRE(copy);
    return memcpy(copy, data, size);
}

static char folder[] = P_tmpdir "/hetkit-fuzz-XXXXXX";

static int remove_item(const char *path, [[maybe_unused]] const struct stat *status, [[maybe_unused]] int kind,
                       [[maybe_unused]] struct FTW *walk) {
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_item, 1, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_folder(void) {
    static bool is_made;
    if (!is_made)
        FUZZ_REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
    is_made = true;
    return folder;
}

const char *fuzz_file(const char *name, const void *data, size_t size) {
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", fuzz_folder(), name);
    unlink(path); /* ext4 sends a file to the disk if it is emptied and written again. */
    FILE *file = fopen(path, "w");
    FUZZ_REQUIRE(file);
    const size_t written = fwrite(data, 1, size, file);
    FUZZ_REQUIRE(fclose(file) == 0 && written == size);
    return path;
}

FILE *fuzz_sink(void) {
    static FILE *sink;
    if (!sink)
        sink = fopen("/dev/null", "w");
    FUZZ_REQUIRE(sink);
    return sink;
}
