/* The files of file= and save=. One whose name ends in .npy is NumPy's; any other holds the bare bytes. */
#pragma once

#include "npy.h"
#include "text.h"

/* Tells what a file holds, without reading that. A raw file has only a size. */
bool sim_data_describe(struct sim_token name, struct sim_array *array);

/* Refuses a file of another size or type. */
bool sim_data_read(struct sim_token name, const struct sim_type *type, size_t size, char *data);

bool sim_data_save(struct sim_token name, const struct sim_array *array, const void *data);
