#include "device/tuning.h"

#include "compiler/abi.h"

#include <stdlib.h>
#include <string.h>

#define PREFIX "-hk-"
#define BLANKS " \t\r\n\v\f"

enum { MAX_ROWS = 16 };

/* A blank between quotes or after a backslash does not end a word. */
static size_t word_length(const char *word) {
    char quote = '\0';
    size_t length = 0;
    for (; word[length] && (quote || !strchr(BLANKS, word[length])); length++) {
        char letter = word[length];
        if (letter == '\\' && word[length + 1])
            length++;
        else if (letter == quote)
            quote = '\0';
        else if (!quote && (letter == '"' || letter == '\''))
            quote = letter;
    }
    return length;
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool parse_power_of_two(const char *word, const char *name, unsigned long limit, uint32_t *out) {
    if (!starts_with(word, name))
        return false;
    char *end;
    unsigned long value = strtoul(word + strlen(name), &end, 10);
    *out = (uint32_t)value;
    return !*end && value && value <= limit && !(value & (value - 1));
}

static bool apply_option(const char *word, struct dev_tuning *tuning) {
    if (strcmp(word, PREFIX "hot") == 0)
        tuning->tier = DEV_TIER_HOT;
    else if (strcmp(word, PREFIX "quick") == 0)
        tuning->tier = DEV_TIER_QUICK;
    else
        return parse_power_of_two(word, PREFIX "lanes=", KC_MAX_LANES, &tuning->lanes) ||
               parse_power_of_two(word, PREFIX "rows=", MAX_ROWS, &tuning->rows);
    return true;
}

enum dev_status dev_tuning_extract(const char *options, struct dev_tuning *tuning, char **rest, char **log) {
    const char *next = options ? options : "";
    char *end = *rest = calloc(strlen(next) + 1, 1);
    if (!end)
        return DEV_NO_MEMORY;
    while (*next) {
        size_t blanks = strspn(next, BLANKS);
        size_t length = blanks + word_length(next + blanks);
        memcpy(end, next, length);
        end[length] = '\0';
        next += length;
        const char *word = end + blanks;
        if (strcmp(word, "-g") == 0 && tuning->tier == DEV_TIER_AUTOMATIC)
            tuning->tier = DEV_TIER_DEBUG;
        if (!starts_with(word, PREFIX))
            end += length;
        else if (!apply_option(word, tuning))
            return dev_fail(log, DEV_BAD_OPTIONS,
                            "error: '%s' is none of -hk-hot, -hk-quick, -hk-lanes=N (a power of two up to %d) and "
                            "-hk-rows=N (a power of two up to %d)\n",
                            word, KC_MAX_LANES, MAX_ROWS);
        *end = '\0';
    }
    return DEV_OK;
}
