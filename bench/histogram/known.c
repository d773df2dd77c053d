#include "known.h"

#include "core/folders.h"
#include "files.h"
#include "selection.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

/* Each is a space and its knobs, as in the cache. The first that fits is taken; a space's last always does. */
static const struct {
    cl_device_type types;
    const char *line;
} defaults[] = {
    {CL_DEVICE_TYPE_CPU, "extended METHOD=private NUM_HIST=4 SIMD=4 LOADS_IN_FLIGHT=8 RUNS=1 ASCII=1 MERGE=atomic "
                         "GROUPS_PER_UNIT=2"},
    {CL_DEVICE_TYPE_GPU, "extended METHOD=atomic NUM_HIST=32 LAYOUT=by_bin NUM_WORK_ITEMS=1024 SIMD=16 "
                         "LOADS_IN_FLIGHT=4 ACCESS=strided MERGE=atomic"},
    {CL_DEVICE_TYPE_GPU, "extended METHOD=atomic NUM_HIST=16 LAYOUT=by_bin NUM_WORK_ITEMS=256 SIMD=16 "
                         "LOADS_IN_FLIGHT=4 ACCESS=strided MERGE=atomic GROUPS_PER_UNIT=4"},
    {CL_DEVICE_TYPE_ALL, "extended METHOD=private NUM_HIST=4 SIMD=4 MERGE=kernel"},
    {CL_DEVICE_TYPE_GPU, "spector NUM_WORK_ITEMS=32 NUM_WORK_GROUPS=8"},
    {CL_DEVICE_TYPE_ALL, "spector NUM_HIST=8 HIST_SIZE=257 NUM_WORK_GROUPS=64 COMPUTE_UNITS=8"},
};

/* The plain loop, which clrt's compiler recognises. */
static const char clrt_default[] = "extended METHOD=private MERGE=atomic GROUPS_PER_UNIT=4";

/* NULL if it names no design that fits. */
static const struct hist_design *parse_line(const struct hist_device *device, const char *line) {
    char *copy = hk_format("%s", line);
    char *rest;
    const char *space = strtok_r(copy, " \r\n", &rest);
    char *words[HIST_MAX_KNOBS];
    unsigned count = 0;
    while (space && count < HIST_MAX_KNOBS && (words[count] = strtok_r(NULL, " \r\n", &rest)))
        count++;
    struct hist_selection selection = {};
    if (count)
        free(hist_select(&selection, space, words, count));
    free(copy);
    return selection.first && hist_device_fits(device, selection.first, NULL, 0) ? selection.first : NULL;
}

static bool find_directory(char directory[static PATH_MAX]) {
    return hk_cache_path(directory, "histogram");
}

static char *file_name(const struct hist_device *device) {
    char *identity = hk_format("%s\n%s\n%s\n%u", device->platform, device->name, device->driver, device->units);
    char *name = hk_format("%016" PRIx64, XXH3_64bits(identity, strlen(identity)));
    free(identity);
    return name;
}

static const struct hist_design *recall(const struct hist_device *device, const char *directory) {
    char *name = file_name(device);
    char *path = hk_format("%s/%s", directory, name);
    FILE *file = fopen(path, "r");
    free(path);
    free(name);
    if (!file)
        return NULL;
    char line[1024];
    const struct hist_design *design = fgets(line, sizeof line, file) ? parse_line(device, line) : NULL;
    fclose(file);
    return design;
}

static bool is_in(const struct hist_design *design, const struct hist_space *space) {
    return design && (!space || design->space == space);
}

const struct hist_design *hist_known_design(const struct hist_device *device, const struct hist_space *space) {
    char directory[PATH_MAX];
    const struct hist_design *design = find_directory(directory) ? recall(device, directory) : NULL;
    if (!is_in(design, space) && hist_device_is_clrt(device))
        design = parse_line(device, clrt_default);
    for (size_t i = 0; i < HK_COUNT(defaults) && !is_in(design, space); i++)
        design = defaults[i].types & device->type ? parse_line(device, defaults[i].line) : NULL;
    return design;
}

void hist_known_remember(const struct hist_device *device, const struct hist_design *design) {
    char directory[PATH_MAX];
    if (find_directory(directory) && hist_make_directory(directory) && access(directory, W_OK) == 0) {
        char *name = file_name(device);
        const struct hist_draft draft = hist_draft_start(directory, name, "");
        fprintf(draft.file, "%s ", design->space->name);
        hist_design_write(design, draft.file);
        fputc('\n', draft.file);
        hist_draft_commit(draft);
        free(name);
    }
}
