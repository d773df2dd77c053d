#include "generate.h"

#include "datafile.h"

#include <float.h>
#include <math.h>
#include <string.h>

struct elements {
    char *data;
    size_t count;
    struct sim_notation notation;
};

static void *element_at(struct elements elements, size_t index) {
    return elements.data + (index * elements.notation.type->size);
}

static bool read_list(const struct sim_header *header, struct elements elements) {
    struct sim_cursor cursor = header->values;
    struct sim_place blamed = header->place;
    for (size_t i = 0; i < header->value_count; i++) {
        const struct sim_token token = sim_next_word(&cursor);
        char surplus[SIM_MAX_ELEMENT_SIZE];
        if (!sim_parse_value(token, elements.notation, i < elements.count ? element_at(elements, i) : surplus))
            return false;
        if (i == elements.count)
            blamed = token.place;
    }
    return header->value_count == elements.count ||
           SIM_FAIL(blamed, "too %s values: %zu bytes hold %zu of type %s, but %zu are given%s",
                    header->value_count < elements.count ? "few" : "many",
                    elements.count * elements.notation.type->size, elements.count, elements.notation.type->name,
                    header->value_count, header->value_count ? "" : " and no fill, range or file");
}

static bool fill(struct sim_token value, struct elements elements) {
    if (!sim_parse_value(value, elements.notation, elements.data))
        return false;
    for (size_t done = 1; done < elements.count; done *= 2)
        memcpy(element_at(elements, done), elements.data,
               HK_MIN(done, elements.count - done) * elements.notation.type->size);
    return true;
}

struct range {
    struct sim_token whole;
    struct sim_token start;
    struct sim_token step; /* No text: one, towards the end. */
    struct sim_token end;
};

/* `steps` is how many lie between its start and its end. */
static bool refuse_range(const struct range *range, struct elements elements, long double steps) {
    const struct sim_token whole = range->whole;
    const long double count = roundl(steps) + 1;
    if (!(count >= 1) || isinf(count) || count == elements.count || fabsl(steps + 1 - count) > 1e-3L)
        return SIM_FAIL(whole.place, "range=%.*s never lands on its end", SIM_QUOTE(whole));
    return SIM_FAIL(whole.place, "range=%.*s has %.0Lf values, but the size holds %zu of type %s", SIM_QUOTE(whole),
                    count, elements.count, elements.notation.type->name);
}

static bool spans(sim_integer start, sim_integer step, sim_integer end, size_t count) {
    return start + (step * (sim_integer)(count - 1)) == end;
}

static bool integer_range(const struct range *range, struct elements elements) {
    const struct sim_type *type = elements.notation.type;
    sim_integer start;
    sim_integer end;
    if (!sim_parse_element(range->start, elements.notation, &start) ||
        !sim_parse_element(range->end, elements.notation, &end))
        return false;
    sim_integer step = end < start ? -1 : 1;
    if (range->step.text && !sim_parse_integer(range->step, elements.notation.hex, &step))
        return false;
    /* The second reading is for ends that are bit patterns: ff:1:02 is -1 to 2 in chars. */
    if (!spans(start, step, end, elements.count) &&
        !spans(sim_wrap(type, start), step, sim_wrap(type, end), elements.count))
        return refuse_range(range, elements, (long double)(end - start) / (long double)step);
    for (size_t i = 0; i < elements.count; i++, start += step)
        sim_store_integer(type, start, element_at(elements, i));
    return true;
}

static bool real_range(const struct range *range, struct elements elements) {
    const struct sim_type *type = elements.notation.type;
    double start;
    double end;
    if (!sim_parse_real(range->start, type, &start) || !sim_parse_real(range->end, type, &end))
        return false;
    double step = end < start ? -1 : 1;
    if (range->step.text && !sim_parse_real(range->step, type, &step))
        return false;
    /* The step may have been cut to six digits, as a dump prints it. */
    const double tolerance = fmin(fabs(step) / 4, 1e-5 * fmax(fabs(start), fabs(end)));
    const size_t last = elements.count - 1;
    if (!(fabs(fma((double)last, step, start) - end) <= tolerance))
        return refuse_range(range, elements, ((long double)end - start) / step);
    for (size_t i = 0; i < last; i++) {
        const double value = i ? start + ((double)i * step) : start;
        const bool residue = i && fabs(value) < 4 * DBL_EPSILON * fabs(start); /* Of passing through zero. */
        sim_store_real(type, residue ? 0 : value, element_at(elements, i));
    }
    sim_store_real(type, end, element_at(elements, last));
    return true;
}

static bool run_range(struct sim_token whole, struct elements elements) {
    struct range range = {.whole = whole, .end = whole};
    range.start = sim_token_split(&range.end, ':');
    if (range.end.text && memchr(range.end.text, ':', range.end.length))
        range.step = sim_token_split(&range.end, ':');
    if (!range.end.text || memchr(range.end.text, ':', range.end.length))
        return SIM_FAIL(whole.place, "range=%.*s is neither START:STEP:END nor START:END", SIM_QUOTE(whole));
    return elements.notation.type->kind == SIM_FLOATING ? real_range(&range, elements)
                                                        : integer_range(&range, elements);
}

bool sim_generate(const struct sim_header *header, struct sim_notation notation, size_t size, char *data) {
    const struct elements elements = {data, size / notation.type->size, notation};
    if (sim_header_has(header, SIM_FILL))
        return fill(header->words[SIM_FILL], elements);
    if (sim_header_has(header, SIM_RANGE))
        return run_range(header->words[SIM_RANGE], elements);
    if (sim_header_has(header, SIM_FILE))
        return sim_data_read(header->words[SIM_FILE], notation.type, size, data);
    if (!sim_header_has(header, SIM_NOINIT))
        return read_list(header, elements);
    memset(data, 0, size);
    return true;
}
