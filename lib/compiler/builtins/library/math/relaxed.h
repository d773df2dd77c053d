/* The native_ and half_ functions, and the forms that relaxed math selects. All take only float. */
#pragma once

#include "pow.h"
#include "trig.h"

/* Results below 2^-126 may be zero, and those from 2^127.5 up are infinite. */
BUILTIN float native_exp2(float x) {
    x = within(x, -BIAS, BIAS + 1);
    float rounded = x + (ROUNDER + BIAS);
    return POLYNOMIAL(exp2_terms, x - (rounded - (ROUNDER + BIAS))) * from_biased_exponent(as_uint(rounded));
}

BUILTIN float native_exp(float x) {
    return native_exp2(x * M_LOG2E_F);
}

BUILTIN float native_exp10(float x) {
    return native_exp2(x * REAL(M_LN10 / M_LN2));
}

BUILTIN float native_log10(float x) {
    return log2(x) * REAL(M_LN2 / M_LN10);
}

BUILTIN float native_powr(float x, float y) {
    return native_exp2(y * log2(x));
}

/* In [-1/2, 1/2]. The error grows with the angle, as on a GPU. */
INLINE float fraction_of_turn(float x) {
    float turns = x * REAL(M_1_PI / 2);
    return turns - rint(turns);
}

BUILTIN float native_sin(float x) {
    float t = fraction_of_turn(x);
    return t * POLYNOMIAL(sin_turns_terms, t * t);
}

BUILTIN float native_cos(float x) {
    float t = fraction_of_turn(x);
    return POLYNOMIAL(cos_turns_terms, t * t);
}

BUILTIN float native_divide(float x, float y) {
    return x / y;
}

BUILTIN float native_recip(float x) {
    return 1 / x;
}

/* The rest have no form that is both much cheaper and accurate enough. */
#define SAME_UNARY(name, as)      \
    BUILTIN float name(float x) { \
        return as(x);             \
    }
#define SAME_BINARY(name, as)              \
    BUILTIN float name(float x, float y) { \
        return as(x, y);                   \
    }

SAME_UNARY(native_log, log)
SAME_UNARY(native_log2, log2)
SAME_UNARY(native_rsqrt, rsqrt)
SAME_UNARY(native_sqrt, sqrt)
SAME_UNARY(native_tan, tan)
SAME_UNARY(half_cos, cos)
SAME_UNARY(half_exp, exp)
SAME_UNARY(half_exp2, exp2)
SAME_UNARY(half_exp10, exp10)
SAME_UNARY(half_log, log)
SAME_UNARY(half_log2, log2)
SAME_UNARY(half_log10, native_log10)
SAME_UNARY(half_recip, native_recip)
SAME_UNARY(half_rsqrt, rsqrt)
SAME_UNARY(half_sin, sin)
SAME_UNARY(half_sqrt, sqrt)
SAME_UNARY(half_tan, tan)
SAME_BINARY(half_divide, native_divide)

BUILTIN float half_powr(float x, float y) {
    return exp2(y * log2(x));
}

/* What -cl-unsafe-math-optimizations and -cl-fast-relaxed-math allow in place of the function of the same name. */
SAME_UNARY(__relaxed_sin, native_sin)
SAME_UNARY(__relaxed_cos, native_cos)
SAME_BINARY(__relaxed_powr, half_powr)

BUILTIN float __relaxed_sincos(float x, private float *cosine) {
    *cosine = native_cos(x);
    return native_sin(x);
}

BUILTIN float __relaxed_pow(float x, float y) {
    return y == 2 ? x * x : signed_power(x, y, half_powr(fabs(x), y));
}
