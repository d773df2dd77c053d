#include "memory.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The guard is wide enough for the strided accesses of a whole vector. */
enum { GUARD_BYTES = 1 << 20, CANARY = 0xa5 };

union component {
    uint64_t bits;
    float real32;
    double real64;
};

static union component random_component(const struct type *type, uint64_t *random) {
    uint64_t bits = random_next(random);
    double quarters = ((int)(bits % 401) - 200) / 4.0;
    if (type->kind == FLOATING)
        return type->element_bytes == 4 ? (union component){.real32 = (float)quarters}
                                        : (union component){.real64 = quarters};
    /* Small values make zero divisors and equal operands common. */
    return (union component){.bits = bits >> 62 ? bits * 5 : bits % 4};
}

static void create_buffer(struct guarded_buffer *buffer, const struct argument *argument, enum guarded_end end,
                          uint64_t *random) {
    size_t bytes = argument_bytes(argument);
    buffer->page_bytes = hk_align_up(bytes, getpagesize());
    unsigned char *mapping =
        mmap(NULL, buffer->page_bytes + (2L * GUARD_BYTES), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED || mprotect(mapping + GUARD_BYTES, buffer->page_bytes, PROT_READ | PROT_WRITE) != 0)
        err(EXIT_FAILURE, "cannot map a guarded buffer");
    buffer->pages = mapping + GUARD_BYTES;
    buffer->data = buffer->pages + (end == GUARD_AFTER ? buffer->page_bytes - bytes : 0);
    memset(buffer->pages, CANARY, buffer->page_bytes);
    for (size_t at = 0; at < bytes; at += argument->type->element_bytes) {
        union component component = random_component(argument->type, random);
        memcpy(buffer->data + at, &component, argument->type->element_bytes);
    }
}

void memory_create(struct memory *memory, const struct kernel_case *test, enum guarded_end end) {
    *memory = (struct memory){.test = test};
    uint64_t random = ~test->seed;
    for (int i = 0; i < test->argument_count; i++) {
        const struct argument *argument = &test->arguments[i];
        if (argument->kind == ARGUMENT_BUFFER || argument->kind == ARGUMENT_LOCAL || argument->kind == ARGUMENT_VALUE)
            create_buffer(&memory->buffers[i], argument, end, &random);
    }
}

unsigned char *memory_of(const struct memory *memory, int number) {
    const struct argument *argument = &memory->test->arguments[number];
    size_t skipped = argument->kind == ARGUMENT_ALIAS ? argument_bytes(argument) : 0;
    unsigned char *data = memory->buffers[owner_of(memory->test, number)].data;
    return data ? data + skipped : NULL;
}

void memory_destroy(struct memory *memory) {
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        if (memory->buffers[i].pages)
            munmap(memory->buffers[i].pages - GUARD_BYTES, memory->buffers[i].page_bytes + (2L * GUARD_BYTES));
}

static bool is_nan(union component component, const struct type *type) {
    return type->kind == FLOATING && (type->element_bytes == 4 ? isnan(component.real32) : isnan(component.real64));
}

static bool contents_match(const struct argument *argument, const unsigned char *actual,
                           const unsigned char *expected) {
    const struct type *type = argument->type;
    size_t bytes = argument_bytes(argument);
    if (memcmp(actual, expected, bytes) == 0)
        return true;
    for (size_t i = 0; i < bytes / type->element_bytes; i++) {
        union component got = {0};
        union component want = {0};
        memcpy(&got, actual + (i * type->element_bytes), type->element_bytes);
        memcpy(&want, expected + (i * type->element_bytes), type->element_bytes);
        if (got.bits != want.bits && !(is_nan(got, type) && is_nan(want, type))) {
            fprintf(stderr, "%s[%zu].s%zu has the bits %#" PRIx64 ", not %#" PRIx64 "\n", argument->name,
                    i / type->width, i % type->width, got.bits, want.bits);
            return false;
        }
    }
    return true;
}

static bool canary_is_whole(const struct argument *argument, const struct guarded_buffer *buffer) {
    size_t bytes = argument_bytes(argument);
    const unsigned char *canary = buffer->data == buffer->pages ? buffer->pages + bytes : buffer->pages;
    for (size_t i = 0; i < buffer->page_bytes - bytes; i++) {
        if (canary[i] != CANARY) {
            fprintf(stderr, "byte %td was written, outside %s\n", canary + i - buffer->data, argument->name);
            return false;
        }
    }
    return true;
}

bool memory_matches(const struct memory *actual, const struct memory *expected) {
    for (int i = 0; i < actual->test->argument_count; i++) {
        const struct argument *argument = &actual->test->arguments[i];
        const struct guarded_buffer *buffer = &actual->buffers[i];
        if (argument->kind == ARGUMENT_BUFFER &&
            !(contents_match(argument, buffer->data, expected->buffers[i].data) && canary_is_whole(argument, buffer)))
            return false;
    }
    return true;
}
