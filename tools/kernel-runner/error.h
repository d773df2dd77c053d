/* Error messages. A function that fails has said why, and returns false or NULL. */
#pragma once

#include "core/util.h"

struct sim_place {
    const char *path; /* NULL: no file is at fault. */
    size_t line;      /* 0: the file as a whole. */
};

#define SIM_NOWHERE ((struct sim_place){0})

/* Prints "kernel-runner: PATH:LINE: TEXT". */
void sim_print_error(struct sim_place place, const char *format, ...) HK_PRINTF(2, 3);

#define SIM_FAIL(...) (sim_print_error(__VA_ARGS__), false)

/* Returns the result of an allocation, or ends the process if it is NULL. */
void *sim_allocated(void *memory) __attribute__((returns_nonnull));

/* A string from malloc. */
char *sim_format(const char *format, ...) HK_PRINTF(1, 2);
