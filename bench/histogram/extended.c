/* The space of what wins on today's CPUs and GPUs. A new knob is a row here and its use in a template. Its first value
 * must keep the old behaviour, since that is how stored results without the knob are read. */
#include "space.h"

#include "core/util.h"
#include "templates.h"

#define KNOBS(X)                                                                                                     \
    X(METHOD, HIST_IN_CODE, "private tables, local atomics, byte pairs or bit planes", "private", "atomic", "pairs", \
      "planes")                                                                                                      \
    X(NUM_HIST, HIST_IN_CODE, "tables of a work-item, or replicas of a group's", "1", "2", "4", "8", "16", "32")     \
    X(LAYOUT, HIST_IN_CODE, "counters as [table][bin] or [bin][table]", "by_table", "by_bin")                        \
    X(NUM_WORK_ITEMS, HIST_IN_CODE, "work-items in a group", "1", "64", "256", "1024")                               \
    X(SIMD, HIST_IN_CODE, "bytes in a load", "1", "4", "8", "16", "64")                                              \
    X(LOADS_IN_FLIGHT, HIST_IN_CODE, "loads made before any is counted", "1", "2", "4", "8")                         \
    X(ACCESS, HIST_IN_CODE, "a contiguous chunk for each work-item, or a stride of the grid", "chunk", "strided")    \
    X(RUNS, HIST_IN_CODE, "count loads whose bytes are all equal with one addition", "0", "1")                       \
    X(ASCII, HIST_IN_CODE, "count loads whose bytes are all below 128 as pairs, in 32-bit counters", "0", "1")       \
    X(MERGE, HIST_IN_CODE, "by a second kernel, or by global atomics", "kernel", "atomic")                           \
    X(GROUPS_PER_UNIT, HIST_AT_LAUNCH, "work-groups for each compute unit", "1", "2", "4")

enum { KNOBS(HIST_KNOB_INDEX) };
enum { ASCII_TABLE_BYTES = sizeof(uint32_t) * 128 * HIST_BINS };
static const struct hist_knob knobs[] = {KNOBS(HIST_KNOB_ROW)};

static void judge(const struct hist_design *design, struct hist_verdict *verdict) {
    const bool is_private = hist_is(design, METHOD, "private");
    const bool is_atomic = hist_is(design, METHOD, "atomic");
    const bool is_planes = hist_is(design, METHOD, "planes");
    const unsigned tables = hist_number(design, NUM_HIST);
    const unsigned items = hist_number(design, NUM_WORK_ITEMS);
    const unsigned width = hist_number(design, SIMD);
    const unsigned loads = hist_number(design, LOADS_IN_FLIGHT);

    hist_require(verdict, !is_private || (items <= 64 && tables <= 8 && tables <= width * loads),
                 "METHOD=private needs NUM_WORK_ITEMS of at most 64, and NUM_HIST of at most 8 and at most SIMD times "
                 "LOADS_IN_FLIGHT");
    hist_require(verdict, !is_atomic || items > 1, "METHOD=atomic needs NUM_WORK_ITEMS above 1");
    hist_require(verdict, is_private || is_atomic || (items == 1 && tables == 1),
                 "METHOD=pairs and METHOD=planes need NUM_WORK_ITEMS=1 and NUM_HIST=1");
    hist_require(verdict, !hist_is(design, METHOD, "pairs") || width * loads > 1,
                 "METHOD=pairs needs SIMD or LOADS_IN_FLIGHT above 1");
    hist_require(verdict, !is_planes || ((width == 8 || width == 64) && loads == 8),
                 "METHOD=planes needs SIMD=8 or SIMD=64, and LOADS_IN_FLIGHT=8");
    hist_require(verdict, is_planes || width < 64, "SIMD=64 needs METHOD=planes");
    hist_require(verdict, !hist_is(design, LAYOUT, "by_bin") || tables > 1, "LAYOUT=by_bin needs NUM_HIST above 1");
    hist_require(verdict, !hist_is(design, ACCESS, "strided") || items > 1,
                 "ACCESS=strided needs NUM_WORK_ITEMS above 1");
    hist_require(verdict,
                 (!hist_number(design, RUNS) && !hist_number(design, ASCII)) || (items == 1 && width * loads >= 8),
                 "RUNS=1 and ASCII=1 need NUM_WORK_ITEMS=1, and SIMD times LOADS_IN_FLIGHT of at least 8");
}

struct method {
    const char *text;
    unsigned tally_bytes;
};

static struct method method_of(const struct hist_design *design) {
    if (hist_is(design, METHOD, "pairs"))
        return (struct method){TEMPLATE_PAIRS, HIST_BINS * (HIST_BINS + sizeof(uint32_t))};
    if (hist_is(design, METHOD, "planes"))
        return (struct method){TEMPLATE_PLANES, HIST_BINS * hist_number(design, SIMD)};
    const unsigned table_length = HIST_BINS + hist_is(design, LAYOUT, "by_table");
    return (struct method){TEMPLATE_TABLES, sizeof(uint32_t) * table_length * hist_number(design, NUM_HIST)};
}

static struct hist_plan plan(const struct hist_design *design, unsigned device_units) {
    const unsigned items = hist_number(design, NUM_WORK_ITEMS);
    const unsigned groups = device_units * hist_number(design, GROUPS_PER_UNIT);
    const bool is_shared = hist_is(design, METHOD, "atomic");
    const bool adds_to_bins = hist_is(design, MERGE, "atomic");
    const unsigned tallies = is_shared ? groups : groups * items;
    const unsigned tally_bytes = method_of(design).tally_bytes + (hist_number(design, ASCII) * ASCII_TABLE_BYTES);
    return (struct hist_plan){
        .items = items,
        .groups = groups,
        .partials = adds_to_bins ? 1 : tallies,
        .merge_items = HIST_BINS,
        .adds_to_bins = adds_to_bins,
        .local_bytes = is_shared ? tally_bytes : 0,
        .private_bytes = is_shared ? 0 : items * tally_bytes,
    };
}

static void write_count_kernel(const struct hist_design *design, FILE *source) {
    fprintf(source, "%s\n%s\n", TEMPLATE_BATCH, method_of(design).text);
    if (hist_number(design, ASCII))
        fputs(TEMPLATE_ASCII "\n", source);
    fputs(TEMPLATE_COUNT, source);
}

struct hist_space hist_extended = {
    .name = "extended",
    .knobs = knobs,
    .knob_count = HK_COUNT(knobs),
    .default_input_size = 16 << 20,
    .judge = judge,
    .plan = plan,
    .write_count_kernel = write_count_kernel,
    .merge_kernel = TEMPLATE_MERGE_BY_BIN,
};
