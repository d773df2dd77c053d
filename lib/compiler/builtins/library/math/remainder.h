/* Exact remainders. */
#pragma once

#include "pair.h"

/* As many low bits of the quotient as remquo must give. */
#define QUOTIENT_MASK 0x7f

struct division {
    real remainder;
    word quotient; /* As wide as the remainder, which spares vectors a change of shape. */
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
static struct division long_division(real a, real b, bool to_nearest) {
    if (!(a < INFINITY && b > 0))
        return (struct division){NAN, 0};
    struct unpacked dividend = unpack(a), divisor = unpack(b);
    if (dividend.exponent < divisor.exponent) /* So a subnormal, which may be flushed here, is below b / 2. */
        return to_nearest && 2 * a > b ? (struct division){a - b, 1} : (struct division){a, 0};
    ulong quotient = dividend.mantissa / divisor.mantissa, rest = dividend.mantissa % divisor.mantissa;
    const int max_step = 63 - FRACTION_BITS;
    for (int left = dividend.exponent - divisor.exponent; left > 0; left -= max_step) {
        int step = left < max_step ? left : max_step;
        quotient = (quotient << step) + (rest << step) / divisor.mantissa;
        rest = (rest << step) % divisor.mantissa;
    }
    bool up = to_nearest && 2 * rest + (quotient & 1) > divisor.mantissa;
    long units = up ? rest - divisor.mantissa : rest;
    return (struct division){units / FIRST_COARSE * from_biased_exponent(divisor.exponent), quotient + up};
}

static COLD real long_remainder(real a, real b, bool to_nearest) {
    return long_division(a, b, to_nearest).remainder;
}

static COLD word long_quotient(real a, real b, bool to_nearest) {
    return long_division(a, b, to_nearest).quotient;
}

/* Below this divisor a remainder can be subnormal, and a kernel that flushes would lose its sign. */
#define TINY_DIVISOR (4 * FIRST_COARSE * MIN_NORMAL)

/* Divides magnitudes, rounding the quotient down or to the nearest even number. */
INLINE struct division divide(real a, real b, bool to_nearest) {
    /* A short quotient, rounded to nearest, is right or off by one. Either way its remainder is exact. */
    real ratio = a / b;
    real rounded = ratio + ROUNDER;
    real rest = cancelling_mad(ROUNDER - rounded, b, a);
    bool is_off = to_nearest ? 2 * fabs(rest) > b : rest < 0;
    real correction = is_off ? (to_nearest ? copysign(REAL(1), rest) : -1) : 0;
    struct division result = {mad(-correction, b, rest), as_word(rounded + correction)};
    if (RARE(!(ratio < FIRST_COARSE / 4 && a + b < 1 / MIN_NORMAL && b > TINY_DIVISOR)))
        result = (struct division){long_remainder(a, b, to_nearest), long_quotient(a, b, to_nearest)};
    return result;
}

BUILTIN real fmod(real x, real y) {
    return copysign(divide(fabs(x), fabs(y), false).remainder, x);
}

BUILTIN real remquo(real x, real y, private int *quotient) {
    struct division nearest = divide(fabs(x), fabs(y), true);
    int magnitude = nearest.quotient & QUOTIENT_MASK;
    *quotient = has_sign_bit(x) == has_sign_bit(y) ? magnitude : -magnitude;
    return flip_sign(nearest.remainder, as_word(x));
}

BUILTIN real remainder(real x, real y) {
    int quotient;
    return remquo(x, y, &quotient);
}
