#include "worker.h"

#include <err.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The least time that the device gets for what is not a design's doing. */
enum { SET_UP_SECONDS = 120, PROGRESS_INTERVAL_NS = 10 * 1000 * 1000 };

/* The child is a fork, so a design's pointer to its space holds there too. */
struct request {
    uint64_t best_ns;
    unsigned count; /* 0 asks for the time of reading. */
    struct hist_design designs[HIST_MAX_BATCH];
};

struct reply {
    enum { LOST, PROGRESS, DEVICE, READING, BUILT, RESULT } kind;
    union {
        struct hist_device device;
        uint64_t ns;
        struct hist_outcome outcome;
        struct {
            bool timed_out;
            int status; /* From waitpid. */
        } loss;
    };
};

static int parent_socket;

static void tell(const struct reply *reply) {
    if (send(parent_socket, reply, sizeof *reply, MSG_NOSIGNAL) < 0)
        _exit(HK_EXIT_ERROR);
}

/* Seldom, since waking the parent takes a CPU from the next launch. */
static void tell_progress(void) {
    static _Atomic uint64_t last_ns;
    const uint64_t now = hk_now_ns();
    if (now - last_ns > PROGRESS_INTERVAL_NS) {
        last_ns = now;
        tell(&(struct reply){.kind = PROGRESS});
    }
}

static void tell_built(void) {
    tell(&(struct reply){.kind = BUILT});
}

static void tell_result(const struct hist_result *result, const uint64_t bins[HIST_BINS]) {
    struct reply reply = {.kind = RESULT, .outcome.result = *result};
    memcpy(reply.outcome.bins, bins, sizeof reply.outcome.bins);
    tell(&reply);
}

[[noreturn]] static void serve(const struct hist_lab_settings *settings) {
    struct hist_lab lab;
    hist_lab_open(&lab, settings, (struct hist_lab_listener){tell_progress, tell_built, tell_result});
    tell(&(struct reply){.kind = DEVICE, .device = lab.device});
    for (struct request request; recv(parent_socket, &request, sizeof request, 0) > 0;) {
        if (request.count)
            hist_lab_try(&lab, request.designs, request.count, request.best_ns);
        else
            tell(&(struct reply){.kind = READING, .ns = hist_lab_time_reading(&lab)});
    }
    hist_lab_close(&lab);
    exit(HK_EXIT_CLEAN);
}

/* Returns its status from waitpid. */
static int end_process(struct hist_worker *worker) {
    int status = 0;
    kill(worker->process, SIGKILL);
    waitpid(worker->process, &status, 0);
    close(worker->socket);
    worker->process = 0;
    return status;
}

/* Time is counted in slices, so that a spell in which the whole sweep was suspended uses up just one. */
static bool is_heard_within(const struct hist_worker *worker, double seconds) {
    enum { SLICE_MS = 50 };
    struct pollfd socket = {.fd = worker->socket, .events = POLLIN};
    for (long slices = lround(ceil(seconds * 1000 / SLICE_MS)); slices > 0; slices--)
        if (poll(&socket, 1, SLICE_MS) > 0)
            return true;
    return false;
}

/* The next reply other than progress. If that is LOST, the process is gone. */
static struct reply hear(struct hist_worker *worker, double timeout_s) {
    struct reply reply = {.kind = PROGRESS};
    while (reply.kind == PROGRESS) {
        const bool timed_out = !is_heard_within(worker, timeout_s);
        if (timed_out || recv(worker->socket, &reply, sizeof reply, 0) != sizeof reply)
            return (struct reply){.kind = LOST, .loss = {timed_out, end_process(worker)}};
    }
    return reply;
}

static void describe_loss(const struct hist_worker *worker, const struct reply *reply, struct hist_result *result) {
    if (reply->loss.timed_out)
        hist_result_fail(result, HIST_TIMEOUT, "no progress in %g s", worker->timeout_s);
    else if (WIFSIGNALED(reply->loss.status))
        hist_result_fail(result, HIST_FAILED, "crashed: %s", strsignal(WTERMSIG(reply->loss.status)));
    else
        hist_result_fail(result, HIST_FAILED, "the runtime exited with status %d", WEXITSTATUS(reply->loss.status));
}

void hist_worker_start(struct hist_worker *worker) {
    int sockets[2];
    const pid_t parent = getpid();
    fflush(NULL);
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0 || (worker->process = fork()) < 0)
        err(HK_EXIT_ERROR, "cannot start a process");
    if (worker->process == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
            _exit(HK_EXIT_ERROR);
        dup2(STDERR_FILENO, STDOUT_FILENO); /* Some runtimes talk there. */
        close(sockets[0]);
        parent_socket = sockets[1];
        serve(&worker->settings);
    }
    close(sockets[1]);
    worker->socket = sockets[0];

    const struct reply reply = hear(worker, fmax(worker->timeout_s, SET_UP_SECONDS));
    if (reply.kind == LOST && WIFEXITED(reply.loss.status))
        exit(HK_EXIT_ERROR); /* It has said why. */
    if (reply.kind == LOST)
        errx(HK_EXIT_ERROR, "the OpenCL runtime %s while opening the device",
             reply.loss.timed_out ? "hung" : "crashed");
    if (worker->device.units && !hist_device_equal(&worker->device, &reply.device))
        errx(HK_EXIT_ERROR, "the device has changed from %s to %s", worker->device.name, reply.device.name);
    worker->device = reply.device;
}

void hist_worker_stop(struct hist_worker *worker) {
    if (!worker->process)
        return;
    shutdown(worker->socket, SHUT_WR);
    while (worker->process)
        hear(worker, worker->timeout_s);
}

/* A failure to send shows when the reply is due. */
static void ask(struct hist_worker *worker, const struct hist_batch *batch, unsigned count) {
    if (!worker->process)
        hist_worker_start(worker);
    struct request request = {.best_ns = batch->best_ns, .count = count};
    for (unsigned i = 0; i < count; i++)
        request.designs[i] = batch->designs[i];
    send(worker->socket, &request, sizeof request, MSG_NOSIGNAL);
}

uint64_t hist_worker_time_reading(struct hist_worker *worker) {
    ask(worker, &(struct hist_batch){}, 0);
    const struct reply reply = hear(worker, fmax(worker->timeout_s, SET_UP_SECONDS));
    return reply.kind == READING ? reply.ns : 0;
}

/* Takes the design off the front of the batch. */
static void deliver(struct hist_batch *batch, struct hist_outcome *outcome) {
    struct hist_result *result = &outcome->result;
    struct tm now;
    strftime(result->timestamp, sizeof result->timestamp, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &now));
    result->measured_id = batch->designs->id;
    if (result->status == HIST_CORRECT && (!batch->best_ns || result->ns < batch->best_ns))
        batch->best_ns = result->ns;
    batch->count = batch->on_result(batch->context, batch->designs, result, outcome->bins) ? batch->count - 1 : 0;
    batch->designs++;
}

/* Tries the first `count` designs, up to one that costs the process. Returns false if that happened while several were
 * being built, so that there is no telling which is to blame. */
static bool try_some(struct hist_worker *worker, struct hist_batch *batch, unsigned count) {
    ask(worker, batch, count);
    struct reply reply = hear(worker, worker->timeout_s);
    const bool is_built = reply.kind == BUILT;
    if (!is_built && count > 1)
        return false;
    for (; count > 0; count--) {
        if (is_built)
            reply = hear(worker, worker->timeout_s);
        struct hist_outcome outcome = reply.kind == RESULT ? reply.outcome : (struct hist_outcome){};
        if (reply.kind == LOST)
            describe_loss(worker, &reply, &outcome.result);
        deliver(batch, &outcome);
        const bool is_unwanted = count > 1 && !batch->count;
        if (worker->process && (is_unwanted || hist_lab_is_spoilt_by(&outcome.result)))
            end_process(worker);
        if (!worker->process)
            break;
    }
    return true;
}

void hist_worker_try(struct hist_worker *worker, struct hist_batch batch) {
    for (unsigned suspects = 0; batch.count > 0;) {
        const unsigned count = suspects ? 1 : HK_MIN(batch.count, HIST_MAX_BATCH);
        if (!try_some(worker, &batch, count))
            suspects = count;
        else if (suspects)
            suspects--;
    }
}

static bool keep(void *context, [[maybe_unused]] const struct hist_design *design, const struct hist_result *result,
                 const uint64_t bins[HIST_BINS]) {
    struct hist_outcome *outcome = context;
    outcome->result = *result;
    memcpy(outcome->bins, bins, sizeof outcome->bins);
    return true;
}

struct hist_outcome hist_worker_try_one(struct hist_worker *worker, const struct hist_design *design) {
    struct hist_outcome outcome = {};
    hist_worker_try(worker, (struct hist_batch){.designs = design, .count = 1, .on_result = keep, .context = &outcome});
    return outcome;
}
