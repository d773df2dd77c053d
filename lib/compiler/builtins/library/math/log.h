/* Logarithms and inverse hyperbolic functions. All write the argument as 2^e (1 + f), with 1 + f near 1. */
#pragma once

#include "pair.h"

struct log_reduction {
    real exponent, fraction;
};

/* For a positive normal x. The offset is added to the exponent. The fraction is finite whatever x is. */
INLINE struct log_reduction reduce_normal(real x, real offset) {
    const word lowest = as_word(REAL(M_SQRT1_2));
    word moved = as_word(x) + (ONE_BITS - lowest);
    real biased = as_real(moved >> FRACTION_BITS | as_word(FIRST_COARSE));
    return (struct log_reduction){biased + (offset - (FIRST_COARSE + BIAS)),
                                  as_real((moved & FRACTION_MASK) + lowest) - 1};
}

/* The logarithm of what is not both positive and finite. */
INLINE real special_log(real x) {
    real otherwise = x == 0 ? -INFINITY : NAN;
    return x > 0 ? x : otherwise;
}

/* Where the logarithm is infinite or NaN, the exponent is too, and carries that into the result. */
INLINE struct log_reduction reduce_any(real x) {
    struct log_reduction reduced = reduce_normal(x, 0);
    if (RARE(!is_positive_normal(x))) {
        real scaled = x * FIRST_COARSE, special = special_log(x);
        reduced = reduce_normal(scaled, -FRACTION_BITS);
        reduced.exponent = is_positive_normal(scaled) ? reduced.exponent : special;
    }
    return reduced;
}

/* log(1 + f) - f as a product, which the caller can fuse with its next addition. */
struct log_tail {
    real left, right;
};

INLINE struct log_tail log_tail(real f) {
#if REAL_BITS == 32
    return (struct log_tail){f * f, POLYNOMIAL(log_terms, f)};
#else
    /* A division costs less than the 13 terms that it saves. 1 + f = (2 + u) / (2 - u), and u = f - u f / 2. */
    real u = f / mad(f, 0.5, 1.0);
    return (struct log_tail){u, mad(u * u, POLYNOMIAL(log_ratio_terms, u * u), -0.5 * f)};
#endif
}

BUILTIN real log(real x) {
    struct log_reduction reduced = reduce_any(x);
    struct log_tail tail = log_tail(reduced.fraction);
    return mad(reduced.exponent, REAL(M_LN2), mad(tail.left, tail.right, reduced.fraction));
}

BUILTIN real log2(real x) {
    struct log_reduction reduced = reduce_any(x);
    struct log_tail tail = log_tail(reduced.fraction);
    return mad(mad(tail.left, tail.right, reduced.fraction), REAL(M_LOG2E), reduced.exponent);
}

BUILTIN real log10(real x) {
    struct log_reduction reduced = reduce_any(x);
    struct log_tail tail = log_tail(reduced.fraction);
    real small = mad(tail.left * tail.right, REAL(M_LOG10E), reduced.exponent * LOG10_2_TAIL);
    return mad(reduced.exponent, LOG10_2_HEAD, mad(reduced.fraction, REAL(M_LOG10E), small));
}

/* log(2^doublings (1 + x)), for a finite x above -1. */
INLINE real log1p_in_range(real x, real doublings) {
    real sum = 1 + x;
    real lost = (x - (sum - 1)) / sum;
    struct log_reduction reduced = reduce_normal(sum, doublings);
    struct log_tail tail = log_tail(reduced.fraction);
    real small = mad(tail.left, tail.right, mad(reduced.exponent, LN2_TAIL, lost));
    return mad(reduced.exponent, LN2_HEAD, reduced.fraction) + small;
}

BUILTIN real log1p(real x) {
    real result = copysign(log1p_in_range(x, 0), x);
    if (RARE(!is_positive_normal(1 + x)))
        result = special_log(1 + x);
    return result;
}

/* From here up, x + 1 is x, and both asinh(x) and acosh(x) are log(2 x). */
#define LOG_OF_TWICE (4 * FIRST_COARSE)

/* log1p(excess), or log(2 x) if x is so large that the excess may have overflowed. */
INLINE real area_function(real x, real excess) {
    bool large = x > LOG_OF_TWICE;
    real result = log1p_in_range(large ? x : excess, large ? 1 : 0);
    return x < INFINITY ? result : x;
}

BUILTIN real asinh(real x) {
    real a = fabs(x);
    return copysign(area_function(a, a + a * a / (1 + sqrt(mad(a, a, 1)))), x);
}

BUILTIN real acosh(real x) {
    real t = x - 1;
    real result = area_function(x, t + sqrt(mad(t, t, 2 * t)));
    return x < 1 ? NAN : result;
}

BUILTIN real atanh(real x) {
    real a = fabs(x);
    real result = REAL(0.5) * log1p_in_range(2 * a / (1 - a), 0);
    real special = a == 1 ? INFINITY : NAN;
    return copysign(a < 1 ? result : special, x);
}
