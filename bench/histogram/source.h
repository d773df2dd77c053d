/* A design as text: OpenCL C, and a .sim file that runs it. */
#pragma once

#include "input.h"
#include "space.h"

/* A file that stands alone: how to launch it, every knob, and the kernels. */
void hist_source_write(const struct hist_design *design, FILE *file);

/* From malloc. Unless it is whole, it lacks the merge kernel and the knobs that act at launch, and so serves other
 * designs too. */
char *hist_source_text(const struct hist_design *design, bool is_whole);

/* Launches `count` on the input, and dumps what it writes. */
void hist_source_write_sim(const struct hist_design *design, const char *program, const struct hist_input *input,
                           FILE *file);
