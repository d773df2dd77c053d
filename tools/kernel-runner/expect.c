#include "expect.h"

#include "generate.h"
#include "layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LISTED_VALUES = 8 };

static bool parse_bound(struct sim_token token, double *bound) {
    return !token.text ||
           (sim_parse_real(token, sim_type_of(SIM_FLOATING, sizeof(double)), bound) &&
            ((*bound >= 0 && isfinite(*bound)) ||
             SIM_FAIL(token.place, "a tolerance must be a finite number from zero, not '%.*s'", SIM_QUOTE(token))));
}

static bool parse_tolerance(const struct sim_header *header, const struct sim_type *type, struct sim_tolerance *out) {
    if (sim_header_has(header, SIM_ULPS) && type->kind != SIM_FLOATING)
        return SIM_FAIL(header->place, "'ulp' does not apply to %s; abs= does", type->name);
    return parse_bound(header->words[SIM_ABSOLUTE], &out->absolute) &&
           parse_bound(header->words[SIM_RELATIVE], &out->relative) &&
           (!sim_header_has(header, SIM_ULPS) || sim_parse_index(header->words[SIM_ULPS], "ulp", &out->ulps));
}

bool sim_expectation_read(struct sim_argument *argument) {
    const struct sim_header *header = argument->header->expectation;
    if (!argument->memory)
        return SIM_FAIL(header->place, "<expect> follows '%s', which has no buffer or image of its own",
                        argument->name);
    struct sim_notation notation = sim_notation_of(argument);
    notation.hex |= sim_header_has(header, SIM_HEX);
    if (!sim_header_check(header, SIM_EXPECTATION, argument->name) || !sim_check_notation(notation, header->place) ||
        !parse_tolerance(header, notation.type, &argument->tolerance))
        return false;
    argument->expected = hk_allocated(malloc(argument->array.size));
    return sim_generate(header, notation, argument->array.size, argument->expected);
}

/* Holds every value of every type exactly. */
static long double value_of(const struct sim_type *type, const void *element) {
    if (type->kind == SIM_FLOATING)
        return sim_load_real(type, element);
    return (long double)sim_wrap(type, sim_load_bits(type, element));
}

/* Numbers the values of a floating-point type in their order. */
static sim_integer rank_of(const struct sim_type *type, const void *element) {
    const uint64_t sign = UINT64_C(1) << ((8 * type->size) - 1);
    const uint64_t bits = sim_load_bits(type, element);
    return bits & sign ? -(sim_integer)(bits - sign) : bits;
}

/* 0 if the element is within the tolerance. */
static long double error_of(const struct sim_argument *argument, const void *element, const void *expected) {
    const struct sim_type *type = argument->array.type;
    const struct sim_tolerance *tolerance = &argument->tolerance;
    const long double got = value_of(type, element);
    const long double wanted = value_of(type, expected);
    if (got == wanted || (isnan(got) && isnan(wanted)))
        return 0;
    if (!isfinite(got) || !isfinite(wanted))
        return INFINITY;
    const long double error = fabsl(got - wanted);
    if (error <= tolerance->absolute + (tolerance->relative * fabsl(wanted)))
        return 0;
    const sim_integer steps = rank_of(type, element) - rank_of(type, expected);
    return (steps < 0 ? -steps : steps) <= tolerance->ulps ? 0 : error;
}

static void list_value(struct hk_finding *finding, const struct sim_argument *argument, const unsigned char *data,
                       size_t index, const char *label) {
    const struct sim_type *type = argument->array.type;
    const size_t offset = index * type->size;
    hk_finding_line(finding, NULL, "%s%s[%zu] is %s, not %s", label, argument->name, index,
                    sim_exact_text(type, data + offset).text, sim_exact_text(type, argument->expected + offset).text);
}

void sim_expectation_verify(const struct sim_argument *argument, const unsigned char *data) {
    if (memcmp(data, argument->expected, argument->array.size) == 0)
        return;
    const size_t element_size = argument->array.type->size;
    const size_t count = argument->array.size / element_size;
    size_t listed[LISTED_VALUES];
    size_t wrong = 0;
    size_t worst = 0;
    long double worst_error = 0;
    for (size_t i = 0; i < count; i++) {
        const long double error =
            error_of(argument, data + (i * element_size), argument->expected + (i * element_size));
        if (error > 0 && wrong++ < LISTED_VALUES)
            listed[wrong - 1] = i;
        if (error > worst_error) {
            worst_error = error;
            worst = i;
        }
    }
    if (!wrong)
        return;
    struct hk_finding *finding =
        sim_begin_finding("mismatch", argument->header->expectation->place,
                          "'%s' differs in %zu of %zu values from what is expected", argument->name, wrong, count);
    for (size_t i = 0; i < HK_MIN(wrong, LISTED_VALUES); i++)
        list_value(finding, argument, data, listed[i], "");
    if (wrong > LISTED_VALUES)
        list_value(finding, argument, data, worst, "the furthest off: ");
    hk_finding_end(finding);
}
