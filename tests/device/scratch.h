/* A temporary directory, which serves a test as its working directory and holds its kernel cache. */
#pragma once

#include "unit.h"

/* cmocka fixtures, which leave `*state` alone. */
int scratch_setup(void **state);
int scratch_teardown(void **state);

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, scratch_setup, scratch_teardown)

void scratch_write(const char *path, const void *data, size_t size);

/* Calls `visit`, unless it is NULL, on each file of the cache, and returns the total of their sizes. */
size_t scratch_visit_cache(void (*visit)(const char *path, size_t size));

void scratch_flip_last_byte(const char *path, size_t size);
