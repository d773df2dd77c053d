/* Reduction of any double by pi / 2, after Payne and Hanek, "Radian reduction for trigonometric functions". */
#pragma once

#include "trig.h"

typedef unsigned _BitInt(128) uint128;

/* The 64 bits of two_over_pi_words that start at a bit position. */
static ulong two_over_pi_bits(uint position) {
    constant ulong *words = &two_over_pi_words[position / 64];
    return ((uint128)words[0] << 64 | words[1]) << position % 64 >> 64;
}

static struct angle reduce_large_angle(double a) {
    ulong mantissa = (as_ulong(a) & FRACTION_MASK) | (FRACTION_MASK + 1);
    int exponent = (int)(as_ulong(a) >> FRACTION_BITS) - BIAS - FRACTION_BITS;
    /* Earlier bits of 2 / pi only add whole turns. The product has 2 bits of quadrant and 126 of fraction. */
    int position = exponent + 62;
    uint128 product = ((uint128)(mantissa * two_over_pi_bits(position)) << 64) +
                      (uint128)mantissa * two_over_pi_bits(position + 64) +
                      ((uint128)mantissa * two_over_pi_bits(position + 128) >> 64);
    uint128 fraction = product << 2;
    ulong rounds_up = fraction >> 127;
    if (rounds_up)
        fraction = -fraction;
    /* No double comes within 2^-62 of a multiple of pi / 2, so the upper word is not zero. */
    int zeros = __builtin_clzl(fraction >> 64);
    ulong radians = (fraction << zeros >> 64) * QUARTER_PI_FRACTION >> 64;
    double rest = radians * from_biased_exponent(BIAS - 63 - zeros);
    return (struct angle){(ulong)(product >> 126) + rounds_up, rounds_up ? -rest : rest};
}

BUILTIN COLD double __kc_large_sine(double a, int quadrants) {
    if (a == INFINITY)
        return NAN;
    struct angle angle = reduce_large_angle(a);
    angle.quadrant += quadrants;
    return sine_of(angle);
}
