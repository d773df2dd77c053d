/* What a command says to its user, from its own process or from one that it checks. */
#pragma once

#include "core/util.h"

#include <stdarg.h>
#include <stdio.h>

enum hk_exit_status { HK_EXIT_CLEAN, HK_EXIT_ERROR, HK_EXIT_FINDINGS };

struct hk_kind {
    const char *name;
    const char *meaning;
};

struct hk_tool {
    const char *name;
    const struct hk_kind *kinds; /* Of its findings. */
    size_t kind_count;
};

/* Each command defines this. */
extern const struct hk_tool hk_tool;

/* Prints "TOOL: TEXT" on stderr, and returns false for the sake of a caller that fails. */
bool hk_tool_say(const char *format, ...) HK_PRINTF(1, 2);

/* Prints "TOOL: LABEL: TEXT" on stderr or in the log. The label is coloured on a terminal, unless NO_COLOR is set. */
void hk_tool_print(const char *label, bool is_fault, const char *text);

/* Has hk_tool_print append to a file. The path must last. */
void hk_tool_log_to(const char *path);

/* Returns the result of an allocation, or ends the process if that is NULL: a checker that has lost track of
 * something could only mislead. */
[[gnu::returns_nonnull]] void *hk_allocated(void *memory);

/* A string from malloc. */
char *hk_format(const char *format, ...) HK_PRINTF(1, 2);
char *hk_format_list(const char *format, va_list arguments) HK_PRINTF(1, 0);

static inline const char *hk_plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* Opens a file that the user asked for, or says why not. */
FILE *hk_output_open(const char *path, const char *mode);

/* Closes it. Says so and returns false if anything could not be written. */
bool hk_output_close(FILE *file, const char *path);

/* Creates or empties a file that will be appended to, or says why not. */
bool hk_output_empty(const char *path);
