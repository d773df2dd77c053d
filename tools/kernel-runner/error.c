#include "error.h"

#include "findings/journal.h"
#include "findings/source.h"

#include <stdlib.h>

static char *text_of(struct sim_place place) {
    return place.line ? hk_format("%s:%zu", place.path, place.line) : hk_format("%s", place.path ? place.path : "");
}

void sim_print_error(struct sim_place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *cause = hk_format_list(format, arguments);
    va_end(arguments);
    char *where = text_of(place);
    char *text = hk_format("%s%s%s", where, *where ? ": " : "", cause);
    hk_tool_say("%s", text);
    hk_journal_append(json_pack("{so}", "error", hk_json_text(text)));
    free(text);
    free(where);
    free(cause);
}

struct hk_finding *sim_begin_finding(const char *kind, struct sim_place place, const char *format, ...) {
    static uintptr_t serial; /* None is a repeat of another. */
    struct hk_finding *finding;
    hk_finding_begin(&finding, HK_FAULT, kind, (struct hk_finding_key){{(const void *)++serial}});
    va_list arguments;
    va_start(arguments, format);
    char *summary = hk_format_list(format, arguments);
    va_end(arguments);
    char *where = text_of(place);
    hk_finding_line_at(finding, &(struct hk_source){.file = place.path, .line = (int)place.line, .text = where}, "%s",
                       summary);
    free(where);
    free(summary);
    return finding;
}
