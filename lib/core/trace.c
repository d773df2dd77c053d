/* The file is a JSON array at all times: each batch of events overwrites the closing bracket and ends with a new one.
 * Processes that run at the same time, such as the ranks of a job, add to one file; one that is alone starts it anew.
 */
#include "core/trace.h"

#include "core/log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#define CLOSING "\n]\n"

enum {
    BATCH_BYTES = 64 << 10,
    /* Only events that come faster than this wait for a batch, so a crash loses no more than the last burst. */
    BATCH_NS = 1000000,
    MAX_TEXT_BYTES = 200,
    MAX_SPAN_BYTES = 32 * MAX_TEXT_BYTES, /* Its events, with every character escaped. */
    FIRST_TRACK_ID = 1 << 23,             /* Above every thread id. */
    /* Bytes of the file that serve as locks. */
    WRITER_BYTE = 0,
    USERS_BYTE = 1,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    enum { UNOPENED, OPEN, FAILED } state;
    bool exiting;
    int file;
    pid_t process;
    unsigned track_count;
    uint64_t written_ns;
    size_t used;
    char path[PATH_MAX]; /* Absolute, for a child that has changed its directory. */
    char batch[BATCH_BYTES];
} trace;

static thread_local pid_t thread_id;

static bool lock_byte(int command, short type, off_t byte) {
    struct flock range = {.l_type = type, .l_start = byte, .l_len = 1};
    return TEMP_FAILURE_RETRY(fcntl(trace.file, command, &range)) == 0;
}

static void give_up(void) {
    hk_log("cannot write HK_TRACE=%s: %s", hk_env()->trace, strerrordesc_np(errno));
    trace.state = FAILED;
}

/* Writing past the limit on file sizes would raise a signal that ends the application. */
static bool write_at(off_t offset) {
    struct rlimit limit;
    errno = EFBIG;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + trace.used <= limit.rlim_cur &&
           pwrite(trace.file, trace.batch, trace.used, offset) == (ssize_t)trace.used;
}

HK_PRINTF(1, 2) static void add(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    trace.used += vsnprintf(trace.batch + trace.used, sizeof trace.batch - trace.used, format, arguments);
    va_end(arguments);
}

static void write_batch(void) {
    add(CLOSING);
    lock_byte(F_OFD_SETLKW, F_WRLCK, WRITER_BYTE);
    const off_t size = lseek(trace.file, 0, SEEK_END);
    if (size == 0)
        trace.batch[0] = '['; /* For the first event's comma. */
    if (size < 0 || !write_at(size ? size - (off_t)strlen(CLOSING) : 0))
        give_up();
    lock_byte(F_OFD_SETLK, F_UNLCK, WRITER_BYTE);
    trace.used = 0;
    trace.written_ns = hk_now_ns();
}

/* A byte beyond ASCII stands for itself, since the text need not be UTF-8. */
static void add_string(const char *key, const char *text) {
    add("\"%s\":\"", key);
    for (size_t i = 0; text[i] && i < MAX_TEXT_BYTES; i++) {
        const unsigned char byte = text[i];
        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
            add("\\u%04x", byte);
        else
            trace.batch[trace.used++] = (char)byte;
    }
    add("\"");
}

static void add_name(const char *of_what, int timeline, const char *name) {
    add(",\n{\"ph\":\"M\",\"pid\":%d,\"tid\":%d,\"name\":\"%s_name\",\"args\":{", trace.process, timeline, of_what);
    add_string("name", name);
    add("}}");
}

static void add_span(const struct hk_span *span, uint64_t end_ns, int timeline) {
    const uint64_t length_ns = end_ns - span->start_ns;
    add(",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"ts\":%" PRIu64 ".%03" PRIu64 ",\"dur\":%" PRIu64 ".%03" PRIu64
        ",\"cat\":\"%s\",",
        trace.process, timeline, span->start_ns / 1000, span->start_ns % 1000, length_ns / 1000, length_ns % 1000,
        span->category);
    add_string("name", span->name);
    if (span->detail) {
        add(",\"args\":{");
        add_string("detail", span->detail);
        add("}");
    }
    add("}");
}

static void add_to_track(const struct hk_span *span, uint64_t end_ns, struct hk_trace_track *track) {
    if (!track->number)
        track->number = ++trace.track_count;
    if (track->process != trace.process)
        *track = (struct hk_trace_track){track->kind, track->number, .process = trace.process};
    unsigned lane = 0;
    while (lane < HK_TRACE_LANES && track->lane_ends[lane] > span->start_ns)
        lane++;
    if (lane == HK_TRACE_LANES)
        return; /* The thread's timeline has it. */
    const int timeline = (int)(FIRST_TRACK_ID + (track->number * HK_TRACE_LANES) + lane);
    if (!track->lane_ends[lane]) {
        char name[MAX_TEXT_BYTES];
        snprintf(name, sizeof name, "%s %u", track->kind, track->number);
        add_name("thread", timeline, name);
    }
    track->lane_ends[lane] = end_ns;
    add_span(span, end_ns, timeline);
}

/* A file system without locks cannot tell of other users, and the file is then taken to have none. */
static bool start_file(void) {
    trace.file = open(trace.path[0] ? trace.path : hk_env()->trace, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (trace.file < 0 || (!trace.path[0] && !realpath(hk_env()->trace, trace.path)))
        return false;
    lock_byte(F_OFD_SETLKW, F_WRLCK, WRITER_BYTE);
    const bool is_shared = !lock_byte(F_OFD_SETLK, F_WRLCK, USERS_BYTE) && errno == EAGAIN;
    const bool started = is_shared || ftruncate(trace.file, 0) == 0;
    lock_byte(F_OFD_SETLK, F_RDLCK, USERS_BYTE);
    lock_byte(F_OFD_SETLK, F_UNLCK, WRITER_BYTE);
    return started;
}

static void open_trace(void) {
    trace.state = OPEN;
    trace.process = getpid();
    if (start_file())
        add_name("process", trace.process, program_invocation_short_name);
    else
        give_up();
}

static void before_fork(void) {
    pthread_mutex_lock(&lock);
}

static void after_fork_in_parent(void) {
    pthread_mutex_unlock(&lock);
}

/* The child opens the file again, for locks of its own. The inherited descriptor keeps it from seeming unused. */
static void after_fork_in_child(void) {
    if (trace.state == OPEN)
        trace.state = UNOPENED;
    trace.used = 0;
    thread_id = 0;
    pthread_mutex_unlock(&lock);
}

static void watch_forks(void) {
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

[[gnu::destructor]] static void write_last_batch(void) {
    pthread_mutex_lock(&lock);
    trace.exiting = true;
    if (trace.state == OPEN && trace.used)
        write_batch();
    pthread_mutex_unlock(&lock);
}

static void record(const struct hk_span *span, uint64_t end_ns, struct hk_trace_track *track) {
    if (!thread_id) {
        char name[16] = "";
        prctl(PR_GET_NAME, name);
        thread_id = gettid();
        add_name("thread", thread_id, name);
    }
    add_span(span, end_ns, thread_id);
    if (track)
        add_to_track(span, end_ns, track);
    if (trace.exiting || trace.used > BATCH_BYTES - MAX_SPAN_BYTES || end_ns > trace.written_ns + BATCH_NS)
        write_batch();
}

void hk_trace_span(const struct hk_span *span, struct hk_trace_track *track) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const uint64_t end_ns = hk_now_ns();
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&lock);
    if (trace.state == UNOPENED)
        open_trace();
    if (trace.state == OPEN)
        record(span, end_ns, track);
    pthread_mutex_unlock(&lock);
}
