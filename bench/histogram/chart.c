#include "chart.h"

#include <math.h>

enum { WIDTH = 960, HEIGHT = 440, LEFT = 80, RIGHT = WIDTH - 20, TOP = 10, BOTTOM = HEIGHT - 50, MAX_TICKS = 12 };

/* Logarithmic. */
struct axis {
    double low, high;
    double start, end; /* In pixels. */
};

static double place(const struct axis *axis, double value) {
    return axis->start + ((axis->end - axis->start) * log(value / axis->low) / log(axis->high / axis->low));
}

static void include(struct axis *axis, double value) {
    axis->low = fmin(axis->low, value / 1.3);
    axis->high = fmax(axis->high, value * 1.3);
}

static void write_memory_ticks(const struct axis *x, FILE *page) {
    for (int power = (int)ceil(log2(x->low)); ldexp(1, power) <= x->high; power++) {
        const double at = place(x, ldexp(1, power));
        fprintf(page, "<path class='grid' d='M%.1f %dV%d'/><text x='%.1f' y='%d' text-anchor='middle'>%g</text>\n", at,
                TOP, BOTTOM, at, BOTTOM + 18, ldexp(1, power - 10));
    }
    fprintf(page, "<text x='%d' y='%d' text-anchor='middle'>on-chip memory of a work-group, KiB</text>\n",
            (LEFT + RIGHT) / 2, HEIGHT - 8);
}

static void write_time_ticks(const struct axis *y, FILE *page) {
    const double decades = log10(y->high / y->low);
    for (int power = (int)floor(log10(y->low)); pow(10, power) <= y->high; power++) {
        for (int digit = 1; digit < 10; digit++) {
            const double ns = digit * pow(10, power);
            const bool is_wanted = digit == 1 || decades < 1 || ((digit == 2 || digit == 5) && 3 * decades < MAX_TICKS);
            if (is_wanted && ns >= y->low && ns <= y->high)
                fprintf(page, "<path class='grid' d='M%d %.1fH%d'/><text x='%d' y='%.1f' text-anchor='end'>%g</text>\n",
                        LEFT, place(y, ns), RIGHT, LEFT - 8, place(y, ns) + 4, ns / 1e6);
        }
    }
    fprintf(page, "<text transform='translate(16 %d) rotate(-90)' text-anchor='middle'>time, ms</text>\n",
            (TOP + BOTTOM) / 2);
}

static void write_point(const struct hist_point *point, const struct axis *x, const struct axis *y, FILE *page) {
    const char *kind = point->is_estimate ? "estimate" : "measured";
    fprintf(page, "<circle class='%s' cx='%.1f' cy='%.1f' r='%d'><title>%u: ", point->on_front ? "front" : kind,
            place(x, point->bytes), place(y, (double)point->ns), point->on_front ? 5 : 3, point->design->id);
    hist_design_write(point->design, page);
    fputs("</title></circle>\n", page);
}

/* Steps from the fastest design up to the smallest. */
static void write_front(const struct hist_point *points, unsigned count, const struct axis *x, const struct axis *y,
                        FILE *page) {
    fputs("<path class='steps' d='", page);
    bool is_started = false;
    for (const struct hist_point *point = points; point < points + count; point++) {
        if (!point->on_front)
            continue;
        if (!is_started)
            fprintf(page, "M%d %.1f", RIGHT, place(y, (double)point->ns));
        fprintf(page, "V%.1fH%.1f", place(y, (double)point->ns), place(x, point->bytes));
        is_started = true;
    }
    fputs("'/>\n", page);
    for (const struct hist_point *point = points; point < points + count; point++)
        if (point->on_front)
            write_point(point, x, y, page);
}

void hist_chart_write(const struct hist_point *points, unsigned count, uint64_t reading_ns, FILE *page) {
    struct axis x = {INFINITY, 0, LEFT, RIGHT};
    struct axis y = {INFINITY, 0, BOTTOM, TOP};
    for (const struct hist_point *point = points; point < points + count; point++) {
        include(&x, point->bytes);
        include(&y, (double)point->ns);
    }
    if (reading_ns)
        include(&y, (double)reading_ns);

    fprintf(page, "<svg viewBox='0 0 %d %d' role='img' aria-label='Time against on-chip memory'>\n", WIDTH, HEIGHT);
    write_memory_ticks(&x, page);
    write_time_ticks(&y, page);
    if (reading_ns)
        fprintf(page, "<path class='limit' d='M%d %.1fH%d'/><text x='%d' y='%.1f'>only reading the input</text>\n",
                LEFT, place(&y, (double)reading_ns), RIGHT, LEFT + 6, place(&y, (double)reading_ns) + 14);
    for (const struct hist_point *point = points; point < points + count; point++)
        if (!point->on_front)
            write_point(point, &x, &y, page);
    write_front(points, count, &x, &y, page);
    fputs("</svg>\n", page);
}
