/* Exponentials and hyperbolic functions. All write the argument as k log(2) + r, with k whole and r small. */
#pragma once

#include "pair.h"

/* Beyond this exp is zero or infinite, even times a moderate factor, while half of k is still a normal exponent. */
#define EXP_LIMIT PICK(150.0f, 1200.0)
/* Beyond this exp(-x) vanishes beside 1. */
#define EXP_NEGLIGIBLE PICK(20.0f, 40.0)
/* Rounds as ROUNDER does, and leaves k + 2 BIAS in the low bits. */
#define EXP_ROUNDER (ROUNDER + 2 * BIAS)

struct exp_reduction {
    real rounded; /* k + EXP_ROUNDER */
    real rest;
};

INLINE struct exp_reduction reduce_exponent(real x, real scale, real step_head, real step_tail) {
    real rounded = mad(x, scale, EXP_ROUNDER);
    real k = rounded - EXP_ROUNDER;
    return (struct exp_reduction){rounded, mad(k, -step_tail, mad(k, -step_head, x))};
}

INLINE struct exp_reduction reduce_by_ln2(real x) {
    return reduce_exponent(x, REAL(M_LOG2E), LN2_HEAD, LN2_TAIL);
}

/* x 2^k. Two factors reach infinity and the subnormal numbers without a branch. */
INLINE real scale_by_rounded(real x, real rounded) {
    word first = as_word(rounded) >> 1;
    return x * from_biased_exponent(first) * from_biased_exponent(as_word(rounded) - first);
}

/* 2^(k + offset), which must be normal. */
INLINE real power_of_rounded(real rounded, int offset) {
    return from_biased_exponent(as_word(rounded) - BIAS + offset);
}

INLINE real expm1_near_zero(real r) {
    return mad(r * r, POLYNOMIAL(expm1_terms, r), r);
}

/* factor exp(x), where only the product need be representable. x.low is ignored if x.high is out of range.
 * It has a term more than exp, which makes small powers of whole numbers exact: programs truncate them to int. */
INLINE real scaled_exp(real factor, struct pair x) {
    struct exp_reduction reduced = reduce_by_ln2(within(x.high, -EXP_LIMIT, EXP_LIMIT));
    real r = reduced.rest + (fabs(x.high) < EXP_LIMIT ? x.low : 0);
    return scale_by_rounded(factor * (1 + expm1_near_zero(r)), reduced.rounded);
}

BUILTIN real exp(real x) {
    struct exp_reduction reduced = reduce_by_ln2(within(x, -EXP_LIMIT, EXP_LIMIT));
    return scale_by_rounded(POLYNOMIAL(exp_terms, reduced.rest), reduced.rounded);
}

BUILTIN real exp2(real x) {
    x = within(x, -REAL(1.5) * BIAS, REAL(1.5) * BIAS);
    real rounded = x + EXP_ROUNDER;
    return scale_by_rounded(POLYNOMIAL(exp2_terms, x - (rounded - EXP_ROUNDER)), rounded);
}

BUILTIN real exp10(real x) {
    x = within(x, -EXP_LIMIT / 3, EXP_LIMIT / 3);
    struct exp_reduction reduced = reduce_exponent(x, REAL(M_LN10 / M_LN2), LOG10_2_HEAD, LOG10_2_TAIL);
    return scale_by_rounded(POLYNOMIAL(exp10_terms, reduced.rest), reduced.rounded);
}

/* expm1(x) 2^offset, where 2^(k + offset) must be normal. */
INLINE real scaled_expm1(real x, int offset) {
    struct exp_reduction reduced = reduce_by_ln2(x);
    real power = power_of_rounded(reduced.rounded, offset);
    return mad(power, expm1_near_zero(reduced.rest), power - from_biased_exponent(BIAS + offset));
}

/* Halved on the way, because 2^k overflows before the result does. That would spoil -0 and subnormal results. */
BUILTIN real expm1(real x) {
    real result = 2 * scaled_expm1(within(x, -EXP_NEGLIGIBLE, PICK(89.0f, 710.0)), -1);
    return fabs(x) < 2 * MIN_NORMAL ? x : result;
}

BUILTIN real tanh(real x) {
    real grown = scaled_expm1(at_most(2 * fabs(x), EXP_NEGLIGIBLE), 0);
    return copysign(grown / (grown + 2), x);
}

/* (exp(|x|) + sign exp(-|x|)) / 2 by the addition theorems, which need no division. */
INLINE real hyperbolic(real x, real sign) {
    struct exp_reduction reduced = reduce_by_ln2(at_most(fabs(x), PICK(89.6f, 710.6)));
    real r = reduced.rest;
    real sinh_r = ODD_SERIES(sinh_terms, r);
    real cosh_r_less_one = r * r * POLYNOMIAL(cosh_terms, r * r);
    real up = power_of_rounded(reduced.rounded, -2);
    real down = sign * from_biased_exponent(3 * BIAS - 2 - as_word(at_most(reduced.rounded, EXP_ROUNDER + 64)));
    return 2 * ((up + down) + mad(up - down, sinh_r, (up + down) * cosh_r_less_one));
}

BUILTIN real sinh(real x) {
    real result = copysign(hyperbolic(x, -1), x);
    return fabs(x) < 2 * MIN_NORMAL ? x : result;
}

BUILTIN real cosh(real x) {
    return hyperbolic(x, 1);
}
