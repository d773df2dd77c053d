/* The integer functions, bit fields and dot products. */
#include "core/util.h"
#include "elementwise.h"
#include "launch.h"

#include <math.h>
#include <stdckdint.h>

typedef __int128 wide;

static number saturate(const struct type *type, number value) {
    return fminl(fmaxl(value, type->lowest), type->highest);
}

static number wrap(const struct type *type, wide value) {
    return from_bits(type, (uint64_t)value);
}

static wide high_half(const struct operands *x) {
    return (wide)(((unsigned __int128)(wide)x->a * (unsigned __int128)(wide)x->b) >> x->type->bits);
}

static number saturated_mad(const struct operands *x) {
    wide sum;
    if (ckd_mul(&sum, (wide)x->a, (wide)x->b) || ckd_add(&sum, sum, (wide)x->c))
        return x->type->highest;
    return saturate(x->type, (number)sum);
}

static bool bit(const struct operands *x, number value, int index) {
    return (bits_of(x->type, value) >> index) & 1;
}

static int zeros_from(const struct operands *x, int first, int step) {
    int count = 0;
    while (count < x->type->bits && !bit(x, x->a, first + (count * step)))
        count++;
    return count;
}

/* Bit i of the result is bit `first + i * step` of a, wrapping around. */
static number permute_bits(const struct operands *x, int first, int step) {
    uint64_t result = 0;
    for (int i = 0; i < x->type->bits; i++)
        result |= (uint64_t)bit(x, x->a, (first + (i * step)) & (x->type->bits - 1)) << i;
    return from_bits(x->type, result);
}

static bool fits_24_bits(const struct operands *x) {
    number limit = x->type->lowest < 0 ? 0x1p23 : 0x1p24;
    return fabsl(x->a) < limit && fabsl(x->b) < limit;
}

REFERENCE(magnitude, .value = fabsl(x->a))
REFERENCE(difference, .value = fabsl(x->a - x->b))
REFERENCE(saturated_sum, .value = saturate(x->type, x->a + (operation->detail * x->b)))
REFERENCE(average, .value = (number)(((wide)x->a + (wide)x->b + operation->detail) >> 1))
REFERENCE(smaller, .value = fminl(x->a, x->b))
REFERENCE(larger, .value = fmaxl(x->a, x->b))
REFERENCE(clamped, .value = fminl(fmaxl(x->a, x->b), x->c), .unspecified = x->b > x->c)
REFERENCE(clamped_by_scalars, .value = fminl(fmaxl(x->a, 3), 100))
REFERENCE(high_product, .value = wrap(x->type, high_half(x)))
REFERENCE(high_product_sum, .value = wrap(x->type, high_half(x) + (wide)x->c))
REFERENCE(saturated_product_sum, .value = saturated_mad(x))
REFERENCE(leading_zeros, .value = zeros_from(x, x->type->bits - 1, -1))
REFERENCE(trailing_zeros, .value = zeros_from(x, 0, 1))
REFERENCE(ones, .value = __builtin_popcountll(bits_of(x->type, x->a)))
REFERENCE(rotated, .value = permute_bits(x, -(int)(bits_of(x->type, x->b) % 64), 1))
REFERENCE(reversed, .value = permute_bits(x, -1, -1))
REFERENCE(upsampled, .value = ldexpl(x->a, x->type->bits) + bits_of(x->type, x->b))
REFERENCE(short_product_sum, .value = wrap(x->type, ((wide)x->a * (wide)x->b) + (operation->detail * (wide)x->c)),
          .unspecified = !fits_24_bits(x))

TEST(integer_functions_match_references) {
    for (const struct type *type = &types[CHAR]; type <= &types[ULONG]; type++) {
        const struct type *positive = integer_type(type->bits, false);
        const struct operation operations[] = {
            {"abs(a)", magnitude, .result = positive},
            {"abs_diff(a, b)", difference, .result = positive},
            {"add_sat(a, b)", saturated_sum, .detail = 1},
            {"sub_sat(a, b)", saturated_sum, .detail = -1},
            {"hadd(a, b)", average, .detail = 0},
            {"rhadd(a, b)", average, .detail = 1},
            {"min(a, b)", .reference = smaller},
            {"max(a, b)", .reference = larger},
            {"clamp(a, b, c)", .reference = clamped},
            {"clamp(a, (E)3, (E)100)", .reference = clamped_by_scalars},
            {"mul_hi(a, b)", .reference = high_product},
            {"mad_hi(a, b, c)", .reference = high_product_sum},
            {"mad_sat(a, b, c)", .reference = saturated_product_sum},
            {"clz(a)", .reference = leading_zeros},
            {"ctz(a)", .reference = trailing_zeros},
            {"popcount(a)", .reference = ones},
            {"rotate(a, b)", .reference = rotated},
            {"bit_reverse(a)", .reference = reversed},
        };
        check_scalar_and_vector(*state, type, operations, HK_COUNT(operations));
    }
}

TEST(upsample_joins_halves) {
    const struct operation of_char = {"upsample(a, as_uchar4(b))", upsampled, .result = &types[SHORT]};
    const struct operation of_uint = {"upsample(a, b)", upsampled, .result = &types[ULONG]};
    check_operations(*state, &types[CHAR], 4, &of_char, 1);
    check_operations(*state, &types[UINT], 1, &of_uint, 1);
}

TEST(products_of_24_bits_keep_the_low_word) {
    const struct operation operations[] = {
        {"mul24(a, b)", short_product_sum, .detail = 0},
        {"mad24(a, b, c)", short_product_sum, .detail = 1},
    };
    check_operations(*state, &types[INT], 1, operations, HK_COUNT(operations));
    check_operations(*state, &types[UINT], 2, operations, HK_COUNT(operations));
}

/* An optimiser that took the product not to overflow would find it never negative. */
TEST(signed_products_of_24_bits_wrap_in_every_variant) {
    static const char source[] = "kernel void run(global int *x) {\n"
                                 "    int a = x[0] & 0xffff;\n"
                                 "    x[0] = mul24(a, a) < 0;\n"
                                 "    x[1] = mad24(a, 0x8000, 0x10000) / 2;\n"
                                 "}";
    static const char *const options[] = {"-hk-quick", "-hk-hot"};
    for (size_t i = 0; i < HK_COUNT(options); i++) {
        cl_int x[2] = {0xffff};
        launch_on(*state, source, options[i], (struct range){1, .global = {1}, .local = {1}}, x, sizeof x);
        assert_int_equal(x[0], 1);
        assert_int_equal(x[1], (INT32_MIN + 0x8000) / 2);
    }
}

/* Every field that fits, the empty and the whole one too, comes from the first element of c. */
#define OFFSET "(uint)((uchar)FIRST(c) % (8 * sizeof(E) + 1))"
#define FIELD OFFSET ", (uint)((uchar)FIRST(b) % (8 * sizeof(E) + 1 - " OFFSET "))"

enum field_operation { INSERT, EXTRACT_SIGNED, EXTRACT_UNSIGNED };

static struct expectation field(const struct operands *x, const struct operation *operation) {
    int offset = (uint8_t)bits_of(x->type, x->all_c[0]) % (x->type->bits + 1);
    int count = (uint8_t)bits_of(x->type, x->all_b[0]) % (x->type->bits + 1 - offset);
    wide mask = ((wide)1 << count) - 1;
    wide base = bits_of(x->type, x->a);
    if (operation->detail == INSERT)
        return (struct expectation){.value = wrap(x->type, (base & ~(mask << offset)) | ((wide)x->b & mask) << offset)};
    wide bits = (base >> offset) & mask;
    bool negative = operation->detail == EXTRACT_SIGNED && bits > mask / 2;
    return (struct expectation){.value = (number)(negative ? bits - mask - 1 : bits)};
}

TEST(bit_fields_may_be_empty_or_whole) {
    static const enum type_id tested[] = {CHAR, UINT, LONG};
    for (size_t i = 0; i < HK_COUNT(tested); i++) {
        const struct type *type = &types[tested[i]];
        const struct operation operations[] = {
            {"bitfield_insert(a, b, " FIELD ")", field, type, INSERT},
            {"bitfield_extract_signed(a, " FIELD ")", field, integer_type(type->bits, true), EXTRACT_SIGNED},
            {"bitfield_extract_unsigned(a, " FIELD ")", field, integer_type(type->bits, false), EXTRACT_UNSIGNED},
        };
        check_operations(*state, type, i + 1, operations, HK_COUNT(operations));
    }
}

enum dot_flags { LEFT_SIGNED = 1, RIGHT_SIGNED = 2, ACCUMULATE = 4 };

static struct expectation byte_dot(const struct operands *x, const struct operation *operation) {
    const struct type *left = integer_type(8, operation->detail & LEFT_SIGNED);
    const struct type *right = integer_type(8, operation->detail & RIGHT_SIGNED);
    number sum = operation->detail & ACCUMULATE ? wrap(operation->result, (wide)x->c) : 0;
    for (int shift = 0; shift < 32; shift += 8)
        sum += wrap(left, (wide)x->a >> shift) * wrap(right, (wide)x->b >> shift);
    return (struct expectation){.value = saturate(operation->result, sum)};
}

TEST(dot_products_of_bytes_respect_signs) {
    const struct operation operations[] = {
        {"dot(as_uchar4(a), as_uchar4(b))", byte_dot, &types[UINT], 0},
        {"dot(as_char4(a), as_uchar4(b))", byte_dot, &types[INT], LEFT_SIGNED},
        {"dot_4x8packed_us_int(a, b)", byte_dot, &types[INT], RIGHT_SIGNED},
        {"dot_acc_sat(as_char4(a), as_char4(b), (int)c)", byte_dot, &types[INT],
         LEFT_SIGNED | RIGHT_SIGNED | ACCUMULATE},
        {"dot_acc_sat_4x8packed_uu_uint(a, b, c)", byte_dot, &types[UINT], ACCUMULATE},
    };
    check_operations(*state, &types[UINT], 1, operations, HK_COUNT(operations));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_functions_match_references),
        cmocka_unit_test(upsample_joins_halves),
        cmocka_unit_test(products_of_24_bits_keep_the_low_word),
        cmocka_unit_test(signed_products_of_24_bits_wrap_in_every_variant),
        cmocka_unit_test(bit_fields_may_be_empty_or_whole),
        cmocka_unit_test(dot_products_of_bytes_respect_signs),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
