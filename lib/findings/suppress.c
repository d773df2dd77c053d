#include "findings/suppress.h"

#include "cli/json.h"
#include "cli/lines.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static char *trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static bool is_kind(const char *name) {
    for (size_t i = 0; i < hk_tool.kind_count; i++)
        if (strcmp(name, hk_tool.kinds[i].name) == 0)
            return true;
    return strcmp(name, "*") == 0;
}

static bool add_rule(json_t *rules, char *line, const char *path, size_t number) {
    line[strcspn(line, "#")] = '\0';
    char *rest = trim(line);
    if (!*rest)
        return true;
    const char *kind = trim(strsep(&rest, ":"));
    if (!rest || !*trim(rest))
        return hk_tool_say("%s:%zu: expected KIND:PATTERN, such as leak:create_*", path, number);
    if (!is_kind(kind))
        return hk_tool_say("%s:%zu: '%s' is no kind of finding; --help lists them", path, number, kind);
    json_array_append_new(rules, json_pack("[so]", kind, hk_json_text(trim(rest))));
    return true;
}

bool hk_suppressions_load(void *field, const char *path) {
    struct hk_lines lines;
    if (!hk_lines_open(&lines, path))
        return false;
    json_t **rules = field;
    if (!*rules)
        *rules = hk_allocated(json_array());
    bool valid = true;
    while (valid && hk_lines_next(&lines))
        valid = add_rule(*rules, lines.text, path, lines.number);
    return hk_lines_close(&lines) && valid;
}

/* The whole name, or what follows any of its slashes. */
static bool matches(const char *pattern, const char *name) {
    for (; name; name = strchr(name, '/'), name += name != NULL)
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    return false;
}

bool hk_suppressions_match(const json_t *rules, const char *kind, const struct hk_source *source) {
    char *file_and_line = source->file ? hk_format("%s:%d", source->file, source->line) : NULL;
    bool matched = false;
    for (size_t i = 0; i < json_array_size(rules) && !matched; i++) {
        const json_t *rule = json_array_get(rules, i);
        const char *pattern = json_string_value(json_array_get(rule, 1));
        matched =
            matches(json_string_value(json_array_get(rule, 0)), kind) &&
            (matches(pattern, source->function) || matches(pattern, source->signature) ||
             matches(pattern, source->file) || matches(pattern, file_and_line) || matches(pattern, source->module));
    }
    free(file_and_line);
    return matched;
}
