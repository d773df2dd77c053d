#include "capture.h"

#include "cli/tool.h"
#include "device/binary.h"
#include "device/memory/format.h"
#include "findings/journal.h"
#include "sim/write.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

struct capture {
    char *stem;
    struct sim_launch sim;
    struct sim_saved_argument arguments[];
};

/* Counts the launches of all kernels of one name, from 1. */
static json_int_t number_launch(const char *kernel) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static json_t *counts;
    pthread_mutex_lock(&lock);
    counts = counts ?: hk_allocated(json_object());
    json_int_t number = json_integer_value(json_object_get(counts, kernel)) + 1;
    json_object_set_new_nocheck(counts, kernel, json_integer(number));
    pthread_mutex_unlock(&lock);
    return number;
}

static struct dev_box box_of(const struct kc_image *image) {
    return (struct dev_box){image->width * dev_format_pixel_bytes(dev_image_format(image)), image->height,
                            image->depth};
}

static bool is_memory(const struct sim_saved_argument *saved) {
    return saved->kind == SIM_SAVED_BUFFER || saved->kind == SIM_SAVED_IMAGE;
}

static const void *value_of(const struct dev_checked_launch *launch, unsigned index) {
    return launch->args + launch->kernel->args[index].offset;
}

static unsigned char *pointer_of(const struct dev_checked_launch *launch, unsigned index) {
    return *(unsigned char *const *)value_of(launch, index);
}

/* What a buffer or an image holds now, without padding. */
static void *snapshot(const struct dev_checked_launch *launch, unsigned index, const struct sim_saved_argument *saved) {
    unsigned char *copy = hk_allocated(malloc(saved->size));
    if (saved->kind == SIM_SAVED_BUFFER)
        return memcpy(copy, pointer_of(launch, index), saved->size);
    const struct kc_image *image = value_of(launch, index);
    const struct dev_box box = box_of(image);
    dev_transfer_run(&(struct dev_transfer){.extent = box,
                                            .to = {copy, box.row_bytes, box.row_bytes * box.rows},
                                            .from = {image->data, image->row_pitch, image->slice_pitch}},
                     NULL);
    return copy;
}

static void describe_image(const struct kc_image *image, struct sim_saved_argument *saved) {
    saved->kind = SIM_SAVED_IMAGE;
    saved->size = dev_box_bytes(box_of(image));
    const struct dev_format format = dev_image_format(image);
    saved->format = (cl_image_format){CL_R + format.order, CL_SNORM_INT8 + format.type};
    size_t *extent = saved->extent;
    *extent++ = image->width;
    if (!strstr(saved->type, "1d"))
        *extent++ = image->height;
    if (strstr(saved->type, "3d") || strstr(saved->type, "array"))
        *extent = image->depth;
}

static void describe_sampler(uint64_t bits, struct sim_saved_argument *saved) {
    saved->kind = SIM_SAVED_SAMPLER;
    saved->normalized = bits & KC_SAMPLER_NORMALIZED;
    saved->addressing = CL_ADDRESS_NONE + ((bits & KC_SAMPLER_ADDRESS_MASK) / KC_SAMPLER_CLAMP_TO_EDGE);
    saved->filter = bits & KC_SAMPLER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
}

/* From the pointer to the end of its allocation. */
static void describe_buffer(const struct dev_checked_launch *launch, struct sim_saved_argument *all, unsigned index) {
    const struct dev_extent extent = launch->extents[index];
    struct sim_saved_argument *saved = &all[index];
    saved->kind = pointer_of(launch, index) ? SIM_SAVED_BUFFER : SIM_SAVED_NULL;
    saved->size = extent.start + extent.size - (uintptr_t)pointer_of(launch, index);
    if (launch->kernel->args[index].kind == KC_ARG_GLOBAL)
        saved->flags = (extent.denies_reads ? CL_MEM_WRITE_ONLY : 0) | (extent.denies_writes ? CL_MEM_READ_ONLY : 0);
    for (unsigned i = 0; i < index && saved->kind == SIM_SAVED_BUFFER; i++) {
        if (all[i].kind == SIM_SAVED_BUFFER && pointer_of(launch, i) == pointer_of(launch, index) &&
            all[i].size == saved->size) {
            saved->kind = SIM_SAVED_SAME;
            saved->same = i;
        }
    }
}

static void describe_argument(const struct dev_checked_launch *launch, struct sim_saved_argument *all, unsigned index) {
    const struct kc_arg_info *arg = &launch->kernel->args[index];
    const struct kc_program_info *program = launch->kernel->program->info;
    const void *value = value_of(launch, index);
    all[index] = (struct sim_saved_argument){
        .kind = arg->kind == KC_ARG_LOCAL ? SIM_SAVED_LOCAL : SIM_SAVED_VALUE,
        .name = kc_info_string(program, arg->name),
        .type = kc_info_string(program, arg->base_type_name),
        .size = arg->kind == KC_ARG_LOCAL ? launch->extents[index].size : arg->size,
        .data = value,
    };
    if (arg->kind == KC_ARG_IMAGE)
        describe_image(value, &all[index]);
    else if (arg->kind == KC_ARG_SAMPLER)
        describe_sampler(*(const uint64_t *)value, &all[index]);
    else if (arg->kind == KC_ARG_GLOBAL || arg->kind == KC_ARG_CONSTANT)
        describe_buffer(launch, all, index);
    if (is_memory(&all[index]))
        all[index].data = snapshot(launch, index, &all[index]);
}

/* NULL if a .sim file can say all that the launch needs. */
static const char *obstacle(const struct dev_checked_launch *launch) {
    if (strchr(launch->kernel->name, '/'))
        return "its name is not fit for a file";
    for (unsigned i = 0; i < launch->kernel->info->arg_count; i++) {
        const struct dev_extent own = launch->extents[i];
        if (own.size == SIZE_MAX)
            return "an argument points to memory of unknown size";
        for (unsigned j = 0; own.start && j < i; j++) {
            const struct dev_extent other = launch->extents[j];
            const struct kc_arg_info *args = launch->kernel->args;
            bool are_same = own.size == other.size && args[i].kind != KC_ARG_IMAGE && other.start &&
                            pointer_of(launch, i) == pointer_of(launch, j);
            if (other.start && dev_extents_overlap(own, other) && !are_same &&
                !(args[i].flags & args[j].flags & KC_ARG_NEVER_WRITTEN))
                return "two of its arguments overlap in part";
        }
    }
    return NULL;
}

static struct capture *describe_launch(const struct dev_checked_launch *launch, char *stem) {
    const struct dev_kernel *kernel = launch->kernel;
    const unsigned count = kernel->info->arg_count;
    struct capture *capture = hk_allocated(calloc(1, sizeof *capture + (count * sizeof *capture->arguments)));
    for (unsigned i = 0; i < count; i++)
        describe_argument(launch, capture->arguments, i);
    const size_t binary_size = dev_binary_size(kernel->program);
    void *binary = hk_allocated(malloc(binary_size));
    dev_binary_write(kernel->program, binary);
    capture->stem = stem;
    capture->sim = (struct sim_launch){binary,
                                       binary_size,
                                       ".bin",
                                       .kernel = kernel->name,
                                       .dimensions = launch->range->work_dim,
                                       .arguments = capture->arguments,
                                       .argument_count = count};
    for (int dim = 0; dim < 3; dim++) {
        capture->sim.global[dim] = launch->range->global_size[dim];
        capture->sim.offset[dim] = launch->range->global_offset[dim];
        capture->sim.local[dim] = launch->range->local_size[dim];
    }
    return capture;
}

static void destroy(struct capture *capture) {
    for (size_t i = 0; i < capture->sim.argument_count; i++) {
        if (is_memory(&capture->arguments[i]))
            free((void *)capture->arguments[i].data);
        free((void *)capture->arguments[i].result);
    }
    free((void *)capture->sim.program);
    free(capture->stem);
    free(capture);
}

static bool is_chosen(const char *kernel, json_int_t number) {
    char *label = hk_format("%s:%" JSON_INTEGER_FORMAT, kernel, number);
    const bool matches = fnmatch(json_string_value(hk_journal_setting("capture-only")), label, 0) == 0;
    free(label);
    return matches;
}

void *clcheck_capture_begin(const struct dev_checked_launch *launch) {
    const char *kernel = launch->kernel->name;
    const json_int_t number = number_launch(kernel);
    if (!is_chosen(kernel, number))
        return NULL;
    const char *reason = obstacle(launch);
    if (reason) {
        hk_tool_say("cannot capture a launch of kernel '%s': %s", kernel, reason);
    } else {
        const char *directory = json_string_value(hk_journal_setting("capture"));
        struct capture *capture =
            describe_launch(launch, hk_format("%s/%s-%d-%" JSON_INTEGER_FORMAT, directory, kernel, getpid(), number));
        if (sim_write(capture->stem, &capture->sim))
            return capture;
        destroy(capture);
    }
    hk_journal_fail();
    return NULL;
}

void clcheck_capture_end(const struct dev_checked_launch *launch, void *note) {
    struct capture *capture = note;
    for (unsigned i = 0; i < capture->sim.argument_count; i++) {
        struct sim_saved_argument *saved = &capture->arguments[i];
        struct sim_saved_argument *owner = saved->kind == SIM_SAVED_SAME ? &capture->arguments[saved->same] : saved;
        if (is_memory(owner) && !owner->result && !(launch->kernel->args[i].flags & KC_ARG_NEVER_WRITTEN))
            owner->result = snapshot(launch, i, owner);
    }
    if (!sim_write(capture->stem, &capture->sim))
        hk_journal_fail();
    destroy(capture);
}
