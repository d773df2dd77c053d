/* Results as CSV. A row is one line, and what is read back is whole numbers and words, so that a spreadsheet's locale
 * cannot spoil it. A header may come again, and holds from there on. */
#include "result.h"

#include "cli/tool.h"

#include <csv.h>
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* They follow the ID and the knobs. The timestamp's last letter shows that a row is whole. */
#define COLUMNS(X) \
    X(STATUS) X(TIME_NS) X(GB_PER_S) X(ON_CHIP_BYTES) X(MEASURED_ID) X(BUILD_NS) X(RUNS_NS) X(DETAIL) X(TIMESTAMP)
#define COLUMN_INDEX(name) name,
#define COLUMN_NAME(name) #name,

enum column { COLUMNS(COLUMN_INDEX) COLUMN_COUNT };
static const char *const column_names[] = {COLUMNS(COLUMN_NAME)};

enum { MAX_FIELDS = 256 };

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
    struct hist_results *results;
    const char *path;
    unsigned long line_number;
    char separator; /* 0 before the first header. */
    int columns[COLUMN_COUNT];
    int knobs[HIST_MAX_KNOBS]; /* -1 for a knob that is newer than the file. */
    char *fields[MAX_FIELDS];
    int field_count;
};

[[noreturn]] static void refuse(const struct reader *reader, const char *what, const char *text) {
    errx(HK_EXIT_ERROR, "%s:%lu: %s '%.60s'", reader->path, reader->line_number, what, text);
}

static void add_field(void *text, size_t length, void *context) {
    struct reader *reader = context;
    if (reader->field_count < MAX_FIELDS)
        reader->fields[reader->field_count++] = hk_allocated(strndup(length ? text : "", length));
}

static void forget_fields(struct reader *reader) {
    while (reader->field_count)
        free(reader->fields[--reader->field_count]);
}

static void split(struct reader *reader, const char *line) {
    forget_fields(reader);
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, reader->separator);
    csv_parse(&parser, line, strlen(line), add_field, NULL, reader);
    csv_fini(&parser, add_field, NULL, reader);
    csv_free(&parser);
}

static int find_field(const struct reader *reader, const char *name) {
    for (int i = 0; i < reader->field_count; i++)
        if (strcasecmp(reader->fields[i], name) == 0)
            return i;
    return -1;
}

static void read_header(struct reader *reader, const char *line) {
    reader->separator = line[strcspn(line, ",;\t")];
    split(reader, line);
    for (unsigned column = 0; column < COLUMN_COUNT; column++)
        if ((reader->columns[column] = find_field(reader, column_names[column])) < 0)
            refuse(reader, "the header lacks the column", column_names[column]);
    for (unsigned knob = 0; knob < reader->results->space->knob_count; knob++)
        reader->knobs[knob] = find_field(reader, reader->results->space->knobs[knob].name);
}

static const char *field_at(const struct reader *reader, int index) {
    return index < reader->field_count ? reader->fields[index] : "";
}

static const char *field(const struct reader *reader, enum column column) {
    return field_at(reader, reader->columns[column]);
}

/* Reads up to `most` numbers with spaces between them, and returns how many there were. */
static unsigned read_numbers(const struct reader *reader, enum column column, uint64_t *numbers, unsigned most) {
    const char *text = field(reader, column);
    unsigned count = 0;
    errno = 0;
    for (char *end; count < most && isdigit((unsigned char)*text); text = end + strspn(end, " "))
        numbers[count++] = strtoull(text, &end, 10);
    if (*text || errno)
        refuse(reader, "expected a whole number, not", field(reader, column));
    return count;
}

static const struct hist_design *read_design(const struct reader *reader) {
    const struct hist_space *space = reader->results->space;
    uint8_t choices[HIST_MAX_KNOBS] = {};
    for (unsigned knob = 0; knob < space->knob_count; knob++) {
        const int index = reader->knobs[knob];
        const int choice = index < 0 ? 0 : hist_value_find(&space->knobs[knob], field_at(reader, index));
        if (choice < 0)
            refuse(reader, "bad value of", space->knobs[knob].name);
        choices[knob] = choice;
    }
    const struct hist_design *design = hist_design_find(space, choices);
    if (!design)
        refuse(reader, "these knobs are no design of the space", space->name);
    return design;
}

static enum hist_status read_status(const struct reader *reader) {
    for (enum hist_status status = HIST_CORRECT; status < HIST_STATUS_COUNT; status++)
        if (strcasecmp(field(reader, STATUS), hist_statuses[status].name) == 0)
            return status;
    refuse(reader, "unknown status", field(reader, STATUS));
}

static void read_row(const struct reader *reader) {
    struct hist_result *kept = &reader->results->by_id[read_design(reader)->id];
    struct hist_result result = {};
    hist_result_fail(&result, read_status(reader), "%s", field(reader, DETAIL));
    uint64_t measured_id = 0;
    read_numbers(reader, MEASURED_ID, &measured_id, 1);
    result.measured_id = measured_id;
    read_numbers(reader, TIME_NS, &result.ns, 1);
    read_numbers(reader, BUILD_NS, &result.build_ns, 1);
    result.run_count = read_numbers(reader, RUNS_NS, result.runs, HIST_MAX_RUNS);
    const char *timestamp = field(reader, TIMESTAMP);
    snprintf(result.timestamp, sizeof result.timestamp, "%.*s", (int)strspn(timestamp, "0123456789-:TZ"), timestamp);
    if (result.status == HIST_CORRECT && !result.ns)
        refuse(reader, "a correct design lacks its", column_names[TIME_NS]);
    /* Of two results for one design the first stands, unless that would hide a wrong count. */
    if (kept->status == HIST_UNTRIED || result.status == HIST_WRONG)
        *kept = result;
}

static bool is_our_header(const struct hist_space *space, const char *line) {
    char *header;
    size_t size;
    FILE *stream = hk_allocated(open_memstream(&header, &size));
    hist_csv_write_header(space, stream);
    fclose(stream);
    const bool is_equal = strcmp(header, line) == 0;
    free(header);
    return is_equal;
}

/* Returns false for a line that a killed sweep left unfinished. */
static bool read_line(struct reader *reader, const char *line, struct hist_csv_ending *ending) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const bool is_ended = strchr(line, '\n');
    if (strncmp(line, byte_order_mark, strlen(byte_order_mark)) == 0)
        line += strlen(byte_order_mark);
    if (!line[strspn(line, ",;\t \r\n")])
        return true;
    if (strncasecmp(line + (*line == '"'), "ID", 2) == 0) {
        if (is_ended) {
            read_header(reader, line);
            ending->is_ours = is_our_header(reader->results->space, line);
        }
        return is_ended;
    }
    if (!reader->separator && is_ended)
        refuse(reader, "expected a header that starts with", "ID");
    split(reader, line);
    if (!is_ended && !(reader->separator && strchr(field(reader, TIMESTAMP), 'Z')))
        return false;
    read_row(reader);
    return true;
}

struct hist_csv_ending hist_csv_read(struct hist_results *results, const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        err(HK_EXIT_ERROR, "cannot read %s", path);
    struct reader reader = {.results = results, .path = path};
    struct hist_csv_ending ending = {.has_newline = true};
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, file)) > 0;) {
        reader.line_number++;
        if (read_line(&reader, line, &ending)) {
            ending.whole_bytes += length;
            ending.has_newline = line[length - 1] == '\n';
        }
    }
    if (ferror(file))
        err(HK_EXIT_ERROR, "cannot read %s", path);
    forget_fields(&reader);
    free(line);
    fclose(file);
    return ending;
}
