/* A row's inputs and expected outputs. The parent computes them once, in a file that every contender maps. */
#pragma once

#include "row.h"

struct data {
    const struct row *row;
    void *mapping;
    size_t mapped_bytes;
    union value initial[MAX_ARGS];
    union value expected[MAX_ARGS];
};

size_t arg_bytes(const struct arg *arg);
void data_compute(const struct row *row, int file);
void data_map(struct data *data, const struct row *row, int file);
void data_unmap(struct data *data);
/* Prints the first difference if there are too many. */
bool data_matches(const struct data *data, int arg_number, union value actual);
