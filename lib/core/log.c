#include "core/log.h"

#include <stdarg.h>
#include <stdio.h>

static HK_PRINTF(2, 0) void write_message(const char *topic, const char *format, va_list arguments) {
    flockfile(stderr);
    fputs("hetkit: ", stderr);
    if (topic) {
        fputs(topic, stderr);
        fputs(": ", stderr);
    }
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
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
