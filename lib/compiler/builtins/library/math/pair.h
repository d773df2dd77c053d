/* Error-free sums and products, after Dekker, "A floating-point technique for extending the available precision". */
#pragma once

#include "real.h"

/* The number high + low, where low is much the smaller. */
struct pair {
    real high, low;
};

/* Needs the exponent of `large` to be no less than that of `small`, or `large` to be zero. */
INLINE struct pair ordered_sum(real large, real small) {
    real sum = large + small;
    return (struct pair){sum, small - (sum - large)};
}

INLINE struct pair exact_sum(real a, real b) {
    real sum = a + b;
    real from_b = sum - a;
    return (struct pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

/* Two halves, each so short that a product of two is exact, unless x is so large that rounding it up could overflow. */
INLINE struct pair split_in_halves(real x) {
    const word last_kept = (word)1 << (FRACTION_BITS / 2 + 1);
    real high = as_real((as_word(within(x, -1 / MIN_NORMAL, 1 / MIN_NORMAL)) + last_kept / 2) & -last_kept);
    return (struct pair){high, x - high};
}

INLINE struct pair exact_product(real a, real b) {
    real product = a * b;
    if (__kc_query(KC_HAS_FMA))
        return (struct pair){product, fma(a, b, -product)};
    struct pair x = split_in_halves(a), y = split_in_halves(b);
    return (struct pair){product, x.high * y.high - product + x.high * y.low + x.low * y.high + x.low * y.low};
}

/* a b + c without rounding the product. Where the sum cancels, this is fma on every CPU. */
INLINE real cancelling_mad(real a, real b, real c) {
    if (__kc_query(KC_HAS_FMA))
        return fma(a, b, c);
    struct pair product = exact_product(a, b);
    return (c + product.high) + product.low;
}

INLINE struct pair pair_times(struct pair a, real b) {
    struct pair product = exact_product(a.high, b);
    return (struct pair){product.high, mad(a.low, b, product.low)};
}

INLINE struct pair pair_product(struct pair a, struct pair b) {
    struct pair product = pair_times(a, b.high);
    return (struct pair){product.high, mad(a.high, b.low, product.low)};
}
