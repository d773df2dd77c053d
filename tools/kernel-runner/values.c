#include "values.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "an element is the first bytes of a wider integer");

static const struct sim_type types[] = {
    {"char", 1, SIM_SIGNED},    {"uchar", 1, SIM_UNSIGNED},  {"short", 2, SIM_SIGNED}, {"ushort", 2, SIM_UNSIGNED},
    {"int", 4, SIM_SIGNED},     {"uint", 4, SIM_UNSIGNED},   {"long", 8, SIM_SIGNED},  {"ulong", 8, SIM_UNSIGNED},
    {"float", 4, SIM_FLOATING}, {"double", 8, SIM_FLOATING},
};

const struct sim_type *sim_type_named(struct sim_token word) {
    for (size_t i = 0; i < HK_COUNT(types); i++)
        if (sim_token_is(word, types[i].name))
            return &types[i];
    return NULL;
}

static bool skip(const char **text, const char *prefix) {
    const bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

const struct sim_type *sim_type_within(const char *declared) {
    if (strcmp(declared, "void*") == 0)
        declared = "uchar";
    skip(&declared, "_Atomic(");
    const bool is_unsigned = skip(&declared, "unsigned ");
    const size_t letters = strspn(declared, "abcdefghijklmnopqrstuvwxyz");
    const char *rest = declared + letters + strspn(declared + letters, "0123456789");
    if (rest[0] == ')')
        rest++;
    if (*rest && strcmp(rest, "*") != 0)
        return NULL;
    const struct sim_type *type = sim_type_named((struct sim_token){.text = declared, .length = letters});
    return type && is_unsigned ? type + 1 : type; /* Each unsigned type follows its signed one. */
}

static bool has_hex_prefix(const char *text) {
    return text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
}

static int digit_value(char character) {
    if (character >= '0' && character <= '9')
        return character - '0';
    return isxdigit((unsigned char)character) ? tolower((unsigned char)character) - 'a' + 10 : -1;
}

enum scan { SCANNED, NOT_AN_INTEGER, TOO_LONG };

/* Sets `*hex` if the number says so itself. */
static enum scan scan_integer(struct sim_token token, bool *hex, sim_integer *out) {
    const char *at = token.text;
    const char *end = at + token.length;
    const bool negative = at < end && *at == '-';
    if (at < end && (*at == '-' || *at == '+'))
        at++;
    if (end - at > 2 && has_hex_prefix(at)) {
        *hex = true;
        at += 2;
    }
    if (at == end)
        return NOT_AN_INTEGER;
    const int base = *hex ? 16 : 10;
    uint64_t magnitude = 0;
    bool overflow = false;
    for (; at < end; at++) {
        const int digit = digit_value(*at);
        if (digit < 0 || digit >= base)
            return NOT_AN_INTEGER;
        overflow |= ckd_mul(&magnitude, magnitude, base);
        overflow |= ckd_add(&magnitude, magnitude, digit);
    }
    *out = negative ? -(sim_integer)magnitude : magnitude;
    return overflow ? TOO_LONG : SCANNED;
}

bool sim_parse_size(struct sim_token token, const char *what, size_t *out) {
    sim_integer value;
    const enum scan scan = scan_integer(token, &(bool){false}, &value);
    if (scan == TOO_LONG)
        return SIM_FAIL(token.place, "%s %.*s does not fit in 64 bits", what, SIM_QUOTE(token));
    if (scan != SCANNED || value <= 0)
        return SIM_FAIL(token.place, "%s must be a whole number above zero, not '%.*s'", what, SIM_QUOTE(token));
    *out = (size_t)value;
    return true;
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

/* What ends a token or a part of one is never part of a number, so strtod may read the file's text in place. */
static bool parse_real(struct sim_token token, const struct sim_type *type, bool round_to_type, double *out) {
    const bool is_float = type->size == sizeof(float);
    char *end = NULL;
    errno = 0;
    if (token.length)
        *out = is_float && round_to_type ? strtof(token.text, &end) : strtod(token.text, &end);
    if (end != token.text + token.length)
        return SIM_FAIL(token.place, "'%.*s' is not a number%s", SIM_QUOTE(token), hint_for(token));
    const bool overflow = isinf(*out) ? errno == ERANGE : is_float && isinf((float)*out);
    return !overflow || refuse_magnitude(token, type);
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

sim_integer sim_wrap(const struct sim_type *type, sim_integer value) {
    const sim_integer span = (sim_integer)1 << (8 * type->size);
    const sim_integer bits = value & (span - 1);
    return type->kind == SIM_SIGNED && bits >= span / 2 ? bits - span : bits;
}

void sim_store_integer(const struct sim_type *type, sim_integer value, void *element) {
    memcpy(element, &value, type->size);
}

void sim_store_real(const struct sim_type *type, double value, void *element) {
    if (type->size == sizeof(float))
        memcpy(element, &(float){(float)value}, sizeof(float));
    else
        memcpy(element, &value, sizeof value);
}

char *sim_print_decimal(char *out, uint64_t value) {
    char digits[20];
    char *first = digits + sizeof digits;
    do {
        *--first = (char)('0' + (value % 10));
    } while (value /= 10);
    return mempcpy(out, first, digits + sizeof digits - first);
}

static char *print_real(char *out, const struct sim_type *type, const void *element) {
    float narrow;
    double value;
    if (type->size == sizeof narrow) {
        memcpy(&narrow, element, sizeof narrow);
        value = narrow;
    } else {
        memcpy(&value, element, sizeof value);
    }
    /* %g prints a small whole number as an integer, which is ten times quicker done here. */
    const double magnitude = fabs(value);
    if (!(magnitude < 1e6) || magnitude != (uint32_t)magnitude)
        return out + strfromd(out, SIM_MAX_VALUE_TEXT, "%g", value);
    if (signbit(value))
        *out++ = '-';
    return sim_print_decimal(out, (uint32_t)magnitude);
}

char *sim_print_value(char *out, struct sim_notation notation, const void *element) {
    const struct sim_type *type = notation.type;
    if (type->kind == SIM_FLOATING)
        return print_real(out, type, element);
    uint64_t bits = 0;
    memcpy(&bits, element, type->size);
    if (notation.hex) {
        out = stpcpy(out, "0x");
        for (unsigned digit = 2 * type->size; digit--;)
            *out++ = "0123456789abcdef"[(bits >> (4 * digit)) & 15];
        return out;
    }
    const sim_integer value = sim_wrap(type, bits);
    if (value < 0)
        *out++ = '-';
    return sim_print_decimal(out, (uint64_t)(value < 0 ? -value : value));
}
