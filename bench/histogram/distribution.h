/* Seeded random bytes. */
#pragma once

#include <stdint.h>

/* Fills the words, on the pool. Ends the process if there is no distribution of that name. */
void hist_distribution_draw(const char *name, uint64_t seed, uint64_t *words, uint64_t count);
