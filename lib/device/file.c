#include "device/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static int transfer(int file, struct kc_blob bytes, bool writing) {
    for (size_t done = 0; done < bytes.size;) {
        char *next = (char *)bytes.data + done;
        ssize_t count = writing ? write(file, next, bytes.size - done) : read(file, next, bytes.size - done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return -EIO;
    }
    return 0;
}

static int read_open_file(int file, size_t limit, struct kc_blob *out) {
    struct stat status;
    if (fstat(file, &status) || !S_ISREG(status.st_mode))
        return -EINVAL;
    if ((size_t)status.st_size > limit)
        return -EFBIG;
    struct kc_blob contents = {malloc((size_t)status.st_size + 1), (size_t)status.st_size};
    int error = contents.data ? transfer(file, contents, false) : -ENOMEM;
    if (error)
        free(contents.data);
    else
        *out = contents;
    return error;
}

int dev_file_read(const char *path, size_t limit, struct kc_blob *out) {
    /* Opening a FIFO would otherwise wait for a writer. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return errno == ENOENT || errno == ENOTDIR ? -ENOENT : -EIO;
    int error = read_open_file(file, limit, out);
    close(file);
    return error;
}

int dev_file_replace(const char *path, struct kc_blob contents) {
    /* Writing past this limit raises a signal that ends the application. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) || contents.size > limit.rlim_cur)
        return -EFBIG;

    char draft[PATH_MAX];
    if (snprintf(draft, sizeof draft, "%s.XXXXXX", path) >= (int)sizeof draft)
        return -ENAMETOOLONG;
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return errno == ENOENT ? -ENOENT : -EIO;
    int error = transfer(file, contents, true);
    if (close(file) || error || rename(draft, path)) {
        unlink(draft);
        return -EIO;
    }
    return 0;
}
