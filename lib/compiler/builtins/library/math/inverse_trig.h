/* Inverse sine, cosine and tangent, in radians and in half turns. */
#pragma once

#include "real.h"

struct unit {
    real per_radian, right_angle;
};

#define RADIANS ((struct unit){1, REAL(M_PI_2)})
#define HALF_TURNS ((struct unit){REAL(M_1_PI), REAL(0.5)})

/* asin(a) up to 1/2, where the series converges fast, and acos(a) / 2 = asin(sqrt((1 - a) / 2)) above. */
INLINE real folded_arcsine(real a) {
    bool steep = a > REAL(0.5);
    real z = at_most(a * a, mad(a, -REAL(0.5), REAL(0.5)));
    real root = sqrt(z);
    real s = steep ? root : a;
    return mad(s * z, POLYNOMIAL(asin_terms, z), s);
}

INLINE real arcsine(real x, struct unit unit) {
    real folded = folded_arcsine(fabs(x));
    real near = folded * unit.per_radian, far = mad(folded, -2 * unit.per_radian, unit.right_angle);
    return copysign(fabs(x) > REAL(0.5) ? far : near, x);
}

INLINE real arccosine(real x, struct unit unit) {
    real folded = copysign(folded_arcsine(fabs(x)), x);
    real near = mad(folded, -unit.per_radian, unit.right_angle);
    real far = mad(folded, 2 * unit.per_radian, x < 0 ? 2 * unit.right_angle : 0);
    return fabs(x) > REAL(0.5) ? far : near;
}

/* The angle of a point in the first quadrant. */
INLINE real first_quadrant_angle(real y, real x, struct unit unit) {
    bool steep = y > x;
    real slope = (steep ? x : y) / (steep ? y : x);
    real angle = ODD_SERIES(atan_terms, slope) * unit.per_radian;
    return steep ? unit.right_angle - angle : angle;
}

INLINE real arctangent(real y, real x, struct unit unit) {
    real angle = first_quadrant_angle(fabs(y), fabs(x), unit);
    /* These two have no slope: 0 / 0 and infinity / infinity. */
    angle = choose(fabs(y) == fabs(x), y == 0 ? 0 : unit.right_angle / 2, angle);
    return copysign(choose(has_sign_bit(x), 2 * unit.right_angle - angle, angle), y);
}

BUILTIN real asin(real x) {
    return arcsine(x, RADIANS);
}

BUILTIN real asinpi(real x) {
    return arcsine(x, HALF_TURNS);
}

BUILTIN real acos(real x) {
    return arccosine(x, RADIANS);
}

BUILTIN real acospi(real x) {
    return arccosine(x, HALF_TURNS);
}

BUILTIN real atan(real x) {
    return copysign(first_quadrant_angle(fabs(x), 1, RADIANS), x);
}

BUILTIN real atanpi(real x) {
    return copysign(first_quadrant_angle(fabs(x), 1, HALF_TURNS), x);
}

BUILTIN real atan2(real y, real x) {
    return arctangent(y, x, RADIANS);
}

BUILTIN real atan2pi(real y, real x) {
    return arctangent(y, x, HALF_TURNS);
}
