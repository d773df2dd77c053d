/* Results in T4 1.0.0, the format that Kernel Tuner and KTT share. */
#pragma once

#include "result.h"

#include <jansson.h>

/* Takes the metadata over. */
void hist_t4_write(const struct hist_results *results, json_t *metadata, FILE *file);
