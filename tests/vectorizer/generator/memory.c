/* Loads, stores, atomics and barriers that respect each array's mode. */
#include "generator/generator.h"

#include <string.h>

/* Each commutes with itself. Further parameters of an atomic mode stand for tickets, for two operations, and for sums
 * that are made by retrying an exchange or under a lock. */
static const char *const atomics[] = {"add", "add", "sub", "xor", "and", "or", "min", "max", "inc", "dec"};
enum { ATOMIC_TICKETS = COUNT(atomics), ATOMIC_MIXED, ATOMIC_RETRIED, ATOMIC_LOCKED };

/* Enough for the columns of a transposed array to lie far apart. */
enum { MIN_COLUMN_LENGTH = 8 };

struct element {
    const char *text;
    const char *guard; /* NULL if none is needed. */
};

struct mode random_owned_mode(struct generator *gen) {
    enum layout layout = chance(gen, 30) ? LAYOUT_PLANES : below(gen, LAYOUT_COUNT);
    return (struct mode){MODE_OWNED, layout, between(gen, 1, 4)};
}

struct mode random_atomic_mode(struct generator *gen) {
    return (struct mode){.kind = MODE_ATOMIC,
                         .parameter = below(gen, gen->portable ? ATOMIC_LOCKED : ATOMIC_LOCKED + 1)};
}

/* Odd ones are hidden from the compiler. */
static struct index flipped_bits(struct generator *gen, int parameter) {
    struct index flips = index_constant(gen, (int64_t)parameter * parameter);
    return parameter % 2 ? index_hidden(gen, flips) : flips;
}

/* Exchanges the lowest bit with the two above it. */
static struct index swizzled(struct generator *gen, struct index id) {
    const char *text = FORMAT(gen, "((%s & ~7) + (%s & 1) * 4 + (%s >> 1 & 3))", id.text, id.text, id.text);
    return (struct index){text, 0, id.high | 7, false};
}

/* Neighbouring lines have neighbouring elements, except where a parameter above 1 rotates the columns. */
static struct index transposed(struct generator *gen, int parameter) {
    struct index length = index_constant(gen, HK_MAX(gen->line.high + 1, MIN_COLUMN_LENGTH));
    struct index line = gen->line;
    if (parameter > 1)
        line =
            index_combine(gen, index_combine(gen, line, '+', index_constant(gen, length.low - parameter)), '%', length);
    return index_combine(gen, index_combine(gen, gen->ids[INDEX_X], '*', length), '+', line);
}

/* An element that no other value of `id`, which is below `count`, maps to. Work-items that fail *guard have none. */
static struct index owned_index(struct generator *gen, struct mode mode, struct index id, struct index count,
                                struct index slot, const char **guard) {
    struct index parameter = index_constant(gen, mode.parameter);
    switch (mode.layout) {
    case LAYOUT_PLANES:
        return slot.high ? index_combine(gen, index_combine(gen, slot, '*', count), '+', id) : id;
    case LAYOUT_INTERLEAVED:
        return index_combine(gen, index_combine(gen, id, '*', parameter), '+', slot);
    case LAYOUT_SHIFTED:
        return index_combine(gen, id, '-', parameter);
    case LAYOUT_REVERSED:
        return index_combine(gen, index_constant(gen, count.low - 1), '-', id);
    case LAYOUT_XOR:
        return index_combine(gen, id, '^', flipped_bits(gen, mode.parameter));
    case LAYOUT_ROTATED:
        return index_combine(gen, index_combine(gen, id, '+', parameter), '%', count);
    case LAYOUT_SCATTERED: /* The factor is a prime that divides no count. */
        return index_combine(gen, index_combine(gen, id, '*', index_constant(gen, 10007)), '%', count);
    case LAYOUT_WRAPPED:
        *guard = index_guard(gen, id, index_constant(gen, 256));
        return (struct index){FORMAT(gen, "(uchar)(%s - %d)", id.text, 5 * mode.parameter), 0, UINT8_MAX, false};
    case LAYOUT_SPARSE:
        *guard = FORMAT(gen, "%s %% %d == 0", id.text, mode.parameter + 1);
        return index_combine(gen, id, '/', index_constant(gen, mode.parameter + 1));
    case LAYOUT_SWIZZLED:
        return swizzled(gen, id);
    case LAYOUT_COLUMNS:
        return transposed(gen, mode.parameter);
    default:
        *guard = FORMAT(gen, "%s == %d", id.text, (int)((count.low - 1) / mode.parameter));
        return slot;
    }
}

static struct index owner_count(struct generator *gen, const struct array *array) {
    return index_constant(gen, gen->ids[array->shared ? INDEX_LOCAL_ITEM : INDEX_ITEM].high + 1);
}

int64_t owned_length(struct generator *gen, const struct array *array) {
    struct mode mode = gen->modes.of[array->mode];
    struct index last_slot = index_constant(gen, mode.parameter - 1);
    const char *guard = NULL;
    int64_t high = owned_index(gen, mode, gen->ids[INDEX_ITEM], owner_count(gen, array), last_slot, &guard).high;
    return high < 0 ? 1 : high + 1;
}

const char *either_name(struct generator *gen, const struct array *array) {
    return array->twin && chance(gen, 50) ? array->twin : array->name;
}

/* NULL stands for true. */
static const char *both(struct generator *gen, const char *first, const char *second) {
    if (first && second)
        return FORMAT(gen, "%s && %s", first, second);
    return first ? first : second;
}

static struct index random_owned_index(struct generator *gen, const struct array *array, const char **has_one) {
    struct mode mode = gen->modes.of[array->mode];
    struct index slot = index_constant(gen, below(gen, mode.parameter));
    if (mode.parameter > 1 && chance(gen, 40))
        slot = random_index_below(gen, index_constant(gen, mode.parameter), false);
    struct index id = gen->scope.indices[array->shared ? INDEX_LOCAL_ITEM : INDEX_ITEM];
    return owned_index(gen, mode, id, owner_count(gen, array), slot, has_one);
}

struct index settled_index(struct generator *gen, const struct array *array, const char **guard) {
    const char *has_one = NULL;
    bool is_owned = gen->modes.of[array->mode].kind == MODE_OWNED;
    struct index index = declare_index(gen, is_owned ? random_owned_index(gen, array, &has_one)
                                                     : random_index_below(gen, array->length, false));
    *guard = both(gen, *guard, both(gen, has_one, index_guard(gen, index, array->length)));
    return index;
}

static struct element owned_element(struct generator *gen, const struct array *array) {
    const char *has_one = NULL;
    struct index index = random_owned_index(gen, array, &has_one);
    const char *guard = both(gen, has_one, index_guard(gen, index, array->length));
    return (struct element){FORMAT(gen, "%s[%s]", either_name(gen, array), index.text), guard};
}

static struct element random_element(struct generator *gen, const struct array *array, bool uniform) {
    if (gen->modes.of[array->mode].kind == MODE_OWNED)
        return owned_element(gen, array);
    struct index index = chance(gen, 45) ? random_index(gen, uniform) : random_index_below(gen, array->length, uniform);
    /* Spreads the updates of a long array over the part that a thread has its own copy of, and the rest. */
    if (gen->modes.of[array->mode].kind == MODE_ATOMIC && index.low >= 0 && index.high < array->length.low / 2)
        index = index_combine(gen, index, '*', index_constant(gen, array->length.low / (index.high + 1)));
    const char *guard = index_guard(gen, index, array->length);
    return (struct element){FORMAT(gen, "%s[%s]", either_name(gen, array), index.text), guard};
}

const char *random_load(struct generator *gen, const struct type *type, bool uniform) {
    if (!gen->scope.array_count)
        return NULL;
    const struct array *array = &gen->scope.arrays[below(gen, gen->scope.array_count)];
    struct mode mode = gen->modes.of[array->mode];
    if (mode.kind == MODE_ATOMIC || (uniform && (mode.kind != MODE_READ_ONLY || array->varying)))
        return NULL;
    int64_t starts = array->length.low - type->width + 1;
    if (mode.kind != MODE_OWNED && type->width > 1 && starts > 0 && strcmp(type->element, array->type->name) == 0) {
        struct index start = random_index_below(gen, index_constant(gen, starts), uniform);
        return FORMAT(gen, "vload%d(0, %s + %s)", type->width, array->name, start.text);
    }
    struct element element = random_element(gen, array, uniform);
    if (element.guard)
        element.text = FORMAT(gen, "((%s)(%s ? %s : %s))", array->type->name, element.guard, element.text,
                              random_constant(gen, array->type));
    return convert(gen, element.text, array->type, type);
}

static void guarded_line(struct generator *gen, const char *guard, const char *text) {
    add_line(gen, guard ? FORMAT(gen, "if (%s) %s", guard, text) : text);
}

static bool takes_atomics(const struct array *array) {
    return array->type->width == 1 && array->type->element_bytes == 4 && array->type->kind != FLOATING;
}

static const char *atomic_call(struct generator *gen, const char *operation, const char *target,
                               const struct type *type) {
    if (strcmp(operation, "inc") == 0 || strcmp(operation, "dec") == 0)
        return FORMAT(gen, "atomic_%s(&%s)", operation, target);
    return FORMAT(gen, "atomic_%s(&%s, %s)", operation, target, random_value(gen, type, chance(gen, 30)));
}

/* The element is its own lock, which is taken while it holds a number that no sum is likely to reach. */
static void add_in_loop(struct generator *gen, const struct array *array, bool locks) {
    const char *guard = NULL;
    struct index index = settled_index(gen, array, &guard);
    const char *place = FORMAT(gen, "&%s[%s]", either_name(gen, array), index.text);
    open_brace(gen, guard);
    LINE(gen, "%s old, seen = 0;", array->type->name);
    if (locks) {
        LINE(gen, "do old = atomic_xchg(%s, 0x6b8b4567); while (old == 0x6b8b4567);", place);
        LINE(gen, "atomic_xchg(%s, old + h);", place);
    } else if (chance(gen, 50)) {
        LINE(gen, "do { old = seen; seen = atomic_cmpxchg(%s, old, old + h); } while (seen != old);", place);
    } else {
        LINE(gen, "do old = atomic_or(%s, 0); while (atomic_cmpxchg(%s, old, old + h) != old);", place, place);
    }
    close_brace(gen);
}

static void update_atomically(struct generator *gen, const struct array *array, int operation) {
    if (operation >= ATOMIC_RETRIED) {
        add_in_loop(gen, array, operation == ATOMIC_LOCKED);
        return;
    }
    if (operation >= ATOMIC_TICKETS && array->length.low >= 2) {
        const char *pair = random_index_below(gen, index_constant(gen, array->length.low / 2), false).text;
        const char *even = FORMAT(gen, "&%s[2 * %s]", array->name, pair);
        const char *odd = FORMAT(gen, "&%s[2 * %s + 1]", array->name, pair);
        /* Who draws which ticket depends on the order of work-items, but the sum of the tickets does not. */
        if (operation == ATOMIC_TICKETS)
            LINE(gen, "atomic_add(%s, atomic_inc(%s));", odd, even);
        else
            LINE(gen, "atomic_xor(%s, (%s)h); atomic_inc(%s);", odd, array->type->name, even);
        return;
    }
    struct element element = random_element(gen, array, chance(gen, 30));
    const char *call = atomic_call(gen, atomics[operation % ATOMIC_TICKETS], element.text, array->type);
    guarded_line(gen, element.guard, FORMAT(gen, "%s;", call));
}

/* The result of an atomic is only determined on an element that nobody else touches. */
static const char *owned_atomic(struct generator *gen, const char *target, const struct type *type) {
    if (chance(gen, 25))
        return FORMAT(gen, "atomic_cmpxchg(&%s, (%s)(%s & -2), (%s)h)", target, type->name, target, type->name);
    return atomic_call(gen, chance(gen, 20) ? "xchg" : PICK(gen, atomics), target, type);
}

static void store(struct generator *gen, const struct array *array, struct element element) {
    const struct type *type = array->type;
    if (array->mode && takes_atomics(array) && chance(gen, 10)) {
        guarded_line(gen, element.guard, FORMAT(gen, "h += %s;", owned_atomic(gen, element.text, type)));
        return;
    }
    if (type->width > 1 && chance(gen, 25)) {
        element.text = FORMAT(gen, "%s.s%d", element.text, below(gen, type->width));
        type = type_named(type->element);
    }
    const char *update = type->kind == FLOATING ? "+=" : "^=";
    const char *symbol = chance(gen, 35) ? update : "=";
    const char *value = random_value(gen, type, chance(gen, 10));
    guarded_line(gen, element.guard, FORMAT(gen, "%s %s %s;", element.text, symbol, value));
}

void access_array(struct generator *gen, const struct array *array) {
    struct mode mode = gen->modes.of[array->mode];
    if (mode.kind == MODE_ATOMIC) {
        update_atomically(gen, array, mode.parameter);
        return;
    }
    struct element element = random_element(gen, array, false);
    if (mode.kind != MODE_READ_ONLY) {
        store(gen, array, element);
        return;
    }
    const char *value = convert(gen, element.text, array->type, type_named("uint"));
    guarded_line(gen, element.guard, FORMAT(gen, "h = h * 33 + %s;", value));
}

bool access_statement(struct generator *gen) {
    if (!gen->scope.array_count)
        return false;
    access_array(gen, &gen->scope.arrays[below(gen, gen->scope.array_count)]);
    return true;
}

static void write_barrier(struct generator *gen) {
    add_line(gen, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
}

/* Each array is used at once in its new mode, so that the barrier has something to order. */
void barrier_into(struct generator *gen, const struct modes *modes) {
    write_barrier(gen);
    gen->modes = *modes;
    for (int i = 0; i < gen->scope.array_count; i++)
        if (gen->scope.arrays[i].shared)
            access_array(gen, &gen->scope.arrays[i]);
}

static bool may_have_barrier(const struct generator *gen) {
    return gen->test->has_barriers && gen->scope.convergent;
}

bool barrier_statement(struct generator *gen) {
    if (!may_have_barrier(gen))
        return false;
    struct modes next = gen->modes;
    for (int i = 0; i < gen->scope.array_count; i++) {
        const struct array *array = &gen->scope.arrays[i];
        if (!array->shared)
            continue;
        if (gen->modes.of[array->mode].kind != MODE_READ_ONLY && chance(gen, 85))
            next.of[array->mode] = (struct mode){.kind = MODE_READ_ONLY};
        else if (takes_atomics(array) && chance(gen, 35))
            next.of[array->mode] = random_atomic_mode(gen);
        else
            next.of[array->mode] = random_owned_mode(gen);
    }
    barrier_into(gen, &next);
    return true;
}

/* A tree reduction reads and writes one array between two barriers, which no mode allows. */
bool reduction_statement(struct generator *gen) {
    if (!may_have_barrier(gen) || !gen->scope.array_count || gen->scope.trips > 4)
        return false;
    const struct array *array = &gen->scope.arrays[below(gen, gen->scope.array_count)];
    if (!array->shared || array->length.low < 2)
        return false;
    const char *name = array->name;
    write_barrier(gen);
    LINE(gen, "for (int half_size = %d; half_size > 0; half_size >>= 1) {", (int)array->length.low / 2);
    gen->scope.depth++;
    LINE(gen, "if (lid < half_size) %s[lid] %s %s[lid + half_size];", name,
         array->type->kind == FLOATING ? "+=" : "^=", name);
    write_barrier(gen);
    gen->scope.depth--;
    add_line(gen, "}");
    return true;
}
