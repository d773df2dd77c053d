#include "progress.h"

#include "cli/tool.h"

#include <unistd.h>

enum { REDRAW_NS = 100 * 1000 * 1000 };

static void draw(struct hist_progress *progress, double best_gb_per_s) {
    static const char full[] = "########################";
    const int width = sizeof full - 1;
    progress->drawn_ns = hk_now_ns();
    hist_progress_clear(progress);
    fprintf(stderr, "[%-*.*s] %u/%u", width, (int)((uint64_t)width * progress->done / progress->total), full,
            progress->done, progress->total);
    if (progress->done > progress->done_at_start) {
        const double seconds_each =
            (double)(progress->drawn_ns - progress->start_ns) / 1e9 / (progress->done - progress->done_at_start);
        const unsigned left = (unsigned)(seconds_each * (progress->total - progress->done));
        fprintf(stderr, ", best %.2f GB/s, %u:%02u left", best_gb_per_s, left / 60, left % 60);
    }
    if (!progress->on_terminal)
        fputc('\n', stderr);
}

struct hist_progress hist_progress_start(unsigned done, unsigned total) {
    struct hist_progress progress = {
        .done = done,
        .total = total,
        .done_at_start = done,
        .start_ns = hk_now_ns(),
        .on_terminal = isatty(STDERR_FILENO),
    };
    if (done < total)
        draw(&progress, 0);
    return progress;
}

void hist_progress_step(struct hist_progress *progress, double best_gb_per_s) {
    const unsigned tenths = 10 * progress->done / progress->total;
    progress->done++;
    if (progress->on_terminal ? hk_now_ns() - progress->drawn_ns > REDRAW_NS
                              : 10 * progress->done / progress->total > tenths)
        draw(progress, best_gb_per_s);
}

void hist_progress_clear(const struct hist_progress *progress) {
    if (progress->on_terminal)
        fputs("\r\033[K", stderr);
}
