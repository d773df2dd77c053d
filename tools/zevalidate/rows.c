#include "rows.h"

#include "cli/tool.h"
#include "number.h"

#include <csv.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FIELDS = 64, MAX_FIELD_LENGTH = 255, CHUNK = 1 << 16 };

struct reader {
    const char *path;
    void (*visit)(const struct zev_row *row, void *context);
    void *context;
    char fields[MAX_FIELDS][MAX_FIELD_LENGTH + 1];
    int field_count;
    int field_of[ZEV_COLUMN_COUNT];
    size_t line;
    int last_ending;
    bool has_header;
    bool comma_is_decimal;
    bool is_signed;    /* Known to have signed deltas. */
    size_t short_line; /* A row that lacks fields, which only the last may. */
    int missing_column;
    size_t row_count;
    struct zev_row previous;
    bool failed;
};

static void add_field(void *text, size_t length, void *context) {
    struct reader *reader = context;
    if (reader->field_count < MAX_FIELDS)
        snprintf(reader->fields[reader->field_count++], MAX_FIELD_LENGTH + 1, "%.*s",
                 (int)HK_MIN(length, MAX_FIELD_LENGTH), length ? (const char *)text : "");
}

static int find_field(const struct reader *reader, const char *text) {
    for (int i = 0; i < reader->field_count; i++)
        if (strcasecmp(reader->fields[i], text) == 0)
            return i;
    return -1;
}

static bool read_header(struct reader *reader) {
    reader->has_header = true;
    for (int column = ZEV_COLUMN_TIME; column < ZEV_COLUMN_COUNT; column++)
        if ((reader->field_of[column] = find_field(reader, zev_column_name(column))) < 0)
            return hk_tool_say("%s:%zu: there is no column %s", reader->path, reader->line, zev_column_name(column));
    return true;
}

static const char *field(const struct reader *reader, int column) {
    return reader->field_of[column] < reader->field_count ? reader->fields[reader->field_of[column]] : "";
}

static bool is_blank(const struct reader *reader) {
    for (int i = 0; i < reader->field_count; i++)
        if (*reader->fields[i])
            return false;
    return true;
}

/* Intel's layer writes the size of each delta without its sign. Its times are whole, and ours have fractions. */
static void restore_signs(struct reader *reader, struct zev_row *row) {
    double *values = row->values;
    const double *before = reader->previous.values;
    reader->is_signed |= values[ZEV_COLUMN_TIME] != floor(values[ZEV_COLUMN_TIME]);
    for (int delta = ZEV_COLUMN_DELTA_SIZE; delta <= ZEV_COLUMN_DELTA_DATA; delta++)
        reader->is_signed |= values[delta] < 0;
    if (reader->is_signed || !reader->row_count)
        return;
    /* Pages that were touched since the last row and unmapped by this call leave no trace in VmRSS. */
    const bool unmapped = values[ZEV_COLUMN_DELTA_SIZE] > 0 && values[ZEV_COLUMN_SIZE] < before[ZEV_COLUMN_SIZE];
    for (int delta = ZEV_COLUMN_DELTA_SIZE, level = ZEV_COLUMN_SIZE; delta <= ZEV_COLUMN_DELTA_DATA; delta++, level++)
        if (values[delta] > 0 && (unmapped || values[level] < before[level] || values[delta] > values[level]))
            values[delta] = -values[delta];
}

/* The file may end in the middle of the last number, which only a call about memory changes. */
static void mend_last_field(const struct reader *reader, struct zev_row *row) {
    if (reader->row_count && !strstr(row->call, "Mem") &&
        row->values[ZEV_COLUMN_BYTES] < reader->previous.values[ZEV_COLUMN_BYTES])
        row->values[ZEV_COLUMN_BYTES] = reader->previous.values[ZEV_COLUMN_BYTES];
}

static bool read_row(struct reader *reader, bool has_ending) {
    if (reader->short_line)
        return hk_tool_say("%s:%zu: the row lacks a value for %s", reader->path, reader->short_line,
                           zev_column_name(reader->missing_column));
    for (int column = ZEV_COLUMN_TIME; column < ZEV_COLUMN_COUNT; column++) {
        if (!*field(reader, column)) {
            reader->short_line = reader->line;
            reader->missing_column = column;
            return true;
        }
    }
    struct zev_row row = {.call = field(reader, ZEV_COLUMN_CALL)};
    for (int column = ZEV_COLUMN_TIME; column < ZEV_COLUMN_COUNT; column++) {
        const char *text = field(reader, column);
        if (column != ZEV_COLUMN_CALL &&
            !zev_parse_number(text, column == ZEV_COLUMN_TIME, &reader->comma_is_decimal, &row.values[column]))
            return hk_tool_say("%s:%zu: %s is '%s', which is no number", reader->path, reader->line,
                               zev_column_name(column), text);
    }
    if (!has_ending)
        mend_last_field(reader, &row);
    restore_signs(reader, &row);
    reader->visit(&row, reader->context);
    reader->previous = row;
    reader->row_count++;
    return true;
}

/* A title above the header, blank rows and a repeated header are passed over. */
static void end_row(int ending, void *context) {
    struct reader *reader = context;
    reader->line += !(ending == '\n' && reader->last_ending == '\r' && !reader->field_count);
    reader->last_ending = ending;
    if (!reader->failed && !is_blank(reader)) {
        if (find_field(reader, zev_column_name(ZEV_COLUMN_CALL)) >= 0)
            reader->failed = !read_header(reader);
        else if (reader->has_header)
            reader->failed = !read_row(reader, ending != -1);
    }
    reader->field_count = 0;
}

/* The one nearest to the name of a column, or 0 if the text has no header. */
static char separator_in(const char *text) {
    static const char separators[] = ",;\t|";
    const char *name = strcasestr(text, zev_column_name(ZEV_COLUMN_CALL));
    if (!name)
        return 0;
    const char *after = name + strcspn(name, ",;\t|\r\n");
    while (name > text && !strchr(separators, *name))
        name--;
    return *after && strchr(separators, *after) ? *after : *name;
}

static int is_space(unsigned char c) {
    return c == ' ';
}

static size_t read_chunk(FILE *file, char *chunk) {
    return feof(file) || ferror(file) ? 0 : fread(chunk, 1, CHUNK, file);
}

static bool parse(struct reader *reader, FILE *file) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    static char chunk[CHUNK + 1];
    size_t length = read_chunk(file, chunk);
    chunk[length] = '\0';
    const char separator = separator_in(chunk);
    reader->comma_is_decimal = separator != ',';
    size_t start = strncmp(chunk, byte_order_mark, strlen(byte_order_mark)) ? 0 : strlen(byte_order_mark);

    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, separator);
    csv_set_space_func(&parser, is_space);
    for (; separator && length && !reader->failed; length = read_chunk(file, chunk), start = 0)
        if (csv_parse(&parser, chunk + start, length - start, add_field, end_row, reader) != length - start)
            reader->failed = !hk_tool_say("%s: %s", reader->path, csv_strerror(csv_error(&parser)));
    csv_fini(&parser, add_field, end_row, reader);
    csv_free(&parser);

    if (ferror(file))
        return hk_tool_say("cannot read %s: %s", reader->path, strerror(errno));
    if (!reader->has_header && !reader->failed)
        return hk_tool_say("%s is not a resource tracker's CSV file in UTF-8: no header names the column %s",
                           reader->path, zev_column_name(ZEV_COLUMN_CALL));
    return !reader->failed;
}

bool zev_rows_read(const char *path, void (*visit)(const struct zev_row *row, void *context), void *context) {
    FILE *file = fopen(path, "r");
    if (!file)
        return hk_tool_say("cannot read %s: %s", path, strerror(errno));
    struct reader reader = {.path = path, .visit = visit, .context = context};
    const bool read = parse(&reader, file);
    fclose(file);
    if (read && reader.short_line)
        hk_tool_say("note: %s:%zu: the last row is cut short, and is left out", path, reader.short_line);
    return read;
}
