/* Several accesses to neighbouring elements, which a compiler merges, reorders, transposes or guesses to be whole. */
#include "generator/generator.h"

enum { MAX_RUN = 8, MAX_REACH = 4, MAX_WALK = 150, MAX_WALK_TRIPS = 600 };

/* Consecutive elements that the work-item may use. */
struct row {
    const struct array *array;
    struct index start;
    int length;
    bool writable;
};

static bool find_row(struct generator *gen, struct row *row, int least_length) {
    if (!gen->scope.array_count)
        return false;
    const struct array *array = &gen->scope.arrays[below(gen, gen->scope.array_count)];
    struct mode mode = gen->modes.of[array->mode];
    struct index id = gen->scope.indices[array->shared ? INDEX_LOCAL_ITEM : INDEX_ITEM];
    *row = (struct row){array, index_constant(gen, 0), (int)HK_MIN(array->length.low, MAX_WALK),
                        mode.kind != MODE_READ_ONLY};
    if (mode.kind == MODE_OWNED && mode.layout == LAYOUT_INTERLEAVED) {
        row->length = mode.parameter;
        row->start = index_combine(gen, id, '*', index_constant(gen, mode.parameter));
    } else if (mode.kind == MODE_READ_ONLY) {
        row->length = between(gen, 1, row->length);
        row->start = random_index_below(gen, index_constant(gen, array->length.low - row->length + 1), false);
    } else if (mode.kind != MODE_PRIVATE) {
        return false;
    }
    return row->length >= least_length;
}

/* The start may depend on `h`, so it is evaluated once. */
static void open_row(struct generator *gen, struct row *row) {
    row->start = declare_index(gen, row->start);
    struct index last = index_combine(gen, row->start, '+', index_constant(gen, row->length - 1));
    open_brace(gen, index_guard(gen, last, row->array->length));
}

static const char *element_at(struct generator *gen, const struct row *row, const char *position, int distance) {
    return FORMAT(gen, "%s[%s + %s + %d]", either_name(gen, row->array), row->start.text, position, distance);
}

/* Only a sum lets the rounds of a loop run together. */
static void read_element(struct generator *gen, const struct array *array, const char *element) {
    const char *value = convert(gen, element, array->type, type_named("uint"));
    LINE(gen, "h %s %s;", chance(gen, 50) ? "+=" : "= h * 33 +", value);
}

static void write_element(struct generator *gen, const struct array *array, const char *element) {
    const char *value = convert(gen, chance(gen, 70) ? "h" : "near_wrap", type_named("uint"), array->type);
    const char *update = array->type->kind == FLOATING ? "+=" : "^=";
    LINE(gen, "%s %s %s;", element, chance(gen, 25) ? update : "=", value);
}

static void read_or_write(struct generator *gen, const struct row *row, const char *element) {
    if (row->writable && chance(gen, 45))
        write_element(gen, row->array, element);
    else
        read_element(gen, row->array, element);
}

bool fields_statement(struct generator *gen) {
    struct row row;
    if (!find_row(gen, &row, 2))
        return false;
    int run = between(gen, 2, HK_MIN(row.length, MAX_RUN));
    const char *first = index_constant(gen, below(gen, row.length - run + 1)).text;
    open_row(gen, &row);
    for (int count = between(gen, run, 2 * run); count > 0; count--)
        read_or_write(gen, &row, element_at(gen, &row, first, chance(gen, 60) ? count % run : below(gen, run)));
    close_brace(gen);
    return true;
}

/* Returns the position in the row, which is below `rounds`. */
static const char *open_walk(struct generator *gen, int rounds) {
    const char *name = new_name(gen, "k");
    const char *end = FORMAT(gen, "(%d - (int)(get_global_size(0) %% 3))", rounds);
    if (chance(gen, 20))
        end = random_index_below(gen, index_constant(gen, rounds + 1), chance(gen, 50)).text;
    LINE(gen, "const int %s_end = %s;", name, end);
    if (chance(gen, 25))
        LINE(gen, "#pragma unroll %d", between(gen, 2, 5));
    switch (below(gen, 4)) {
    case 0:
        LINE(gen, "for (int %s = %s_end - 1; %s >= 0; %s--) {", name, name, name, name);
        return name;
    case 1:
        LINE(gen, "for (uint %s = near_wrap; %s != near_wrap + %s_end; %s++) {", name, name, name, name);
        return FORMAT(gen, "(%s - near_wrap)", name);
    default:
        LINE(gen, "for (int %s = 0; %s < %s_end; %s++) {", name, name, name, name);
        return name;
    }
}

/* Accesses at different distances from the position carry values from one round to a later one. */
bool row_walk_statement(struct generator *gen) {
    struct row row;
    if (!find_row(gen, &row, 3 * MAX_REACH) || gen->scope.trips * row.length > MAX_WALK_TRIPS)
        return false;
    int reach = between(gen, 1, MAX_REACH);
    open_row(gen, &row);
    const char *position = open_walk(gen, row.length - reach + 1);
    gen->scope.depth++;
    bool carries = row.writable && reach > 1 && chance(gen, 70);
    if (carries) {
        int written = chance(gen, 70) ? reach - 1 : 0;
        write_element(gen, row.array, element_at(gen, &row, position, written));
        read_element(gen, row.array, element_at(gen, &row, position, reach - 1 - written));
    }
    for (int count = below(gen, carries ? 2 : 3) + !carries; count > 0; count--)
        read_or_write(gen, &row, element_at(gen, &row, position, below(gen, reach)));
    close_brace(gen);
    close_brace(gen);
    return true;
}

/* Each tap is tested, clamped or wrapped at the edges. */
bool stencil_statement(struct generator *gen) {
    const struct array *array = gen->scope.array_count ? &gen->scope.arrays[below(gen, gen->scope.array_count)] : NULL;
    if (!array || gen->modes.of[array->mode].kind != MODE_READ_ONLY)
        return false;
    struct index centre = gen->scope.indices[chance(gen, 70) ? INDEX_ITEM : INDEX_X];
    bool tests = chance(gen, 50);
    for (int distance = -between(gen, 1, 2); distance <= 1; distance++) {
        struct index tap = index_combine(gen, centre, '+', index_constant(gen, distance));
        if (!tests)
            tap = index_folded(gen, tap, array->length);
        const char *guard = index_guard(gen, tap, array->length);
        if (guard)
            LINE(gen, "if (%s)", guard);
        read_element(gen, array, FORMAT(gen, "%s[%s]", array->name, tap.text));
    }
    return true;
}
