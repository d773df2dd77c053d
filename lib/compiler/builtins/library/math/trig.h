/* Sine, cosine and tangent. All write the argument as k pi / 2 + r, with k whole and r small. */
#pragma once

#include "pair.h"

/* Up to here three parts of pi / 2 are enough, and the error in k keeps r inside the interval of the fits. */
#define LARGE_ANGLE PICK(0x1p20f, 0x1p40)

struct angle {
    word quadrant; /* k, in the two lowest bits. */
    real rest;
};

INLINE real less_quadrants(real a, real k) {
    return mad(k, -HALF_PI_LOW, cancelling_mad(k, -HALF_PI_MIDDLE, cancelling_mad(k, -HALF_PI_HIGH, a)));
}

INLINE struct angle reduce_angle(real a) {
    real rounded = mad(a, REAL(M_2_PI), ROUNDER);
    return (struct angle){as_word(rounded), less_quadrants(a, rounded - ROUNDER)};
}

/* The angle pi a. */
INLINE struct angle reduce_half_turns(real a) {
    a = mad(rint(REAL(0.5) * a), -2, a);
    real rounded = mad(a, 2, ROUNDER);
    return (struct angle){as_word(rounded), mad(rounded - ROUNDER, -REAL(0.5), a) * REAL(M_PI)};
}

struct point {
    real x, y;
};

INLINE struct point on_unit_circle(real r) {
    return (struct point){mad(r * r, POLYNOMIAL(cos_terms, r * r), 1), ODD_SERIES(sin_terms, r)};
}

/* Some point at that angle, which takes half as many terms. */
INLINE struct point on_ray(real r) {
    real z = r * r;
    return (struct point){POLYNOMIAL(tan_bottom, z), mad(r * z, horner(tan_top, TERM_COUNT(tan_top), 1, 1, z), r)};
}

INLINE real sine_of(struct angle angle) {
    struct point point = on_unit_circle(angle.rest);
    return flip_sign(angle.quadrant & 1 ? point.x : point.y, angle.quadrant << (REAL_BITS - 2));
}

INLINE real cosine_of(struct angle angle) {
    struct point point = on_unit_circle(angle.rest);
    return flip_sign(angle.quadrant & 1 ? point.y : point.x, (angle.quadrant + 1) << (REAL_BITS - 2));
}

INLINE real tangent_of(struct angle angle) {
    struct point point = on_ray(angle.rest);
    bool odd = angle.quadrant & 1;
    return flip_sign((odd ? point.x : point.y) / (odd ? point.y : point.x), angle.quadrant << (REAL_BITS - 1));
}

/* sin(a + quadrants pi / 2), for 0 or 1 quadrants and an `a` up to LARGE_ANGLE. */
INLINE real moderate_sine(real a, int quadrants) {
#if REAL_BITS == 32
    /* A kernel that takes both the sine and the cosine of one angle shares nearly all the work. */
    return quadrants ? cosine_of(reduce_angle(a)) : sine_of(reduce_angle(a));
#else
    /* One series over a half turn has five terms fewer than the two over a quarter. Twice ROUNDER rounds to even. */
    real rounded = quadrants ? mad(a, M_2_PI, 1.0) + 2 * ROUNDER : mad(a, M_2_PI, 2 * ROUNDER);
    real r = less_quadrants(a, rounded - 2 * ROUNDER - quadrants);
    return flip_sign(within(ODD_SERIES(wide_sin_terms, r), -1, 1), as_word(rounded) << (REAL_BITS - 1));
#endif
}

/* The same for an `a` that is large or infinite. Floats use it too. */
BUILTIN COLD double __kc_large_sine(double a, int quadrants);

BUILTIN real sin(real x) {
    real a = fabs(x);
    real result = moderate_sine(a, 0);
    if (RARE(a > LARGE_ANGLE))
        result = __kc_large_sine(a, 0);
    return flip_sign(result, as_word(x));
}

BUILTIN real cos(real x) {
    real a = fabs(x);
    real result = moderate_sine(a, 1);
    if (RARE(a > LARGE_ANGLE))
        result = __kc_large_sine(a, 1);
    return result;
}

BUILTIN real sincos(real x, private real *cosine) {
    *cosine = cos(x);
    return sin(x);
}

BUILTIN real tan(real x) {
    real a = fabs(x);
    real result = tangent_of(reduce_angle(a));
    if (RARE(a > LARGE_ANGLE))
        result = __kc_large_sine(a, 0) / __kc_large_sine(a, 1);
    return flip_sign(result, as_word(x));
}

/* Adding zero turns -0 into the +0 that the specification asks for. */
BUILTIN real sinpi(real x) {
    return flip_sign(sine_of(reduce_half_turns(fabs(x))) + 0, as_word(x));
}

BUILTIN real cospi(real x) {
    return cosine_of(reduce_half_turns(fabs(x))) + 0;
}

/* Zeros and poles take the signs of sinpi(x) / cospi(x). */
BUILTIN real tanpi(real x) {
    struct angle angle = reduce_half_turns(fabs(x));
    real result = tangent_of(angle);
    result = choose(angle.rest == 0, flip_sign(fabs(result), angle.quadrant << (REAL_BITS - 2)), result);
    return flip_sign(result, as_word(x));
}
