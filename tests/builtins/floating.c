/* The common and geometric functions, the math functions that are single operations, and derived overloads. */
#include "core/util.h"
#include "elementwise.h"
#include "launch.h"

#include <math.h>
#include <stdio.h>

static number nearest(const struct operands *x, number value) {
    return round_to_type(x->type, value, TO_EVEN);
}

/* Within `ulps` of `value`, measured at the magnitude `scale`. Near overflow, either side of it will do. */
static struct expectation about(const struct operands *x, number value, number ulps, number scale) {
    if (!isfinite(value) || !isfinite(scale))
        return (struct expectation){.unspecified = true};
    return (struct expectation){value, ulps * ulp(x->type, scale), fabsl(scale) > x->type->highest / 2};
}

static bool both_zero(const struct operands *x) {
    return x->a == 0 && x->b == 0;
}

static number fused(const struct operands *x) {
    if (x->type == &types[DOUBLE])
        return fma((double)x->a, (double)x->b, (double)x->c);
    if (x->type == &types[FLOAT])
        return fmaf((float)x->a, (float)x->b, (float)x->c);
    return nearest(x, (x->a * x->b) + x->c);
}

static number sign_of(number value) {
    if (isnan(value))
        return 0;
    return value == 0 ? value : copysignl(1, value);
}

REFERENCE(magnitude, .value = fabsl(x->a))
REFERENCE(copied_sign, .value = copysignl(x->a, x->b), .unspecified = isnan(x->b))
REFERENCE(rounded, .value = round_to_integer(x->a, operation->detail))
REFERENCE(fused_product_sum, .value = fused(x))
REFERENCE(smaller_number, .value = fminl(x->a, x->b), .unspecified = both_zero(x))
REFERENCE(larger_than_two, .value = fmaxl(x->a, 2))
REFERENCE(smaller, .value = x->b < x->a ? x->b : x->a, .unspecified = isunordered(x->a, x->b))
REFERENCE(larger, .value = x->a < x->b ? x->b : x->a, .unspecified = isunordered(x->a, x->b))
REFERENCE(clamped, .value = fminl(fmaxl(x->a, -3), 100))
REFERENCE(clamped_between, .value = fminl(fmaxl(x->a, x->b), x->c),
          .unspecified = x->b > x->c || x->a == 0 || x->b == 0)
REFERENCE(stepped, .value = x->b < x->a ? 0 : 1)
REFERENCE(sign, .value = sign_of(x->a))

static struct expectation root(const struct operands *x, const struct operation *operation) {
    (void)operation;
    return about(x, sqrtl(x->a), 0.5, sqrtl(x->a));
}

static struct expectation angle(const struct operands *x, const struct operation *operation) {
    number value = x->a * powl(180 / M_PIl, operation->detail);
    return about(x, value, 2, value);
}

static struct expectation mixed(const struct operands *x, const struct operation *operation) {
    (void)operation;
    return about(x, x->a + ((x->b - x->a) / 4), 2, fabsl(x->a) + fabsl(x->b));
}

static struct expectation smooth(const struct operands *x, const struct operation *operation) {
    (void)operation;
    number t = fminl(fmaxl((x->a + 100) / 300, 0), 1);
    return about(x, isnan(x->a) ? NAN : t * t * (3 - (2 * t)), 4, 1);
}

TEST(common_functions_match_references) {
    const struct operation operations[] = {
        {"fabs(a)", .reference = magnitude},
        {"copysign(a, b)", .reference = copied_sign},
        {"rint(a)", rounded, .detail = TO_EVEN},
        {"trunc(a)", rounded, .detail = TO_ZERO},
        {"ceil(a)", rounded, .detail = UPWARD},
        {"floor(a)", rounded, .detail = DOWNWARD},
        {"sqrt(a)", .reference = root},
        {"fma(a, b, c)", .reference = fused_product_sum},
        {"fmin(a, b)", .reference = smaller_number},
        {"fmax(a, (E)2)", .reference = larger_than_two},
        {"min(a, b)", .reference = smaller},
        {"max(a, b)", .reference = larger},
        {"clamp(a, (E)-3, (E)100)", .reference = clamped},
        {"clamp(a, b, c)", .reference = clamped_between},
        {"step(a, b)", .reference = stepped},
        {"sign(a)", .reference = sign},
        {"degrees(a)", angle, .detail = 1},
        {"radians(a)", angle, .detail = -1},
        {"mix(a, b, (E)0.25f)", .reference = mixed},
        {"smoothstep((E)-100, (E)200, a)", .reference = smooth},
    };
    for (const struct type *type = &types[HALF]; type <= &types[DOUBLE]; type++)
        check_scalar_and_vector(*state, type, operations, HK_COUNT(operations));
}

REFERENCE(broken_tie, .value = nearest(x, (x->a * 1.5) + 0x1p-24))

/* Half of these products lie midway between two halves, and the addend is too small for a float to show. */
TEST(fma_of_halves_rounds_once) {
    const struct operation operation = {"fma(a, (E)1.5f, (E)0x1p-24f)", .reference = broken_tie};
    check_scalar_and_vector(*state, &types[HALF], &operation, 1);
}

/* The length of a + weight * b. */
static number length_of(const struct operands *x, int weight) {
    number sum = 0;
    for (unsigned i = 0; i < x->elements; i++)
        sum += powl(weight ? x->all_a[i] + (weight * x->all_b[i]) : x->all_a[i], 2);
    return sqrtl(sum);
}

static struct expectation length(const struct operands *x, const struct operation *operation) {
    number value = length_of(x, operation->detail);
    return isfinite(value) ? about(x, value, 3, value) : (struct expectation){.value = value};
}

static struct expectation normalized(const struct operands *x, const struct operation *operation) {
    (void)operation;
    number whole = length_of(x, 0);
    if (isnan(whole) || whole == 0)
        return (struct expectation){.value = whole == 0 ? x->a : NAN};
    number value = x->a / whole;
    if (isinf(whole)) {
        int infinities = 0;
        for (unsigned i = 0; i < x->elements; i++)
            infinities += isinf(x->all_a[i]) != 0;
        value = isinf(x->a) ? copysignl(1, x->a) / sqrtl(infinities) : 0;
    }
    return about(x, value, 2 + x->elements, value);
}

static struct expectation dot_product(const struct operands *x, const struct operation *operation) {
    (void)operation;
    number sum = 0;
    number scale = 0;
    for (unsigned i = 0; i < x->elements; i++) {
        sum += x->all_a[i] * x->all_b[i];
        scale += fabsl(x->all_a[i] * x->all_b[i]);
    }
    return about(x, sum, x->elements, scale);
}

static struct expectation cross_product(const struct operands *x, const struct operation *operation) {
    (void)operation;
    if (x->element == 3)
        return (struct expectation){.value = 0};
    number forward = x->all_a[(x->element + 1) % 3] * x->all_b[(x->element + 2) % 3];
    number backward = x->all_a[(x->element + 2) % 3] * x->all_b[(x->element + 1) % 3];
    return about(x, forward - backward, 2, fabsl(forward) + fabsl(backward));
}

TEST(geometric_functions_survive_extreme_magnitudes) {
    const struct operation operations[] = {
        {"length(a)", length, .detail = 0},          {"distance(a, b)", length, .detail = -1},
        {"normalize(a)", .reference = normalized},   {"dot(a, b)", .reference = dot_product},
        {"cross(a, b)", .reference = cross_product},
    };
    for (const struct type *type = &types[HALF]; type <= &types[DOUBLE]; type++) {
        for (unsigned elements = 1; elements <= 4; elements++)
            check_operations(*state, type, elements, operations, HK_COUNT(operations) - (elements < 3));
    }
}

static struct expectation when_moderate(const struct operands *x, const struct operation *operation) {
    number whole = length_of(x, 0);
    if (whole != 0 && !(whole > 0x1p-50 && whole < 0x1p50))
        return (struct expectation){.unspecified = true};
    return (operation->detail ? normalized : length)(x, operation);
}

TEST(fast_geometric_functions_are_right_for_moderate_values) {
    const struct operation operations[] = {
        {"fast_length(a)", when_moderate, .detail = false},
        {"fast_distance(a, (T)0)", when_moderate, .detail = false},
        {"fast_normalize(a)", when_moderate, .detail = true},
    };
    check_operations(*state, &types[FLOAT], 2, operations, HK_COUNT(operations));
}

REFERENCE(scaled, .value = nearest(x, ldexpl(x->a, 3)))
REFERENCE(whole_part, .value = truncl(x->a))
REFERENCE(exponent, .value = x->a == 0 ? 0 : ilogbl(x->a) + 1.0L, .unspecified = !isfinite(x->a))

TEST(derived_overloads_repeat_scalars_and_fill_outputs) {
    const struct operation operations[] = {
        {"ldexp(a, 3)", .reference = scaled},
        {"({ T whole; modf(a, &whole); whole; })", .reference = whole_part},
        {"({ WITH_SIZE(int) power; frexp(a, &power); power; })", exponent, .result = &types[INT]},
    };
    check_operations(*state, &types[HALF], 1, operations, HK_COUNT(operations));
    check_operations(*state, &types[HALF], 4, operations, HK_COUNT(operations));
    check_operations(*state, &types[DOUBLE], 3, operations, HK_COUNT(operations));
}

/* A subnormal argument may count as itself or as zero, but not as both in turn; a normal result must be right. */
TEST(flushing_gives_no_third_answer) {
    static const char *const options[] = {"-cl-denorms-are-zero -hk-quick", "-cl-denorms-are-zero -hk-hot"};
    static const struct {
        const char *expression;
        double x, y, exact, flushed;
    } cases[] = {
        {"cbrt(x)", 0x1p-1050, 0, 0x1p-350, 0},
        {"ilogb(x)", 0x1p-1050, 0, -1050, INT32_MIN},
        {"logb(x)", 0x1p-1050, 0, -1050, -INFINITY},
        {"frexp(x, &part)", 0x3p-1050, 0, 0.75, 0},
        {"isnormal(x)", 0x1p-1028, 0, 0, 0},
        {"nextafter(x, y)", 0x0.fffffffffffffp-1022, 1, 0x1p-1022, 0x1p-1022},
        {"fmod(x, y)", 0x1p-1021, 0x1.1p-1021, 0x1p-1021, 0x1p-1021},
        {"remainder(x, y)", 0x0.cp-1022, 0x1p-1022, -0x0.4p-1022, 0},
        {"remquo(x, y, &part), part", 0x1.fp-1022, 0x1p-1022, 2, 2},
    };
    for (size_t i = 0; i < HK_COUNT(cases); i++) {
        char source[256];
        snprintf(source, sizeof source,
                 "kernel void run(global double *p) { double x = p[0], y = p[1]; int part; p[0] = (%s); }",
                 cases[i].expression);
        for (size_t j = 0; j < HK_COUNT(options); j++) {
            double data[] = {cases[i].x, cases[i].y};
            launch_on(*state, source, options[j], (struct range){1, .global = {1}, .local = {1}}, data, sizeof data);
            if (data[0] != cases[i].exact && data[0] != cases[i].flushed)
                fail_msg("%s is %a at %a with %s", cases[i].expression, data[0], cases[i].x, options[j]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flushing_gives_no_third_answer),
        cmocka_unit_test(common_functions_match_references),
        cmocka_unit_test(fma_of_halves_rounds_once),
        cmocka_unit_test(geometric_functions_survive_extreme_magnitudes),
        cmocka_unit_test(fast_geometric_functions_are_right_for_moderate_values),
        cmocka_unit_test(derived_overloads_repeat_scalars_and_fill_outputs),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
