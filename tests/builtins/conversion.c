/* convert_*, between all types, with every rounding mode and saturation. */
#include "core/util.h"
#include "elementwise.h"

#include <math.h>
#include <stdio.h>

enum { SATURATE = ROUNDING_COUNT, MAX_CONVERSIONS = TYPE_COUNT * (ROUNDING_COUNT + 1) * 2 };

struct conversions {
    struct operation operations[MAX_CONVERSIONS];
    char expressions[MAX_CONVERSIONS][48];
    size_t count;
};

static struct expectation converted(const struct operands *x, const struct operation *operation) {
    const struct type *to = operation->result;
    enum rounding rounding = operation->detail % SATURATE;
    if (to->precision)
        return (struct expectation){.value = round_to_type(to, x->a, rounding)};
    number whole = round_to_integer(x->a, rounding);
    if (operation->detail >= SATURATE)
        return (struct expectation){.value = isnan(whole) ? 0 : fminl(fmaxl(whole, to->lowest), to->highest)};
    if (!x->type->precision)
        return (struct expectation){.value = from_bits(to, (uint64_t)(__int128)whole)};
    return (struct expectation){.value = whole, .unspecified = !(whole >= to->lowest && whole <= to->highest)};
}

static void add_conversion(struct conversions *all, const struct type *to, const char *size, int detail,
                           const char *rounding) {
    char *expression = all->expressions[all->count];
    snprintf(expression, sizeof all->expressions[0], "convert_%s%s%s%s(a)", to->name, size,
             detail >= SATURATE ? "_sat" : "", rounding);
    all->operations[all->count++] = (struct operation){expression, converted, to, detail};
}

static void add_conversions_to(struct conversions *all, const struct type *from, const struct type *to,
                               const char *size) {
    for (int saturate = 0; saturate <= (to->precision ? 0 : SATURATE); saturate += SATURATE) {
        add_conversion(all, to, size, saturate + (to->precision ? TO_EVEN : TO_ZERO), "");
        for (int rounding = 0; rounding < ROUNDING_COUNT && (from->precision || to->precision); rounding++)
            add_conversion(all, to, size, saturate + rounding, rounding_suffixes[rounding]);
    }
}

TEST(scalars_convert_between_all_types) {
    for (const struct type *from = types; from < types + TYPE_COUNT; from++) {
        struct conversions all = {0};
        for (const struct type *to = types; to < types + TYPE_COUNT; to++)
            add_conversions_to(&all, from, to, "");
        check_operations(*state, from, 1, all.operations, all.count);
    }
}

TEST(vectors_convert_like_scalars) {
    static const enum type_id pairs[][2] = {{FLOAT, UCHAR}, {DOUBLE, HALF}, {LONG, FLOAT}, {INT, USHORT}, {HALF, INT}};
    for (size_t i = 0; i < HK_COUNT(pairs); i++) {
        struct conversions all = {0};
        add_conversions_to(&all, &types[pairs[i][0]], &types[pairs[i][1]], "3");
        check_operations(*state, &types[pairs[i][0]], 3, all.operations, all.count);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_convert_between_all_types),
        cmocka_unit_test(vectors_convert_like_scalars),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
