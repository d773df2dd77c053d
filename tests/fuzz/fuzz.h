/* A fuzz target gives one input to a parser, and aborts if a promise about the result is broken. Either libFuzzer
 * calls it (scripts/fuzz), or driver.c does (the tests). */
#pragma once

#include "core/util.h"

#include <stdio.h>
#include <stdlib.h>

/* The target. It returns 0, or -1 for an input that is not worth keeping. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A target may define this, if it knows better ways to change an input. Returns the new size. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

/* The caller's own way. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

#define FUZZ_REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

[[noreturn]] void fuzz_fail(const char *file, int line, const char *condition);

static inline uint32_t fuzz_below(uint64_t limit, unsigned *seed) {
    return (uint32_t)(rand_r(seed) % limit);
}

/* From malloc, and of just that size, so that a sanitizer sees a read past its end. */
void *fuzz_copy(const void *data, size_t size);

/* A folder that is the process's own. It goes, with its files, at exit. */
const char *fuzz_folder(void);

/* Writes a file there. The path lasts until the next call. */
const char *fuzz_file(const char *name, const void *data, size_t size);

/* A stream that discards what is written. */
FILE *fuzz_sink(void);
