/* What a sweep's results were measured on, which it stores as STEM.meta.json. */
#pragma once

#include "device.h"
#include "input.h"

#include <jansson.h>

/* Only results with the same conditions may meet. */
struct hist_conditions {
    const struct hist_space *space;
    struct hist_device device;
    char input_name[sizeof((struct hist_input *)0)->description];
    char input_hash[33];
    uint64_t input_size;
    uint64_t reading_ns; /* For a kernel that only reads the input; 0 if unknown. It need not be the same. */
};

struct hist_conditions hist_conditions_of(const struct hist_space *space, const struct hist_device *device,
                                          const struct hist_input *input);

json_t *hist_conditions_to_json(const struct hist_conditions *conditions);

/* Says what is wrong if it fails. */
bool hist_conditions_load(struct hist_conditions *conditions, const char *path);

/* Says how the file at `path`, which has `theirs`, differs. */
bool hist_conditions_match(const struct hist_conditions *ours, const struct hist_conditions *theirs, const char *path);
