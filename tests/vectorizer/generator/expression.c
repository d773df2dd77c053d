/* Expressions without side effects, each of exactly the type asked for, grown from patterns. In a pattern:
 *   $T  the type                       $U  an unsigned type that holds it and is not promoted
 *   $e  an expression of the type      $a  an expression of any type, converted
 *   $l  a leaf of the type             $r  the last $l again
 *   $k  a constant of the type         $p  a small positive number
 *   $c  a condition                    $s  a shift count
 *   $x  an index                       $C  a comparison operator
 *   $v  a list of components           $w  a swizzle
 * Floating-point operations are those that IEEE 754 rounds exactly, so only the bits of a NaN may differ. */
#include "generator/generator.h"

#include <string.h>

static const char *const integer_patterns[] = {
    "($T)(($U)$e + ($U)$e)",
    "($T)(($U)$e + ($U)$a)",
    "($T)(($U)$e - ($U)$e)",
    "($T)(($U)$e * ($U)$e)",
    "($T)($e ^ $e)",
    "($T)($e & $e)",
    "($T)($e | ~$e)",
    "($T)(($U)$e << $s)",
    "($T)($e >> $s)",
    "($T)($l > 0 ? $e / $r : $k)",
    "($T)($l > 0 ? $e % $r : $k)",
    "($T)($e / $p)",
    "($T)($e % $p)",
    "($T)($c ? $e : $e)",
    "($T)$c",
    "($T)$x",
    "$a",
    "min($e, $e)",
    "max($e, $k)",
    "($T)popcount(($U)$e)",
    "($T)((((ulong)$e - (ulong)$a) & 0xffffffff) * 5 >> 3)",
    "($T)(((long)(((ulong)$e << 32) + ((ulong)$k << 32)) >> (24 + $p)) % 8191)",
    "($T)(((long)(((ulong)$e << 32) + (ulong)$k * 0x9e3779b97f4a7c15) >> (16 + $p)) % 8191)",
};

static const char *const float_patterns[] = {
    "($e + $e)",
    "($e - $a)",
    "($e * $e)",
    "($e * $k + $e)",
    "(-$e)",
    "fabs($e)",
    "($c ? $e : $e)",
    "floor($e)",
    "fma($e, $k, $e)",
    "($T)$x",
    "(((((($l * $k + $k) * $k + $k) * $k - $k) * $k + $k) * $k + $k) * $k + $r)",
};

static const char *const vector_patterns[] = {
    "($e + $e)", "($e - $a)", "($e * $e)", "($c ? $e : $e)", "(($T){$v})", "($e).$w", "convert_$T($e $C $e)",
};

static const char *const comparison_patterns[] = {"($e $C $e)", "($e $C $a)", "($l $C $k)"};
static const char *const logic_patterns[] = {"($c && $c)", "($c || $c)", "(!$c)", "($c != $c)", "($c || ($c | $c))"};
static const char *const comparisons[] = {"<", "<", "<=", ">", ">=", "==", "!="};

struct request {
    const struct type *type;
    bool uniform;
    int depth;
};

static const char *value(struct generator *gen, struct request request);
static const char *condition(struct generator *gen, struct request request);

static const struct type *element_of(const struct type *type) {
    return type_named(type->element);
}

const char *random_constant(struct generator *gen, const struct type *type) {
    if (type->width > 1)
        return FORMAT(gen, "((%s)(%s))", type->name, random_constant(gen, element_of(type)));
    if (type->kind == FLOATING)
        return FORMAT(gen, "(%.2f%s)", between(gen, -20, 40) / 4.0, type->element_bytes == 4 ? "f" : "");
    if (chance(gen, 70))
        return FORMAT(gen, "(%s)%d", type->name, between(gen, -2, 20));
    return FORMAT(gen, "(%s)%#llxUL", type->name, (unsigned long long)random_next(&gen->random));
}

const char *convert(struct generator *gen, const char *text, const struct type *from, const struct type *to) {
    if (from == to)
        return text;
    if (from->width > 1 && from->width == to->width && from->kind != FLOATING)
        return FORMAT(gen, "convert_%s(%s)", to->name, text);
    if (from->width > 1)
        return convert(gen, FORMAT(gen, "(%s).s%d", text, below(gen, from->width)), element_of(from), to);
    if (to->width > 1)
        return FORMAT(gen, "((%s)(%s))", to->name, convert(gen, text, from, element_of(to)));
    if (from->kind == FLOATING && to->kind != FLOATING)
        return FORMAT(gen, "(%s)convert_int_sat(%s)", to->name, text);
    return FORMAT(gen, "(%s)%s", to->name, text);
}

void fold_into_checksum(struct generator *gen, const char *text, const struct type *type) {
    if (type->width > 1) {
        int first = below(gen, type->width - 1);
        fold_into_checksum(gen, FORMAT(gen, "(%s).s%d", text, first), element_of(type));
        fold_into_checksum(gen, FORMAT(gen, "(%s).s%d", text, type->width - 1), element_of(type));
    } else if (type->kind == FLOATING) {
        LINE(gen, "h = h * 33 + (%s == %s ? as_uint((float)%s) : 1);", text, text, text);
    } else if (type->element_bytes == 8) {
        LINE(gen, "h = h * 33 + (uint)(%s ^ %s >> 32);", text, text);
    } else {
        LINE(gen, "h = h * 33 + (uint)%s;", text);
    }
}

const char *random_leaf(struct generator *gen, const struct type *type, bool uniform) {
    const struct scope *scope = &gen->scope;
    const char *load = chance(gen, 30) ? random_load(gen, type, uniform) : NULL;
    if (load)
        return load;
    for (int tries = 0; tries < 4; tries++) {
        const struct variable *variable = &scope->variables[below(gen, scope->variable_count)];
        if ((variable->uniform || !uniform) && (variable->type == type || tries > 0))
            return convert(gen, variable->name, variable->type, type);
    }
    const struct index *index = &scope->indices[below(gen, scope->index_count)];
    if (uniform && !index->uniform)
        return random_constant(gen, type);
    return convert(gen, FORMAT(gen, "(int)%s", index->text), type_named("int"), type);
}

static const char *shift_count(struct generator *gen, struct request request) {
    int bits = 8 * request.type->element_bytes;
    if (chance(gen, 60))
        return FORMAT(gen, "%d", below(gen, bits));
    return FORMAT(gen, "(%s & %d)", random_leaf(gen, type_named("uint"), request.uniform), bits - 1);
}

static const char *components(struct generator *gen, struct request request) {
    const char *list = "";
    for (int i = 0; i < request.type->width; i++)
        list = FORMAT(gen, "%s%s%s", list, i ? ", " : "", random_leaf(gen, element_of(request.type), request.uniform));
    return list;
}

static const char *swizzle(struct generator *gen, int width) {
    const char *text = "s";
    for (int i = 0; i < width; i++)
        text = FORMAT(gen, "%s%d", text, below(gen, width));
    return text;
}

static const char *any_value(struct generator *gen, struct request request) {
    const struct type *wanted = request.type;
    request.type = random_type(gen);
    return convert(gen, value(gen, request), request.type, wanted);
}

static const char *placeholder(struct generator *gen, char letter, struct request request, const char **leaf) {
    switch (letter) {
    case 'T':
        return request.type->name;
    case 'U':
        return request.type->element_bytes == 8 ? "ulong" : "uint";
    case 'e':
        return value(gen, request);
    case 'a':
        return any_value(gen, request);
    case 'l':
        return *leaf = random_leaf(gen, request.type, request.uniform);
    case 'r':
        return *leaf;
    case 'k':
        return random_constant(gen, request.type);
    case 'p':
        return FORMAT(gen, "%d", between(gen, 1, 17));
    case 'c':
        return condition(gen, request);
    case 's':
        return shift_count(gen, request);
    case 'x':
        return random_index(gen, request.uniform).text;
    case 'C':
        return PICK(gen, comparisons);
    case 'v':
        return components(gen, request);
    default:
        return swizzle(gen, request.type->width);
    }
}

static const char *expand(struct generator *gen, const char *pattern, struct request request) {
    const char *text = "";
    const char *leaf = "";
    request.depth--;
    for (const char *mark; (mark = strchr(pattern, '$')); pattern = mark + 2)
        text = FORMAT(gen, "%s%.*s%s", text, (int)(mark - pattern), pattern, placeholder(gen, mark[1], request, &leaf));
    return FORMAT(gen, "%s%s", text, pattern);
}

static const char *value(struct generator *gen, struct request request) {
    const struct type *type = request.type;
    if (request.depth <= 0 || chance(gen, 30))
        return random_leaf(gen, type, request.uniform);
    if (type->width > 1)
        return expand(gen, PICK(gen, vector_patterns), request);
    return expand(gen, type->kind == FLOATING ? PICK(gen, float_patterns) : PICK(gen, integer_patterns), request);
}

static const char *condition(struct generator *gen, struct request request) {
    int choice = below(gen, 100);
    if (choice < 20 && request.depth > 0)
        return expand(gen, PICK(gen, logic_patterns), request);
    if (choice < 50) {
        struct index index = random_index(gen, request.uniform);
        const char *comparison = PICK(gen, comparisons);
        return FORMAT(gen, "(%s %s %d)", index.text, comparison, between(gen, (int)index.low, (int)index.high));
    }
    if (choice < 75) {
        const char *bits = random_leaf(gen, type_named("uint"), request.uniform);
        return FORMAT(gen, "((%s & %d) == 0)", bits, between(gen, 1, 12));
    }
    request.type = element_of(random_type(gen));
    return expand(gen, PICK(gen, comparison_patterns), request);
}

const char *random_value(struct generator *gen, const struct type *type, bool uniform) {
    return value(gen, (struct request){type, uniform, gen->expression_depth});
}

const char *random_condition(struct generator *gen, bool uniform) {
    return condition(gen, (struct request){type_named("int"), uniform, 1});
}
