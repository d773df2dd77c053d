#include "core/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static HK_PRINTF(2, 0) void write_message(const char *topic, const char *format, va_list arguments) {
    /* In one write, or the lines of an MPI job's ranks would run into each other. */
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    fprintf(stderr, "hetkit: %s%s%s\n", topic ? topic : "", topic ? ": " : "", text ? text : format);
    free(text);
}

void hk_log(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_message(NULL, format, arguments);
    va_end(arguments);
}

void hk_debug(enum hk_debug_flag flag, const char *format, ...) {
    if (!hk_debug_enabled(flag))
        return;
    va_list arguments;
    va_start(arguments, format);
    write_message(hk_debug_name(flag), format, arguments);
    va_end(arguments);
}
