#include "cli/lines.h"

#include "cli/text.h"
#include "cli/tool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 256, MAX_LINE_MIB = 1 };

bool hk_lines_open(struct hk_lines *lines, const char *path) {
    *lines = (struct hk_lines){.path = path, .file = fopen(path, "re"), .capacity = FIRST_CAPACITY};
    if (!lines->file)
        return hk_tool_say("cannot read %s: %s", path, strerror(errno));
    lines->text = hk_allocated(calloc(lines->capacity, 1));
    return true;
}

static bool append(struct hk_lines *lines, char letter) {
    if (lines->length == MAX_LINE_MIB << 20)
        return hk_tool_say("%s:%zu: the line is longer than %d MiB", lines->path, lines->number, MAX_LINE_MIB);
    if (lines->length + 1 == lines->capacity) {
        lines->capacity *= 2;
        lines->text = hk_allocated(realloc(lines->text, lines->capacity));
    }
    lines->text[lines->length++] = letter;
    return true;
}

/* Returns the length of the ending that starts with this letter. */
static int take_ending(FILE *file, int letter) {
    if (letter != '\r')
        return letter == '\n';
    const int next = getc_unlocked(file);
    if (next == '\n')
        return 2;
    ungetc(next, file);
    return 1;
}

static bool take_line(struct hk_lines *lines, int letter) {
    lines->number++;
    lines->length = 0;
    while (letter != EOF && letter != '\n' && letter != '\r') {
        if (!append(lines, (char)letter))
            return false;
        letter = getc_unlocked(lines->file);
    }
    lines->text[lines->length] = '\0';
    lines->is_ended = letter != EOF;
    lines->start = lines->end;
    lines->end += (off_t)lines->length + take_ending(lines->file, letter);

    const size_t mark = hk_mark_length(lines->text);
    lines->length -= mark;
    memmove(lines->text, lines->text + mark, lines->length + 1);
    return true;
}

bool hk_lines_next(struct hk_lines *lines) {
    if (lines->has_failed)
        return false;
    const int first = getc_unlocked(lines->file);
    lines->has_failed = first != EOF && !take_line(lines, first);
    if (ferror(lines->file))
        lines->has_failed = !hk_tool_say("cannot read %s: %s", lines->path, strerror(errno));
    return first != EOF && !lines->has_failed;
}

bool hk_lines_close(struct hk_lines *lines) {
    free(lines->text);
    fclose(lines->file);
    return !lines->has_failed;
}
