#include "cli/text.h"

#include <string.h>

size_t hk_mark_length(const char *text) {
    static const char mark[] = "\xef\xbb\xbf";
    return strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

/* XML has no way to write most control characters. */
void hk_write_markup(FILE *file, const char *text, size_t length) {
    for (const char *at = text; at < text + length; at++) {
        if ((unsigned char)*at < ' ' && *at != '\t' && *at != '\n' && *at != '\r')
            fputc('?', file);
        else
            fprintf(file, strchr("<>&\"'\r", *at) ? "&#%d;" : "%c", *at);
    }
}
