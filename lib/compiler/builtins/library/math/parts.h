/* Functions that take a number apart, put one together or choose between two. */
#pragma once

#include "real.h"

/* The greatest number below 1/2 does what 1/2 would, without carrying its like up to 1. */
BUILTIN real round(real x) {
    return trunc(x + copysign(as_real(as_word(REAL(0.5)) - 1), x));
}

BUILTIN real modf(real x, private real *whole) {
    *whole = trunc(x);
    return copysign(is_infinite(x) ? 0 : x - *whole, x);
}

BUILTIN real fract(real x, private real *whole) {
    *whole = floor(x);
    real fraction = at_most(x - *whole, as_real(ONE_BITS - 1));
    return x == 0 || is_infinite(x) ? flip_sign(0, as_word(x)) : fraction;
}

/* A subnormal number becomes normal, or zero in a kernel that flushes. */
INLINE real raised(real x) {
    return x * FIRST_COARSE;
}

/* For an x that is not normal. */
INLINE bool has_exponent(real x) {
    return is_positive_normal(fabs(raised(x)));
}

/* Both are for a normal x. */
INLINE int exponent_of(real x) {
    return (int)(as_word(fabs(x)) >> FRACTION_BITS) - BIAS;
}

INLINE real mantissa_of(real x) {
    return as_real((as_word(x) & ~EXPONENT_MASK) | as_word(REAL(0.5)));
}

BUILTIN int ilogb(real x) {
    int exponent = exponent_of(x);
    if (RARE(!is_positive_normal(fabs(x)))) {
        int special = raised(x) == 0 ? FP_ILOGB0 : is_nan(x) ? FP_ILOGBNAN : INT_MAX;
        exponent = has_exponent(x) ? exponent_of(raised(x)) - FRACTION_BITS : special;
    }
    return exponent;
}

BUILTIN real logb(real x) {
    real exponent = exponent_of(x);
    if (RARE(!is_positive_normal(fabs(x))))
        exponent = choose(has_exponent(x), ilogb(x), choose(raised(x) == 0, -INFINITY, fabs(x)));
    return exponent;
}

BUILTIN real frexp(real x, private int *exponent) {
    real mantissa = mantissa_of(x);
    *exponent = exponent_of(x) + 1;
    if (RARE(!is_positive_normal(fabs(x)))) {
        mantissa = choose(has_exponent(x), mantissa_of(raised(x)), raised(x));
        *exponent = has_exponent(x) ? ilogb(x) + 1 : 0;
    }
    return mantissa;
}

INLINE int normal_exponent(int n) {
    return __builtin_elementwise_min(__builtin_elementwise_max(n, 1 - BIAS), BIAS);
}

/* Three factors span every result. With the largest step last, a product that was rounded earlier ends as zero. */
BUILTIN real ldexp(real x, int n) {
    int last = normal_exponent(n);
    int middle = normal_exponent(n - last);
    int first = normal_exponent(n - last - middle);
    return x * from_biased_exponent(first + BIAS) * from_biased_exponent(middle + BIAS) *
           from_biased_exponent(last + BIAS);
}

BUILTIN real nan(word code) {
    return as_real(EXPONENT_MASK | QUIET_BIT | (code & FRACTION_MASK));
}

/* Counts the numbers from -infinity up, with both zeros as one. Unlike a comparison, it sees subnormal numbers even in
 * a kernel that flushes them. */
INLINE word rank_of(real x) {
    return has_sign_bit(x) ? -as_word(x) : as_word(x) + SIGN_MASK;
}

BUILTIN real nextafter(real x, real y) {
    word from = rank_of(x), to = rank_of(y);
    word next = from < to ? from + 1 : from - 1;
    bool negative = from < SIGN_MASK || next < SIGN_MASK;
    real result = choose(from == to, y, as_real(negative ? -next : next - SIGN_MASK));
    return choose(__builtin_isunordered(x, y), NAN, result);
}

BUILTIN real fdim(real x, real y) {
    real difference = x - y;
    return x <= y ? 0 : difference;
}

BUILTIN real maxmag(real x, real y) {
    return choose(fabs(x) > fabs(y), x, choose(fabs(y) > fabs(x), y, fmax(x, y)));
}

BUILTIN real minmag(real x, real y) {
    return choose(fabs(x) < fabs(y), x, choose(fabs(y) < fabs(x), y, fmin(x, y)));
}
