#include "cli/number.h"

#include "core/util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Beyond any memory, and small enough that sums stay finite. */
static const double LARGEST = 1e20;

/* NULL if the text has none. */
static const char *decimal_mark(const char *text, bool may_have_fraction, bool *comma_is_decimal) {
    const char *first = strpbrk(text, ".,");
    if (!first)
        return NULL;
    const char *last = first;
    for (const char *next; (next = strpbrk(last + 1, ".,"));)
        last = next;
    if (last != first)
        return *last == *first ? NULL : last;
    const bool could_group = strspn(last + 1, "0123456789") == 3 && !last[4] && text[strspn(text, "+-")] != '0';
    *comma_is_decimal |= *last == ',' && !could_group;
    return !could_group || (may_have_fraction && (*last == '.' || *comma_is_decimal)) ? last : NULL;
}

bool hk_parse_number(const char *text, bool may_have_fraction, bool *comma_is_decimal, double *value) {
    static const char *const groupers[] = {".", ",", " ", "'", "\u00a0", "\u202f", "\u2019"};
    static const char minus[] = "\u2212";
    const char *decimal = decimal_mark(text, may_have_fraction, comma_is_decimal);
    char plain[64];
    size_t length = 0;
    if (strncmp(text, minus, strlen(minus)) == 0) {
        plain[length++] = '-';
        text += strlen(minus);
    }
    while (*text && length + 1 < sizeof plain) {
        size_t skipped = 0;
        for (size_t i = 0; i < HK_COUNT(groupers) && text != decimal && !strchr("0123456789", *text); i++)
            if (strncmp(text, groupers[i], strlen(groupers[i])) == 0)
                skipped = strlen(groupers[i]);
        if (!skipped)
            plain[length++] = text == decimal ? '.' : *text;
        text += HK_MAX(skipped, 1);
    }
    plain[length] = '\0';
    char *end;
    *value = strtod(plain, &end);
    return !*text && end != plain && !*end && fabs(*value) < LARGEST;
}
