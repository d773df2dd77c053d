/* A row's program in an intermediate language, made by the user's command. Knows no API. */
#pragma once

#include "row.h"

/* How a worker learns the command. */
#define IL_COMMAND_VARIABLE "RUNTIME_BENCH_IL"

/* Runs a shell command with the source as its input, CLASS/NAME as $1 and the row's build options as $2. Returns what
 * it prints, which the caller frees, or NULL if it fails. */
void *il_compile(const char *command, const struct row_class *class, const struct row *row, const char *source,
                 size_t *size);
