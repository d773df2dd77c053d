/* The relational functions, select, bitselect and shuffle. */
#include "core/util.h"
#include "elementwise.h"

#include <math.h>

enum order { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };
enum category { TINY = 1, NORMAL = 2, INFINITE = 4, NOT_A_NUMBER = 8 };

static number truth(const struct operands *x, bool condition) {
    return x->elements == 1 ? condition : -condition;
}

static enum order order_of(number a, number b) {
    return (a < b) * LESS | (a == b) * EQUAL | (a > b) * GREATER | isunordered(a, b) * UNORDERED;
}

static enum category category_of(const struct type *type, number value) {
    if (!isfinite(value))
        return isnan(value) ? NOT_A_NUMBER : INFINITE;
    return fabsl(value) < type->smallest_normal ? TINY : NORMAL;
}

REFERENCE(ordered_as, .value = truth(x, order_of(x->a, x->b) & operation->detail))
REFERENCE(categorised_as, .value = truth(x, category_of(x->type, x->a) & operation->detail))
REFERENCE(negative, .value = truth(x, signbit(x->a)))

TEST(comparisons_give_one_for_scalars_and_all_ones_for_vectors) {
    for (const struct type *type = &types[HALF]; type <= &types[DOUBLE]; type++) {
        const struct type *result = integer_type(type->bits, true);
        const struct operation operations[] = {
            {"isequal(a, b)", ordered_as, result, EQUAL},
            {"isnotequal(a, b)", ordered_as, result, ~EQUAL},
            {"isgreater(a, b)", ordered_as, result, GREATER},
            {"isgreaterequal(a, b)", ordered_as, result, GREATER | EQUAL},
            {"isless(a, b)", ordered_as, result, LESS},
            {"islessequal(a, b)", ordered_as, result, LESS | EQUAL},
            {"islessgreater(a, b)", ordered_as, result, LESS | GREATER},
            {"isordered(a, b)", ordered_as, result, ~UNORDERED},
            {"isunordered(a, b)", ordered_as, result, UNORDERED},
            {"isfinite(a)", categorised_as, result, TINY | NORMAL},
            {"isinf(a)", categorised_as, result, INFINITE},
            {"isnan(a)", categorised_as, result, NOT_A_NUMBER},
            {"isnormal(a)", categorised_as, result, NORMAL},
            {"signbit(a)", negative, .result = result},
        };
        check_scalar_and_vector(*state, type, operations, HK_COUNT(operations));
    }
}

static unsigned count_negative(const struct operands *x) {
    unsigned count = 0;
    for (unsigned i = 0; i < x->elements; i++)
        count += x->all_a[i] < 0;
    return count;
}

static number selected_bits(const struct operands *x) {
    uint64_t mask = bits_of(x->type, x->c);
    return from_bits(x->type, (bits_of(x->type, x->a) & ~mask) | (bits_of(x->type, x->b) & mask));
}

/* The host would change the bits of a signalling NaN. */
static bool has_nan(const struct operands *x) {
    return isnan(x->a) || isnan(x->b) || isnan(x->c);
}

static number shuffled(const struct operands *x, unsigned sources) {
    uint64_t index = bits_of(x->type, x->c) % (sources * x->elements);
    return index < x->elements ? x->all_a[index] : x->all_b[index - x->elements];
}

REFERENCE(any_negative, .value = count_negative(x) > 0)
REFERENCE(all_negative, .value = count_negative(x) == x->elements)
REFERENCE(selected, .value = (x->elements == 1 ? bits_of(x->type, x->c) != 0 : signbit(x->c)) ? x->b : x->a)
REFERENCE(bit_selected, .value = selected_bits(x), .unspecified = has_nan(x))
REFERENCE(shuffled_from, .value = shuffled(x, operation->detail))
REFERENCE(sixth_of_both, .value = x->all_b[1])

TEST(any_and_all_test_the_top_bits) {
    const struct operation operations[] = {
        {"any(a)", any_negative, .result = &types[INT]},
        {"all(a)", all_negative, .result = &types[INT]},
    };
    check_operations(*state, &types[CHAR], 1, operations, HK_COUNT(operations));
    check_operations(*state, &types[LONG], 3, operations, HK_COUNT(operations));
}

TEST(select_tests_a_whole_scalar_but_the_top_bit_of_an_element) {
    const struct operation operations[] = {
        {"select(a, b, AS_UNSIGNED(c))", .reference = selected},
        {"bitselect(a, b, c)", .reference = bit_selected},
    };
    check_scalar_and_vector(*state, &types[CHAR], operations, HK_COUNT(operations));
    check_scalar_and_vector(*state, &types[DOUBLE], operations, HK_COUNT(operations));
}

TEST(shuffles_use_only_the_low_bits_of_the_mask) {
    const struct operation operations[] = {
        {"shuffle(a, AS_UNSIGNED(c))", shuffled_from, .detail = 1},
        {"shuffle2(a, b, AS_UNSIGNED(c))", shuffled_from, .detail = 2},
        {"shuffle2(a, b, (uint2)(0, 13)).y", .reference = sixth_of_both},
    };
    check_operations(*state, &types[FLOAT], 4, operations, 3);
    check_operations(*state, &types[UCHAR], 8, operations, 2);
    check_operations(*state, &types[LONG], 2, operations, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comparisons_give_one_for_scalars_and_all_ones_for_vectors),
        cmocka_unit_test(any_and_all_test_the_top_bits),
        cmocka_unit_test(select_tests_a_whole_scalar_but_the_top_bit_of_an_element),
        cmocka_unit_test(shuffles_use_only_the_low_bits_of_the_mask),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
