/* Reads a tracker's CSV file: ours or that of Intel's layer, whole or cut short, as written or saved again. */
#pragma once

#include "zevalidate/columns.h"

struct zev_row {
    const char *call;
    double values[ZEV_COLUMN_COUNT]; /* The deltas are signed. */
};

/* Calls `visit` for each row, in constant memory. Says what is wrong if it fails. */
bool zev_rows_read(const char *path, void (*visit)(const struct zev_row *row, void *context), void *context);
