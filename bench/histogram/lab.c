/* A batch is a DAG. Each new program has a node that builds it, and each new local size one that launches it once,
 * since runtimes put off making machine code until then. A design's timing follows its programs, once the pool is idle.
 */
#include "lab.h"

#include "core/dag.h"
#include "core/park.h"
#include "source.h"
#include "templates.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

enum {
    KEPT_PROGRAMS = 256, /* For each site, between batches. */
    ENOUGH_NS = 1000 * 1000 * 1000,
    LEAST_READING_RUNS = 8,
    FAILURE = -1,
};

struct program {
    UT_hash_handle hh;
    struct hk_node node;
    struct hist_site *site;
    char *source; /* The key. */
    cl_program handle;
    struct hist_result outcome; /* Of the build. */
    unsigned
        launched_sizes[2]; /* The sum of the local sizes, which are powers of two: without a merge, and with one. */
};

/* The device or one of its sub-devices. */
struct hist_site {
    struct hist_site *next;
    struct hist_lab *lab;
    unsigned units;
    cl_int error;
    struct hist_target target;
    struct program *programs;
};

struct trial {
    struct hk_node first_launch, timing;
    struct hist_lab *lab;
    struct hist_site *site;           /* NULL if the result is known without one. */
    struct program *program, *merger; /* They may be the same. */
    struct hist_plan plan;
    uint64_t best_ns;
    struct hist_result result;
    uint64_t bins[HIST_BINS];
};

/* The pool still touches a node just after its successors have been released, so none is freed until this is zero. */
static _Atomic uint32_t nodes_in_pool;

static void submit_to_pool(struct hk_node *node) {
    nodes_in_pool++;
    hk_node_submit(node, HK_RUN_POOL);
}

static void leave_pool([[maybe_unused]] struct hk_node *node) {
    if (--nodes_in_pool == 0)
        hk_unpark(&nodes_in_pool);
}

static void wait_for_empty_pool(void) {
    for (uint32_t count; (count = nodes_in_pool);)
        hk_park(&nodes_in_pool, count, HK_FOREVER);
}

static struct hist_site *site_of(struct hist_lab *lab, unsigned units) {
    for (struct hist_site *site = lab->sites; site; site = site->next)
        if (site->units == units)
            return site;
    struct hist_site *site = hk_allocated(malloc(sizeof *site));
    *site = (struct hist_site){.next = lab->sites, .lab = lab, .units = units};
    site->error = hist_target_open(&site->target, lab->id, units, lab->settings.input);
    return lab->sites = site;
}

static void forget_programs(struct hist_site *site) {
    struct program *program = site->programs;
    HASH_CLEAR(hh, site->programs);
    while (program) {
        struct program *next = program->hh.next;
        if (program->handle)
            clReleaseProgram(program->handle);
        free(program->source);
        free(program);
        program = next;
    }
}

void hist_lab_open(struct hist_lab *lab, const struct hist_lab_settings *settings, struct hist_lab_listener listener) {
    *lab = (struct hist_lab){.settings = *settings, .listener = listener};
    lab->id = hist_device_open(settings->device, &lab->device);
    const cl_int error = site_of(lab, 0)->error;
    if (error)
        errx(HK_EXIT_ERROR, "cannot put the input on %s: OpenCL error %d", lab->device.name, error);
}

void hist_lab_close(struct hist_lab *lab) {
    while (lab->sites) {
        struct hist_site *site = lab->sites;
        lab->sites = site->next;
        forget_programs(site);
        hist_target_close(&site->target);
        free(site);
    }
}

static void note_build_failure(struct program *program, cl_int error) {
    cl_device_id device = program->site->target.id;
    size_t size = 0;
    clGetProgramBuildInfo(program->handle, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = hk_allocated(calloc(size + 1, 1));
    clGetProgramBuildInfo(program->handle, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    const char *first_error = strstr(log, "error");
    hist_result_fail(&program->outcome, HIST_UNBUILT, "OpenCL error %d: %s", error, first_error ? first_error : log);
    free(log);
}

static bool build(struct program *program) {
    const struct hist_site *site = program->site;
    /* Else clrt would make its final code while the design is being timed. */
    const char *options = hist_device_is_clrt(&site->lab->device) ? "-hk-hot" : "";
    const uint64_t start = hk_now_ns();
    cl_int error;
    program->handle = clCreateProgramWithSource(site->target.context, 1, (const char **)&program->source, NULL, &error);
    if (!error)
        error = clBuildProgram(program->handle, 1, &site->target.id, options, NULL, NULL);
    if (error)
        note_build_failure(program, error);
    program->outcome.build_ns = hk_now_ns() - start;
    site->lab->listener.on_progress();
    return !error;
}

static int run_build(struct hk_node *node) {
    return build(HK_CONTAINER_OF(node, struct program, node)) ? 0 : FAILURE;
}

/* Takes over the source. */
static struct program *program_of(struct hist_site *site, char *source) {
    static const struct hk_node_ops ops = {.run = run_build, .retire = leave_pool};
    struct program *program;
    HASH_FIND_STR(site->programs, source, program);
    if (program) {
        free(source);
        return program;
    }
    program = hk_allocated(malloc(sizeof *program));
    *program = (struct program){.site = site, .source = source};
    HASH_ADD_KEYPTR(hh, site->programs, source, strlen(source), program);
    hk_node_init(&program->node, &ops);
    submit_to_pool(&program->node);
    return program;
}

static bool open_launcher(struct hist_launcher *launcher, const struct trial *trial, bool with_own_queue) {
    return hist_launcher_open(launcher, &trial->site->target, trial->program->handle, trial->merger->handle,
                              &trial->plan, with_own_queue);
}

/* A failure here comes again when the design is timed, and is reported then. */
static int launch_first(struct hk_node *node) {
    struct trial *trial = HK_CONTAINER_OF(node, struct trial, first_launch);
    const struct hist_lab *lab = trial->lab;
    const uint64_t start = hk_now_ns();
    struct hist_launcher launcher;
    uint64_t ns;
    if (open_launcher(&launcher, trial, true))
        hist_launcher_count(&launcher, lab->settings.input->prefixes[0].length, lab->listener.on_progress, trial->bins,
                            &ns);
    hist_launcher_close(&launcher);
    trial->result.build_ns = hk_now_ns() - start;
    return 0;
}

static bool run_and_verify(struct trial *trial, struct hist_launcher *launcher, const struct hist_prefix *prefix,
                           uint64_t *ns) {
    if (!hist_launcher_count(launcher, prefix->length, trial->lab->listener.on_progress, trial->bins, ns)) {
        hist_result_fail(&trial->result, HIST_FAILED, "%s gave OpenCL error %d", launcher->failed_call,
                         launcher->error);
        return false;
    }
    for (unsigned bin = 0; bin < HIST_BINS; bin++) {
        if (trial->bins[bin] != prefix->bins[bin]) {
            hist_result_fail(&trial->result, HIST_WRONG, "bin %u is %" PRIu64 ", not %" PRIu64 ", in %" PRIu64 " bytes",
                             bin, trial->bins[bin], prefix->bins[bin], prefix->length);
            return false;
        }
    }
    return true;
}

/* A design is dropped only if a part of the input has taken it too long for the whole, so no estimate decides. It gets
 * a second run, since the first may have met a cold cache or an interruption. */
static bool survives_prefixes(struct trial *trial, struct hist_launcher *launcher, double limit_ns) {
    const struct hist_input *input = trial->lab->settings.input;
    for (const struct hist_prefix *prefix = input->prefixes; prefix->length < input->size; prefix++) {
        uint64_t ns = UINT64_MAX;
        for (int run = 0; run < 2 && (double)ns > limit_ns; run++)
            if (!run_and_verify(trial, launcher, prefix, &ns))
                return false;
        if ((double)ns > limit_ns) {
            hist_result_fail(&trial->result, HIST_ABANDONED, "took %" PRIu64 " ns for %" PRIu64 " bytes", ns,
                             prefix->length);
            trial->result.ns = (uint64_t)((double)ns * (double)input->size / (double)prefix->length);
            return false;
        }
    }
    return true;
}

static void time_whole_input(struct trial *trial, struct hist_launcher *launcher, double limit_ns) {
    const struct hist_lab_settings *settings = &trial->lab->settings;
    const struct hist_prefix *whole = &settings->input->prefixes[settings->input->prefix_count - 1];
    struct hist_result *result = &trial->result;
    result->status = HIST_CORRECT;
    result->ns = UINT64_MAX;
    for (uint64_t spent = 0, ns; result->run_count < settings->repeats; spent += ns) {
        if (result->run_count >= 2 && (spent > ENOUGH_NS || (limit_ns > 0 && (double)result->ns > limit_ns)))
            return;
        if (!run_and_verify(trial, launcher, whole, &ns))
            return;
        result->runs[result->run_count++] = ns;
        result->ns = HK_MIN(result->ns, ns);
    }
}

static int time_design(struct hk_node *node) {
    struct trial *trial = HK_CONTAINER_OF(node, struct trial, timing);
    const double limit_ns = trial->lab->settings.abandon * (double)trial->best_ns;
    struct hist_launcher launcher;
    open_launcher(&launcher, trial, false);
    if (limit_ns == 0 || survives_prefixes(trial, &launcher, limit_ns))
        time_whole_input(trial, &launcher, limit_ns);
    hist_launcher_close(&launcher);
    return 0;
}

static void follow_builds(struct hk_node *node, const struct trial *trial) {
    if (hk_node_after(node, &trial->program->node, HK_EDGE_NEEDS) != 0 ||
        hk_node_after(node, &trial->merger->node, HK_EDGE_NEEDS) != 0)
        errx(HK_EXIT_ERROR, "out of memory");
}

static void find_site(struct trial *trial, const struct hist_design *design) {
    struct hist_result *result = &trial->result;
    if (!hist_device_fits(&trial->lab->device, design, result->detail, sizeof result->detail)) {
        result->status = HIST_UNFIT;
        return;
    }
    trial->plan = hist_device_identify(&trial->lab->device, design).plan;
    struct hist_site *site = site_of(trial->lab, trial->plan.units);
    if (site->error)
        hist_result_fail(result, HIST_FAILED, "opening a sub-device gave OpenCL error %d", site->error);
    else
        trial->site = site;
}

/* All designs share one program for merging, but an FPGA holds only one program at a time. */
static void start_building(struct trial *trial, const struct hist_design *design) {
    static const struct hk_node_ops ops = {.run = launch_first, .retire = leave_pool};
    const bool is_fpga = trial->lab->device.type & CL_DEVICE_TYPE_ACCELERATOR;
    trial->program = trial->merger = program_of(trial->site, hist_source_text(design, is_fpga));
    if (trial->plan.partials > 1 && !is_fpga)
        trial->merger = program_of(trial->site, hk_allocated(strdup(design->space->merge_kernel)));
    unsigned *launched = &trial->program->launched_sizes[trial->plan.partials > 1];
    if (*launched & trial->plan.items)
        return;
    *launched |= trial->plan.items;
    hk_node_init(&trial->first_launch, &ops);
    follow_builds(&trial->first_launch, trial);
    submit_to_pool(&trial->first_launch);
}

/* One site after another, so that a runtime with a cache compiles each program only once. */
static void build_all(struct hist_lab *lab, struct trial *trials, const struct hist_design *designs, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        trials[i].lab = lab;
        find_site(&trials[i], &designs[i]);
    }
    for (const struct hist_site *site = lab->sites; site; site = site->next) {
        for (unsigned i = 0; i < count; i++)
            if (trials[i].site == site)
                start_building(&trials[i], &designs[i]);
        wait_for_empty_pool();
    }
}

static void finish(struct trial *trial) {
    static const struct hk_node_ops ops = {.run = time_design};
    if (!trial->site)
        return;
    struct program *program = hk_node_status(&trial->merger->node) == FAILURE ? trial->merger : trial->program;
    hk_node_init(&trial->timing, &ops);
    follow_builds(&trial->timing, trial);
    hk_node_submit(&trial->timing, HK_RUN_CALLER);
    if (hk_node_status(&trial->timing) == FAILURE)
        trial->result = program->outcome;
    else
        trial->result.build_ns += program->outcome.build_ns;
    program->outcome.build_ns = 0;
}

void hist_lab_try(struct hist_lab *lab, const struct hist_design *designs, unsigned count, uint64_t best_ns) {
    for (struct hist_site *site = lab->sites; site; site = site->next)
        if (HASH_COUNT(site->programs) > KEPT_PROGRAMS)
            forget_programs(site);

    struct trial *trials = hk_allocated(calloc(count, sizeof *trials));
    build_all(lab, trials, designs, count);
    lab->listener.on_built();

    for (struct trial *trial = trials; trial < trials + count; trial++) {
        trial->best_ns = best_ns;
        finish(trial);
        lab->listener.on_result(&trial->result, trial->bins);
        if (trial->result.status == HIST_CORRECT && (!best_ns || trial->result.ns < best_ns))
            best_ns = trial->result.ns;
        if (hist_lab_is_spoilt_by(&trial->result))
            break;
    }
    free(trials);
}

uint64_t hist_lab_time_reading(struct hist_lab *lab) {
    struct program program = {.site = site_of(lab, 0), .source = TEMPLATE_READ};
    const unsigned items = lab->device.type & CL_DEVICE_TYPE_CPU ? 1 : HK_MIN(lab->device.max_items, 1024);
    const bool is_built = build(&program);
    uint64_t best_ns = 0;
    for (unsigned groups = lab->device.units; groups <= 8 * lab->device.units && is_built; groups *= 2) {
        struct hist_launcher launcher;
        hist_launcher_open(&launcher, &program.site->target, program.handle, NULL,
                           &(struct hist_plan){.items = items, .groups = groups, .partials = 1}, false);
        uint64_t bins[HIST_BINS];
        uint64_t ns;
        for (unsigned run = 0; run < HK_MAX(lab->settings.repeats, LEAST_READING_RUNS); run++)
            if (hist_launcher_count(&launcher, lab->settings.input->size, lab->listener.on_progress, bins, &ns))
                best_ns = best_ns ? HK_MIN(best_ns, ns) : ns;
        hist_launcher_close(&launcher);
    }
    if (program.handle)
        clReleaseProgram(program.handle);
    return best_ns;
}
