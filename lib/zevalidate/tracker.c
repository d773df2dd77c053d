/* A reading costs several microseconds. Each create and destroy gets its own two; of the appends only one in each
 * millisecond does, and the others repeat the last values. Rows are written out with each reading. */
#include "zevalidate/tracker.h"

#include "findings/journal.h"
#include "zevalidate/object.h"
#include "zevalidate/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SAMPLE_INTERVAL_NS = 1000000, MAX_ROW = 1024, RSS = ZEV_COLUMN_RSS - ZEV_COLUMN_SIZE };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t next_sample_ns;

static struct tracker {
    atomic_bool is_open;
    int status_file;
    int csv_file; /* -1 if none is wanted, or it cannot be written. */
    char *csv_path;
    uint64_t start_ns, last_ns;
    uint64_t rows;
    int64_t latest[ZEV_READING_COUNT];
    uint64_t readings, latest_number;
    _Atomic int64_t grown_kb;
    int64_t grown_to_kb; /* Resident memory after the last leak event. */
    size_t growths;
    size_t buffered;
    char buffer[1 << 16];
} tracker;

void zev_tracker_lock(void) {
    pthread_mutex_lock(&lock);
}

void zev_tracker_unlock(void) {
    pthread_mutex_unlock(&lock);
}

static void give_up_on_file(void) {
    hk_tool_say("cannot write %s: %s", tracker.csv_path, strerror(errno));
    hk_journal_fail();
    if (tracker.csv_file >= 0)
        close(tracker.csv_file);
    tracker.csv_file = -1;
}

static void flush(void) {
    for (size_t done = 0; tracker.csv_file >= 0 && done < tracker.buffered;) {
        const ssize_t written = write(tracker.csv_file, tracker.buffer + done, tracker.buffered - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            give_up_on_file();
    }
    tracker.buffered = 0;
}

/* out.csv becomes out_pid123.csv. */
static char *path_for_process(const char *path) {
    const char *dot = strrchr(path, '.');
    if (!dot || strchr(dot, '/'))
        dot = path + strlen(path);
    return hk_format("%.*s_pid%d%s", (int)(dot - path), path, getpid(), dot);
}

static void open_files(void) {
    tracker.status_file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    tracker.start_ns = hk_now_ns();
    tracker.csv_file = -1;
    if (!zev_settings.csv_path)
        return;
    tracker.csv_path = path_for_process(zev_settings.csv_path);
    tracker.csv_file = open(tracker.csv_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (tracker.csv_file < 0)
        give_up_on_file();
    for (int column = 0; column < ZEV_COLUMN_COUNT; column++)
        tracker.buffered += (size_t)sprintf(tracker.buffer + tracker.buffered, "%s%c", zev_column_name(column),
                                            column + 1 < ZEV_COLUMN_COUNT ? ',' : '\n');
    flush();
}

void zev_tracker_after_fork(void) {
    if (!tracker.is_open)
        return;
    close(tracker.status_file);
    if (tracker.csv_file >= 0)
        close(tracker.csv_file);
    free(tracker.csv_path);
    memset(&tracker, 0, sizeof tracker);
    next_sample_ns = 0;
}

static void read_status(int64_t *values) {
    static const char *const labels[ZEV_READING_COUNT] = {
        "\nVmSize:", "\nVmRSS:", "\nVmData:", "\nVmPeak:", "\nThreads:"};
    char text[8192];
    const ssize_t length = pread(tracker.status_file, text, sizeof text - 1, 0);
    text[HK_MAX(length, 0)] = '\0';
    for (int i = 0; i < ZEV_READING_COUNT; i++) {
        const char *line = strstr(text, labels[i]);
        values[i] = line ? strtoll(line + strlen(labels[i]), NULL, 10) : 0;
    }
}

void zev_tracker_before(struct zev_call *call) {
    if (!tracker.is_open) {
        zev_tracker_lock();
        if (!tracker.is_open)
            open_files();
        tracker.is_open = true;
        zev_tracker_unlock();
    }
    struct zev_readings *readings = &call->readings;
    readings->time_ns = hk_now_ns();
    readings->is_sampled = call->role != ZEV_APPENDS || readings->time_ns >= next_sample_ns;
    if (readings->is_sampled) {
        next_sample_ns = readings->time_ns + SAMPLE_INTERVAL_NS;
        readings->grown_before = tracker.grown_kb;
        read_status(readings->before);
    }
}

void zev_tracker_after(struct zev_call *call) {
    struct zev_readings *readings = &call->readings;
    if (!readings->is_sampled)
        return;
    zev_tracker_lock();
    read_status(readings->after);
    readings->number = ++tracker.readings;
    readings->time_ns = hk_now_ns();
    zev_tracker_unlock();
}

/* printf would be most of what an append costs, and would follow the application's locale. */
static char *put_number(char *out, int64_t value, int min_digits, char separator) {
    char digits[20];
    int count = 0;
    for (uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value; rest || count < min_digits; rest /= 10)
        digits[count++] = (char)('0' + (rest % 10));
    if (value < 0)
        *out++ = '-';
    while (count)
        *out++ = digits[--count];
    *out++ = separator;
    return out;
}

static void add_row(const struct zev_call *call) {
    const struct zev_readings *readings = &call->readings;
    tracker.last_ns = HK_MAX(tracker.last_ns, readings->time_ns);
    const int64_t microseconds = (int64_t)(tracker.last_ns - tracker.start_ns) / 1000;
    char *out = put_number(tracker.buffer + tracker.buffered, (int64_t)tracker.rows++, 1, ',');
    out = put_number(out, microseconds / 1000, 1, '.');
    out = put_number(out, microseconds % 1000, 3, ',');
    out = stpcpy(stpcpy(out, call->hook->name), ",");
    for (int i = 0; i < ZEV_READING_COUNT; i++)
        out = put_number(out, tracker.latest[i], 1, ',');
    for (int i = 0; i < ZEV_COLUMN_LIVE - ZEV_COLUMN_DELTA_SIZE; i++)
        out = put_number(out, readings->is_sampled ? readings->after[i] - readings->before[i] : 0, 1, ',');
    for (int type = 0; type < ZEV_TYPE_COUNT; type++)
        out = put_number(out, (int64_t)zev_live_amount(type), 1, type == ZEV_MEMORY ? '\n' : ',');
    tracker.buffered = (size_t)(out - tracker.buffer);
    if (readings->is_sampled || tracker.buffered > sizeof tracker.buffer - MAX_ROW)
        flush();
}

/* Caches of the driver and other threads can cause this, so it is a warning and no finding. */
static void warn_of_growth(const struct zev_call *call, int64_t kilobytes, int64_t total) {
    struct hk_finding *warning;
    if (!hk_finding_begin(&warning, HK_REMARK, "warning", (struct hk_finding_key){{call->site}}))
        return;
    hk_finding_line(warning, NULL, "possible memory leak: %s grew the process by %jd KB (%jd KB so far)",
                    call->hook->name, (intmax_t)kilobytes, (intmax_t)total);
    const struct zev_origin origin = zev_origin_of(call);
    zev_describe_origin(warning, "in", &origin);
    hk_finding_end(warning);
}

/* Destroys that overlap in time see the same growth. Leaves out what a leak event of another thread has counted. */
static void discount_overlap(struct zev_readings *readings) {
    const int64_t counted = tracker.grown_kb - readings->grown_before;
    const int64_t shared = HK_MIN(tracker.grown_to_kb, readings->after[RSS]) - readings->before[RSS];
    readings->before[RSS] += HK_MAX(0, HK_MIN(counted, shared));
}

void zev_tracker_record(struct zev_call *call) {
    struct zev_readings *readings = &call->readings;
    zev_tracker_lock();
    if (call->role == ZEV_DESTROYS)
        discount_overlap(readings);
    const int64_t growth = call->role == ZEV_DESTROYS ? readings->after[RSS] - readings->before[RSS] : 0;
    if (readings->is_sampled && readings->number > tracker.latest_number) {
        tracker.latest_number = readings->number;
        memcpy(tracker.latest, readings->after, sizeof tracker.latest);
    }
    if (tracker.csv_file >= 0)
        add_row(call);
    if (growth > zev_settings.threshold_kb) {
        tracker.growths++;
        tracker.grown_kb += growth;
        tracker.grown_to_kb = readings->after[RSS];
        warn_of_growth(call, growth, tracker.grown_kb);
    }
    zev_tracker_unlock();
}

void zev_tracker_finish(void) {
    zev_tracker_lock();
    if (tracker.is_open)
        flush();
    if (tracker.growths)
        hk_tool_say("%zu destroy call%s grew the process by %jd KB in all", tracker.growths, hk_plural(tracker.growths),
                    (intmax_t)tracker.grown_kb);
    zev_tracker_unlock();
}
