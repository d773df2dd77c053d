/* Random test data, the same in every run. */
#pragma once

#include <stddef.h>

size_t random_below(size_t limit);

/* The caller frees them. */
unsigned char *random_bytes(size_t size);
