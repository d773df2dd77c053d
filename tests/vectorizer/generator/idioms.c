/* Statements in the forms that one transformation looks for, each with near misses that it must leave alone. */
#include "generator/generator.h"

enum { MAX_TRIES = 8, MAX_WAYS = 3, MAX_UPDATES = 8 };

static bool is_read_only(const struct generator *gen, const struct array *array) {
    return gen->modes.of[array->mode].kind == MODE_READ_ONLY;
}

static bool is_writable(const struct generator *gen, const struct array *array) {
    return gen->modes.of[array->mode].kind == MODE_PRIVATE || gen->modes.of[array->mode].kind == MODE_OWNED;
}

static bool is_table(const struct generator *gen, const struct array *array) {
    return is_writable(gen, array) && array->type->width == 1 && (array->shared || !array->mode);
}

static bool is_own_buffer(const struct generator *gen, const struct array *array) {
    return gen->modes.of[array->mode].kind == MODE_OWNED && !array->shared;
}

static bool is_transposed(const struct generator *gen, const struct array *array) {
    return gen->modes.of[array->mode].layout == LAYOUT_COLUMNS;
}

static bool has_own_words(const struct generator *gen, const struct array *array) {
    return gen->modes.of[array->mode].kind == MODE_OWNED && array->type == type_named("uint");
}

static bool has_twin(const struct generator *gen, const struct array *array) {
    return is_writable(gen, array) && array->twin;
}

/* NULL if none suits. */
static const struct array *find_array(struct generator *gen,
                                      bool (*suits)(const struct generator *gen, const struct array *array)) {
    int count = gen->scope.array_count;
    int first = count ? below(gen, count) : 0;
    for (int i = 0; i < count; i++)
        if (suits(gen, &gen->scope.arrays[(first + i) % count]))
            return &gen->scope.arrays[(first + i) % count];
    return NULL;
}

static const char *element_text(struct generator *gen, const char *name, struct index index) {
    return FORMAT(gen, "%s[%s]", name, index.text);
}

static const char *as_word(struct generator *gen, const struct array *array, struct index index) {
    return convert(gen, element_text(gen, either_name(gen, array), index), array->type, type_named("uint"));
}

static void fold_element(struct generator *gen, const struct array *array, struct index index) {
    LINE(gen, "h = h * 33 + %s;", as_word(gen, array, index));
}

/* A value without loads, which would need branches of their own. */
static const char *plain_value(struct generator *gen, const struct type *type) {
    return convert(gen, FORMAT(gen, "(h + %d)", below(gen, 100)), type_named("uint"), type);
}

static void assign(struct generator *gen, const struct array *array, const char *name, struct index index) {
    LINE(gen, "%s = %s;", element_text(gen, name, index), plain_value(gen, array->type));
}

/* Opens a block in which the work-item may use two elements, which may be one. */
static void open_pair(struct generator *gen, const struct array *array, struct index pair[2]) {
    const char *guard = NULL;
    for (int i = 0; i < 2; i++)
        pair[i] = settled_index(gen, array, &guard);
    if (chance(gen, 40))
        pair[1] = index_hidden(gen, pair[0]);
    open_brace(gen, guard);
}

/* Lanes at constant distances. */
bool pattern_statement(struct generator *gen) {
    const struct array *array = find_array(gen, is_read_only);
    for (int tries = 0; array && tries < MAX_TRIES; tries++) {
        struct index index = patterned_index(gen);
        if (!index_guard(gen, index, array->length)) {
            fold_element(gen, array, index);
            return true;
        }
    }
    return false;
}

static void overwrite(struct generator *gen, const struct array *array, int percent_read_first) {
    const char *guard = NULL;
    struct index index = settled_index(gen, array, &guard);
    open_brace(gen, guard);
    if (chance(gen, percent_read_first))
        fold_element(gen, array, index);
    assign(gen, array, either_name(gen, array), index);
    close_brace(gen);
}

/* Lanes far apart, and the layers of a step side by side. */
bool column_statement(struct generator *gen) {
    const struct array *array = find_array(gen, is_transposed);
    if (array)
        overwrite(gen, array, 60);
    return array;
}

/* Output may bypass the caches, unless it is read. */
void write_output(struct generator *gen, const struct array *array) {
    overwrite(gen, array, 10);
}

/* The unsigned index wraps in the work-items that stay away. */
bool difference_statement(struct generator *gen) {
    const struct array *array = find_array(gen, is_read_only);
    if (!array)
        return false;
    struct index index = declare_index(gen, random_index_below(gen, array->length, false));
    const char *back = FORMAT(gen, "(%du - near_wrap %% 4)", between(gen, 3, 9));
    open_brace(gen, FORMAT(gen, "(uint)%s >= %s", index.text, back));
    index.text = FORMAT(gen, "(uint)%s - %s", index.text, back);
    fold_element(gen, array, index);
    close_brace(gen);
    return true;
}

/* Every way ends in a store to one element, unless it takes another or reads it back. */
bool join_statement(struct generator *gen) {
    const struct array *array = find_array(gen, is_writable);
    if (!array)
        return false;
    struct index pair[2];
    open_pair(gen, array, pair);
    const char *kept = new_name(gen, "j");
    LINE(gen, "long %s;", kept);
    for (int ways = between(gen, 2, MAX_WAYS), way = 0; way < ways; way++) {
        const char *test = way + 1 < ways ? FORMAT(gen, "if (%s) ", random_condition(gen, chance(gen, 15))) : "";
        LINE(gen, "%s%s{", way ? "else " : "", test);
        gen->scope.depth++;
        if (!way || chance(gen, 30))
            assign(gen, array, either_name(gen, array), pair[1]);
        LINE(gen, "%s = x * %dL + near_wrap;", kept, chance(gen, 85) ? 3 : 5);
        if (!way)
            LINE(gen, "h ^= %s;", kept);
        assign(gen, array, array->name, pair[chance(gen, 12)]);
        if (chance(gen, 20))
            fold_element(gen, array, pair[1]);
        close_brace(gen);
    }
    LINE(gen, "h += %s;", kept);
    close_brace(gen);
    return true;
}

/* An update under a test of data just loaded. It may happen always, unless its way leaves another trace. */
bool detour_statement(struct generator *gen) {
    const struct array *array = find_array(gen, is_writable);
    const struct array *input = find_array(gen, is_read_only);
    if (!array || !input)
        return false;
    struct index pair[2];
    open_pair(gen, array, pair);
    const char *data = as_word(gen, input, random_index_below(gen, input->length, false));
    open_brace(gen, FORMAT(gen, "%s %s 2", data, chance(gen, 50) ? ">" : "<"));
    const char *source = element_text(gen, array->name, pair[1]);
    LINE(gen, "%s = %s;", element_text(gen, array->name, pair[0]), chance(gen, 50) ? source : "1");
    if (chance(gen, 30))
        add_line(gen, "h += 5;");
    close_brace(gen);
    close_brace(gen);
    return true;
}

/* What goes in under one name must come out under the other, if they are the same memory. */
bool twin_statement(struct generator *gen) {
    const struct array *array = find_array(gen, has_twin);
    if (!array)
        return false;
    const char *names[] = {array->name, array->twin};
    struct index pair[2];
    open_pair(gen, array, pair);
    for (int count = between(gen, 2, 3); count > 0; count--) {
        assign(gen, array, names[count % 2], pair[0]);
        const char *element = element_text(gen, names[1 - (count % 2)], pair[chance(gen, 30)]);
        LINE(gen, "h = h * 33 + %s;", convert(gen, element, array->type, type_named("uint")));
    }
    close_brace(gen);
    return true;
}

/* Of these, the last three are more than an operation on the element in place. */
static void update(struct generator *gen, const struct array *table, struct index index, struct index other) {
    static const char *const symbols[] = {"+", "-", "^", "|", "&"};
    const struct type *type = table->type;
    const char *symbol =
        symbols[type->kind == SIGNED ? between(gen, 2, 4) : below(gen, type->kind == FLOATING ? 2 : 5)];
    const char *element = element_text(gen, table->name, index);
    const char *value = plain_value(gen, type);
    const char *old = new_name(gen, "old");
    int form = below(gen, 7);
    if (form < 4) {
        LINE(gen, "%s %s= %s;", element, symbol, value);
    } else if (form == 4) {
        LINE(gen, "%s = %s %s %s;", element, value, type->kind == SIGNED ? symbol : "-", element);
    } else {
        LINE(gen, "const %s %s = %s;", type->name, old, element);
        if (form == 5)
            assign(gen, table, table->name, other);
        LINE(gen, "%s = %s %s %s;", element, old, symbol, value);
        if (form == 6)
            fold_into_checksum(gen, old, type);
    }
}

/* A private table's indices come from a buffer, to which the work-item may write in between. */
static void update_at_loaded_indices(struct generator *gen, const struct array *table, const struct array *buffer) {
    struct index length = table->length;
    struct index pair[2];
    open_pair(gen, buffer, pair);
    struct index previous = index_constant(gen, 0);
    for (int count = between(gen, 2, MAX_UPDATES); count > 0; count--) {
        const char *word = as_word(gen, buffer, pair[count % 2]);
        struct index loaded = {FORMAT(gen, "(%s & 255)", word), 0, UINT8_MAX, false};
        struct index index = declare_index(gen, index_combine(gen, loaded, '&', index_constant(gen, length.low - 1)));
        update(gen, table, index, previous);
        if (is_writable(gen, buffer) && chance(gen, 50))
            assign(gen, buffer, buffer->name, pair[below(gen, 2)]);
        previous = index;
    }
    fold_element(gen, table, previous);
    close_brace(gen);
}

bool table_statement(struct generator *gen) {
    if (!find_array(gen, is_table))
        private_array_statement(gen);
    const struct array *table = find_array(gen, is_table);
    const struct array *buffer = find_array(gen, chance(gen, 50) ? is_own_buffer : is_read_only);
    if (table && buffer && !table->mode) {
        update_at_loaded_indices(gen, table, buffer);
    } else if (table) {
        struct index pair[2];
        open_pair(gen, table, pair);
        update(gen, table, pair[0], pair[1]);
        close_brace(gen);
    }
    return true;
}

/* A float sum by compare-and-exchange. Other operations, and rounds that leave a trace, must stay a loop. */
bool retry_statement(struct generator *gen) {
    static const char *const operations[] = {"%s + %s", "%s - %s", "%2$s + %1$s", "%2$s - %1$s", "%s * %s"};
    const struct array *array = find_array(gen, has_own_words);
    if (!array)
        return false;
    struct index pair[2];
    open_pair(gen, array, pair);
    const char *element = element_text(gen, array->name, pair[0]);
    const char *expected = new_name(gen, "expected");
    const char *seen = new_name(gen, "seen");
    const char *amount = new_name(gen, "amount");
    LINE(gen, "%s = as_uint((float)(h & 255));", element);
    LINE(gen, "uint %s, %s = %s;", expected, seen, chance(gen, 50) ? element : "0");
    LINE(gen, "const float %s = h >> 24;", amount);
    LINE(gen, "do { %s = %s; %s", expected, chance(gen, 50) ? element : seen, chance(gen, 20) ? "h++;" : "");
    const char *fresh = FORMAT(gen, PICK(gen, operations), FORMAT(gen, "as_float(%s)", expected), amount);
    LINE(gen, "} while ((%s = atomic_cmpxchg(&%s, %s, as_uint(%s))) != %s);", seen, element, expected, fresh, expected);
    if (chance(gen, 50))
        LINE(gen, "h = h * 33 + %s;", seen);
    close_brace(gen);
    return true;
}
