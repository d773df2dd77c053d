/* The bytes to count, and what the count must be. Every failure here ends the process. */
#pragma once

#include "space.h"

enum { HIST_MAX_PREFIXES = 16 };

struct hist_input_request {
    const char *path; /* "-" is stdin. NULL: draw from the distribution. */
    const char *distribution;
    uint64_t size;
    uint64_t seed;
};

/* The start of the input, counted on the host. */
struct hist_prefix {
    uint64_t length;
    uint64_t bins[HIST_BINS];
};

struct hist_input {
    const uint8_t *bytes; /* On a page boundary. */
    uint64_t size;
    char description[256];
    struct hist_prefix prefixes[HIST_MAX_PREFIXES]; /* Each eight times as long as the one before; the last is all. */
    unsigned prefix_count;
};

void hist_input_open(struct hist_input *input, const struct hist_input_request *request);

/* Fills in the prefixes, on the pool. */
void hist_input_count(struct hist_input *input);
