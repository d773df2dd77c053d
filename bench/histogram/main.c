#include "commands.h"
#include "files.h"
#include "known.h"
#include "source.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* The default is odd, to reach the code for tails. */
enum { DEFAULT_SIM_BYTES = 4099, MAX_SIM_BYTES = 64 << 20 };

static int list_devices(const struct hist_options *options) {
    hist_devices_print(options->device);
    return HK_EXIT_CLEAN;
}

static int list_designs(const struct hist_options *options) {
    const struct hist_selection selection = hist_options_select(options);
    const struct hist_space *space = selection.space;
    hist_space_write_columns(space, stdout);
    putchar('\n');
    for (const struct hist_design *design = space->designs; design < space->designs + space->design_count; design++) {
        if (hist_selection_has(&selection, design)) {
            hist_design_write_columns(design, stdout);
            putchar('\n');
        }
    }
    return HK_EXIT_CLEAN;
}

static void write_files(const struct hist_design *design, const struct hist_input *input, const char *directory) {
    char *stem = hk_format("%s-%u", design->space->name, design->id);
    char *program = hk_format("%s.cl", stem);
    struct hist_draft draft = hist_draft_start(directory, program, "");
    hist_source_write(design, draft.file);
    hist_draft_commit(draft);
    draft = hist_draft_start(directory, stem, ".sim");
    hist_source_write_sim(design, program, input, draft.file);
    puts(draft.path);
    hist_draft_commit(draft);
    free(program);
    free(stem);
}

static int generate(const struct hist_options *options) {
    const struct hist_selection selection = hist_options_select(options);
    if (!options->out && selection.has_range)
        errx(HK_EXIT_ERROR, "several designs need --out DIR");
    if (!options->out) {
        hist_source_write(selection.first, stdout);
        return HK_EXIT_CLEAN;
    }

    struct hist_input input;
    hist_options_open_input(options, DEFAULT_SIM_BYTES, &input);
    if (input.size > MAX_SIM_BYTES)
        errx(HK_EXIT_ERROR, "a .sim file takes up to %d MiB of input", MAX_SIM_BYTES >> 20);
    if (!hist_make_directory(options->out))
        err(HK_EXIT_ERROR, "cannot create %s", options->out);
    const unsigned end = selection.has_range ? selection.space->design_count : selection.first->id + 1;
    for (unsigned id = selection.first->id; id < end; id++)
        if (hist_selection_has(&selection, &selection.space->designs[id]))
            write_files(&selection.space->designs[id], &input, options->out);
    return HK_EXIT_CLEAN;
}

static int print_input(const struct hist_options *options) {
    if (isatty(STDOUT_FILENO))
        errx(HK_EXIT_ERROR, "the bytes are not text; send them to a file or a pipe");
    struct hist_input input;
    hist_options_open_input(options, hist_spector.default_input_size, &input);
    fwrite(input.bytes, 1, input.size, stdout);
    return HK_EXIT_CLEAN;
}

static int run(const struct hist_options *options) {
    const struct hist_selection selection = hist_options_select(options);
    if (selection.has_range)
        errx(HK_EXIT_ERROR, "run takes one value for each knob; sweep takes several");
    const bool is_named = options->id != HIST_UNSET || options->operands.count;
    const struct hist_space *space = is_named || options->space ? selection.space : NULL;
    struct hist_input input;
    hist_options_open_input(options, (space ? space : &hist_extended)->default_input_size, &input);
    struct hist_worker worker = hist_options_start_worker(options, &input);
    const struct hist_design *design = is_named ? selection.first : hist_known_design(&worker.device, space);
    const struct hist_outcome outcome = hist_worker_try_one(&worker, design);
    hist_worker_stop(&worker);

    if (outcome.result.status != HIST_CORRECT) {
        hist_print_failure(design, &outcome.result);
        return outcome.result.status == HIST_WRONG ? HK_EXIT_FINDINGS : HK_EXIT_ERROR;
    }
    if (options->print_bins)
        for (unsigned bin = 0; bin < HIST_BINS; bin++)
            printf("%u %" PRIu64 "\n", bin, outcome.bins[bin]);
    else
        hist_print_speed(design, input.size, outcome.result.ns);
    return HK_EXIT_CLEAN;
}

int main(int argc, char **argv) {
    static int (*const commands[])(const struct hist_options *options) = {
        [HIST_DEVICES] = list_devices, [HIST_LIST] = list_designs, [HIST_GENERATE] = generate,
        [HIST_INPUT] = print_input,    [HIST_RUN] = run,           [HIST_SWEEP] = hist_sweep,
        [HIST_REPORT] = hist_report,
    };
    const struct hist_options options = hist_options_parse(argc, argv);
    const int status = commands[options.operands.mode](&options);
    return hk_output_close(stdout, "the output") ? status : HK_EXIT_ERROR;
}
