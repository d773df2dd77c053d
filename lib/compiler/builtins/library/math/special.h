/* Error and gamma functions. */
#pragma once

#include "pow.h"
#include "trig.h"

#define QUOTIENT(name, x) (POLYNOMIAL(name##_top, x) / POLYNOMIAL(name##_bottom, x))

BUILTIN real erf(real x) {
    real a = fabs(x);
    real result = at_most(a * QUOTIENT(erf, a * a), 1);
    return copysign(a > PICK(3.9f, 5.9) ? 1 : result, x);
}

BUILTIN real erfc(real x) {
    real a = at_most(fabs(x), PICK(10.5f, 27.5));
    /* exp(-a^2) would magnify an error in the square, so the square is never rounded. */
    real rounded = mad(a * a, -REAL(M_LOG2E), EXP_ROUNDER), k = rounded - EXP_ROUNDER;
    real rest = mad(k, -LN2_TAIL, cancelling_mad(-a, a, k * -LN2_HEAD));
    /* Until the last step, the result is raised clear of the subnormal numbers. */
    real high = POLYNOMIAL(exp_terms, rest) * power_of_rounded(rounded, 100) * QUOTIENT(erfc, a);
    return mad(high, copysign(REAL(0x1p-100), x), has_sign_bit(x) ? 2 : 0);
}

INLINE bool is_gamma_pole(real x) {
    return rint(x) == x && x <= 0;
}

#if REAL_BITS == 32
/* Through double, so that factorials come out exact. */
BUILTIN float tgamma(float x) {
    return tgamma((double)x);
}
#else
/* Lanczos's form, gamma(a + 1) = exp(growth) top / bottom, and gamma(-a) = -pi / (sinpi(a) gamma(a + 1)). */
BUILTIN double tgamma(double x) {
    double a = at_most(fabs(x), 200);
    struct pair base = exact_sum(a, GAMMA_SHIFT);
    struct pair logarithm = precise_log(reduce_normal(base.high, 0));
    logarithm.low += base.low / base.high;
    struct pair power = pair_product(logarithm, exact_sum(a, 0.5));
    struct pair growth = ordered_sum(power.high, -a);
    growth.low += power.low;
    double top = POLYNOMIAL(gamma_top, a), bottom = POLYNOMIAL(gamma_bottom, a);
    double factor = top / bottom / at_most(x, 200);
    /* Nearer zero the first form holds on both sides, and the second would overflow early. */
    if (RARE(x < -0x1p-60)) {
        factor = is_gamma_pole(x) ? NAN : M_PI * bottom / top / sinpi(x);
        growth = (struct pair){-growth.high, -growth.low};
    }
    return scaled_exp(factor, growth);
}
#endif

INLINE real lgamma_of_positive(real a, real log_a) {
    /* Below 1, lgamma(a) = lgamma(a + 1) - log(a). The zeros at 1 and 2 are factors, so they cost no accuracy. */
    bool below_one = a < 1;
    real t = below_one ? a : a - 1;
    real small = t * (t - 1) * QUOTIENT(lgamma, t) - (below_one ? log_a : 0);
    real r = 1 / a;
    const real offset = REAL(0.41893853320467274178); /* (log(2 pi) - 1) / 2 */
    real large = mad(a - REAL(0.5), log_a - 1, mad(r, POLYNOMIAL(stirling_terms, r * r), offset));
    return a < 8 ? small + 0 : large;
}

/* For negative x the error is small beside the terms of the reflection formula, not beside a result near zero. */
BUILTIN real lgamma_r(real x, private int *sign) {
    real a = fabs(x), log_a = log(a);
    real result = lgamma_of_positive(a, log_a);
    *sign = 1;
    if (RARE(!(x > 0))) {
        real sine = sinpi(x);
        real reflected = -log(fabs(sine) * REAL(M_1_PI)) - (result + log_a);
        result = a < 1 / FIRST_COARSE ? result : reflected;
        result = is_gamma_pole(x) ? INFINITY : result;
        *sign = (sine > 0) - (sine < 0);
    }
    return result;
}

BUILTIN real lgamma(real x) {
    int sign;
    return lgamma_r(x, &sign);
}
