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
    return (struct sim_name){sim_allocated(strndup(words.first->text, length)), words.first->place};
}

static bool parse_extent(struct words words, enum field field, struct sim_extent *extent) {
    extent->place = words.first->place;
    if (words.count > SIM_MAX_DIMENSIONS)
        return SIM_FAIL(extent->place, "%s has %zu numbers, but there are at most three dimensions", field_names[field],
                        words.count);
    extent->dimensions = words.count;
    for (size_t i = 0; i < words.count; i++)
        if (!sim_parse_size(words.first[i], field_names[field], &extent->size[i]))
            return false;
    return true;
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
    if (!parse_extent(fields[GLOBAL_SIZE], GLOBAL_SIZE, &file->global) ||
        !parse_extent(fields[LOCAL_SIZE], LOCAL_SIZE, &file->local))
        return false;
    return file->local.dimensions == file->global.dimensions ||
           SIM_FAIL(file->local.place, "the global size has %u dimensions, but the local size has %u",
                    file->global.dimensions, file->local.dimensions);
}

static bool refuse_stray(struct sim_token token) {
    return SIM_FAIL(token.place, "unexpected '%.*s' where an argument's header, such as <size=4>, should start",
                    SIM_QUOTE(token));
}

static bool parse_preamble(struct sim_file *file, struct sim_cursor *cursor) {
    struct sim_token tokens[MAX_PREAMBLE_WORDS];
    struct words all = {tokens, 0};
    while (all.count < HK_COUNT(tokens) && (tokens[all.count] = sim_next_word(cursor)).length)
        all.count++;
    const struct sim_place end = *cursor->next || !all.count ? cursor->place : tokens[all.count - 1].place;

    struct words fields[FIELD_COUNT];
    struct words surplus = split_by_lines(all, fields);
    if ((surplus.count || !fields[LOCAL_SIZE].count) && split_as_stream(all, fields))
        surplus.count = 0;
    return parse_fields(file, fields, end) && (!surplus.count || refuse_stray(*surplus.first));
}

static bool parse_arguments(struct sim_file *file, struct sim_cursor *cursor) {
    file->headers = sim_allocated(calloc(SIM_MAX_ARGUMENTS, sizeof *file->headers));
    for (struct sim_token token; (token = sim_next_token(cursor)).length; file->header_count++) {
        if (!sim_token_is(token, "<"))
            return refuse_stray(token);
        if (file->header_count == SIM_MAX_ARGUMENTS)
            return SIM_FAIL(token.place, "more than %d arguments", SIM_MAX_ARGUMENTS);
        if (!sim_header_parse(cursor, &file->headers[file->header_count]))
            return false;
    }
    return true;
}

bool sim_file_load(struct sim_file *file, const char *path) {
    *file = (struct sim_file){.path = path};
    if (!sim_read_file(path, SIM_NOWHERE, &file->contents) || !sim_check_text(path, file->contents))
        return false;
    struct sim_cursor cursor = {file->contents.bytes, {path, 1}};
    return parse_preamble(file, &cursor) && parse_arguments(file, &cursor);
}

void sim_file_free(struct sim_file *file) {
    free(file->contents.bytes);
    free(file->program.text);
    free(file->kernel.text);
    free(file->headers);
}
