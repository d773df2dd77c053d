/* Collects the records that a launch's printf calls write, and formats them on the host. */
#pragma once

#include "compiler/printf.h"

#include <stdatomic.h>
#include <stdio.h>

/* How much output one launch can count on. */
enum { DEV_PRINTF_BYTES = 1 << 20 };

struct dev_printf_stream {
    unsigned char *records;
    _Atomic uint64_t used;
};

/* False if there is no memory. */
bool dev_printf_open(struct dev_printf_stream *stream);

kc_printf_reserve_fn dev_printf_reserve;

/* Writes the text of every record to `out`, whatever the locale and rounding mode, and frees the records. */
void dev_printf_close(struct dev_printf_stream *stream, FILE *out);
