#include "worker.h"

#include "session.h"

#include <err.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* getrusage() would count what the parent held before exec. */
static double peak_bytes(void) {
    static const char label[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        err(EXIT_FAILURE, "/proc/self/status");
    double kibibytes = 0;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, label, strlen(label)) == 0)
            kibibytes = strtod(line + strlen(label), NULL);
    fclose(status);
    return kibibytes * 1024;
}

/* Reads the clock only between batches of growing length, since some operations cost less than that does. */
static struct reply time_operation(struct session *session, double seconds) {
    uint64_t start = hk_now_ns();
    uint64_t count = 0;
    uint64_t now = 0;
    do {
        uint64_t batch = 1 + (count / 8);
        for (uint64_t i = 0; i < batch; i++)
            session->device->api->operate(session);
        count += batch;
        now = hk_now_ns();
    } while ((double)(now - start) < seconds * 1e9);
    count *= HK_MAX(session->row->steps, 1);
    return (struct reply){.seconds = (double)(now - start) * 1e-9 / (double)count, .finished_ns = now};
}

struct usage {
    double cpu_seconds;
    long switches;
};

/* Sums over threads, since the process's total and this thread's cannot be read at one instant. */
static struct usage usage_of_other_threads(void) {
    struct usage usage = {};
    glob_t files = {};
    glob("/proc/self/task/*/schedstat", 0, NULL, &files);
    if (!files.gl_pathc)
        errx(EXIT_FAILURE, "this kernel has no /proc/self/task/*/schedstat");
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char line[128]; /* Nanoseconds on a CPU, nanoseconds waiting for one, and turns. */
        bool is_mine = strtol(files.gl_pathv[i] + strlen("/proc/self/task/"), NULL, 10) == gettid();
        FILE *file = is_mine ? NULL : fopen(files.gl_pathv[i], "re");
        if (file && fgets(line, sizeof line, file)) {
            usage.cpu_seconds += strtod(line, NULL) * 1e-9;
            usage.switches += strtol(strrchr(line, ' '), NULL, 10);
        }
        if (file)
            fclose(file);
    }
    globfree(&files);
    return usage;
}

/* Workers get a moment to stop spinning. */
static void watch_idleness(struct reply *reply) {
    enum { GRACE_MICROSECONDS = 20000 };
    usleep(GRACE_MICROSECONDS);
    struct usage before = usage_of_other_threads();
    sleep(1);
    struct usage after = usage_of_other_threads();
    reply->idle_cpu_seconds = after.cpu_seconds - before.cpu_seconds;
    reply->idle_wake_ups = (double)(after.switches - before.switches);
}

static struct reply run_and_verify(struct session *session) {
    struct reply reply = time_operation(session, 0);
    reply.peak_bytes = peak_bytes();
    if (row_is_idle(session->row))
        watch_idleness(&reply);
    reply.outcome = session_outputs_match(session) ? OUTCOME_RIGHT : OUTCOME_WRONG;
    return reply;
}

static struct reply answer(const struct request *request, const struct device *device, struct session *session,
                           int data_file) {
    const struct row_class *class = row_classes[request->class_number];
    struct reply reply = {0};
    switch (request->kind) {
    case ASK_NAME:
        snprintf(reply.platform_name, sizeof reply.platform_name, "%s", device->name);
        break;
    case OPEN_ROW:
        if (!session_open(session, device, class, &class->rows[request->row_number], data_file))
            return (struct reply){.outcome = OUTCOME_UNSUPPORTED};
        reply = run_and_verify(session);
        if (reply.outcome != OUTCOME_RIGHT)
            session_close(session);
        break;
    case TIME_ROW:
        return time_operation(session, request->seconds);
    case CLOSE_ROW:
        session_reset_outputs(session);
        reply = run_and_verify(session);
        session_close(session);
        break;
    }
    return reply;
}

void worker_serve(const struct api *api, int socket, int data_file) {
    static struct device device;
    static struct session session;
    device.api = api;
    api->open_device(&device);
    for (struct request request; read(socket, &request, sizeof request) == sizeof request;) {
        if (request.kind != ASK_NAME && request.kind != OPEN_ROW && !session.row)
            errx(EXIT_FAILURE, "no row is open");
        struct reply reply = answer(&request, &device, &session, data_file);
        if (write(socket, &reply, sizeof reply) != sizeof reply)
            err(EXIT_FAILURE, "cannot reply");
    }
}
