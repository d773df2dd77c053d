/* Runs one row on every contender, taking turns. */
#pragma once

#include "contender.h"

struct race {
    struct runtime runtimes[MAX_RUNTIMES]; /* The subject, then its peers. */
    int runtime_count;
    int data_file;
    int rounds; /* 0 only verifies. */
};

/* A runtime at its best setting that gave the right result. */
struct result {
    enum outcome outcome;
    double figure; /* Seconds or bytes. */
    const char *setting;
    /* For the subject, in a row with traffic: its share of the machine's bandwidth, and that in bytes a second. */
    double share, bandwidth;
};

void race_row(struct race *race, int class_number, int row_number, struct result results[MAX_RUNTIMES]);
