/* A case's buffers, each flush against a page that faults on any access. */
#pragma once

#include "case.h"

enum guarded_end { GUARD_AFTER, GUARD_BEFORE, GUARDED_ENDS };

struct guarded_buffer {
    unsigned char *pages; /* All that is accessible. */
    size_t page_bytes;
    unsigned char *data;
};

struct memory {
    const struct kernel_case *test;
    struct guarded_buffer buffers[MAX_ARGUMENTS]; /* By argument; empty for aliases, words and ballast. */
};

/* Fills the buffers from the case's seed. */
void memory_create(struct memory *memory, const struct kernel_case *test, enum guarded_end end);
/* Where a buffer, an alias, a value or local memory begins. */
unsigned char *memory_of(const struct memory *memory, int number);
void memory_destroy(struct memory *memory);
/* Prints the first difference, or write outside a buffer, if there is one. All NaNs count as equal. */
bool memory_matches(const struct memory *actual, const struct memory *expected);
