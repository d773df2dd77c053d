#include "scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char directory[PATH_MAX];

int scratch_setup(void **state) {
    (void)state;
    const char *base = getenv("TMPDIR");
    snprintf(directory, sizeof directory, "%s/hetkit-test-XXXXXX", base ? base : "/tmp");
    return !mkdtemp(directory) || chdir(directory) || setenv("XDG_CACHE_HOME", directory, 1);
}

static int remove_item(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int scratch_teardown(void **state) {
    (void)state;
    return chdir("/") || nftw(directory, remove_item, 8, FTW_DEPTH | FTW_PHYS);
}

void scratch_write(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "w");
    size_t written = file ? fwrite(data, 1, size, file) : 0;
    assert_true(file && !fclose(file) && written == size);
}

size_t scratch_visit_cache(void (*visit)(const char *path, size_t size)) {
    glob_t files = {0};
    size_t total = 0;
    glob("hetkit/*/*", 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct stat status;
        assert_int_equal(stat(files.gl_pathv[i], &status), 0);
        total += status.st_size;
        if (visit)
            visit(files.gl_pathv[i], status.st_size);
    }
    globfree(&files);
    return total;
}

void scratch_flip_last_byte(const char *path, size_t size) {
    int file = open(path, O_RDWR);
    char byte = 0;
    assert_int_equal(pread(file, &byte, 1, (off_t)size - 1), 1);
    byte ^= 1;
    assert_int_equal(pwrite(file, &byte, 1, (off_t)size - 1), 1);
    close(file);
}
