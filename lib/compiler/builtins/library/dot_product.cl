/* cl_khr_integer_dot_product. */
#include "compiler/builtins/library/library.h"

/* The sum of four products of bytes cannot overflow. Only adding it to the accumulator can. */
#define DOT_PRODUCTS(result, left, right, signs)                                          \
    BUILTIN result dot(left a, right b) {                                                 \
        int4 products = convert_int4(a) * convert_int4(b);                                \
        return products.x + products.y + products.z + products.w;                         \
    }                                                                                     \
    BUILTIN result dot_acc_sat(left a, right b, result sum) {                             \
        return add_sat(dot(a, b), sum);                                                   \
    }                                                                                     \
    BUILTIN result dot_4x8packed_##signs##_##result(uint a, uint b) {                     \
        return dot(as_##left(a), as_##right(b));                                          \
    }                                                                                     \
    BUILTIN result dot_acc_sat_4x8packed_##signs##_##result(uint a, uint b, result sum) { \
        return dot_acc_sat(as_##left(a), as_##right(b), sum);                             \
    }

DOT_PRODUCTS(uint, uchar4, uchar4, uu)
DOT_PRODUCTS(int, char4, char4, ss)
DOT_PRODUCTS(int, uchar4, char4, us)
DOT_PRODUCTS(int, char4, uchar4, su)
