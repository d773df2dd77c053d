#include "source.h"

#include "cli/tool.h"

#include <ctype.h>
#include <inttypes.h>

/* Enough for groups to meet in the merge. */
enum { SIM_UNITS = 2, SIM_VALUES_PER_LINE = 32 };

/* A number is the macro KNOB, and a word defines KNOB_WORD. */
static void write_knob(const struct hist_design *design, unsigned index, FILE *file) {
    const struct hist_knob *knob = &design->space->knobs[index];
    fprintf(file, "#define %s%c", knob->name, hist_knob_is_numeric(knob) ? ' ' : '_');
    for (const char *letter = hist_value(design, index); *letter; letter++)
        fputc(toupper((unsigned char)*letter), file);
    fprintf(file, " /* %s */\n", knob->meaning);
}

static void write_program(const struct hist_design *design, bool is_whole, FILE *file) {
    for (unsigned knob = 0; knob < design->space->knob_count; knob++)
        if (is_whole || design->space->knobs[knob].role == HIST_IN_CODE)
            write_knob(design, knob, file);
    fputc('\n', file);
    design->space->write_count_kernel(design, file);
    if (is_whole && design->space->plan(design, SIM_UNITS).partials > 1)
        fprintf(file, "\n%s", design->space->merge_kernel);
}

void hist_source_write(const struct hist_design *design, FILE *file) {
    const struct hist_plan plan = design->space->plan(design, SIM_UNITS);
    const unsigned groups_on_one_unit = design->space->plan(design, 1).groups;
    fprintf(file, "/* A histogram of bytes: design %u of histogram-sweep's %s space.\n *\n", design->id,
            design->space->name);
    fprintf(file, " * Launch `count` with a local size of %u, in %u group%s%s.\n", plan.items, groups_on_one_unit,
            hk_plural(groups_on_one_unit), groups_on_one_unit == plan.groups ? "" : " for each compute unit");
    if (plan.partials > 1)
        fprintf(file, " * Then launch `merge` with a global%s size of %u on its output, whose `length` is in uints.\n",
                plan.merge_items == 1 ? " and local" : "", plan.merge_items);
    fputs(" * A launch takes up to 2^31 bytes, so no counter overflows. For more, add up several in 64 bits. */\n",
          file);
    write_program(design, true, file);
}

char *hist_source_text(const struct hist_design *design, bool is_whole) {
    char *text;
    size_t size;
    FILE *stream = hk_allocated(open_memstream(&text, &size));
    write_program(design, is_whole, stream);
    fclose(stream);
    return text;
}

void hist_source_write_sim(const struct hist_design *design, const char *program, const struct hist_input *input,
                           FILE *file) {
    const struct hist_plan plan = design->space->plan(design, SIM_UNITS);
    const size_t histogram_bytes = sizeof(uint32_t) * HIST_BINS;
    fprintf(file, "%s\ncount\n%u 1 1\n%u 1 1\n\n", program, plan.items * plan.groups, plan.items);
    fprintf(file, "<size=%" PRIu64 " ro%s> # input", HK_MAX(input->size, 1), input->size ? "" : " fill=0");
    for (uint64_t i = 0; i < input->size; i++)
        fprintf(file, "%c%u", i % SIM_VALUES_PER_LINE ? ' ' : '\n', input->bytes[i]);
    fprintf(file, "\n<size=4> %" PRIu64 " # length\n", input->size);
    fprintf(file, "<size=%zu %s dump> # out\n", histogram_bytes * plan.partials,
            plan.adds_to_bins ? "fill=0" : "noinit");
    if (plan.adds_to_bins)
        fprintf(file, "<size=%zu noinit> # next_out\n", histogram_bytes);
}
