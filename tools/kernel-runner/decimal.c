/* One multiplication or division by an exact power of ten is correctly rounded. That settles all but the rare numbers
 * that it lands on a rounding boundary, and those are left to the C library. */
#include "decimal.h"

#include "core/util.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                       1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

enum { PRINTED_DIGITS = 6, LEAST_PLAIN_EXPONENT = -4 }; /* Of %g. */

static bool is_between_two_floats(double value) {
    const uint64_t last_place = UINT64_C(1) << (DBL_MANT_DIG - FLT_MANT_DIG);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits % last_place == last_place / 2;
}

bool sim_scan_plain_real(const char *text, size_t length, double *out) {
    const bool negative = length && *text == '-';
    const char *point = NULL;
    uint64_t digits = 0;
    for (const char *at = text + negative; at < text + length; at++) {
        if (*at == '.' && !point)
            point = at;
        else if (*at < '0' || *at > '9' || (digits = (10 * digits) + (*at - '0')) >> DBL_MANT_DIG)
            return false;
    }
    const size_t decimals = point ? text + length - point - 1 : 0;
    if (length == (size_t)negative + (point != NULL) || decimals >= HK_COUNT(powers_of_ten))
        return false;
    const double magnitude = (double)digits / powers_of_ten[decimals];
    *out = negative ? -magnitude : magnitude;
    return !is_between_two_floats(magnitude);
}

char *sim_print_decimal(char *out, uint64_t value) {
    size_t length = 1;
    while (length < 20 && value >= (uint64_t)powers_of_ten[length])
        length++;
    for (char *digit = out + length; digit > out; value /= 10)
        *--digit = (char)('0' + (value % 10));
    return out + length;
}

/* Finds the six leading digits, and the power of ten of the first. */
static bool round_to_digits(double magnitude, uint32_t *digits, int *exponent) {
    if (!(magnitude > 1e-15 && magnitude < 1e25))
        return false;
    const double limit = powers_of_ten[PRINTED_DIGITS];
    for (*exponent = (int)floor(ilogb(magnitude) * (M_LN2 / M_LN10));; ++*exponent) {
        const int shift = PRINTED_DIGITS - 1 - *exponent;
        const double power = powers_of_ten[abs(shift)];
        const double scaled = shift < 0 ? magnitude / power : magnitude * power;
        if (scaled >= limit)
            continue;
        *digits = (uint32_t)rint(scaled);
        const bool is_tie = fabs(scaled - *digits) == 0.5; /* It may have come of the scaling's own rounding. */
        return *digits < limit &&
               (!is_tie || (shift < 0 ? fma(scaled, power, -magnitude) : fma(magnitude, power, -scaled)) == 0);
    }
}

char *sim_print_real(char *out, double value) {
    uint32_t digits = 0;
    int exponent = 0;
    if (value != 0 && !round_to_digits(fabs(value), &digits, &exponent))
        return out + strfromd(out, SIM_MAX_VALUE_TEXT, "%g", value);
    if (signbit(value))
        *out++ = '-';
    const bool is_plain = exponent >= LEAST_PLAIN_EXPONENT && exponent < PRINTED_DIGITS;
    const int decimals = PRINTED_DIGITS - 1 - (is_plain ? exponent : 0);
    const uint32_t unit = (uint32_t)powers_of_ten[decimals];
    out = sim_print_decimal(out, digits / unit);
    if (digits % unit) {
        char *point = out;
        out = sim_print_decimal(out, unit + (digits % unit)); /* The leading 1 holds the place of the point. */
        *point = '.';
        while (out[-1] == '0')
            out--;
    }
    if (is_plain)
        return out;
    out = stpcpy(stpcpy(out, exponent < 0 ? "e-" : "e+"), abs(exponent) < 10 ? "0" : "");
    return sim_print_decimal(out, abs(exponent));
}
