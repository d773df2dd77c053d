/* The type `real`, which is float or double as REAL_BITS says, so that each algorithm is written once.
 *
 * This library is inlined and then vectorized across work-items, which shapes all of it: straight-line code with
 * selects, no tables, and only integer operations that AVX2 has for 64-bit lanes. Rare cases sit behind one branch.
 * A COLD function is called lane by lane; it takes and returns values only, and may not use primitives. */
#pragma once

#include "compiler/builtins/library/library.h"

#if REAL_BITS == 32
typedef float real;
typedef uint word;
#define as_real as_float
#define as_word as_uint
#define PICK(for_float, for_double) (for_float)
#else
typedef double real;
typedef ulong word;
#define as_real as_double
#define as_word as_ulong
#define PICK(for_float, for_double) (for_double)
#endif

#include "coefficients.h"

#define REAL(constant) ((real)(constant))
#define INLINE static inline __attribute__((always_inline))
#define COLD __attribute__((cold, noinline, const))
#define RARE(condition) __builtin_expect(condition, 0)

#define FRACTION_BITS PICK(23, 52)
#define BIAS PICK(127, 1023)
#define MIN_NORMAL PICK(FLT_MIN, DBL_MIN)
#define SIGN_MASK ((word)1 << (REAL_BITS - 1))
#define FRACTION_MASK (((word)1 << FRACTION_BITS) - 1)
#define EXPONENT_MASK (~SIGN_MASK & ~FRACTION_MASK)
#define QUIET_BIT ((word)1 << (FRACTION_BITS - 1))
#define ONE_BITS ((word)BIAS << FRACTION_BITS)

/* From here up every number is whole. */
#define FIRST_COARSE PICK(0x1p23f, 0x1p52)
/* Adding this rounds a small number to a whole one, and leaves it in the low bits of the sum as an integer. */
#define ROUNDER (REAL(1.5) * FIRST_COARSE)

/* These two take one instruction each, unlike fmin and fmax, and let a NaN in x through. */
INLINE real at_most(real x, real limit) {
    return x > limit ? limit : x;
}

INLINE real at_least(real x, real limit) {
    return x < limit ? limit : x;
}

INLINE real within(real x, real low, real high) {
    return at_most(at_least(x, low), high);
}

/* Stays a select, where `?:` with calls or several conditions would become a branch on which lanes disagree. */
INLINE real choose(bool condition, real if_true, real if_false) {
    return condition ? if_true : if_false;
}

INLINE bool is_nan(real x) {
    return x != x;
}

INLINE bool is_infinite(real x) {
    return __builtin_isinf(x);
}

INLINE bool has_sign_bit(real x) {
    return as_word(x) >= SIGN_MASK;
}

INLINE bool is_positive_normal(real x) {
    return as_word(x) - as_word(MIN_NORMAL) < EXPONENT_MASK - as_word(MIN_NORMAL);
}

/* x, negated if the top bit of `sign` is set. */
INLINE real flip_sign(real x, word sign) {
    return as_real(as_word(x) ^ (sign & SIGN_MASK));
}

/* 2^(exponent - BIAS). Bits that do not fit are dropped, so the bits of a sum with ROUNDER will do. */
INLINE real from_biased_exponent(word exponent) {
    return as_real(exponent << FRACTION_BITS);
}

/* The polynomial of every `stride`th term from `first`. */
INLINE real horner(constant real *terms, int count, int first, int stride, real x) {
    int last = first + (count - 1 - first) / stride * stride;
    real sum = terms[last];
#pragma unroll
    for (int i = last - stride; i >= first; i -= stride)
        sum = mad(sum, x, terms[i]);
    return sum;
}

/* The CPU overlaps only short chains of dependent operations, so a long polynomial is summed as its even and odd
 * terms. The constant term still comes last, where it hides the rounding errors of the rest. */
INLINE real polynomial(constant real *terms, int count, real x) {
    if (count < 7)
        return horner(terms, count, 0, 1, x);
    real odd = horner(terms, count, 1, 2, x * x), even = horner(terms, count, 2, 2, x * x);
    return mad(mad(even, x, odd), x, terms[0]);
}

#define TERM_COUNT(terms) (sizeof(terms) / sizeof(real))
#define POLYNOMIAL(terms, x) polynomial(terms, TERM_COUNT(terms), x)

/* x + x^3 P(x^2) */
#define ODD_SERIES(terms, x) mad((x) * ((x) * (x)), POLYNOMIAL(terms, (x) * (x)), x)
