#include "sim/write.h"

#include "cli/tool.h"
#include "sim/terms.h"
#include "sim/types.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct writer {
    FILE *out;
    const char *stem;
    bool failed;
};

/* Writes the file STEM + `suffix`, and its name in the .sim file. */
static void attach(struct writer *writer, const char *suffix, const void *data, size_t size) {
    char *path = hk_format("%s%s", writer->stem, suffix);
    FILE *file = hk_output_open(path, "we");
    if (file)
        fwrite(data, 1, size, file);
    writer->failed |= !file || !hk_output_close(file, path);
    fputs(basename(path), writer->out);
    free(path);
}

static void attach_data(struct writer *writer, size_t index, const char *role, const void *data, size_t size) {
    char *suffix = hk_format(".%zu.%s", index, role);
    fputs(" file=", writer->out);
    attach(writer, suffix, data, size);
    free(suffix);
}

static void write_on_one_line(const struct writer *writer, const char *label, const char *text) {
    fputs(label, writer->out);
    for (; *text; text++)
        fputc(isspace((unsigned char)*text) ? ' ' : *text, writer->out);
    fputc('\n', writer->out);
}

static void write_sizes(const struct writer *writer, const char *label, const size_t *sizes, unsigned count) {
    fputs(label, writer->out);
    for (unsigned i = 0; i < count; i++)
        fprintf(writer->out, "%zu%c", sizes[i], i + 1 < count ? ' ' : '\n');
}

static void write_term(struct writer *writer, const char *word, const struct sim_term *terms, cl_uint value) {
    while (terms->name && terms->value != value)
        terms++;
    if (terms->name)
        fprintf(writer->out, " %s=%s", word, terms->name);
    else
        writer->failed = !hk_tool_say("%s.sim has no name for the %s %#x", writer->stem, word, value);
}

static const struct sim_type *element_type(const struct sim_saved_argument *argument) {
    const struct sim_type *type = sim_type_within(argument->type);
    return type && argument->size % type->size == 0 ? type : sim_type_of(SIM_UNSIGNED, 1);
}

static void write_value(const struct writer *writer, const struct sim_saved_argument *argument) {
    const struct sim_type *type = element_type(argument);
    const char *data = argument->data;
    for (size_t at = 0; type->kind == SIM_FLOATING && at < argument->size; at += type->size)
        if (isnan(sim_load_real(type, data + at))) /* Its payload has no other spelling. */
            type = sim_type_of(SIM_UNSIGNED, type->size);
    fprintf(writer->out, "<size=%zu %s>", argument->size, type->name);
    for (size_t at = 0; at < argument->size; at += type->size)
        fprintf(writer->out, " %s", sim_exact_text(type, data + at).text);
}

static void describe_buffer(const struct writer *writer, const struct sim_saved_argument *argument) {
    fprintf(writer->out, "<size=%zu %s", argument->size, element_type(argument)->name);
    if (argument->flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY))
        fputs(argument->flags & CL_MEM_READ_ONLY ? " ro" : " wo", writer->out);
}

static void describe_image(struct writer *writer, const struct sim_saved_argument *argument) {
    for (size_t i = 0; i < HK_COUNT(argument->extent) && argument->extent[i]; i++)
        fprintf(writer->out, "%s%zu", i ? "x" : "<image=", argument->extent[i]);
    write_term(writer, "order", sim_orders, argument->format.image_channel_order);
    write_term(writer, "channel", sim_channel_types, argument->format.image_channel_data_type);
}

static void write_memory(struct writer *writer, const struct sim_saved_argument *argument, size_t index) {
    if (argument->kind == SIM_SAVED_IMAGE)
        describe_image(writer, argument);
    else
        describe_buffer(writer, argument);
    if (argument->data)
        attach_data(writer, index, "before", argument->data, argument->size);
    else
        fputs(" noinit", writer->out);
    if (argument->result) {
        fputs(">\n<expect", writer->out);
        attach_data(writer, index, "after", argument->result, argument->size);
    }
    fputc('>', writer->out);
}

static void write_sampler(struct writer *writer, const struct sim_saved_argument *argument) {
    fputs(argument->normalized ? "<sampler normalized" : "<sampler", writer->out);
    write_term(writer, "address", sim_addressing_modes, argument->addressing);
    write_term(writer, "filter", sim_filter_modes, argument->filter);
    fputc('>', writer->out);
}

static void write_argument(struct writer *writer, const struct sim_saved_argument *argument, size_t index) {
    write_on_one_line(writer, "\n# ", argument->name);
    switch (argument->kind) {
    case SIM_SAVED_BUFFER:
    case SIM_SAVED_IMAGE:
        write_memory(writer, argument, index);
        break;
    case SIM_SAVED_VALUE:
        write_value(writer, argument);
        break;
    case SIM_SAVED_LOCAL:
        fprintf(writer->out, "<size=%zu>", argument->size);
        break;
    case SIM_SAVED_NULL:
        fputs("<null>", writer->out);
        break;
    case SIM_SAVED_SAME:
        fprintf(writer->out, "<same=%u>", argument->same);
        break;
    case SIM_SAVED_SAMPLER:
        write_sampler(writer, argument);
        break;
    }
    fputc('\n', writer->out);
}

static void write_preamble(struct writer *writer, const struct sim_launch *launch) {
    attach(writer, launch->program_suffix, launch->program, launch->program_size);
    write_on_one_line(writer, "\n", launch->kernel);
    write_sizes(writer, "", launch->global, launch->dimensions);
    if (launch->local[0])
        write_sizes(writer, "", launch->local, launch->dimensions);
    else
        fputs("auto\n", writer->out);
    if (launch->offset[0] || launch->offset[1] || launch->offset[2])
        write_sizes(writer, "offset: ", launch->offset, launch->dimensions);
    if (launch->options && *launch->options)
        write_on_one_line(writer, "options: ", launch->options);
}

bool sim_write(const char *stem, const struct sim_launch *launch) {
    char *path = hk_format("%s.sim", stem);
    struct writer writer = {hk_output_open(path, "we"), .stem = stem};
    if (writer.out) {
        write_preamble(&writer, launch);
        for (size_t i = 0; i < launch->argument_count; i++)
            write_argument(&writer, &launch->arguments[i], i);
    }
    const bool written = writer.out && hk_output_close(writer.out, path) && !writer.failed;
    free(path);
    return written;
}
