/* The space of the histogram in Spector (Gautier et al., "Spector: An OpenCL FPGA benchmark suite", 2016). The order of
 * knobs and values gives each design its published ID, so it must not change. */
#include "space.h"

#include "core/util.h"
#include "templates.h"

#define KNOBS(X)                                                                                                    \
    X(NUM_HIST, HIST_IN_CODE, "private tables of a work-item", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10",   \
      "11", "12", "13", "14", "15", "16")                                                                           \
    X(HIST_SIZE, HIST_IN_CODE, "declared length of a table: registers or block RAM on an FPGA", "256", "257")       \
    X(NUM_WORK_ITEMS, HIST_AT_LAUNCH, "work-items in a group", "1", "2", "4", "8", "16", "32", "64")                \
    X(NUM_WORK_GROUPS, HIST_AT_LAUNCH, "work-groups", "1", "2", "4", "8", "16", "32", "64")                         \
    X(SIMD, HIST_AT_LAUNCH, "unused in this space", "1")                                                            \
    X(COMPUTE_UNITS, HIST_AT_LAUNCH, "copies of the kernel on an FPGA, or a sub-device's size", "1", "2", "4", "8") \
    X(ACCUM_SMEM, HIST_IN_CODE, "merge in local memory, not in a second kernel", "0", "1")                          \
    X(UNROLL_FACTOR, HIST_IN_CODE, "unrolling of the counting loop", "1", "2")

enum { KNOBS(HIST_KNOB_INDEX) };
static const struct hist_knob knobs[] = {KNOBS(HIST_KNOB_ROW)};

static void judge(const struct hist_design *design, struct hist_verdict *verdict) {
    const unsigned items = hist_number(design, NUM_WORK_ITEMS);
    const unsigned groups = hist_number(design, NUM_WORK_GROUPS);
    hist_require(verdict, hist_number(design, COMPUTE_UNITS) <= groups,
                 "COMPUTE_UNITS must not exceed NUM_WORK_GROUPS");
    hist_require(verdict, !hist_number(design, ACCUM_SMEM) || (groups == 1 && items > 1),
                 "ACCUM_SMEM=1 needs NUM_WORK_GROUPS=1 and NUM_WORK_ITEMS above 1");
    hist_require(verdict,
                 items * groups == 1 || hist_number(design, HIST_SIZE) != HIST_BINS ||
                     hist_number(design, NUM_HIST) <= 4,
                 "with more than one work-item in all, HIST_SIZE=256 needs NUM_HIST of at most 4");
}

static struct hist_plan plan(const struct hist_design *design, [[maybe_unused]] unsigned device_units) {
    const unsigned items = hist_number(design, NUM_WORK_ITEMS);
    const unsigned groups = hist_number(design, NUM_WORK_GROUPS);
    const bool merges_locally = hist_number(design, ACCUM_SMEM);
    return (struct hist_plan){
        .items = items,
        .groups = groups,
        .units = hist_number(design, COMPUTE_UNITS),
        .partials = merges_locally ? 1 : items * groups,
        .merge_items = 1,
        .local_bytes = merges_locally ? sizeof(uint32_t) * HIST_BINS : 0,
        .private_bytes = sizeof(uint32_t) * items * hist_number(design, NUM_HIST) * hist_number(design, HIST_SIZE),
    };
}

static void write_count_kernel([[maybe_unused]] const struct hist_design *design, FILE *source) {
    fputs(TEMPLATE_SPECTOR, source);
}

struct hist_space hist_spector = {
    .name = "spector",
    .knobs = knobs,
    .knob_count = HK_COUNT(knobs),
    .default_input_size = 1 << 20,
    .judge = judge,
    .plan = plan,
    .write_count_kernel = write_count_kernel,
    .merge_kernel = TEMPLATE_MERGE_ALONE,
};
