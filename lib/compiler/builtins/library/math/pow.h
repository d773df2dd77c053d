/* Powers and roots. */
#pragma once

#include "exp.h"
#include "log.h"

/* log((2 + u) / (2 - u)) / u - 1, which is about u^2 / 12. */
INLINE real log_ratio_excess(real u) {
    struct pair z = exact_product(u, u);
#if REAL_BITS == 32
    return z.high * POLYNOMIAL(log_ratio_terms, z.high);
#else
    /* The range of double needs every bit of it, so the leading term is rounded only once. */
    real rest = mad(z.high, POLYNOMIAL(log_ratio_rest_terms, z.high), TWELFTH_LOW);
    return mad(z.high, TWELFTH_HIGH, mad(z.high, rest, z.low * TWELFTH_HIGH));
#endif
}

/* A logarithm with about seven more bits than the type has, since pow magnifies its error by up to log(MAX).
 * Only the high part counts if that is infinite or NaN. */
INLINE struct pair precise_log(struct log_reduction reduced) {
    /* 1 + f = (2 + u) / (2 - u). What rounding takes from u comes back times the derivative, 1 + u^2 / 4. */
    real f = reduced.fraction, half_f = REAL(0.5) * f;
    real reciprocal = 1 / (1 + half_f);
    real u = f * reciprocal, excess = log_ratio_excess(u);
    real lost = cancelling_mad(-u, half_f, f - u) * reciprocal;
    struct pair sum = ordered_sum(reduced.exponent * LN2_HEAD, u);
    real small = mad(lost, mad(u * u, REAL(0.25), 1), mad(reduced.exponent, LN2_TAIL, sum.low));
    real high = mad(u, excess, sum.high);
    return (struct pair){high, cancelling_mad(u, excess, sum.high - high) + small};
}

INLINE struct pair log_of_magnitude(real x) {
    return precise_log(reduce_any(fabs(x)));
}

/* |x|^y as exp(y log|x|), which makes 0^0, infinity^0 and 1^infinity NaN. */
INLINE real magnitude_power(real x, real y) {
    return scaled_exp(1, pair_times(log_of_magnitude(x), y));
}

BUILTIN real powr(real x, real y) {
    real result = magnitude_power(x, y);
    return x < 0 ? NAN : result;
}

/* x^y from `result`, which is exp(y log|x|). */
INLINE real signed_power(real x, real y, real result) {
    if (RARE(has_sign_bit(x) || is_nan(result))) {
        bool whole = rint(y) == y;
        bool odd = 2 * rint(REAL(0.5) * y) != y && whole;
        result = y == 0 || x == 1 || (x == -1 && whole) ? 1 : result;
        result = flip_sign(result, odd ? as_word(x) : 0);
        result = x < 0 && x > -INFINITY && !whole ? NAN : result;
    }
    return result;
}

/* Squares are common, and the test folds away where the exponent is a constant. */
BUILTIN real pow(real x, real y) {
    return y == 2 ? x * x : signed_power(x, y, magnitude_power(x, y));
}

INLINE real with_sign_of_odd_power(real magnitude, real x, int n) {
    return flip_sign(magnitude, as_word(x) & (word)n << (REAL_BITS - 1));
}

BUILTIN real pown(real x, int n) {
    if (n == 2)
        return x * x;
#if REAL_BITS == 32
    /* A float cannot hold every int. */
    struct pair exponent = pair_product(log_of_magnitude(x), ordered_sum(n & ~0xff, n & 0xff));
    real magnitude = scaled_exp(1, exponent);
#else
    real magnitude = magnitude_power(x, n);
#endif
    return choose(n == 0, 1, with_sign_of_odd_power(magnitude, x, n));
}

BUILTIN real rootn(real x, int n) {
    real inverse = 1 / (real)n;
    struct pair y = {inverse, cancelling_mad(-inverse, n, 1) * inverse};
    real result = with_sign_of_odd_power(scaled_exp(1, pair_product(log_of_magnitude(x), y)), x, n);
    return choose(n == 0 || (x < 0 && !(n & 1)), NAN, result);
}

/* Improves r, an estimate of a^(-1/3), by the binomial series of (1 - h)^(-1/3). */
INLINE real refine_inverse_cbrt(real a, real r) {
    real h = mad(-(a * r), r * r, 1);
    return mad(r * h, mad(mad(h, REAL(14.0 / 81), REAL(2.0 / 9)), h, REAL(1.0 / 3)), r);
}

BUILTIN real cbrt(real x) {
    bool tiny = fabs(x) < PICK(0x1p-100f, 0x1p-1000);
    real a = fabs(x) * (tiny ? REAL(0x1p60) : 1);
    /* A number's bits are roughly its logarithm. The 0.066 centres the error, which is then under 4%. */
    const int unused = REAL_BITS - 32;
    const float origin = (4.0 / 3 * BIAS - 0.066) * (1 << (FRACTION_BITS - unused));
    int estimate = (int)mad((float)(int)(as_word(a) >> unused), -1.0f / 3, origin);
    real r = refine_inverse_cbrt(a, as_real((word)(uint)estimate << unused));
    if (REAL_BITS == 64)
        r = refine_inverse_cbrt(a, r);
    real root = a * r * r;
    root = mad(root * REAL(2.0 / 3), mad(-root, r, 1), root) * (tiny ? REAL(0x1p-20) : 1);
    /* The sum is for a subnormal x that counts as zero. */
    return choose(is_positive_normal(a), copysign(root, x), x + x);
}

BUILTIN real rsqrt(real x) {
    return 1 / sqrt(x);
}

BUILTIN real hypot(real x, real y) {
    /* Scaling by the larger exponent keeps the squares in range. */
    real larger = at_least(fabs(x), fabs(y));
    word scale = as_word(within(larger, MIN_NORMAL, 1 / MIN_NORMAL)) & EXPONENT_MASK;
    real inverse = as_real(2 * ONE_BITS - scale);
    real a = x * inverse, b = y * inverse;
    real result = sqrt(mad(a, a, b * b)) * as_real(scale);
    return choose(is_infinite(x), INFINITY, choose(is_infinite(y), INFINITY, result));
}
