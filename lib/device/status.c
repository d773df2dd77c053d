#include "device/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum dev_status dev_fail(char **reason, enum dev_status status, const char *format, ...) {
    char *text;
    va_list args;
    va_start(args, format);
    if (vasprintf(&text, format, args) < 0)
        text = NULL;
    va_end(args);
    free(*reason);
    *reason = text;
    return status;
}
