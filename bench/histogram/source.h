/* A design as text: OpenCL C, and a .sim file that runs it. */
#pragma once

#include "input.h"
#include "space.h"

/* A file that stands alone: how to launch it, every knob, and the kernels. */
void hist_source_write(const struct hist_design *design, FILE *file);

/* The kernels with only the knobs that they use, so that designs can share a program. From malloc. */
char *hist_source_shared(const struct hist_design *design, bool for_fpga);

/* Launches `count` on the input, and dumps what it writes. */
void hist_source_write_sim(const struct hist_design *design, const char *program, const struct hist_input *input,
                           FILE *file);
