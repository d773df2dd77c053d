/* The child leaves its output in a file in memory, and writes the file's header last. The parent goes by that header
 * and not by the exit status, which an application that reaps all its children would take. */
#include "compiler/apart.h"

#include "compiler/bounds.h"
#include "core/util.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOG, IR, INFO, PART_COUNT };

struct header {
    enum kc_status status;
    size_t sizes[PART_COUNT];
    bool is_complete;
};

static void limit(int resource, rlim_t most) {
    struct rlimit bounds;
    if (getrlimit(resource, &bounds) == 0 && most < bounds.rlim_cur)
        setrlimit(resource, &(struct rlimit){most, most});
}

static void limit_growth(void) {
    char text[64] = "";
    FILE *sizes = fopen("/proc/self/statm", "re");
    if (!sizes)
        return;
    if (fgets(text, sizeof text, sizes))
        limit(RLIMIT_AS, (strtoull(text, NULL, 10) * sysconf(_SC_PAGESIZE)) + KC_JOB_STACK_BYTES + KC_MAX_APART_BYTES);
    fclose(sizes);
}

/* A crash must not run the application's handlers, nor leave a core. The alarm ends a wait for a lock that another
 * thread held at the fork. */
static void confine(void) {
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    limit_growth();
    limit(RLIMIT_CPU, KC_MAX_APART_SECONDS);
    prctl(PR_SET_DUMPABLE, 0);
    alarm(10 * KC_MAX_APART_SECONDS);
}

[[noreturn]] static void run_child(kc_job_fn *work, const void *request, int file) {
    confine();
    struct kc_output out;
    struct header header = {.status = kc_job_run(work, request, &out), .is_complete = true};
    const struct kc_blob parts[] = {
        [LOG] = {out.log, out.log ? strlen(out.log) + 1 : 0}, [IR] = out.ir, [INFO] = out.info};
    off_t offset = sizeof header;
    for (int i = 0; i < PART_COUNT; i++) {
        header.sizes[i] = parts[i].size;
        if (pwrite(file, parts[i].data, parts[i].size, offset) != (ssize_t)parts[i].size)
            _exit(EXIT_FAILURE);
        offset += (off_t)parts[i].size;
    }
    _exit(pwrite(file, &header, sizeof header, 0) != sizeof header);
}

static enum kc_status explain(struct kc_output *out, enum kc_status status, const char *reason) {
    out->log = strdup(reason);
    return status;
}

static enum kc_status collect(int file, struct kc_output *out) {
    struct header header;
    if (pread(file, &header, sizeof header, 0) != sizeof header || !header.is_complete)
        return explain(out, KC_BAD_PROGRAM, "error: the bitcode is damaged: reading it crashed, or did not end\n");
    struct kc_blob parts[PART_COUNT] = {};
    off_t offset = sizeof header;
    bool is_whole = true;
    for (int i = 0; i < PART_COUNT && is_whole; i++) {
        size_t size = header.sizes[i];
        parts[i] = (struct kc_blob){size ? malloc(size) : NULL, size};
        is_whole = !size || (parts[i].data && pread(file, parts[i].data, size, offset) == (ssize_t)size);
        offset += (off_t)size;
    }
    *out = (struct kc_output){.log = parts[LOG].data, .ir = parts[IR], .info = parts[INFO]};
    return is_whole ? header.status : KC_NO_MEMORY;
}

enum kc_status kc_job_run_apart(kc_job_fn *work, const void *request, struct kc_output *out) {
    *out = (struct kc_output){0};
    int file = memfd_create("hetkit-job", MFD_CLOEXEC);
    pid_t child = file < 0 ? -1 : fork();
    if (child == 0)
        run_child(work, request, file);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    enum kc_status status = child > 0
                                ? collect(file, out)
                                : explain(out, KC_NO_MEMORY, "error: no process can be started to read the bitcode\n");
    if (file >= 0)
        close(file);
    return status;
}
