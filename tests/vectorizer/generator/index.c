/* Index expressions in the shapes that a vectorizer tells apart, with interval arithmetic to bound them. */
#include "generator/generator.h"

/* Far enough below INT_MAX that one more operation cannot overflow. */
enum { LARGEST_OPERAND = 1 << 20, LARGEST_FACTOR = 1 << 10 };

struct index index_constant(struct generator *gen, int64_t value) {
    return (struct index){FORMAT(gen, "%d", (int)value), value, value, true};
}

struct index index_hidden(struct generator *gen, struct index index) {
    index.text = FORMAT(gen, "(%s + (int)(get_global_size(0) >> 20))", index.text);
    return index;
}

static int64_t ones_covering(int64_t value) {
    int64_t ones = 0;
    while (ones < value)
        ones = (2 * ones) + 1;
    return ones;
}

static struct index combined_bounds(struct index left, char symbol, struct index right) {
    switch (symbol) {
    case '+':
        return (struct index){.low = left.low + right.low, .high = left.high + right.high};
    case '-':
        return (struct index){.low = left.low - right.high, .high = left.high - right.low};
    case '*': {
        int64_t by_low[] = {left.low * right.low, left.high * right.low};
        int64_t by_high[] = {left.low * right.high, left.high * right.high};
        return (struct index){.low = HK_MIN(HK_MIN(by_low[0], by_low[1]), HK_MIN(by_high[0], by_high[1])),
                              .high = HK_MAX(HK_MAX(by_low[0], by_low[1]), HK_MAX(by_high[0], by_high[1]))};
    }
    case '/':
        return (struct index){.low = left.low / right.high, .high = left.high / right.high};
    case '%':
        return (struct index){.high = HK_MIN(left.high, right.high - 1)};
    case '&':
        return (struct index){.high = HK_MIN(left.high, right.high)};
    default:
        return (struct index){.high = left.high | ones_covering(right.high)};
    }
}

struct index index_combine(struct generator *gen, struct index left, char symbol, struct index right) {
    struct index result = combined_bounds(left, symbol, right);
    const char *cast = left.low < 0 || right.low < 0 || result.low < 0 ? "(int)" : "";
    result.text = FORMAT(gen, "(%s%s %c %s%s)", cast, left.text, symbol, cast, right.text);
    result.uniform = left.uniform && right.uniform;
    return result;
}

static struct index at_least(struct generator *gen, struct index index, int64_t low) {
    return (struct index){FORMAT(gen, "max((int)%s, %d)", index.text, (int)low), HK_MAX(index.low, low),
                          HK_MAX(index.high, low), index.uniform};
}

static struct index at_most(struct generator *gen, struct index index, struct index high) {
    return (struct index){FORMAT(gen, "min((int)%s, (int)%s)", index.text, high.text), HK_MIN(index.low, high.low),
                          HK_MIN(index.high, high.high), index.uniform};
}

static struct index named_index(struct generator *gen, bool uniform) {
    const struct scope *scope = &gen->scope;
    for (int tries = 0; tries < 8; tries++) {
        /* The latest names are loop counters, and the first are the ids that accesses most often follow. */
        int choices[] = {INDEX_ITEM, INDEX_X, gen->sees_group ? INDEX_LOCAL_ITEM : INDEX_ITEM, scope->index_count - 1};
        struct index index = scope->indices[chance(gen, 60) ? PICK(gen, choices) : below(gen, scope->index_count)];
        if (index.uniform || !uniform)
            return index;
    }
    return index_constant(gen, below(gen, 8));
}

static struct index data_dependent(struct generator *gen, bool uniform) {
    int mask = (2 << below(gen, 7)) - 1;
    const char *value = random_leaf(gen, type_named("int"), uniform);
    return (struct index){FORMAT(gen, "(%s & %d)", value, mask), 0, mask, uniform};
}

/* Neighbouring work-items end up on both sides of the point where a narrow type wraps around. */
static struct index wrapped(struct generator *gen, struct index index) {
    int before_wrap = between(gen, 1, 40);
    const char *text = index.text;
    switch (below(gen, 5)) {
    case 0:
        text = FORMAT(gen, "(char)(%s + %d)", text, 128 - before_wrap);
        return (struct index){text, INT8_MIN, INT8_MAX, index.uniform};
    case 1:
        text = FORMAT(gen, "(ushort)(%s + %d)", text, 65536 - before_wrap);
        return (struct index){text, 0, UINT16_MAX, index.uniform};
    case 2:
        text = FORMAT(gen, "((ulong)((uint)%s + near_wrap) %% 97)", text);
        return (struct index){text, 0, 96, index.uniform};
    default:
        text = FORMAT(gen, "(uchar)(%s + %d)", text, 256 - before_wrap);
        return (struct index){text, 0, UINT8_MAX, index.uniform};
    }
}

/* The same value, after a sum that carries into bits which a cast to 32 drops. */
static struct index through_32_bits(struct generator *gen, struct index index) {
    const char *type = index.low < 0 || chance(gen, 50) ? "int" : "uint";
    index.text = FORMAT(gen, "(long)(%s)((ulong)%s + near_wrap + (ulong)(0 - near_wrap))", type, index.text);
    return index;
}

/* An addend spoils the pattern, unless it is a constant that keeps a vector's lanes from carrying. */
static struct index bit_field(struct generator *gen, struct index id) {
    static const int addends[] = {1, 3, 4, 8, 16};
    if (chance(gen, 30))
        id = index_combine(gen, id, '+', index_constant(gen, PICK(gen, addends)));
    else if (chance(gen, 15))
        id = index_combine(gen, id, '+', (struct index){"(near_wrap & 3)", 0, 3, true});
    if (chance(gen, 25))
        id = index_combine(gen, id, '^', index_constant(gen, between(gen, 1, 9)));
    bool shifts = chance(gen, 55);
    if (shifts)
        id = index_combine(gen, id, '/', index_constant(gen, 2 << below(gen, 4)));
    if (!shifts || chance(gen, 30))
        id = index_combine(gen, id, '&', index_constant(gen, between(gen, 1, 31)));
    return chance(gen, 50) ? index_combine(gen, id, '*', index_constant(gen, between(gen, 2, 9))) : id;
}

struct index patterned_index(struct generator *gen) {
    struct index id = gen->scope.indices[below(gen, gen->sees_group ? INDEX_LOCAL_ITEM + 1 : INDEX_X + 1)];
    struct index index = bit_field(gen, id);
    if (chance(gen, 50))
        index = index_combine(gen, index, '+', bit_field(gen, id));
    return chance(gen, 20) ? index_combine(gen, index_constant(gen, index.high), '-', index) : index;
}

static struct index transformed(struct generator *gen, struct index index, bool uniform) {
    static const int constants[] = {1, 1, 2, 2, 3, 4, 4, 5, 7, 8, 15, 16, 32};
    struct index constant = index_constant(gen, PICK(gen, constants));
    struct index inside = index_constant(gen, between(gen, (int)index.low, (int)index.high));
    switch (below(gen, 15)) {
    case 0:
    case 1:
        return index_combine(gen, index, "+-"[below(gen, 2)], constant);
    case 2:
    case 3: {
        struct index other = named_index(gen, uniform || chance(gen, 70));
        return index_combine(gen, index, "++-"[below(gen, 3)], other);
    }
    case 4:
        return index_combine(gen, index_constant(gen, index.high), '-', index);
    case 5:
        return index_combine(gen, index, '*', constant);
    case 6: {
        struct index factor = named_index(gen, true);
        return index_combine(gen, index, '*', factor.high > LARGEST_FACTOR || factor.low < 0 ? constant : factor);
    }
    case 7:
        return chance(gen, 50) ? at_least(gen, index, inside.low) : at_most(gen, index, inside);
    case 8:
        return wrapped(gen, index);
    case 9:
    case 10: {
        struct index flips = named_index(gen, true);
        return index.low < 0 || flips.low < 0 ? index : index_combine(gen, index, '^', flips);
    }
    case 11:
        return through_32_bits(gen, index);
    default:
        return index_combine(gen, index.low < 0 ? at_least(gen, index, 0) : index, "/%&^"[below(gen, 4)], constant);
    }
}

static bool is_small(struct index index) {
    return index.low > -LARGEST_OPERAND && index.high < LARGEST_OPERAND;
}

struct index random_index(struct generator *gen, bool uniform) {
    uniform = uniform || chance(gen, 15);
    struct index index = chance(gen, 12) ? data_dependent(gen, uniform) : named_index(gen, uniform);
    for (int steps = 0; steps < 3 && chance(gen, 55); steps++) {
        struct index next = transformed(gen, index, uniform);
        if (is_small(next))
            index = next;
    }
    return index;
}

struct index index_folded(struct generator *gen, struct index index, struct index length) {
    if (index.low < 0)
        index =
            chance(gen, 50) ? at_least(gen, index, 0) : index_combine(gen, index, '+', index_constant(gen, -index.low));
    if (index.high < length.low)
        return index;
    switch (below(gen, 3)) {
    case 0:
        return at_most(gen, index, index_combine(gen, length, '-', index_constant(gen, 1)));
    case 1:
        return index_combine(gen, index, '%', length);
    default:
        return index_combine(gen, index, '&', index_constant(gen, ones_covering(length.low) / 2));
    }
}

struct index random_index_below(struct generator *gen, struct index length, bool uniform) {
    return index_folded(gen, random_index(gen, uniform), length);
}

const char *index_guard(struct generator *gen, struct index index, struct index length) {
    bool too_high = index.high >= length.low;
    if (index.low >= 0)
        return too_high ? FORMAT(gen, "%s < %s", index.text, length.text) : NULL;
    if (!too_high)
        return FORMAT(gen, "%s >= 0", index.text);
    if (chance(gen, 50))
        return FORMAT(gen, "(uint)%s < (uint)%s", index.text, length.text);
    return FORMAT(gen, "%s >= 0 && %s < %s", index.text, index.text, length.text);
}
