/* Results as CSV. docs/formats.md gives the columns. */
#pragma once

#include "result.h"

#include <sys/types.h>

/* Each writes one line. */
void hist_csv_write_header(const struct hist_space *space, FILE *file);
void hist_csv_write_row(const struct hist_results *results, unsigned id, FILE *file);

/* Where a file can be continued. */
struct hist_csv_ending {
    off_t whole_bytes; /* Without a last row that was cut short. */
    bool has_newline;  /* At that point. */
    bool is_ours;      /* The header that applies there is the one that we would write. */
};

/* Adds a file's rows to the results, or says what is wrong with it. */
bool hist_csv_read(struct hist_results *results, const char *path, struct hist_csv_ending *ending);
