#include "cli/table.h"

#include "cli/tool.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TITLE_LINES = 1000 };

static int is_space(unsigned char letter) {
    return letter == ' ';
}

bool hk_table_open(struct hk_table *table, const char *path, const char *key) {
    *table = (struct hk_table){.key = key};
    csv_init(&table->parser, CSV_REPALL_NL);
    csv_set_space_func(&table->parser, is_space);
    return hk_lines_open(&table->lines, path);
}

bool hk_table_refuse(struct hk_table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = hk_format_list(format, arguments);
    va_end(arguments);
    hk_tool_say("%s:%zu: %s", table->lines.path, table->first_line, text);
    free(text);
    table->lines.has_failed = true;
    return false;
}

/* What sets the key apart as a field, or 0 if the line is no header. Our rows start with a number, so no text in them
 * can pass for one. */
static char separator_in(const char *line, const char *key) {
    static const char padding[] = "\" ";
    if (isdigit((unsigned char)*line))
        return 0;
    for (const char *found = line; (found = strcasestr(found, key)); found++) {
        const char *before = found;
        while (before > line && strchr(padding, before[-1]))
            before--;
        const char *after = found + strlen(key);
        after += strspn(after, padding);
        const char left = before > line ? before[-1] : *after;
        if (left && strchr(",;\t|", left) && (!*after || *after == left))
            return left;
    }
    return 0;
}

static void add_field(void *text, size_t length, void *context) {
    struct hk_table *table = context;
    if (table->field_count < HK_MAX_FIELDS)
        table->fields[table->field_count++] = hk_allocated(strndup(length ? text : "", length));
}

static void end_row([[maybe_unused]] int ending, void *context) {
    struct hk_table *table = context;
    table->is_complete = true;
}

static void forget_row(struct hk_table *table) {
    while (table->field_count)
        free(table->fields[--table->field_count]);
    table->is_complete = false;
}

static void parse_line(struct hk_table *table) {
    const struct hk_lines *lines = &table->lines;
    if (csv_parse(&table->parser, lines->text, lines->length, add_field, end_row, table) != lines->length ||
        csv_parse(&table->parser, "\n", 1, add_field, end_row, table) != 1)
        hk_table_refuse(table, "%s", csv_strerror(csv_error(&table->parser)));
}

/* Quotes may carry the row over further lines. Only a writer that was cut short leaves one open. */
static void parse_row(struct hk_table *table) {
    csv_set_delim(&table->parser, table->separator);
    parse_line(table);
    table->is_cut = !table->is_complete && !table->lines.is_ended;
    if (table->is_cut)
        csv_fini(&table->parser, add_field, end_row, table);
    while (!table->is_complete && hk_lines_next(&table->lines))
        parse_line(table);
    if (!table->is_complete && !table->lines.has_failed)
        hk_table_refuse(table, "a quote is never closed");
}

static bool is_blank(const struct hk_table *table) {
    for (int i = 0; i < table->field_count; i++)
        if (*table->fields[i])
            return false;
    return true;
}

bool hk_table_next(struct hk_table *table) {
    do {
        forget_row(table);
        if ((!table->separator && table->lines.number == MAX_TITLE_LINES) || !hk_lines_next(&table->lines))
            return false;
        table->first_line = table->lines.number;
        const char separator = separator_in(table->lines.text, table->key);
        table->is_header = separator;
        if (separator)
            table->separator = separator;
        if (table->separator)
            parse_row(table);
    } while (is_blank(table));
    return !table->lines.has_failed;
}

int hk_table_find(const struct hk_table *table, const char *text) {
    for (int i = 0; i < table->field_count; i++)
        if (strcasecmp(table->fields[i], text) == 0)
            return i;
    return -1;
}

const char *hk_table_field(const struct hk_table *table, int index) {
    return index < table->field_count ? table->fields[index] : "";
}

bool hk_table_close(struct hk_table *table) {
    forget_row(table);
    csv_free(&table->parser);
    return hk_lines_close(&table->lines);
}
