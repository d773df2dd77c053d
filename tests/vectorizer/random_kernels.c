/* Runs random kernels at every vector width and compares the results with those of the same code compiled as C. */
#include "generator/generate.h"
#include "reference.h"
#include "runtime.h"

#include <dlfcn.h>
#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BATCH_KERNELS = 50, MAX_WIDTHS = 16, DEFAULT_SIZE = 12, MAX_SIZE = 200, HANG_SECONDS = 240, RERUN_PERIOD = 5 };

static const char usage[] =
    "Usage: random-kernels [OPTION]... FIRST_SEED [LAST_SEED]\n"
    "  --lanes LIST    widths to try, 0 for the compiler's choice (default 1,2,4,8,16,32,64,0);\n"
    "                  the seed picks the rows and the optimisation level for each\n"
    "  --options TEXT  build once, with just these options\n"
    "  --size N        about the most statements in a kernel (default 12); lower it to find a small failure\n"
    "  --portable      write only kernels that every OpenCL runtime must accept\n"
    "  --print         print the kernels and their launches instead of running them\n"
    "  --no-fork       stay in one process, for a debugger; a crash then ends the run\n";

struct settings {
    struct generator_settings generator;
    uint64_t first_seed, last_seed;
    int widths[MAX_WIDTHS];
    int width_count;
    const char *options;
    bool print, no_fork;
};

/* Shared with the child that runs the kernels, so that it outlives a crash. */
struct progress {
    int current;
    bool in_reference;
    char options[256];
    int failures;
};

struct batch {
    const struct settings *settings;
    struct kernel_case tests[BATCH_KERNELS];
    int count;
    void *reference;
    struct progress *progress;
};

static void report_failure(const struct batch *batch, const char *what) {
    struct progress *progress = batch->progress;
    const struct generator_settings *generator = &batch->settings->generator;
    progress->failures++;
    fprintf(stderr, "FAILED (%s%s): random-kernels --size %d%s --options '%s' %" PRIu64 "\n", what,
            progress->in_reference ? " in the C reference" : "", generator->size,
            generator->portable ? " --portable" : "", progress->options, batch->tests[progress->current].seed);
}

static void choose_options(const struct settings *settings, uint64_t seed, int lanes, char *options, size_t size) {
    static const char *const rows[] = {"", " -hk-rows=1", " -hk-rows=2", " -hk-rows=4"};
    uint64_t state = (seed << 8) + lanes;
    uint64_t bits = random_next(&state);
    const char *level = bits & 1 ? "-hk-hot" : "-hk-quick";
    if (settings->options)
        snprintf(options, size, "%s", settings->options);
    else if (lanes)
        snprintf(options, size, "%s -hk-lanes=%d%s", level, lanes, rows[(bits >> 1) % (lanes > 16 ? 3 : 4)]);
    else
        snprintf(options, size, "%s", bits & 6 ? "-hk-hot" : "");
}

/* Returns what failed, or NULL. */
static const char *check_build(const struct runtime *runtime, const char *options, const struct memory *expected,
                               int count) {
    cl_kernel kernel = runtime_build(runtime, expected->test, options);
    if (!kernel)
        return "build";
    bool agrees = true;
    for (int i = 0; agrees && i < count; i++)
        agrees = runtime_agrees(runtime, kernel, &expected[i]);
    clReleaseKernel(kernel);
    return agrees ? NULL : "wrong result";
}

/* Some kernels run again on other data, which breaks what their first code was promised about the arguments. */
static void check_case(const struct batch *batch, const struct runtime *runtime, const struct kernel_case *test) {
    const struct settings *settings = batch->settings;
    struct progress *progress = batch->progress;
    struct kernel_case runs[] = {*test, *test};
    runs[1].seed = ~test->seed;
    int run_count = test->seed % RERUN_PERIOD ? 1 : COUNT(runs);
    struct memory expected[COUNT(runs)];
    const char *failure = NULL;
    progress->in_reference = true;
    progress->options[0] = '\0';
    for (int i = 0; i < run_count; i++)
        if (!reference_run(batch->reference, &runs[i], &expected[i]))
            failure = "race";
    progress->in_reference = failure;
    for (int i = 0; !failure && i < (settings->options ? 1 : settings->width_count); i++) {
        choose_options(settings, test->seed, settings->widths[i], progress->options, sizeof progress->options);
        alarm(settings->no_fork ? 0 : HANG_SECONDS);
        failure = check_build(runtime, progress->options, expected, run_count);
    }
    if (failure)
        report_failure(batch, failure);
    for (int i = 0; i < run_count; i++)
        memory_destroy(&expected[i]);
}

static void check_remaining(const struct batch *batch) {
    struct runtime runtime;
    if (!runtime_open(&runtime))
        exit(EXIT_FAILURE);
    for (struct progress *progress = batch->progress; progress->current < batch->count; progress->current++)
        check_case(batch, &runtime, &batch->tests[progress->current]);
    runtime_close(&runtime);
}

static void check_remaining_in_child(const struct batch *batch) {
    struct progress *progress = batch->progress;
    pid_t child = fork();
    if (child == 0) {
        alarm(HANG_SECONDS);
        check_remaining(batch);
        exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(EXIT_FAILURE, "cannot run a child process");
    if (status == 0)
        return;
    if (!WIFSIGNALED(status) || progress->current == batch->count)
        errx(EXIT_FAILURE, "the process that ran seed %" PRIu64 " ended with status %#x",
             batch->tests[HK_MIN(progress->current, batch->count - 1)].seed, status);
    report_failure(batch, WTERMSIG(status) == SIGALRM ? "hang" : strsignal(WTERMSIG(status)));
    progress->current++;
}

static void check_batch(struct batch *batch) {
    batch->reference = reference_compile(batch->tests, batch->count);
    batch->progress->current = 0;
    if (batch->settings->no_fork)
        check_remaining(batch);
    while (batch->progress->current < batch->count)
        check_remaining_in_child(batch);
    dlclose(batch->reference);
}

static uint64_t parse_number(const char *text, uint64_t low, uint64_t high) {
    char *end = NULL;
    uint64_t number = strtoull(text, &end, 10);
    if (end == text || *end || number < low || number > high)
        errx(EXIT_FAILURE, "'%s' is not a number from %" PRIu64 " to %" PRIu64, text, low, high);
    return number;
}

static void parse_widths(struct settings *settings, char *list) {
    for (settings->width_count = 0; list; settings->width_count++) {
        if (settings->width_count == MAX_WIDTHS)
            errx(EXIT_FAILURE, "--lanes takes at most %d widths", MAX_WIDTHS);
        settings->widths[settings->width_count] = (int)parse_number(strsep(&list, ","), 0, 64);
    }
}

static struct settings parse_arguments(int argc, char **argv) {
    static const struct option options[] = {
        {"lanes", required_argument, NULL, 'l'},
        {"options", required_argument, NULL, 'o'},
        {"size", required_argument, NULL, 's'},
        {"portable", no_argument, NULL, 'P'},
        {"print", no_argument, NULL, 'p'},
        {"no-fork", no_argument, NULL, 'n'},
        {0},
    };
    struct settings settings = {
        .generator.size = DEFAULT_SIZE, .widths = {1, 2, 4, 8, 16, 32, 64, 0}, .width_count = 8};
    int letter = 0;
    while ((letter = getopt_long(argc, argv, "", options, NULL)) != -1 && letter != '?') {
        if (letter == 'l')
            parse_widths(&settings, optarg);
        if (letter == 'o')
            settings.options = optarg;
        if (letter == 's')
            settings.generator.size = (int)parse_number(optarg, 1, MAX_SIZE);
        settings.generator.portable |= letter == 'P';
        settings.print |= letter == 'p';
        settings.no_fork |= letter == 'n';
    }
    if (letter == '?' || argc - optind < 1 || argc - optind > 2) {
        fputs(usage, stderr);
        exit(EXIT_FAILURE);
    }
    settings.first_seed = parse_number(argv[optind], 0, INT64_MAX);
    settings.last_seed = parse_number(argv[argc - 1], settings.first_seed, INT64_MAX);
    return settings;
}

int main(int argc, char **argv) {
    struct settings settings = parse_arguments(argc, argv);
    struct batch batch = {.settings = &settings};
    batch.progress = mmap(NULL, sizeof *batch.progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (batch.progress == MAP_FAILED)
        err(EXIT_FAILURE, "mmap");
    for (uint64_t seed = settings.first_seed; seed <= settings.last_seed;) {
        for (batch.count = 0; batch.count < BATCH_KERNELS && seed <= settings.last_seed; batch.count++)
            generate_case(&batch.tests[batch.count], seed++, settings.generator);
        if (!settings.print)
            check_batch(&batch);
        for (int i = 0; i < batch.count; i++) {
            if (settings.print)
                case_print(&batch.tests[i], stdout);
            case_free(&batch.tests[i]);
        }
    }
    if (!settings.print)
        printf("%d of %" PRIu64 " kernels failed\n", batch.progress->failures,
               settings.last_seed - settings.first_seed + 1);
    return batch.progress->failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
