#include "text.h"

#include "cli/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_MIB = 1024, FIRST_READ_BYTES = 1 << 16 };

/* Returns 0 or an errno. */
static int read_stream(FILE *file, struct sim_contents *out) {
    const size_t limit = (size_t)MAX_FILE_MIB << 20;
    struct stat status;
    if (fstat(fileno(file), &status) != 0)
        return errno;
    if ((size_t)status.st_size > limit)
        return EFBIG;
    for (size_t capacity = status.st_size + FIRST_READ_BYTES;; capacity = HK_MIN(2 * capacity, limit + 1)) {
        out->bytes = hk_allocated(realloc(out->bytes, capacity + 1));
        out->size += fread(out->bytes + out->size, 1, capacity - out->size, file);
        out->bytes[out->size] = '\0';
        if (ferror(file))
            return errno; // NOLINT(clang-analyzer-unix.Errno): fread sets it along with the error flag.
        if (out->size > limit)
            return EFBIG;
        if (feof(file))
            return 0;
    }
}

bool sim_read_file(const char *path, struct sim_place place, struct sim_contents *out) {
    *out = (struct sim_contents){0};
    FILE *file = fopen(path, "rb");
    if (!file)
        return SIM_FAIL(place, "cannot open '%s': %s", path, strerror(errno));
    const int error = read_stream(file, out);
    fclose(file);
    if (error) {
        free(out->bytes);
        *out = (struct sim_contents){0};
        return error == EFBIG ? SIM_FAIL(place, "'%s' is larger than the limit of %d MiB", path, MAX_FILE_MIB)
                              : SIM_FAIL(place, "cannot read '%s': %s", path, strerror(error));
    }
    const size_t mark = hk_mark_length(out->bytes);
    out->size -= mark;
    if (mark)
        memmove(out->bytes, out->bytes + mark, out->size + 1);
    return true;
}

char *sim_find_file(const char *name, struct sim_place place) {
    const char *slash = strrchr(place.path, '/');
    if (slash && name[0] != '/') {
        char *beside = hk_format("%.*s/%s", (int)(slash - place.path), place.path, name);
        if (access(beside, F_OK) == 0)
            return beside;
        free(beside);
    }
    if (name[0] == '/' || access(name, F_OK) == 0)
        return hk_format("%s", name);
    sim_print_error(place, "cannot find '%s' beside this file or in the current directory", name);
    return NULL;
}

bool sim_check_text(const char *path, struct sim_contents contents) {
    return !memchr(contents.bytes, '\0', contents.size) ||
           SIM_FAIL((struct sim_place){.path = path}, "holds NUL bytes; if it is UTF-16 text, save it as UTF-8");
}

enum character_kind { WORD, BLANK, NEWLINE, COMMENT, BRACKET, END };

static enum character_kind kind_of(char character) {
    static const unsigned char kinds[256] = {
        [' '] = BLANK,    ['\t'] = BLANK,  ['\f'] = BLANK,  ['\v'] = BLANK,  ['\n'] = NEWLINE,
        ['\r'] = NEWLINE, ['#'] = COMMENT, ['<'] = BRACKET, ['>'] = BRACKET, ['\0'] = END,
    };
    return kinds[(unsigned char)character];
}

/* Works on copies of the cursor's members, which would otherwise be stored before each character is read. */
struct sim_token sim_next_word(struct sim_cursor *cursor) {
    const char *start = cursor->next;
    size_t line = cursor->place.line;
    for (enum character_kind kind; (kind = kind_of(*start)) == BLANK || kind == NEWLINE || kind == COMMENT;) {
        line += kind == NEWLINE && (start[0] != '\r' || start[1] != '\n');
        start += kind == COMMENT ? strcspn(start, "\r\n") : 1;
    }
    const char *end = start;
    while (kind_of(*end) == WORD)
        end++;
    cursor->next = end;
    cursor->place.line = line;
    return (struct sim_token){start, end - start, {cursor->place.path, line}};
}

struct sim_token sim_next_token(struct sim_cursor *cursor) {
    struct sim_token token = sim_next_word(cursor);
    if (kind_of(*token.text) == BRACKET) {
        token.length = 1;
        cursor->next++;
    }
    return token;
}

struct sim_token sim_rest_of_line(struct sim_cursor *cursor) {
    const char *start = cursor->next;
    const char *end = start + strcspn(start, "\r\n");
    for (bool quoted = false; cursor->next < end; cursor->next++) {
        if (*cursor->next == '#' && !quoted && (cursor->next == start || kind_of(cursor->next[-1]) == BLANK))
            break;
        quoted ^= *cursor->next == '"';
    }
    return (struct sim_token){start, cursor->next - start, cursor->place};
}

bool sim_unquote(struct sim_cursor *cursor, struct sim_token *token) {
    if (!token->length || *token->text != '"')
        return true;
    token->text++;
    token->length = strcspn(token->text, "\"\r\n");
    if (token->text[token->length] != '"')
        return SIM_FAIL(token->place, "a quote is not closed on its line");
    cursor->next = token->text + token->length + 1;
    return true;
}

char *sim_token_text(struct sim_token token) {
    return hk_allocated(strndup(token.text, token.length));
}

bool sim_token_is(struct sim_token token, const char *text) {
    return token.length == strlen(text) && memcmp(token.text, text, token.length) == 0;
}

struct sim_token sim_token_split(struct sim_token *rest, char separator) {
    struct sim_token first = *rest;
    const char *found = memchr(rest->text, separator, rest->length);
    if (found)
        first.length = found - first.text;
    rest->text = found ? found + 1 : NULL;
    rest->length = found ? rest->length - first.length - 1 : 0;
    return first;
}
