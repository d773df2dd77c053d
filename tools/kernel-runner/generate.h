/* An argument's first contents. */
#pragma once

#include "header.h"

/* Writes header->size bytes, from the header's fill, range or values; zeros for noinit.
 * The size is a multiple of the type's. */
bool sim_generate(const struct sim_header *header, struct sim_notation notation, char *data);
