#include "rows.h"

#include "cli/number.h"
#include "cli/table.h"
#include "cli/tool.h"

#include <math.h>
#include <string.h>

struct reader {
    struct hk_table table;
    void (*visit)(const struct zev_row *row, void *context);
    void *context;
    int field_of[ZEV_COLUMN_COUNT];
    bool comma_is_decimal;
    bool is_signed;    /* Known to have signed deltas. */
    size_t short_line; /* A row that lacks fields, which only the last may. */
    int missing_column;
    size_t row_count;
    struct zev_row previous;
};

static bool read_header(struct reader *reader) {
    reader->comma_is_decimal |= reader->table.separator != ',';
    for (int column = ZEV_COLUMN_TIME; column < ZEV_COLUMN_COUNT; column++)
        if ((reader->field_of[column] = hk_table_find(&reader->table, zev_column_name(column))) < 0)
            return hk_table_refuse(&reader->table, "there is no column %s", zev_column_name(column));
    return true;
}

static const char *field(const struct reader *reader, int column) {
    return hk_table_field(&reader->table, reader->field_of[column]);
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

static bool read_row(struct reader *reader) {
    if (reader->short_line)
        return hk_tool_say("%s:%zu: the row lacks a value for %s", reader->table.lines.path, reader->short_line,
                           zev_column_name(reader->missing_column));
    for (int column = ZEV_COLUMN_TIME; column < ZEV_COLUMN_COUNT; column++) {
        if (!*field(reader, column)) {
            reader->short_line = reader->table.first_line;
            reader->missing_column = column;
            return true;
        }
    }
    struct zev_row row = {.call = field(reader, ZEV_COLUMN_CALL)};
    for (int column = ZEV_COLUMN_TIME; column < ZEV_COLUMN_COUNT; column++) {
        const char *text = field(reader, column);
        if (column != ZEV_COLUMN_CALL &&
            !hk_parse_number(text, column == ZEV_COLUMN_TIME, &reader->comma_is_decimal, &row.values[column]))
            return hk_table_refuse(&reader->table, "%s is '%.60s', which is no number", zev_column_name(column), text);
    }
    if (!reader->table.lines.is_ended)
        mend_last_field(reader, &row);
    restore_signs(reader, &row);
    reader->visit(&row, reader->context);
    reader->previous = row;
    reader->row_count++;
    return true;
}

bool zev_rows_read(const char *path, void (*visit)(const struct zev_row *row, void *context), void *context) {
    const char *key = zev_column_name(ZEV_COLUMN_CALL);
    struct reader reader = {.visit = visit, .context = context};
    if (!hk_table_open(&reader.table, path, key))
        return false;
    bool is_valid = true;
    while (is_valid && hk_table_next(&reader.table))
        is_valid = reader.table.is_header ? read_header(&reader) : read_row(&reader);
    if (!hk_table_close(&reader.table) || !is_valid)
        return false;
    if (!reader.table.separator)
        return hk_tool_say("%s is not a resource tracker's CSV file in UTF-8: no header names the column %s", path,
                           key);
    if (reader.short_line)
        hk_tool_say("note: %s:%zu: the last row is cut short, and is left out", path, reader.short_line);
    return true;
}
