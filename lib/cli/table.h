/* Reads a CSV file, as it was written or as a spreadsheet saved it again. A header is a line that names a certain
 * column. It sets the separator, and may come again. What precedes the first is passed over, as are blank rows. */
#pragma once

#include "cli/lines.h"
#include "core/util.h"

#include <csv.h>

enum { HK_MAX_FIELDS = 256 };

struct hk_table {
    struct hk_lines lines;
    const char *key;
    char separator; /* 0 before the first header. */
    struct csv_parser parser;
    bool is_complete; /* The parser has reached the end of the row. */

    /* Of the present row. */
    char *fields[HK_MAX_FIELDS];
    int field_count;
    bool is_header;
    bool is_cut; /* The file ends within quotes. */
    size_t first_line;
};

/* `key` is the name of that column. Says why it fails, and then leaves nothing to close. */
bool hk_table_open(struct hk_table *table, const char *path, const char *key);

/* Goes to the next header or row. False at the end, or after a failure. */
bool hk_table_next(struct hk_table *table);

/* The index of the field with this text in any case, or -1. */
int hk_table_find(const struct hk_table *table, const char *text);

/* "" if the row has no such field. */
const char *hk_table_field(const struct hk_table *table, int index);

/* Says "PATH:LINE: TEXT", ends the reading, and returns false. */
bool hk_table_refuse(struct hk_table *table, const char *format, ...) HK_PRINTF(2, 3);

/* Returns false if anything has failed. */
bool hk_table_close(struct hk_table *table);
