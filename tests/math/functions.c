/* The references are the C library's long double functions, which have 11 bits to spare. */
#include "functions.h"

#include <limits.h>
#include <math.h>

#define UNARY(name, value)                   \
    static long double name(long double x) { \
        return value;                        \
    }
#define BINARY(name, value)                                 \
    static long double name(long double x, long double y) { \
        return value;                                       \
    }

static bool is_odd(long double x) {
    return fabsl(fmodl(x, 2)) == 1;
}

static long double sin_pi(long double x) {
    long double rest = remainderl(x, 1);
    if (rest == 0)
        return copysignl(0, x);
    return sinl(M_PIl * rest) * (is_odd(x - rest) ? -1 : 1);
}

static long double power_of_nonnegative(long double x, long double y) {
    bool indeterminate = (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
    return x < 0 || isnan(x) || isnan(y) || indeterminate ? NAN : powl(fabsl(x), y);
}

static long double root(long double x, long double n) {
    if (n == 0 || (x < 0 && !is_odd(n)))
        return NAN;
    long double magnitude = powl(fabsl(x), 1 / n);
    return is_odd(n) ? copysignl(magnitude, x) : magnitude;
}

static long double quotient_bits(long double x, long double y) {
    if (!isfinite(x) || !isfinite(y) || y == 0)
        return 0;
    long double low = fmodl(x, 128 * y);
    return fmodl(rintl((low - remainderl(x, y)) / y), 128) + 0;
}

static long double frexp_fraction(long double x) {
    int exponent;
    return frexpl(x, &exponent);
}

static long double gamma_sign(long double x) {
    int sign;
    lgammal_r(x, &sign);
    return x > 0 || (x < 0 && x != rintl(x)) ? sign : 0;
}

UNARY(cos_pi, sin_pi(0.5L - fabsl(remainderl(x, 2))))
UNARY(tan_pi, sin_pi(x) / cos_pi(x))
UNARY(asin_pi, asinl(x) / M_PIl)
UNARY(acos_pi, acosl(x) / M_PIl)
UNARY(atan_pi, atanl(x) / M_PIl)
UNARY(inverse_sqrt, 1 / sqrtl(x))
UNARY(frexp_exponent, isfinite(x) && x != 0 ? logbl(x) + 1 : 0)
UNARY(int_logb, x == 0 ? INT_MIN : isfinite(x) ? logbl(x) : INT_MAX)
UNARY(modf_fraction, copysignl(isinf(x) ? 0 : x - truncl(x), x))
UNARY(above_floor, x == 0 || isinf(x) ? copysignl(0, x) : x - floorl(x))
UNARY(lgamma_of_magnitude, lgammal(fabsl(x)))
UNARY(sum_of_exponentials, expl(x) + exp2l(x) + exp10l(x))
UNARY(sum_of_logarithms, logl(x) + log2l(x) + log10l(x))
UNARY(tangent_squared, tanl(x) * tanl(x))
UNARY(not_a_number, x *NAN)
BINARY(atan2_pi, atan2l(x, y) / M_PIl)
BINARY(whole_power, powl(floorl(x), floorl(y / 2)))
BINARY(quotient, x / y)
BINARY(scaled, ldexpl(x, (int)y))
BINARY(larger, (fabsl(x) > fabsl(y) ? x : fabsl(y) > fabsl(x) ? y : fmaxl(x, y)) + 0)
BINARY(smaller, (fabsl(x) < fabsl(y) ? x : fabsl(y) < fabsl(x) ? y : fminl(x, y)) + 0)

#define ONE(reference) reference, NULL
#define TWO(reference) NULL, reference
#define NATIVE (FLOAT_ONLY | ONLY_IN_RANGE)

/* A limit of 0.501 stands for correct rounding where the reference has already rounded once. */
const struct function functions[] = {
    {"exp(x)", ONE(expl), {2, 3, 3}, -750, 750, 0},
    {"exp2(x)", ONE(exp2l), {2, 3, 3}, -1080, 1030, 0},
    {"exp10(x)", ONE(exp10l), {2, 3, 3}, -330, 310, 0},
    {"expm1(x)", ONE(expm1l), {2, 3, 3}, -50, 715, 0},
    {"sinh(x)", ONE(sinhl), {2, 4, 4}, -715, 715, 0},
    {"cosh(x)", ONE(coshl), {2, 4, 4}, -715, 715, 0},
    {"tanh(x)", ONE(tanhl), {2, 5, 5}, -25, 25, 0},
    {"log(x)", ONE(logl), {2, 3, 3}, 0, 4, 0},
    {"log2(x)", ONE(log2l), {2, 3, 3}, 0, 4, 0},
    {"log10(x)", ONE(log10l), {2, 3, 3}, 0, 4, 0},
    {"log1p(x)", ONE(log1pl), {2, 2, 2}, -1, 4, 0},
    {"asinh(x)", ONE(asinhl), {2, 4, 4}, -8, 8, 0},
    {"acosh(x)", ONE(acoshl), {2, 4, 4}, 1, 3, 0},
    {"atanh(x)", ONE(atanhl), {2, 5, 5}, -1, 1, 0},
    {"pow(x, y)", TWO(powl), {4, 16, 16}, -4, 4, TAKES_Y},
    {"pow(floor(x), floor(y / 2))", TWO(whole_power), {0}, 1, 14, TAKES_Y | ONLY_IN_RANGE},
    {"powr(x, y)", TWO(power_of_nonnegative), {4, 16, 16}, 0, 4, TAKES_Y},
    {"pown(x, n)", TWO(powl), {4, 16, 16}, -4, 4, TAKES_N},
    {"rootn(x, n)", TWO(root), {4, 16, 16}, -100, 100, TAKES_N},
    {"cbrt(x)", ONE(cbrtl), {2, 2, 2}, -8, 8, 0},
    {"rsqrt(x)", ONE(inverse_sqrt), {1, 2, 2}, 0, 4, 0},
    {"hypot(x, y)", TWO(hypotl), {2, 4, 4}, -4, 4, TAKES_Y},
    {"sin(x)", ONE(sinl), {2, 4, 4}, -2e6, 2e6, 0},
    {"cos(x)", ONE(cosl), {2, 4, 4}, -2e6, 2e6, 0},
    {"tan(x)", ONE(tanl), {2, 5, 5}, -2e6, 2e6, 0},
    {"sincos(x, &whole)", ONE(sinl), {2, 4, 4}, -10, 10, 0},
    {"sincos(x, &whole), whole", ONE(cosl), {2, 4, 4}, -10, 10, 0},
    {"sinpi(x)", ONE(sin_pi), {2, 4, 4}, -8, 8, 0},
    {"cospi(x)", ONE(cos_pi), {2, 4, 4}, -8, 8, 0},
    {"tanpi(x)", ONE(tan_pi), {2, 6, 6}, -8, 8, 0},
    {"asin(x)", ONE(asinl), {2, 4, 4}, -1, 1, 0},
    {"acos(x)", ONE(acosl), {2, 4, 4}, -1, 1, 0},
    {"atan(x)", ONE(atanl), {2, 5, 5}, -4, 4, 0},
    {"atan2(x, y)", TWO(atan2l), {2, 6, 6}, -4, 4, TAKES_Y},
    {"asinpi(x)", ONE(asin_pi), {2, 5, 5}, -1, 1, 0},
    {"acospi(x)", ONE(acos_pi), {2, 5, 5}, -1, 1, 0},
    {"atanpi(x)", ONE(atan_pi), {2, 5, 5}, -4, 4, 0},
    {"atan2pi(x, y)", TWO(atan2_pi), {2, 6, 6}, -4, 4, TAKES_Y},
    {"erf(x)", ONE(erfl), {4, 16, 16}, -7, 7, 0},
    {"erfc(x)", ONE(erfcl), {4, 16, 16}, -7, 28, 0},
    {"tgamma(x)", ONE(tgammal), {4, 16, 16}, -190, 175, 0},
    /* The specification sets no limit for these. */
    {"lgamma(fabs(x))", ONE(lgamma_of_magnitude), {2, 16, 16}, 0, 20, 0},
    {"lgamma_r(x, &part)", ONE(lgammal), {2, 64, 64}, -50, 0, ABSOLUTE},
    {"lgamma_r(x, &part), part", ONE(gamma_sign), {0}, -50, 5, 0},
    {"fmod(x, y)", TWO(fmodl), {0}, -1e4, 1e4, TAKES_Y},
    {"remainder(x, y)", TWO(remainderl), {0}, -1e4, 1e4, TAKES_Y},
    {"remquo(x, y, &part), part", TWO(quotient_bits), {0}, -1e4, 1e4, TAKES_Y},
    {"round(x)", ONE(roundl), {0}, -8, 8, 0},
    {"modf(x, &whole)", ONE(modf_fraction), {0}, -8, 8, 0},
    {"modf(x, &whole), whole", ONE(truncl), {0}, -8, 8, 0},
    {"fract(x, &whole)", ONE(above_floor), {0, 0, 0.501}, -8, 8, BELOW_ONE},
    {"fract(x, &whole), whole", ONE(floorl), {0}, -8, 8, 0},
    {"frexp(x, &part)", ONE(frexp_fraction), {0}, -8, 8, 0},
    {"frexp(x, &part), part", ONE(frexp_exponent), {0}, -8, 8, 0},
    {"ilogb(x)", ONE(int_logb), {0}, -8, 8, 0},
    {"logb(x)", ONE(logbl), {0}, -8, 8, 0},
    {"ldexp(x, n)", TWO(scaled), {0}, -8, 8, TAKES_N},
    {"nextafter(x, y)", TWO(nextafterl), {0}, -8, 8, TAKES_Y | NEXT_NUMBER},
    {"nan(as_word(x))", ONE(not_a_number), {0}, -8, 8, 0},
    {"fdim(x, y)", TWO(fdiml), {0, 0, 0.501}, -8, 8, TAKES_Y},
    {"maxmag(x, y) + 0", TWO(larger), {0}, -8, 8, TAKES_Y},
    {"minmag(x, y) + 0", TWO(smaller), {0}, -8, 8, TAKES_Y},
    {"half_exp(x) + half_exp2(x) + half_exp10(x)", ONE(sum_of_exponentials), {0, 8192}, -40, 40, FLOAT_ONLY},
    {"half_log(x) + half_log2(x) + half_log10(x)", ONE(sum_of_logarithms), {0, 8192}, 0, 4, FLOAT_ONLY},
    {"half_sin(x) * half_tan(x) / half_cos(x)", ONE(tangent_squared), {0, 8192}, -65536, 65536, FLOAT_ONLY},
    {"half_powr(x, y)", TWO(power_of_nonnegative), {0, 8192}, 0, 4, FLOAT_ONLY | TAKES_Y},
    {"half_divide(x, y)", TWO(quotient), {0, 8192}, -4, 4, FLOAT_ONLY | TAKES_Y},
    {"half_recip(half_sqrt(x)) / 2 + half_rsqrt(x) / 2", ONE(inverse_sqrt), {0, 8192}, 0, 4, FLOAT_ONLY},
    /* The accuracy of these is ours to choose. */
    {"native_exp(x) + native_exp2(x) + native_exp10(x)", ONE(sum_of_exponentials), {0, 64}, -10, 10, NATIVE},
    {"native_log(x) + native_log2(x) + native_log10(x)", ONE(sum_of_logarithms), {0, 8}, 0, 100, NATIVE},
    {"native_powr(x, y)", TWO(powl), {0, 64}, 0.1, 4, NATIVE | TAKES_Y},
    {"native_sin(x)", ONE(sinl), {0, 16}, -10, 10, NATIVE | ABSOLUTE},
    {"native_cos(x)", ONE(cosl), {0, 16}, -10, 10, NATIVE | ABSOLUTE},
    {"native_tan(x)", ONE(tanl), {0, 5}, -10, 10, NATIVE},
    {"native_divide(x, y)", TWO(quotient), {0}, -4, 4, NATIVE | TAKES_Y},
    {"native_recip(native_sqrt(x)) / 2 + native_rsqrt(x) / 2", ONE(inverse_sqrt), {0, 4}, 0, 4, NATIVE},
    /* The specification allows 8192 ulps, and 2^-11 up to pi. */
    {"sin((float4)x).w", ONE(sinl), {0, 16}, -10, 10, NATIVE | ABSOLUTE | RELAXED},
    {"cos(x)", ONE(cosl), {0, 16}, -10, 10, NATIVE | ABSOLUTE | RELAXED},
    {"sincos(x, &whole), whole", ONE(cosl), {0, 16}, -10, 10, NATIVE | ABSOLUTE | RELAXED},
    {"powr(x, y)", TWO(powl), {0, 256}, 0.1, 20, NATIVE | TAKES_Y | RELAXED},
    {"pow(x, n)", TWO(powl), {0, 256}, -8, 8, NATIVE | TAKES_N | RELAXED},
};

const size_t function_count = sizeof functions / sizeof *functions;
