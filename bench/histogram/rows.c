/* A row is one line. A header may come again, and holds from there on. */
#include "rows.h"

#include "cli/number.h"
#include "cli/table.h"
#include "cli/tool.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* They follow the ID and the knobs. The timestamp comes last, so that it shows whether a row is whole. */
#define COLUMNS(X) \
    X(STATUS) X(TIME_NS) X(GB_PER_S) X(ON_CHIP_BYTES) X(MEASURED_ID) X(BUILD_NS) X(RUNS_NS) X(DETAIL) X(TIMESTAMP)
#define COLUMN_INDEX(name) name,
#define COLUMN_NAME(name) #name,

enum column { COLUMNS(COLUMN_INDEX) COLUMN_COUNT };
static const char *const column_names[] = {COLUMNS(COLUMN_NAME)};

/* The letters of a timestamp, but for its final Z. */
static const char timestamp_start[] = "0123456789-:T";

void hist_csv_write_header(const struct hist_space *space, FILE *file) {
    hist_space_write_columns(space, file);
    for (unsigned column = 0; column < COLUMN_COUNT; column++)
        fprintf(file, ",%s", column_names[column]);
    fputc('\n', file);
}

void hist_csv_write_row(const struct hist_results *results, unsigned id, FILE *file) {
    const struct hist_design *design = &results->space->designs[id];
    const struct hist_result *result = &results->by_id[id];
    hist_design_write_columns(design, file);
    fprintf(file, ",%s,", hist_statuses[result->status].name);
    if (result->ns)
        fprintf(file, "%" PRIu64 ",%.4f", result->ns, hist_gb_per_s(results->input_size, result->ns));
    else
        fputc(',', file);
    fprintf(file, ",%u,%u,%" PRIu64 ",", hist_on_chip_bytes(design), result->measured_id, result->build_ns);
    for (unsigned i = 0; i < result->run_count; i++)
        fprintf(file, "%s%" PRIu64, i ? " " : "", result->runs[i]);
    fputc(',', file);
    /* Without a start that a spreadsheet would take for a formula. */
    const char *detail = result->detail + strspn(result->detail, "=+-@ \t");
    if (*detail)
        csv_fwrite(file, detail, strlen(detail));
    fprintf(file, ",%s\n", result->timestamp);
}

struct reader {
    struct hk_table table;
    struct hist_results *results;
    char *own_header;
    int columns[COLUMN_COUNT];
    int knobs[HIST_MAX_KNOBS]; /* -1 for a knob that is newer than the file. */
};

static bool read_header(struct reader *reader) {
    for (unsigned column = 0; column < COLUMN_COUNT; column++)
        if ((reader->columns[column] = hk_table_find(&reader->table, column_names[column])) < 0)
            return hk_table_refuse(&reader->table, "the header lacks the column %s", column_names[column]);
    for (unsigned knob = 0; knob < reader->results->space->knob_count; knob++)
        reader->knobs[knob] = hk_table_find(&reader->table, reader->results->space->knobs[knob].name);
    return true;
}

static const char *field(const struct reader *reader, enum column column) {
    return hk_table_field(&reader->table, reader->columns[column]);
}

/* Nothing is 0. */
static bool parse_whole(struct reader *reader, enum column column, const char *text, uint64_t *number) {
    double value = 0;
    if (*text &&
        (!hk_parse_number(text, false, &(bool){}, &value) || value != floor(value) || value < 0 || value >= 0x1p63))
        return hk_table_refuse(&reader->table, "%s has '%.60s', which is no whole number", column_names[column], text);
    *number = (uint64_t)value;
    return true;
}

static bool read_whole(struct reader *reader, enum column column, uint64_t *number) {
    return parse_whole(reader, column, field(reader, column), number);
}

static bool read_runs(struct reader *reader, struct hist_result *result) {
    char *list = hk_allocated(strdup(field(reader, RUNS_NS)));
    char *rest;
    bool is_valid = true;
    for (const char *run = strtok_r(list, " ", &rest); run && is_valid; run = strtok_r(NULL, " ", &rest))
        is_valid = result->run_count < HIST_MAX_RUNS
                       ? parse_whole(reader, RUNS_NS, run, &result->runs[result->run_count++])
                       : hk_table_refuse(&reader->table, "there are more than %d runs", HIST_MAX_RUNS);
    free(list);
    return is_valid;
}

/* A data frame may have saved 4 as 4.0. */
static int find_choice(const struct hist_knob *knob, const char *text) {
    double number;
    char plain[32];
    if (!hk_parse_number(text, false, &(bool){}, &number))
        return hist_value_find(knob, text);
    snprintf(plain, sizeof plain, "%.17g", number);
    return hist_value_find(knob, plain);
}

/* NULL after saying why. */
static const struct hist_design *read_design(struct reader *reader) {
    const struct hist_space *space = reader->results->space;
    uint8_t choices[HIST_MAX_KNOBS] = {};
    for (unsigned knob = 0; knob < space->knob_count; knob++) {
        if (reader->knobs[knob] < 0)
            continue;
        const char *value = hk_table_field(&reader->table, reader->knobs[knob]);
        const int choice = find_choice(&space->knobs[knob], value);
        if (choice < 0) {
            hk_table_refuse(&reader->table, "%s cannot be '%.60s'", space->knobs[knob].name, value);
            return NULL;
        }
        choices[knob] = choice;
    }
    const struct hist_design *design = hist_design_find(space, choices);
    if (!design)
        hk_table_refuse(&reader->table, "these knobs are no design of the %s space", space->name);
    return design;
}

static bool read_status(struct reader *reader, struct hist_result *result) {
    for (enum hist_status status = HIST_CORRECT; status < HIST_STATUS_COUNT; status++) {
        if (strcasecmp(field(reader, STATUS), hist_statuses[status].name) == 0) {
            hist_result_fail(result, status, "%s", field(reader, DETAIL));
            return true;
        }
    }
    return hk_table_refuse(&reader->table, "unknown status '%.60s'", field(reader, STATUS));
}

/* One that a spreadsheet has put in another form is left out. */
static void read_timestamp(const struct reader *reader, struct hist_result *result) {
    const char *text = field(reader, TIMESTAMP);
    if (strlen(text) + 1 == sizeof result->timestamp && strcmp(text + strspn(text, timestamp_start), "Z") == 0 &&
        *text != '-')
        memcpy(result->timestamp, text, sizeof result->timestamp);
}

static bool read_row(struct reader *reader) {
    const struct hist_design *design = read_design(reader);
    struct hist_result result = {};
    uint64_t measured_id = 0;
    if (!design || !read_status(reader, &result) || !read_whole(reader, MEASURED_ID, &measured_id) ||
        !read_whole(reader, TIME_NS, &result.ns) || !read_whole(reader, BUILD_NS, &result.build_ns) ||
        !read_runs(reader, &result))
        return false;
    if (result.status == HIST_CORRECT && !result.ns)
        return hk_table_refuse(&reader->table, "a correct design lacks its %s", column_names[TIME_NS]);
    result.measured_id = measured_id;
    read_timestamp(reader, &result);

    /* Of two results for one design the first stands, unless that would hide a wrong count. */
    struct hist_result *kept = &reader->results->by_id[design->id];
    if (kept->status == HIST_UNTRIED || result.status == HIST_WRONG)
        *kept = result;
    return true;
}

/* Without its line ending. */
static char *header_of(const struct hist_space *space) {
    char *header;
    size_t size;
    FILE *stream = hk_allocated(open_memstream(&header, &size));
    hist_csv_write_header(space, stream);
    fclose(stream);
    header[size - 1] = '\0';
    return header;
}

/* Whether the line is the last, and one that a killed sweep could have left. */
static bool is_unfinished(const struct reader *reader) {
    const struct hk_table *table = &reader->table;
    if (table->lines.is_ended || table->lines.number > table->first_line)
        return false;
    if (table->is_header || table->is_cut ||
        strncmp(reader->own_header, table->lines.text, strlen(table->lines.text)) == 0)
        return true;
    return table->separator && !field(reader, TIMESTAMP)[strspn(field(reader, TIMESTAMP), timestamp_start)];
}

static bool read_rows(struct reader *reader, struct hist_csv_ending *ending) {
    struct hk_table *table = &reader->table;
    const struct hk_lines *lines = &table->lines;
    *ending = (struct hist_csv_ending){.has_newline = true};
    while (hk_table_next(table)) {
        if (is_unfinished(reader)) {
            ending->whole_bytes = lines->start;
            return true;
        }
        if (!(table->is_header ? read_header(reader) : read_row(reader)))
            return false;
        if (table->is_header)
            ending->is_ours = strcmp(lines->text, reader->own_header) == 0;
    }
    if (table->separator) {
        ending->whole_bytes = lines->end;
        ending->has_newline = lines->is_ended;
    }
    return lines->has_failed || table->separator || (lines->number <= 1 && is_unfinished(reader)) ||
           hk_tool_say("%s is not a sweep's CSV file in UTF-8: no header names the column %s", lines->path, table->key);
}

bool hist_csv_read(struct hist_results *results, const char *path, struct hist_csv_ending *ending) {
    struct reader reader = {.results = results};
    if (!hk_table_open(&reader.table, path, column_names[TIME_NS]))
        return false;
    reader.own_header = header_of(results->space);
    const bool is_valid = read_rows(&reader, ending);
    free(reader.own_header);
    return hk_table_close(&reader.table) && is_valid;
}
