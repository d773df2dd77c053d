/* Every math function in float and double, one to a row. The tolerance only catches gross errors. */
#include "row.h"

#include <math.h>

enum { COUNT = 1 << 16 };

/* The name, its call in OpenCL C, the same in C, and the range of x. y is in [0.5, 4), and n is y rounded up.
 * `extra` and `exponent` take second results, which are added to the first. */
#define SAME(X, name, arguments, low, high) X(name, #name #arguments, name arguments, low, high)
#define UNARY(X, name, low, high) SAME(X, name, (x), low, high)
#define BINARY(X, name, low, high) SAME(X, name, (x, y), low, high)
// clang-format off
#define FUNCTIONS(X) \
    UNARY(X, acos, -1, 1) \
    UNARY(X, acosh, 1, 100) \
    X(acospi, "acospi(x)", acos(x) / M_PI, -1, 1) \
    UNARY(X, asin, -1, 1) \
    UNARY(X, asinh, -100, 100) \
    X(asinpi, "asinpi(x)", asin(x) / M_PI, -1, 1) \
    UNARY(X, atan, -10, 10) \
    BINARY(X, atan2, -10, 10) \
    X(atan2pi, "atan2pi(x, y)", atan2(x, y) / M_PI, -10, 10) \
    UNARY(X, atanh, -0.99, 0.99) \
    X(atanpi, "atanpi(x)", atan(x) / M_PI, -10, 10) \
    UNARY(X, cbrt, -100, 100) \
    UNARY(X, ceil, -100, 100) \
    SAME(X, copysign, (y, x), -10, 10) \
    UNARY(X, cos, -10, 10) \
    UNARY(X, cosh, -10, 10) \
    X(cospi, "cospi(x)", cos(M_PI * x), -10, 10) \
    X(divide, "x / y", x / y, -10, 10) \
    UNARY(X, erf, -4, 4) \
    UNARY(X, erfc, -4, 4) \
    UNARY(X, exp, -10, 10) \
    UNARY(X, exp10, -10, 10) \
    UNARY(X, exp2, -10, 10) \
    UNARY(X, expm1, -10, 10) \
    UNARY(X, fabs, -10, 10) \
    BINARY(X, fdim, -10, 10) \
    UNARY(X, floor, -100, 100) \
    SAME(X, fma, (x, y, x), -10, 10) \
    BINARY(X, fmax, -10, 10) \
    BINARY(X, fmin, -10, 10) \
    BINARY(X, fmod, -100, 100) \
    X(fract, "fract(x, &extra)", x, -100, 100) \
    X(frexp, "frexp(x, &exponent)", ldexp(x, -ilogb(x) - 1) + ilogb(x) + 1, 0.01, 100) \
    BINARY(X, hypot, -10, 10) \
    UNARY(X, ilogb, 0.01, 100) \
    X(ldexp, "ldexp(x, n)", ldexp(x, (int)ceil(y)), -10, 10) \
    UNARY(X, lgamma, 0.01, 30) \
    X(lgamma_r, "lgamma_r(x, &exponent)", lgamma(x) + 1, 0.01, 30) \
    UNARY(X, log, 0.01, 100) \
    UNARY(X, log10, 0.01, 100) \
    UNARY(X, log1p, -0.9, 100) \
    UNARY(X, log2, 0.01, 100) \
    UNARY(X, logb, 0.01, 100) \
    X(mad, "mad(x, y, x)", fma(x, y, x), -10, 10) \
    X(maxmag, "maxmag(x, y)", fabs(x) > y ? x : y, -10, 10) \
    X(minmag, "minmag(x, y)", fabs(x) < y ? x : y, -10, 10) \
    X(modf, "modf(x, &extra)", x, -100, 100) \
    X(nan, "fmin(nan((word)n), x)", x, -10, 10) \
    BINARY(X, nextafter, -10, 10) \
    BINARY(X, pow, 0.01, 100) \
    X(pown, "pown(x, n)", pow(x, ceil(y)), -10, 10) \
    X(powr, "powr(x, y)", pow(x, y), 0.01, 100) \
    X(recip, "1 / x", 1 / x, 0.01, 100) \
    BINARY(X, remainder, -100, 100) \
    X(remquo, "remquo(x, y, &exponent)", remainder(x, y) + rint(x / y), -30, 30) \
    UNARY(X, rint, -100, 100) \
    X(rootn, "rootn(x, n)", pow(x, 1 / ceil(y)), 0.01, 100) \
    UNARY(X, round, -100, 100) \
    X(rsqrt, "rsqrt(x)", 1 / sqrt(x), 0.01, 100) \
    UNARY(X, sin, -10, 10) \
    X(sincos, "sincos(x, &extra)", sin(x) + cos(x), -10, 10) \
    UNARY(X, sinh, -10, 10) \
    X(sinpi, "sinpi(x)", sin(M_PI * x), -10, 10) \
    UNARY(X, sqrt, 0, 100) \
    UNARY(X, tan, -10, 10) \
    UNARY(X, tanh, -5, 5) \
    X(tanpi, "tanpi(x)", tan(M_PI * (x - rint(x))), -0.49, 0.49) \
    UNARY(X, tgamma, 0.01, 20) \
    UNARY(X, trunc, -100, 100)

/* These also have native_ and half_ forms, for float. */
#define APPROXIMATED(X) \
    X(cos, "(x)", -10, 10) \
    X(divide, "(x, y)", -10, 10) \
    X(exp, "(x)", -10, 10) \
    X(exp10, "(x)", -10, 10) \
    X(exp2, "(x)", -10, 10) \
    X(log, "(x)", 0.01, 100) \
    X(log10, "(x)", 0.01, 100) \
    X(log2, "(x)", 0.01, 100) \
    X(powr, "(x, y)", 0.01, 100) \
    X(recip, "(x)", 0.01, 100) \
    X(rsqrt, "(x)", 0.01, 100) \
    X(sin, "(x)", -10, 10) \
    X(sqrt, "(x)", 0, 100) \
    X(tan, "(x)", -1.5, 1.5)
// clang-format on

static void apply_to_floats(const union value *arg, double (*formula)(double x, double y)) {
    for (int i = 0; i < COUNT; i++)
        arg[0].f32[i] = (float)formula(arg[1].f32[i], arg[2].f32[i]);
}

static void apply_to_doubles(const union value *arg, double (*formula)(double x, double y)) {
    for (int i = 0; i < COUNT; i++)
        arg[0].f64[i] = formula(arg[1].f64[i], arg[2].f64[i]);
}

#define DEFINE_REFERENCES(name, call, formula, low, high) \
    static double name##_formula(double x, double y) {    \
        (void)y;                                          \
        return (formula);                                 \
    }                                                     \
    static void name##_float(const union value *arg) {    \
        apply_to_floats(arg, name##_formula);             \
    }                                                     \
    static void name##_double(const union value *arg) {   \
        apply_to_doubles(arg, name##_formula);            \
    }
FUNCTIONS(DEFINE_REFERENCES)

#define ROW(title, real, word, type, call, low, high, ...)                            \
    {title,                                                                           \
     "apply",                                                                         \
     "typedef " #real " real;\ntypedef " #word " word;\n#define CALL " call "\n",     \
     .global = {COUNT},                                                               \
     .args = {OUT(type, COUNT), IN(type, COUNT, low, high), IN(type, COUNT, 0.5, 4)}, \
     __VA_ARGS__},
#define BOTH_ROWS(name, call, formula, low, high)                                     \
    ROW(#name "_float", float, uint, F32, call, low, high, .reference = name##_float) \
    ROW(#name "_double", double, ulong, F64, call, low, high, .reference = name##_double)
#define APPROXIMATE_ROW(form, name, arguments, low, high) \
    ROW(#form, float, uint, F32, #form arguments, low, high, .reference = name##_float, .tolerance = 1e-2)
#define APPROXIMATE_ROWS(name, ...) \
    APPROXIMATE_ROW(native_##name, name, __VA_ARGS__) APPROXIMATE_ROW(half_##name, name, __VA_ARGS__)

static const struct row rows[] = {FUNCTIONS(BOTH_ROWS) APPROXIMATED(APPROXIMATE_ROWS)};
DEFINE_CLASS(builtin, OPTIONAL_CLASS);
