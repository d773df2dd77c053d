#include "header.h"

enum {
    GLOBAL = 1 << SIM_GLOBAL,
    BUFFERS = GLOBAL | 1 << SIM_CONSTANT,
    WITH_DATA = BUFFERS | 1 << SIM_BY_VALUE,
    ANY_KIND = WITH_DATA | 1 << SIM_LOCAL,
};

enum {
    SOURCES = 1 << SIM_FILL | 1 << SIM_RANGE | 1 << SIM_NOINIT, /* Each stands in place of a list of values. */
    ACCESS = 1 << SIM_READ_ONLY | 1 << SIM_WRITE_ONLY,
    ALL_BUT_TYPE = (1 << SIM_WORD_COUNT) - 1 - (1 << SIM_TYPE),
};

/* A type word is harmless on local and null arguments, and files written for Oclgrind need one there. */
static const struct word_rule {
    const char *name;
    const char *value; /* What follows the "=", if anything does. */
    unsigned kinds;    /* The arguments that may have it. */
    unsigned excludes; /* The words that cannot go with it. */
} rules[SIM_WORD_COUNT] = {
    [SIM_SIZE] = {"size", "BYTES", ANY_KIND, 0},
    [SIM_FILL] = {"fill", "VALUE", WITH_DATA, SOURCES},
    [SIM_RANGE] = {"range", "START:STEP:END", WITH_DATA, SOURCES},
    [SIM_NOINIT] = {"noinit", NULL, WITH_DATA, SOURCES},
    [SIM_NULL] = {"null", NULL, BUFFERS, ALL_BUT_TYPE},
    [SIM_DUMP] = {"dump", NULL, BUFFERS, 0},
    [SIM_HEX] = {"hex", NULL, WITH_DATA, 0},
    [SIM_READ_ONLY] = {"ro", NULL, GLOBAL, ACCESS},
    [SIM_WRITE_ONLY] = {"wo", NULL, GLOBAL, ACCESS},
    [SIM_TYPE] = {"type", NULL, ANY_KIND, 0},
};

static enum sim_word find_word(struct sim_token name) {
    for (enum sim_word word = 0; word < SIM_TYPE; word++)
        if (sim_token_is(name, rules[word].name))
            return word;
    return sim_type_named(name) ? SIM_TYPE : SIM_WORD_COUNT;
}

static bool add_word(struct sim_header *header, struct sim_token token) {
    struct sim_token value = token;
    const struct sim_token name = sim_token_split(&value, '=');
    const enum sim_word word = find_word(name);
    if (word == SIM_WORD_COUNT)
        return SIM_FAIL(
            token.place,
            "unknown word '%.*s' in an argument's header; the words are size=, fill=, range=, noinit, null, "
            "dump, hex, ro, wo and the types from char to double",
            SIM_QUOTE(token));
    const struct word_rule *rule = &rules[word];
    if (rule->value && !value.length)
        return SIM_FAIL(token.place, "'%s' needs a value, with no spaces: %s=%s", rule->name, rule->name, rule->value);
    if (!rule->value && value.text)
        return SIM_FAIL(token.place, "'%.*s' takes no value", SIM_QUOTE(name));
    if (sim_header_has(header, word))
        return SIM_FAIL(token.place, "the header gives '%s' twice", rule->name);
    for (enum sim_word other = 0; other < SIM_WORD_COUNT; other++)
        if (sim_header_has(header, other) && (((rule->excludes >> other) | (rules[other].excludes >> word)) & 1))
            return SIM_FAIL(token.place, "'%s' cannot go with '%s'", rule->name, rules[other].name);
    header->words[word] = rule->value ? value : name;
    return true;
}

static bool parse_words(struct sim_cursor *cursor, struct sim_header *header) {
    for (;;) {
        const struct sim_token token = sim_next_token(cursor);
        if (!token.length || token.place.line != header->place.line || sim_token_is(token, "<"))
            return SIM_FAIL(header->place, "the argument's header lacks a '>' on its line");
        if (sim_token_is(token, ">"))
            return true;
        if (!add_word(header, token))
            return false;
    }
}

static bool refuse_values(const struct sim_header *header, const char *reason, const char *name) {
    struct sim_cursor values = header->values;
    const struct sim_token first = sim_next_word(&values);
    return SIM_FAIL(first.place, "unexpected '%.*s': no values can follow %s '%s'", SIM_QUOTE(first), reason, name);
}

bool sim_header_parse(struct sim_cursor *cursor, struct sim_header *header) {
    *header = (struct sim_header){.place = cursor->place};
    if (!parse_words(cursor, header))
        return false;
    header->values = *cursor;
    while (sim_next_word(cursor).length)
        header->value_count++;

    for (enum sim_word word = 0; word < SIM_WORD_COUNT && header->value_count; word++)
        if (sim_header_has(header, word) && (rules[word].excludes & SOURCES))
            return refuse_values(header, "a header with", rules[word].name);
    if (sim_header_has(header, SIM_NULL))
        return true;
    if (!sim_header_has(header, SIM_SIZE))
        return SIM_FAIL(header->place, "the argument's header lacks size=BYTES");
    return sim_parse_size(header->words[SIM_SIZE], "the size", &header->size);
}

bool sim_header_check(const struct sim_header *header, enum sim_argument_kind kind, const char *name) {
    static const char *const kind_names[] = {
        [SIM_GLOBAL] = "a global buffer",
        [SIM_CONSTANT] = "a constant buffer",
        [SIM_LOCAL] = "local memory",
        [SIM_BY_VALUE] = "passed by value",
    };
    for (enum sim_word word = 0; word < SIM_WORD_COUNT; word++)
        if (sim_header_has(header, word) && !((rules[word].kinds >> kind) & 1))
            return SIM_FAIL(header->place, "'%s' does not apply to argument '%s', which is %s", rules[word].name, name,
                            kind_names[kind]);
    return kind != SIM_LOCAL || !header->value_count || refuse_values(header, "the local argument", name);
}
