#include "cli/tool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *hk_format_list(const char *format, va_list arguments) {
    char *text;
    return hk_allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *hk_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = hk_format_list(format, arguments);
    va_end(arguments);
    return text;
}

bool hk_tool_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = hk_format_list(format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "%s: %s\n", hk_tool.name, text);
    free(text);
    return false;
}

static const char *log_path; /* Opened for each entry, since an application may close descriptors that are not its. */

void hk_tool_log_to(const char *path) {
    log_path = path;
}

static bool append_to_log(const char *label, const char *text) {
    FILE *log = hk_output_open(log_path, "ae");
    if (!log)
        return false;
    fprintf(log, "%s: %s: %s\n", hk_tool.name, label, text);
    return hk_output_close(log, log_path);
}

void hk_tool_print(const char *label, bool is_fault, const char *text) {
    if (log_path && append_to_log(label, text))
        return;
    const char *no_color = getenv("NO_COLOR");
    if (isatty(STDERR_FILENO) && !(no_color && *no_color))
        hk_tool_say("\033[1;%dm%s\033[0m: %s", is_fault ? 31 : 36, label, text);
    else
        hk_tool_say("%s: %s", label, text);
}

void *hk_allocated(void *memory) {
    if (!memory) {
        fprintf(stderr, "%s: out of memory\n", hk_tool.name);
        _exit(HK_EXIT_ERROR);
    }
    return memory;
}

FILE *hk_output_open(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file)
        hk_tool_say("cannot write %s: %s", path, strerror(errno));
    return file;
}

bool hk_output_close(FILE *file, const char *path) {
    const bool failed_earlier = ferror(file);
    return (fclose(file) == 0 && !failed_earlier) || hk_tool_say("cannot write %s: %s", path, strerror(errno));
}

bool hk_output_empty(const char *path) {
    FILE *file = hk_output_open(path, "we");
    return file && hk_output_close(file, path);
}
