/* The geometric functions. */
#include "compiler/builtins/library/library.h"

#define PRODUCTS(type)                                                     \
    BUILTIN type dot(type a, type b) {                                     \
        return a * b;                                                      \
    }                                                                      \
    BUILTIN type dot(type##2 a, type##2 b) {                               \
        return mad(a.y, b.y, a.x * b.x);                                   \
    }                                                                      \
    BUILTIN type dot(type##3 a, type##3 b) {                               \
        return mad(a.z, b.z, dot(a.xy, b.xy));                             \
    }                                                                      \
    BUILTIN type dot(type##4 a, type##4 b) {                               \
        return mad(a.w, b.w, dot(a.xyz, b.xyz));                           \
    }                                                                      \
    /* Not fused, so that the product of parallel vectors is exactly 0. */ \
    BUILTIN type##3 cross(type##3 a, type##3 b) {                          \
        return a.yzx * b.zxy - a.zxy * b.yzx;                              \
    }                                                                      \
    BUILTIN type##4 cross(type##4 a, type##4 b) {                          \
        return (type##4)(cross(a.xyz, b.xyz), 0);                          \
    }                                                                      \
    BUILTIN type length(type p) {                                          \
        return fabs(p);                                                    \
    }                                                                      \
    BUILTIN type distance(type a, type b) {                                \
        return fabs(a - b);                                                \
    }                                                                      \
    BUILTIN type normalize(type p) {                                       \
        return islessgreater(p, (type)0) ? copysign((type)1, p) : p;       \
    }

PRODUCTS(float)
PRODUCTS(double)

/* A sum of squares that overflowed, or may have lost bits to underflow, is taken again with the vector scaled by a
 * power of two. That is rare, so it is kept behind a branch. */
#define NORMS(type, vector, smallest_safe_sum, scale)                                  \
    HELPER bool is_safe(vector p) {                                                    \
        return dot(p, p) >= (smallest_safe_sum) && dot(p, p) < INFINITY;               \
    }                                                                                  \
    HELPER type safe_scale(vector p) {                                                 \
        return dot(p, p) < 1 ? (scale) : 1 / (scale);                                  \
    }                                                                                  \
    BUILTIN type length(vector p) {                                                    \
        if (__builtin_expect(is_safe(p), true))                                        \
            return sqrt(dot(p, p));                                                    \
        vector scaled = p * safe_scale(p);                                             \
        return sqrt(dot(scaled, scaled)) / safe_scale(p);                              \
    }                                                                                  \
    BUILTIN type distance(vector a, vector b) {                                        \
        return length(a - b);                                                          \
    }                                                                                  \
    BUILTIN vector normalize(vector p) {                                               \
        if (__builtin_expect(is_safe(p), true))                                        \
            return p * (1 / sqrt(dot(p, p)));                                          \
        type factor = safe_scale(p);                                                   \
        if (any(isinf(p))) {                                                           \
            p = select(p * 0, copysign((vector)1, p), isinf(p));                       \
            factor = 1;                                                                \
        }                                                                              \
        type norm = sqrt(dot(p * factor, p * factor));                                 \
        /* Scaling down comes last, lest it flush the small elements. */               \
        return norm == 0 ? p : p * max(factor, (type)1) / norm * min(factor, (type)1); \
    }

#define FAST_NORMS(vector)                                    \
    BUILTIN float fast_length(vector p) {                     \
        return sqrt(dot(p, p));                               \
    }                                                         \
    BUILTIN float fast_distance(vector a, vector b) {         \
        return fast_length(a - b);                            \
    }                                                         \
    BUILTIN vector fast_normalize(vector p) {                 \
        return dot(p, p) == 0 ? p : p * (1 / fast_length(p)); \
    }

#define ALL_NORMS(size)                            \
    NORMS(float, float##size, 0x1p-100f, 0x1p100f) \
    NORMS(double, double##size, 0x1p-960, 0x1p600) \
    FAST_NORMS(float##size)

FAST_NORMS(float)
ALL_NORMS(2)
ALL_NORMS(3)
ALL_NORMS(4)
