/* Exact remainders. */
#pragma once

#include "pair.h"

/* As many low bits of the quotient as remquo must give. */
#define QUOTIENT_MASK 0x7f

struct division {
    real remainder;
    int quotient;
};

/* A finite magnitude as mantissa 2^(exponent - BIAS - FRACTION_BITS). */
struct unpacked {
    ulong mantissa;
    int exponent;
};

INLINE struct unpacked unpack(real a) {
    int exponent = as_word(a) >> FRACTION_BITS;
    exponent += exponent == 0;
    return (struct unpacked){as_word(a) - ((word)(exponent - 1) << FRACTION_BITS), exponent};
}

/* Long division of magnitudes, as many bits at a time as fit in 64. */
static struct division long_division(real a, real b) {
    if (!(a < INFINITY && b > 0))
        return (struct division){NAN, 0};
    if (a < b)
        return (struct division){a, 0};
    struct unpacked dividend = unpack(a), divisor = unpack(b);
    ulong quotient = dividend.mantissa / divisor.mantissa, rest = dividend.mantissa % divisor.mantissa;
    const int max_step = 63 - FRACTION_BITS;
    for (int left = dividend.exponent - divisor.exponent; left > 0; left -= max_step) {
        int step = left < max_step ? left : max_step;
        quotient = (quotient << step) + (rest << step) / divisor.mantissa;
        rest = (rest << step) % divisor.mantissa;
    }
    return (struct division){rest / FIRST_COARSE * from_biased_exponent(divisor.exponent), quotient & QUOTIENT_MASK};
}

static COLD real long_remainder(real a, real b) {
    return long_division(a, b).remainder;
}

static COLD int long_quotient(real a, real b) {
    return long_division(a, b).quotient;
}

/* Divides magnitudes, rounding the quotient down. */
INLINE struct division divide_down(real a, real b) {
    /* A short quotient, rounded to nearest, is right or one too large. Either way its remainder is exact. */
    real ratio = a / b;
    real rounded = ratio + ROUNDER;
    real rest = cancelling_mad(ROUNDER - rounded, b, a);
    struct division result = {rest < 0 ? rest + b : rest, (int)as_word(rounded) - (rest < 0)};
    if (RARE(!(ratio < FIRST_COARSE / 4 && a + b < 1 / MIN_NORMAL)))
        result = (struct division){long_remainder(a, b), long_quotient(a, b)};
    return result;
}

BUILTIN real fmod(real x, real y) {
    return copysign(divide_down(fabs(x), fabs(y)).remainder, x);
}

BUILTIN real remquo(real x, real y, private int *quotient) {
    struct division down = divide_down(fabs(x), fabs(y));
    real other = fabs(y) - down.remainder;
    bool up = down.remainder > other || (down.remainder == other && down.quotient & 1);
    int magnitude = (down.quotient + up) & QUOTIENT_MASK;
    *quotient = has_sign_bit(x) == has_sign_bit(y) ? magnitude : -magnitude;
    return flip_sign(up ? -other : down.remainder, as_word(x));
}

BUILTIN real remainder(real x, real y) {
    int quotient;
    return remquo(x, y, &quotient);
}
