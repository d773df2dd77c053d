#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void sim_print_error(struct sim_place place, const char *format, ...) {
    fputs("kernel-runner: ", stderr);
    if (place.path && place.line)
        fprintf(stderr, "%s:%zu: ", place.path, place.line);
    else if (place.path)
        fprintf(stderr, "%s: ", place.path);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

void *sim_allocated(void *memory) {
    if (!memory) {
        sim_print_error(SIM_NOWHERE, "out of memory");
        exit(EXIT_FAILURE);
    }
    return memory;
}

char *sim_format(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return sim_allocated(length < 0 ? NULL : text);
}
