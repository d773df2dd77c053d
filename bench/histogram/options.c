#include "options.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

const struct hk_tool hk_tool = {.name = "histogram-sweep"};

enum { MAX_SHARDS = 1 << 20, DEFAULT_REPEATS = 5 };

static bool parse_size(void *field, const char *text) {
    static const char units[] = "KMGT";
    char *end;
    errno = 0;
    uint64_t size = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    bool is_valid = isdigit((unsigned char)*text) && !errno;
    if (unit) {
        is_valid &= !ckd_mul(&size, size, 1ULL << (10 * (unit - units + 1)));
        end += strcmp(end + 1, "iB") == 0 ? 3 : 1;
    }
    *(uint64_t *)field = size;
    return (is_valid && !*end && size != HIST_UNSET) ||
           hk_tool_say("--size takes bytes, or a whole number with K, M, G or T, not '%s'", text);
}

static bool parse_strategy(void *field, const char *text) {
    static const char *const names[] = {[HIST_FULL] = "full", [HIST_RANDOM] = "random", [HIST_GUIDED] = "guided"};
    for (enum hist_strategy strategy = 0; strategy < HK_COUNT(names); strategy++) {
        if (strcmp(text, names[strategy]) == 0) {
            *(enum hist_strategy *)field = strategy;
            return true;
        }
    }
    return hk_tool_say("--search takes full, random or guided, not '%s'", text);
}

/* Reads a number up to MAX_SHARDS that is followed by `terminator`. */
static bool parse_shard_number(const char *text, char terminator, unsigned *number) {
    char *end;
    const unsigned long value = strtoul(text, &end, 10);
    *number = value;
    return isdigit((unsigned char)*text) && *end == terminator && value <= MAX_SHARDS;
}

/* 0/N is N/N, so that counting from either 0 or 1 covers every part. */
static bool parse_shard(void *field, const char *text) {
    unsigned number;
    unsigned count;
    if (!parse_shard_number(text, '/', &number) || !parse_shard_number(strchr(text, '/') + 1, '\0', &count) || !count ||
        number > count)
        return hk_tool_say("--shard takes K/N, with K at most N and N from 1 to %d, not '%s'", MAX_SHARDS, text);
    *(struct hist_shard *)field = (struct hist_shard){(number + count - 1) % count, count};
    return true;
}

/* A batch script has SLURM_PROCID too, but only srun sets the size of a step. */
static struct hist_shard shard_of_launcher(void) {
    static const char *const variables[][2] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    };
    for (size_t i = 0; i < HK_COUNT(variables); i++) {
        const char *rank = getenv(variables[i][0]);
        const char *size = getenv(variables[i][1]);
        if (!rank || !size)
            continue;
        struct hist_shard shard;
        if (!parse_shard_number(rank, '\0', &shard.index) || !parse_shard_number(size, '\0', &shard.count) ||
            shard.index >= shard.count)
            errx(HK_EXIT_ERROR, "%s=%s and %s=%s name no rank", variables[i][0], rank, variables[i][1], size);
        return shard;
    }
    return (struct hist_shard){0, 1};
}

#define FIELD(member) offsetof(struct hist_options, member)

enum {
    LIST = 1 << HIST_LIST,
    GENERATE = 1 << HIST_GENERATE,
    RUN = 1 << HIST_RUN,
    SWEEP = 1 << HIST_SWEEP,
    REPORT = 1 << HIST_REPORT,
    WITH_DESIGNS = LIST | GENERATE | RUN | SWEEP,
    WITH_INPUT = GENERATE | 1 << HIST_INPUT | RUN | SWEEP,
};

static const struct hk_flag design_flags[] = {
    {"space", HK_TEXT, FIELD(space), "NAME", "spector or extended; by default, the first with the given knobs",
     .modes = WITH_DESIGNS},
    {"id", HK_WHOLE, FIELD(id), "N", "the design with this ID", .most = UINT32_MAX, .modes = WITH_DESIGNS},
    {"out", HK_PATH, FIELD(out), "DIR", "where generate, sweep and report write", .letter = 'o',
     .modes = GENERATE | SWEEP | REPORT},
    {},
};

static const struct hk_flag input_flags[] = {
    {"input", HK_PATH, FIELD(input.path), "FILE", "count this file; - is stdin", .modes = WITH_INPUT, .once = true},
    {"distribution", HK_TEXT, FIELD(input.distribution), "NAME", "spector (default), uniform, equal, skewed or text",
     .modes = WITH_INPUT},
    {"size", HK_TEXT, FIELD(input.size), "BYTES", "such as 1000, 64K or 5G (1M; 16M for the extended space)",
     .modes = WITH_INPUT, .parse = parse_size},
    {"seed", HK_WHOLE, FIELD(input.seed), "N", "of the distribution (1)", .most = UINT32_MAX, .modes = WITH_INPUT},
    {},
};

static const struct hk_flag run_flags[] = {
    {"repeats", HK_WHOLE, FIELD(repeats), "N", "runs of a design, of which the shortest counts (5)", .least = 1,
     .most = HIST_MAX_RUNS, .modes = RUN | SWEEP},
    {"timeout", HK_REAL, FIELD(timeout_s), "SECONDS", "the longest that a build or a launch may take (60)",
     .least = 0.1, .most = 1e6, .modes = RUN | SWEEP},
    {"print-bins", HK_SWITCH, FIELD(print_bins), .help = "print 256 lines of BIN COUNT, and no time", .modes = RUN},
    {},
};

static const struct hk_flag sweep_flags[] = {
    {"search", HK_TEXT, FIELD(strategy), "KIND", "full (default), random or guided", .modes = SWEEP,
     .parse = parse_strategy},
    {"budget", HK_WHOLE, FIELD(budget), "N", "try N distinct designs in all (a tenth, if random or guided)", .least = 1,
     .most = UINT32_MAX, .modes = SWEEP},
    {"seconds", HK_REAL, FIELD(seconds), "SECONDS", "stop at the first result after this time", .least = 0.001,
     .most = 1e9, .modes = SWEEP},
    {"search-seed", HK_WHOLE, FIELD(search_seed), "N", "of a random or guided search (1)", .most = UINT32_MAX,
     .modes = SWEEP},
    {"abandon", HK_REAL, FIELD(abandon), "FACTOR", "drop designs this many times slower than the best (4); 0: none",
     .most = 1e9, .modes = SWEEP},
    {"shard", HK_TEXT, FIELD(shard), "K/N", "do part K of N; by default, the rank under mpirun or srun", .modes = SWEEP,
     .parse = parse_shard},
    {"replay", HK_PATH, FIELD(replay), "DIR", "take results from an earlier sweep, not from a device", .modes = SWEEP},
    {},
};

static const struct hk_command command = {
    .purpose = "generate, verify and tune histogram designs on any OpenCL device",
    .description = "Turns knobs into an OpenCL kernel that counts bytes, and finds the best such design for a device.\n"
                   "Every run is verified against a count on the host. VALUES is a value, or a list such as 1,4..16.",
    .modes =
        (const struct hk_mode[]){
            [HIST_NO_MODE] = {NULL, "COMMAND", "a command: devices, list, generate, input, run, sweep or report",
                              .least = 1},
            [HIST_DEVICES] = {"devices", "", .wanted = "no operands"},
            [HIST_LIST] = {"list", "[KNOB=VALUES...]", "knobs", .most = SIZE_MAX},
            [HIST_GENERATE] = {"generate", "[KNOB=VALUES...]", "knobs", .most = SIZE_MAX},
            [HIST_INPUT] = {"input", "", .wanted = "no operands"},
            [HIST_RUN] = {"run", "[KNOB=VALUE...]", "knobs", .most = SIZE_MAX},
            [HIST_SWEEP] = {"sweep", "--out DIR [KNOB=VALUES...]", "knobs", .most = SIZE_MAX},
            [HIST_REPORT] = {"report", "DIR...", "the directory of a sweep", 1, .most = SIZE_MAX},
            {},
        },
    .groups =
        (const struct hk_flag_group[]){
            {"Designs", design_flags, 0},
            {"Input", input_flags, 0},
            {"Device", hk_device_flags, FIELD(device)},
            {"Running", run_flags, 0},
            {"Sweeping", sweep_flags, 0},
            {},
        },
    .examples =
        (const struct hk_example[]){
            {"histogram-sweep devices", "list the OpenCL devices"},
            {"histogram-sweep list --space extended METHOD=pairs", "print designs as CSV"},
            {"histogram-sweep generate --id 42 --out kernels", "write a .cl and a .sim; without --out, print the .cl"},
            {"histogram-sweep input --distribution text --size 1M", "print the bytes of a distribution"},
            {"histogram-sweep run --input photo.raw --print-bins", "count with the best design known for the device"},
            {"histogram-sweep sweep --space extended --search guided --out tuned", "search, or resume searching"},
            {"histogram-sweep report tuned", "merge the parts, and write tuned/report.html"},
            {},
        },
    .exit_status = "0 on success; 1 for bad usage or input, or if no design ran; 2 if a design counted wrongly.",
};

static void check(const struct hist_options *options) {
    const struct hist_input_request *input = &options->input;
    const bool is_drawn = input->distribution || input->size != HIST_UNSET || input->seed != HIST_UNSET;
    if (input->path && is_drawn)
        errx(HK_EXIT_ERROR, "--input excludes --distribution, --size and --seed");
    if (options->replay && (input->path || is_drawn))
        errx(HK_EXIT_ERROR, "--replay has the input of the earlier sweep, and takes no other");
    if (options->id != HIST_UNSET && options->operands.count)
        errx(HK_EXIT_ERROR, "give either --id or knobs");
    if (options->abandon > 0 && options->abandon < 1)
        errx(HK_EXIT_ERROR, "--abandon takes 0, or a factor of at least 1");
    if (options->operands.mode == HIST_SWEEP && !options->out)
        errx(HK_EXIT_ERROR, "sweep needs --out DIR");
}

struct hist_options hist_options_parse(int argc, char **argv) {
    struct hist_options options = {
        .device.device = HIST_DEFAULT_DEVICE,
        .id = HIST_UNSET,
        .input = {.size = HIST_UNSET, .seed = HIST_UNSET},
        .timeout_s = 60,
        .budget = HIST_UNSET,
        .search_seed = 1,
        .abandon = 4,
    };
    options.operands = hk_command_parse(&command, &options, argc, argv);
    check(&options);
    if (!options.repeats)
        options.repeats = options.print_bins ? 1 : DEFAULT_REPEATS;
    if (options.operands.mode == HIST_SWEEP && !options.shard.count)
        options.shard = shard_of_launcher();
    return options;
}

struct hist_selection hist_options_select(const struct hist_options *options) {
    struct hist_selection selection;
    const char *problem = hist_select(&selection, options->space, options->operands.words, options->operands.count);
    if (problem)
        errx(HK_EXIT_ERROR, "%s", problem);
    if (options->id == HIST_UNSET)
        return selection;
    const struct hist_space *space = selection.space;
    if (options->id >= space->design_count)
        errx(HK_EXIT_ERROR, "there is no design %" PRIu64 "; the IDs of the %s space run from 0 to %u", options->id,
             space->name, space->design_count - 1);
    selection.first = &space->designs[options->id];
    for (unsigned knob = 0; knob < space->knob_count; knob++)
        selection.excluded[knob] = ~(1U << selection.first->choices[knob]);
    return selection;
}

void hist_options_open_input(const struct hist_options *options, uint64_t default_size, struct hist_input *input) {
    const struct hist_input_request *given = &options->input;
    hist_input_open(input, &(struct hist_input_request){
                               .path = given->path,
                               .distribution = given->distribution ? given->distribution : "spector",
                               .size = given->size == HIST_UNSET ? default_size : given->size,
                               .seed = given->seed == HIST_UNSET ? 1 : given->seed,
                           });
}

struct hist_worker hist_options_start_worker(const struct hist_options *options, struct hist_input *input) {
    hist_input_count(input);
    struct hist_worker worker = {
        .settings = {options->device, input, options->repeats, options->abandon},
        .timeout_s = options->timeout_s,
    };
    hist_worker_start(&worker);
    return worker;
}
