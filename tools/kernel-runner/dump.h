/* Buffers on stdout, byte for byte as oclgrind-kernel prints them. */
#pragma once

#include "argument.h"

void sim_dump_elements(const struct sim_argument *argument, const unsigned char *data);

/* Its share of --global-mem. Buffers are numbered from 1. */
void sim_dump_bytes(const struct sim_argument *argument, uint64_t buffer_number, const unsigned char *data);
