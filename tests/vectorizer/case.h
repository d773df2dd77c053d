/* A kernel with all that one launch of it needs. */
#pragma once

#include "core/util.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT(array) ((int)HK_COUNT(array))

enum { MAX_ARGUMENTS = 32, SUB_BUFFER_ALIGNMENT = 128 };

struct type {
    const char *name;
    const char *element; /* The name of one component's type. */
    int element_bytes;
    int width;
    enum { UNSIGNED, SIGNED, FLOATING } kind;
};

struct argument {
    enum {
        ARGUMENT_BUFFER,
        ARGUMENT_ALIAS,
        ARGUMENT_LOCAL,
        ARGUMENT_WORD,
        ARGUMENT_VALUE,   /* One element, filled as a buffer is, and passed by value. */
        ARGUMENT_BALLAST, /* A buffer that exceeds the device's caches, and that the kernel never touches. */
    } kind;
    const char *name;
    const struct type *type;
    /* Elements of a buffer or of local memory, or the word itself. An alias is the argument before it, less this many
     * elements at its start. */
    uint32_t value;
};

struct launch {
    unsigned dimensions;
    size_t global[3];
    size_t offset[3];
    size_t local[3]; /* All 0: the runtime chooses. */
    /* The device repeats it along dimension 2 until it has a work-item for each line of the cache. The kernel ends
     * those further ones at once. */
    bool is_padded;
};

struct kernel_case {
    uint64_t seed; /* Of the buffers' contents. */
    const char *name;
    const char *source;
    const char *options;
    bool has_barriers;
    struct launch launch;
    struct argument arguments[MAX_ARGUMENTS];
    int argument_count;
    struct string *strings;
};

extern const struct type types[];
extern const int type_count;

static inline size_t volume(const size_t sizes[3]) {
    return sizes[0] * sizes[1] * sizes[2];
}

static inline int type_bytes(const struct type *type) {
    return type->element_bytes * type->width;
}

static inline bool is_passed_by_value(const struct argument *argument) {
    return argument->kind == ARGUMENT_WORD || argument->kind == ARGUMENT_VALUE;
}

/* The argument whose memory this one uses. */
static inline int owner_of(const struct kernel_case *test, int number) {
    return number > 0 && test->arguments[number].kind == ARGUMENT_ALIAS ? number - 1 : number;
}

const struct type *type_named(const char *name);
size_t argument_bytes(const struct argument *argument);
uint64_t random_next(uint64_t *state);

/* The string lives until case_free(). */
HK_PRINTF(2, 3) const char *case_format(struct kernel_case *test, const char *format, ...);
void case_print(const struct kernel_case *test, FILE *out);
void case_free(struct kernel_case *test);
