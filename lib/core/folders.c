#include "core/folders.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool hk_cache_path(char path[static PATH_MAX], const char *name_format, ...) {
    const char *base = secure_getenv("XDG_CACHE_HOME");
    const char *suffix = "";
    if (!base || !*base) {
        base = secure_getenv("HOME");
        suffix = "/.cache";
    }
    if (!base || !*base)
        return false;
    int length = snprintf(path, PATH_MAX, "%s%s/hetkit/", base, suffix);
    va_list arguments;
    va_start(arguments, name_format);
    if (length < PATH_MAX)
        length += vsnprintf(path + length, PATH_MAX - length, name_format, arguments);
    va_end(arguments);
    return length < PATH_MAX;
}

bool hk_make_parents(char *path, mode_t mode) {
    bool is_made = true;
    for (char *slash = path; is_made && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        is_made = mkdir(path, mode) == 0 || errno == EEXIST;
        *slash = '/';
    }
    return is_made;
}
