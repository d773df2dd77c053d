#include "header.h"

#include <stdlib.h>

enum {
    GLOBAL = 1 << SIM_GLOBAL,
    IMAGE = 1 << SIM_IMAGE,
    SAMPLER = 1 << SIM_SAMPLER,
    EXPECTATION = 1 << SIM_EXPECTATION,
    BUFFERS = GLOBAL | 1 << SIM_CONSTANT,
    MEMORY = BUFFERS | IMAGE,
    WITH_DATA = MEMORY | 1 << SIM_BY_VALUE,
    SIZED = WITH_DATA | 1 << SIM_LOCAL,
};

enum {
    /* Each stands in place of a list of values. */
    SOURCES = 1 << SIM_FILL | 1 << SIM_RANGE | 1 << SIM_NOINIT | 1 << SIM_FILE,
    ACCESS = 1 << SIM_READ_ONLY | 1 << SIM_WRITE_ONLY,
    ALL = (1 << SIM_WORD_COUNT) - 1,
};

/* A type word is harmless on local and null arguments, and files written for Oclgrind need one there. */
static const struct word_rule {
    const char *name;
    const char *value; /* What follows the "=", if anything does. */
    unsigned kinds;    /* The arguments that may have it. */
    unsigned excludes; /* The words that cannot go with it. */
    unsigned needed;   /* The arguments that must have it, unless they have nothing of their own. */
} rules[SIM_WORD_COUNT] = {
    [SIM_SIZE] = {"size", "BYTES", .kinds = SIZED},
    [SIM_FILL] = {"fill", "VALUE", .kinds = WITH_DATA | EXPECTATION, .excludes = SOURCES},
    [SIM_RANGE] = {"range", "START:STEP:END", .kinds = WITH_DATA | EXPECTATION, .excludes = SOURCES},
    [SIM_NOINIT] = {"noinit", NULL, .kinds = WITH_DATA, .excludes = SOURCES},
    [SIM_NULL] = {"null", NULL, .kinds = BUFFERS, .excludes = ALL - (1 << SIM_TYPE)},
    [SIM_DUMP] = {"dump", NULL, .kinds = MEMORY},
    [SIM_HEX] = {"hex", NULL, .kinds = WITH_DATA | EXPECTATION},
    [SIM_READ_ONLY] = {"ro", NULL, .kinds = GLOBAL, .excludes = ACCESS},
    [SIM_WRITE_ONLY] = {"wo", NULL, .kinds = GLOBAL, .excludes = ACCESS},
    [SIM_FILE] = {"file", "PATH", .kinds = WITH_DATA | EXPECTATION, .excludes = SOURCES},
    [SIM_SAVE] = {"save", "PATH", .kinds = MEMORY},
    [SIM_SAME] = {"same", "ARGUMENT", .kinds = MEMORY, .excludes = ALL},
    [SIM_IMAGE_SIZE] = {"image", "WIDTHxHEIGHT", .kinds = IMAGE, .needed = IMAGE},
    [SIM_ORDER] = {"order", "rgba", .kinds = IMAGE, .needed = IMAGE},
    [SIM_CHANNEL] = {"channel", "float", .kinds = IMAGE, .needed = IMAGE},
    [SIM_IS_SAMPLER] = {"sampler", NULL, .kinds = SAMPLER, .needed = SAMPLER},
    [SIM_NORMALIZED] = {"normalized", NULL, .kinds = SAMPLER},
    [SIM_ADDRESS] = {"address", "clamp", .kinds = SAMPLER},
    [SIM_FILTER] = {"filter", "nearest", .kinds = SAMPLER},
    [SIM_EXPECT] = {"expect", NULL, .kinds = EXPECTATION},
    [SIM_ABSOLUTE] = {"abs", "TOLERANCE", .kinds = EXPECTATION},
    [SIM_RELATIVE] = {"rel", "TOLERANCE", .kinds = EXPECTATION},
    [SIM_ULPS] = {"ulp", "COUNT", .kinds = EXPECTATION},
    [SIM_TYPE] = {"type", NULL, .kinds = SIZED},
};

static enum sim_word find_word(struct sim_token name) {
    for (enum sim_word word = 0; word < SIM_TYPE; word++)
        if (sim_token_is(name, rules[word].name))
            return word;
    return sim_type_named(name.text, name.length) ? SIM_TYPE : SIM_WORD_COUNT;
}

static bool refuse_word(struct sim_token token) {
    char *list = NULL;
    size_t length;
    FILE *stream = hk_allocated(open_memstream(&list, &length));
    for (enum sim_word word = 0; word < SIM_TYPE; word++)
        fprintf(stream, "%s%s, ", rules[word].name, rules[word].value ? "=" : "");
    fclose(stream);
    sim_print_error(token.place, "unknown word '%.*s' in an argument's header; the words are %sand types such as int",
                    SIM_QUOTE(token), list);
    free(list);
    return false;
}

static bool add_word(struct sim_header *header, struct sim_token token, struct sim_cursor *cursor) {
    struct sim_token value = token;
    const struct sim_token name = sim_token_split(&value, '=');
    const enum sim_word word = find_word(name);
    if (word == SIM_WORD_COUNT)
        return refuse_word(token);
    if (!sim_unquote(cursor, &value))
        return false;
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
        if (!add_word(header, token, cursor))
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
    return !sim_header_has(header, SIM_SIZE) || sim_parse_index(header->words[SIM_SIZE], "the size", &header->size);
}

bool sim_header_check(const struct sim_header *header, enum sim_argument_kind kind, const char *name) {
    static const char *const kind_names[] = {
        [SIM_GLOBAL] = "a global buffer", [SIM_CONSTANT] = "a constant buffer",
        [SIM_LOCAL] = "local memory",     [SIM_BY_VALUE] = "passed by value",
        [SIM_IMAGE] = "an image",         [SIM_SAMPLER] = "a sampler",
    };
    for (enum sim_word word = 0; word < SIM_WORD_COUNT; word++) {
        const struct word_rule *rule = &rules[word];
        const bool given = sim_header_has(header, word);
        if (given && !((rule->kinds >> kind) & 1))
            return kind == SIM_EXPECTATION
                       ? SIM_FAIL(header->place, "'%s' does not apply to <expect>", rule->name)
                       : SIM_FAIL(header->place, "'%s' does not apply to argument '%s', which is %s", rule->name, name,
                                  kind_names[kind]);
        if (!given && ((rule->needed >> kind) & 1) && !sim_header_has(header, SIM_SAME))
            return SIM_FAIL(header->place, "argument '%s' is %s, so its header needs a word such as %s%s%s", name,
                            kind_names[kind], rule->name, rule->value ? "=" : "", rule->value ? rule->value : "");
    }
    return (kind != SIM_LOCAL && kind != SIM_SAMPLER) || !header->value_count ||
           refuse_values(header, "the header of", name);
}
