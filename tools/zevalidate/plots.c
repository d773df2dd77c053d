/* The commands are constant text. All that comes from the file goes into data blocks. */
#include "plots.h"

#include "cli/tool.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_BARS = 10, MAX_LABEL = 44 };

static const char set_up[] =
    "set terminal svg size 660,350 dynamic font 'sans-serif,12' noenhanced\n"
    "set border 3 lc '#888888'; set tics nomirror out scale 0.5 tc '#333333'; set grid lt 1 lw 0.5 lc '#dddddd'\n"
    "set key below samplen 2; set style fill solid noborder; set title font ',15'\n"
    "colors = '#1f77b4 #ff7f0e #2ca02c #9467bd #8c564b #e377c2 #7f7f7f #bcbd22 #17becf #000000'\n"
    "set for [i=1:10] linetype i lw 2 lc rgb word(colors, i)\n"
    "red = '#d62728'\n"
    "mb(name) = column(name) / 1024.0\n"
    "at_leak(value) = column('Leaked') > 0 ? value : NaN\n";

#define LEAK_MARKS(column) \
    "'' using 'Seconds':(at_leak(mb('" column "'))) with points pt 7 lc rgb red title 'leak event'"
#define STEPS(column, title) "using 'Seconds':(mb('" column "')) with steps title '" title "'"

static const struct timeline {
    const char *title, *unit, *plot;
} timelines[] = {
    {"Resident memory", "MB", "$rows " STEPS("VmRSS_KB", "VmRSS") ", " LEAK_MARKS("VmRSS_KB")},
    {"Cumulative leak", "MB", "$rows " STEPS("LeakedSoFar", "leaked") " lc rgb red, " LEAK_MARKS("LeakedSoFar")},
    {"Leak events", "MB",
     "$rows using 'Seconds':(mb('Leaked')) with impulses lc rgb red notitle, " LEAK_MARKS("Leaked")},
    {"Virtual memory", "MB",
     "$rows " STEPS("VmSize_KB", "VmSize") ", '' " STEPS("VmData_KB", "VmData") ", '' " STEPS("VmPeak_KB",
                                                                                              "VmPeak") " dt 2"},
    {"Change of VmRSS in each call", "MB",
     "$rows using 'Seconds':(mb('Delta_VmRSS_KB')) with impulses lt 1 notitle, "
     "'' using 'Seconds':(mb('LowestDelta')) with impulses lt 1 notitle"},
    {"Allocated through Level Zero", "MB", "$rows using 'Seconds':(mb('TotalMemory_Bytes') / 1024) with steps notitle"},
    {"Live objects", "objects", "for [i=first_type:last_type] $rows using 1:i with steps title columnheader(i)"},
};

static const struct ranking {
    const char *title, *unit;
    enum zev_measure measure;
} rankings[] = {
    {"Leaks by call", "KB", ZEV_LEAKED},
    {"Most frequent calls", "calls", ZEV_CALLS},
    {"Growth of VmRSS by call, in all", "KB", ZEV_GROWTH},
    {"Growth of VmRSS by call, mean", "KB", ZEV_MEAN_GROWTH},
};

static void write_rows(FILE *script, const struct zev_record *record) {
    fputs("$rows << END\nSeconds Leaked LeakedSoFar LowestDelta", script);
    for (int column = ZEV_COLUMN_SIZE; column < ZEV_COLUMN_COUNT; column++)
        fprintf(script, " %s", zev_column_name(column));
    for (const struct zev_point *point = record->points; point < record->points + record->point_count; point++) {
        fprintf(script, "\n%.9g %.15g %.15g %.15g", point->highest[ZEV_COLUMN_TIME] / 1000, point->leaked,
                point->leaked_so_far, point->lowest_delta);
        for (int column = ZEV_COLUMN_SIZE; column < ZEV_COLUMN_COUNT; column++)
            fprintf(script, " %.15g", point->highest[column]);
    }
    const int first_type = 5 + ZEV_COLUMN_LIVE - ZEV_COLUMN_SIZE;
    fprintf(script, "\nEND\nfirst_type = %d; last_type = %d\n", first_type, first_type + ZEV_MEMORY - 1);
}

static void write_timelines(FILE *script, const struct zev_record *record) {
    write_rows(script, record);
    /* An axis that is all zero would have no length. The label's empty line keeps the key away. */
    fprintf(script, "set xlabel \"seconds\\n \"; set xrange [0:%.9g]; set yrange [*<0:0.1<*]\n",
            fmax(record->whole.highest[ZEV_COLUMN_TIME] / 1000 * 1.02, 1e-6));
    for (const struct timeline *plot = timelines; plot < timelines + HK_COUNT(timelines); plot++)
        fprintf(script, "set title '%s'; set ylabel '%s'\nplot %s\n", plot->title, plot->unit, plot->plot);
}

/* gnuplot gives a meaning to some characters even in data, and no function of the API has them. */
static void write_bar(FILE *script, const char *name, double value) {
    fprintf(script, "%.15g \"", value);
    for (size_t i = 0; name[i] && i < MAX_LABEL; i++)
        fputc(isalnum((unsigned char)name[i]) || name[i] == '_' ? name[i] : '?', script);
    fputs("\"\n", script);
}

static void write_bar_plot(FILE *script, const char *title, const char *unit, size_t bars, bool is_red) {
    if (!bars)
        write_bar(script, "none", 0);
    fprintf(script,
            "END\nset title '%s'; set xlabel '%s'\n"
            "plot $bars using ($1 / 2):0:($1 / 2):(0.35):ytic(2) with boxxyerror lc rgb %s notitle\n",
            title, unit, is_red ? "red" : "word(colors, 1)");
}

static void write_bar_plots(FILE *script, struct zev_record *record) {
    fprintf(script, "unset ylabel; set grid noytics; set xrange [0:1<*]; set yrange [%d - 0.5:-0.5]\n", MAX_BARS);
    fputs("$bars << END\n", script);
    for (int column = ZEV_COLUMN_LIVE; column < ZEV_COLUMN_BYTES; column++)
        write_bar(script, zev_column_name(column), record->whole.highest[column]);
    write_bar_plot(script, "Peak number of objects", "objects", ZEV_MEMORY, false);
    for (const struct ranking *plot = rankings; plot < rankings + HK_COUNT(rankings); plot++) {
        fputs("$bars << END\n", script);
        size_t bars = 0;
        for (const struct zev_function *function = zev_record_rank(record, plot->measure);
             function && function->measures[plot->measure] > 0 && bars < MAX_BARS; function = function->hh.next, bars++)
            write_bar(script, function->name, function->measures[plot->measure]);
        write_bar_plot(script, plot->title, plot->unit, bars, plot->measure == ZEV_LEAKED);
    }
}

static FILE *open_scratch(void) {
    return hk_allocated(fdopen(memfd_create("gnuplot", MFD_CLOEXEC), "w+"));
}

static bool run_gnuplot(FILE *script, FILE *output) {
    fseek(script, 0, SEEK_SET);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    pid_t child;
    const int error = posix_spawnp(&child, "gnuplot", &actions, NULL, (char *[]){"gnuplot", "-d", NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return hk_tool_say("cannot run gnuplot, which draws the page: %s", strerror(error));
    int status;
    return (waitpid(child, &status, 0) == child && status == 0) || hk_tool_say("gnuplot failed");
}

/* Without the XML declarations, which have no place in a page. */
static char *read_pictures(FILE *output) {
    char *pictures;
    size_t size;
    FILE *stream = hk_allocated(open_memstream(&pictures, &size));
    char *line = NULL;
    size_t capacity = 0;
    fseek(output, 0, SEEK_SET);
    while (getline(&line, &capacity, output) >= 0)
        if (strncmp(line, "<?xml", strlen("<?xml")) != 0 && !strstr(line, "<title>Gnuplot</title>"))
            fputs(line, stream);
    free(line);
    fclose(stream);
    return pictures;
}

char *zev_plots_draw(struct zev_record *record) {
    if (!record->row_count)
        return hk_format("%s", "");
    FILE *script = open_scratch();
    FILE *output = open_scratch();
    fputs(set_up, script);
    write_timelines(script, record);
    write_bar_plots(script, record);
    char *pictures = run_gnuplot(script, output) ? read_pictures(output) : NULL;
    fclose(script);
    fclose(output);
    return pictures;
}
