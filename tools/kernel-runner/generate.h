/* An argument's first contents, or those that are expected of it. */
#pragma once

#include "header.h"

/* Writes `size` bytes, a multiple of the type's, from the header's fill, range, file or values; zeros for noinit. */
bool sim_generate(const struct sim_header *header, struct sim_notation notation, size_t size, char *data);
