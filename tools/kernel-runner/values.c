#include "values.h"

#include "decimal.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

static bool has_hex_prefix(const char *text) {
    return text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
}

/* More than any base if it is no digit. */
static uint64_t digit_value(char character) {
    if (character >= '0' && character <= '9')
        return character - '0';
    return isxdigit((unsigned char)character) ? (uint64_t)tolower((unsigned char)character) - 'a' + 10 : UINT64_MAX;
}

enum scan { SCANNED, NOT_AN_INTEGER, TOO_LONG };

/* Sets `*hex` if the number says so itself. */
static enum scan scan_integer(struct sim_token token, bool *hex, sim_integer *out) {
    const char *at = token.text;
    const char *end = at + token.length;
    const bool negative = at < end && *at == '-';
    at += negative || (at < end && *at == '+');
    if (end - at > 2 && has_hex_prefix(at)) {
        *hex = true;
        at += 2;
    }
    if (at == end)
        return NOT_AN_INTEGER;
    const uint64_t base = *hex ? 16 : 10;
    uint64_t magnitude = 0;
    bool overflow = false;
    for (; at < end; at++) {
        const uint64_t digit = digit_value(*at);
        if (digit >= base)
            return NOT_AN_INTEGER;
        overflow |= ckd_mul(&magnitude, magnitude, base);
        overflow |= ckd_add(&magnitude, magnitude, digit);
    }
    *out = negative ? -(sim_integer)magnitude : magnitude;
    return overflow ? TOO_LONG : SCANNED;
}

/* The usual reasons for a number not to be one. */
static const char *hint_for(struct sim_token token) {
    for (size_t i = 0; i < token.length; i++) {
        if (token.text[i] == ',' || token.text[i] == ';')
            return " (values are separated by spaces, and the decimal mark is a point)";
        if ((unsigned char)token.text[i] > 127)
            return " (it holds a character that is not ASCII)";
    }
    return "";
}

static bool parse_count(struct sim_token token, const char *what, bool may_be_zero, size_t *out) {
    sim_integer value;
    const enum scan scan = scan_integer(token, &(bool){false}, &value);
    if (scan == TOO_LONG)
        return SIM_FAIL(token.place, "%s %.*s does not fit in 64 bits", what, SIM_QUOTE(token));
    if (scan != SCANNED || value < !may_be_zero)
        return SIM_FAIL(token.place, "%s must be a whole number %s zero, not '%.*s'%s", what,
                        may_be_zero ? "from" : "above", SIM_QUOTE(token), hint_for(token));
    *out = (size_t)value;
    return true;
}

bool sim_parse_size(struct sim_token token, const char *what, size_t *out) {
    return parse_count(token, what, false, out);
}

bool sim_parse_index(struct sim_token token, const char *what, size_t *out) {
    return parse_count(token, what, true, out);
}

static bool parse_integer(struct sim_token token, bool *hex, sim_integer *out) {
    const enum scan scan = scan_integer(token, hex, out);
    if (scan == NOT_AN_INTEGER)
        return SIM_FAIL(token.place, "'%.*s' is not a %s integer%s", SIM_QUOTE(token), *hex ? "hexadecimal" : "decimal",
                        hint_for(token));
    return scan == SCANNED || SIM_FAIL(token.place, "%.*s does not fit in 64 bits", SIM_QUOTE(token));
}

bool sim_parse_integer(struct sim_token token, bool hex, sim_integer *out) {
    return parse_integer(token, &hex, out);
}

static bool refuse_magnitude(struct sim_token token, const struct sim_type *type) {
    return SIM_FAIL(token.place, "%.*s is out of range for %s", SIM_QUOTE(token), type->name);
}

bool sim_parse_element(struct sim_token token, struct sim_notation notation, sim_integer *out) {
    if (!parse_integer(token, &notation.hex, out))
        return false;
    const sim_integer span = (sim_integer)1 << (8 * notation.type->size);
    const bool is_signed = notation.type->kind == SIM_SIGNED;
    const sim_integer lowest = is_signed ? -span / 2 : 1 - span;
    const sim_integer highest = (is_signed && !notation.hex ? span / 2 : span) - 1;
    return (*out >= lowest && *out <= highest) || refuse_magnitude(token, notation.type);
}

static bool overflows(const struct sim_type *type, double value) {
    char element[SIM_MAX_ELEMENT_SIZE];
    sim_store_real(type, value, element);
    return isinf(sim_load_real(type, element));
}

/* What ends a token or a part of one is never part of a number, so strtod may read the file's text in place. */
static bool parse_real(struct sim_token token, const struct sim_type *type, bool round_to_type, double *out) {
    errno = 0;
    if (!sim_scan_plain_real(token.text, token.length, out)) {
        char *end = NULL;
        if (token.length)
            *out = type->size == sizeof(float) && round_to_type ? strtof(token.text, &end) : strtod(token.text, &end);
        if (end != token.text + token.length)
            return SIM_FAIL(token.place, "'%.*s' is not a number%s", SIM_QUOTE(token), hint_for(token));
    }
    return !(isinf(*out) ? errno == ERANGE : overflows(type, *out)) || refuse_magnitude(token, type);
}

bool sim_parse_real(struct sim_token token, const struct sim_type *type, double *out) {
    return parse_real(token, type, false, out);
}

bool sim_parse_value(struct sim_token token, struct sim_notation notation, void *element) {
    if (notation.type->kind == SIM_FLOATING) {
        double real = 0;
        if (!parse_real(token, notation.type, true, &real)) /* Rounding twice could give another float. */
            return false;
        sim_store_real(notation.type, real, element);
    } else {
        sim_integer integer;
        if (!sim_parse_element(token, notation, &integer))
            return false;
        sim_store_integer(notation.type, integer, element);
    }
    return true;
}
