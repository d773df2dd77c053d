#include "simfile.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The preamble is what comes before the first argument. */
enum field { PROGRAM, KERNEL, GLOBAL_SIZE, LOCAL_SIZE, FIELD_COUNT };
enum { MAX_PREAMBLE_WORDS = 256 };

static const char *const field_names[] = {"the program's file", "the kernel's name", "the global size",
                                          "the local size"};

struct words {
    const struct sim_token *first;
    size_t count;
};

/* Takes each field from a line of its own, and returns the words that are left over. */
static struct words split_by_lines(struct words rest, struct words fields[FIELD_COUNT]) {
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        size_t count = 0;
        while (count < rest.count && rest.first[count].place.line == rest.first->place.line)
            count++;
        fields[field] = (struct words){rest.first, count};
        rest = (struct words){rest.first + count, rest.count - count};
    }
    return rest;
}

/* Oclgrind pays no heed to lines. It reads two words and six numbers, so that layout has one meaning too. */
static bool split_as_stream(struct words all, struct words fields[FIELD_COUNT]) {
    if (all.count != GLOBAL_SIZE + (2 * SIM_MAX_DIMENSIONS))
        return false;
    for (size_t i = KERNEL; i < all.count; i++)
        if (!isdigit((unsigned char)all.first[i].text[0]) != (i == KERNEL))
            return false;
    fields[PROGRAM] = (struct words){&all.first[PROGRAM], 1};
    fields[KERNEL] = (struct words){&all.first[KERNEL], 1};
    fields[GLOBAL_SIZE] = (struct words){&all.first[GLOBAL_SIZE], SIM_MAX_DIMENSIONS};
    fields[LOCAL_SIZE] = (struct words){&all.first[GLOBAL_SIZE + SIM_MAX_DIMENSIONS], SIM_MAX_DIMENSIONS};
    return true;
}

static struct sim_name name_from(struct words words) {
    const struct sim_token *last = &words.first[words.count - 1];
    const size_t length = last->text + last->length - words.first->text;
    const bool is_quoted = length > 2 && words.first->text[0] == '"' && words.first->text[length - 1] == '"';
    return (struct sim_name){hk_allocated(strndup(words.first->text + is_quoted, length - (is_quoted ? 2 : 0))),
                             words.first->place};
}

typedef bool number_parser(struct sim_token token, const char *what, size_t *out);

static bool parse_extent(struct words words, const char *what, number_parser *parse, struct sim_extent *extent) {
    extent->place = words.first->place;
    if (words.count > SIM_MAX_DIMENSIONS)
        return SIM_FAIL(extent->place, "%s has %zu numbers, but there are at most three dimensions", what, words.count);
    extent->dimensions = words.count;
    for (size_t i = 0; i < words.count; i++)
        if (!parse(words.first[i], what, &extent->size[i]))
            return false;
    return true;
}

static bool check_dimensions(const struct sim_file *file, const struct sim_extent *extent, const char *what) {
    return extent->dimensions == file->global.dimensions ||
           SIM_FAIL(extent->place, "the global size has %u dimensions, but %s has %u", file->global.dimensions, what,
                    extent->dimensions);
}

static bool parse_fields(struct sim_file *file, const struct words fields[FIELD_COUNT], struct sim_place end) {
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (!fields[field].count)
            return SIM_FAIL(end,
                            "%s is missing: a .sim file starts with four lines, for the program's file, the kernel's "
                            "name, the global size and the local size",
                            field_names[field]);
    file->program = name_from(fields[PROGRAM]);
    file->kernel = name_from(fields[KERNEL]);
    if (fields[KERNEL].count > 1)
        return SIM_FAIL(file->kernel.place, "expected the kernel's name, not '%s'", file->kernel.text);
    if (!parse_extent(fields[GLOBAL_SIZE], field_names[GLOBAL_SIZE], sim_parse_size, &file->global))
        return false;
    const struct words local = fields[LOCAL_SIZE];
    file->local.place = local.first->place;
    return (local.count == 1 && sim_token_is(*local.first, "auto")) ||
           (parse_extent(local, field_names[LOCAL_SIZE], sim_parse_size, &file->local) &&
            check_dimensions(file, &file->local, field_names[LOCAL_SIZE]));
}

static bool refuse_stray(struct sim_token token) {
    return SIM_FAIL(token.place, "unexpected '%.*s' where an argument's header, such as <size=4>, should start",
                    SIM_QUOTE(token));
}

static bool is_setting(struct sim_token token) {
    return sim_token_is(token, "offset:") || sim_token_is(token, "options:");
}

/* Takes words up to a header or a setting. */
static struct words take_words(struct sim_cursor *cursor, struct sim_token tokens[MAX_PREAMBLE_WORDS]) {
    struct words taken = {tokens, 0};
    for (; taken.count < MAX_PREAMBLE_WORDS; taken.count++) {
        const struct sim_cursor before = *cursor;
        tokens[taken.count] = sim_next_word(cursor);
        if (is_setting(tokens[taken.count]))
            *cursor = before;
        else if (tokens[taken.count].length)
            continue;
        break;
    }
    return taken;
}

static bool parse_setting(struct sim_file *file, struct sim_token name, struct sim_cursor *cursor) {
    const bool is_offset = sim_token_is(name, "offset:");
    if (is_offset ? file->offset.dimensions != 0 : file->build_options != NULL)
        return SIM_FAIL(name.place, "'%.*s' is given twice", SIM_QUOTE(name));
    if (!is_offset) {
        file->build_options = sim_token_text(sim_rest_of_line(cursor));
        return true;
    }
    struct sim_token tokens[MAX_PREAMBLE_WORDS];
    const struct words numbers = take_words(cursor, tokens);
    if (!numbers.count)
        return SIM_FAIL(name.place, "'offset:' needs a number for each dimension");
    return parse_extent(numbers, "the offset", sim_parse_index, &file->offset) &&
           check_dimensions(file, &file->offset, "the offset");
}

static bool parse_preamble(struct sim_file *file, struct sim_cursor *cursor) {
    struct sim_token tokens[MAX_PREAMBLE_WORDS];
    const struct words all = take_words(cursor, tokens);
    const struct sim_place end = *cursor->next || !all.count ? cursor->place : tokens[all.count - 1].place;

    struct words fields[FIELD_COUNT];
    struct words surplus = split_by_lines(all, fields);
    if ((surplus.count || !fields[LOCAL_SIZE].count) && split_as_stream(all, fields))
        surplus.count = 0;
    return parse_fields(file, fields, end) && (!surplus.count || refuse_stray(*surplus.first));
}

static bool add_header(struct sim_file *file, const struct sim_header *header) {
    if (!sim_header_has(header, SIM_EXPECT)) {
        if (file->header_count == SIM_MAX_ARGUMENTS)
            return SIM_FAIL(header->place, "more than %d arguments", SIM_MAX_ARGUMENTS);
        file->headers[file->header_count++] = *header;
        return true;
    }
    struct sim_header *owner = file->header_count ? &file->headers[file->header_count - 1] : NULL;
    if (!owner || owner->expectation)
        return SIM_FAIL(header->place, "<expect> must directly follow the argument that it is about");
    owner->expectation = hk_allocated(malloc(sizeof *header));
    *owner->expectation = *header;
    return true;
}

static bool parse_body(struct sim_file *file, struct sim_cursor *cursor) {
    file->headers = hk_allocated(calloc(SIM_MAX_ARGUMENTS, sizeof *file->headers));
    struct sim_token token;
    while (is_setting(token = sim_next_token(cursor)))
        if (!parse_setting(file, token, cursor))
            return false;
    for (; token.length; token = sim_next_token(cursor)) {
        if (!sim_token_is(token, "<"))
            return refuse_stray(token);
        struct sim_header header;
        if (!sim_header_parse(cursor, &header) || !add_header(file, &header))
            return false;
    }
    return true;
}

bool sim_file_load(struct sim_file *file, const char *path) {
    *file = (struct sim_file){.path = path};
    if (!sim_read_file(path, SIM_NOWHERE, &file->contents) || !sim_check_text(path, file->contents))
        return false;
    struct sim_cursor cursor = {file->contents.bytes, {path, 1}};
    return parse_preamble(file, &cursor) && parse_body(file, &cursor);
}

void sim_file_free(struct sim_file *file) {
    free(file->contents.bytes);
    free(file->program.text);
    free(file->kernel.text);
    free(file->build_options);
    for (size_t i = 0; i < file->header_count; i++)
        free(file->headers[i].expectation);
    free(file->headers);
}
