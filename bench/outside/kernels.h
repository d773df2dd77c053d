/* The figures of each kernel, which go to stderr at exit. The caller serialises these functions. */
#pragma once

#include <CL/cl.h>

struct kernel_record {
    struct kernel_record *next;
    cl_program program;
    char *name;
    unsigned ordinal; /* 2 for the same name in a later program. */
    uint64_t launches, nanoseconds;
    /* Sums of what was read back. Its type is unknown, so it is read in three ways. */
    uint64_t bytes, integers;
    double floats, doubles;
};

/* Makes the record if there is none. Null for an invalid kernel. */
struct kernel_record *kernel_record_of(cl_kernel kernel);

void kernel_record_add_data(struct kernel_record *record, const void *data, size_t size);
