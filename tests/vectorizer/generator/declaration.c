/* Statements that declare or assign private data. */
#include "generator/generator.h"

/* A varying variable often starts out uniform, so that only control flow makes it vary. */
bool variable_statement(struct generator *gen) {
    struct variable variable = {.name = new_name(gen, "v"), .type = random_type(gen), .writable = true};
    variable.uniform = chance(gen, 25);
    const char *value = random_value(gen, variable.type, variable.uniform || chance(gen, 35));
    LINE(gen, "%s %s = %s;", variable.type->name, variable.name, value);
    add_variable(gen, variable);
    return true;
}

struct index declare_index(struct generator *gen, struct index index) {
    static const char *const index_types[] = {"int", "int", "uint", "size_t", "long"};
    const char *name = new_name(gen, "j");
    LINE(gen, "const %s %s = %s;", index.low < 0 ? "int" : PICK(gen, index_types), name, index.text);
    index.text = name;
    return index;
}

bool index_statement(struct generator *gen) {
    add_index(gen, declare_index(gen, random_index(gen, false)));
    return true;
}

static void declare_private_array(struct generator *gen, const char *name, const struct type *type, int length) {
    if (chance(gen, 50)) {
        const char *first = random_leaf(gen, type, false);
        LINE(gen, "%s %s[%d] = {%s, %s};", type->name, name, length, first, random_constant(gen, type));
        return;
    }
    const char *counter = convert(gen, "k", type_named("int"), type);
    LINE(gen, "%s %s[%d];", type->name, name, length);
    LINE(gen, "for (int k = 0; k < %d; k++) %s[k] = %s %c %s;", length, name, counter,
         type->kind == FLOATING ? '+' : '^', random_leaf(gen, type, false));
}

bool private_array_statement(struct generator *gen) {
    static const int lengths[] = {2, 3, 4, 4, 5, 8, 19, 70};
    int length = PICK(gen, lengths);
    struct array array = {.name = new_name(gen, "a"), .space = "private", .length = index_constant(gen, length)};
    array.type = random_memory_type(gen);
    declare_private_array(gen, array.name, array.type, length);
    if (chance(gen, 25)) {
        array.twin = new_name(gen, "a");
        declare_private_array(gen, array.twin, array.type, length);
    }
    add_array(gen, array);
    access_array(gen, &array);
    return true;
}

/* An array of structs with padding, one copied over another, and the members of one of them. */
bool struct_statement(struct generator *gen) {
    const char *name = new_name(gen, "s");
    const struct type *head = random_type(gen);
    const struct type *tail = random_memory_type(gen);
    struct index count = index_constant(gen, between(gen, 2, 3));
    struct index length = index_constant(gen, between(gen, 1, 4));
    const char *first = random_leaf(gen, head, false);
    LINE(gen, "struct { %s head; %s tail[%s]; } %s[%s] = {{%s, {%s}}};", head->name, tail->name, length.text, name,
         count.text, first, random_leaf(gen, tail, false));
    const char *chosen = FORMAT(gen, "%s[%s]", name, declare_index(gen, random_index_below(gen, count, false)).text);
    if (chance(gen, 60))
        LINE(gen, "%s = %s[%s];", chosen, name, random_index_below(gen, count, false).text);
    add_variable(gen, (struct variable){FORMAT(gen, "%s.head", chosen), head, .writable = true});
    struct array array = {FORMAT(gen, "%s.tail", chosen), FORMAT(gen, "%s[0].tail", name), "private", tail,
                          .length = length};
    add_array(gen, array);
    access_array(gen, &array);
    return true;
}

static bool select_between_variables(struct generator *gen) {
    const struct scope *scope = &gen->scope;
    struct variable first = scope->variables[below(gen, scope->variable_count)];
    if (!first.writable || first.uniform)
        return false;
    const char *second = new_name(gen, "v");
    const char *pointer = new_name(gen, "p");
    LINE(gen, "%s %s = %s;", first.type->name, second, random_constant(gen, first.type));
    LINE(gen, "private %s *%s = %s ? &%s : &%s;", first.type->name, pointer, random_condition(gen, chance(gen, 25)),
         first.name, second);
    add_variable(gen, (struct variable){second, first.type, .writable = true});
    add_variable(gen, (struct variable){FORMAT(gen, "(*%s)", pointer), first.type, .writable = true});
    return true;
}

bool pointer_statement(struct generator *gen) {
    if (!gen->scope.array_count || chance(gen, 25))
        return select_between_variables(gen);
    struct array array = gen->scope.arrays[below(gen, gen->scope.array_count)];
    int kind = gen->modes.of[array.mode].kind;
    const char *other = array.twin;
    /* An offset would break the ownership of elements, and any shared array may come to be owned. */
    if (!array.shared && (kind == MODE_READ_ONLY || kind == MODE_PRIVATE)) {
        int slack = below(gen, (int)(array.length.low + 1) / 2);
        struct index offset = random_index_below(gen, index_constant(gen, slack + 1), false);
        other = FORMAT(gen, "%s + %s", other ? other : array.name, offset.text);
        array.length = index_constant(gen, array.length.low - slack);
    }
    if (!other)
        return false;
    const char *pointer = new_name(gen, "p");
    const char *condition = random_condition(gen, chance(gen, 25));
    LINE(gen, "%s %s *%s = %s ? %s : %s;", array.space, array.type->name, pointer, condition, array.name, other);
    array.name = pointer;
    array.twin = NULL;
    array.varying = true;
    add_array(gen, array);
    access_array(gen, &array);
    return true;
}

bool assignment_statement(struct generator *gen) {
    struct variable variable = gen->scope.variables[below(gen, gen->scope.variable_count)];
    if (!variable.writable || (variable.uniform && !gen->scope.convergent))
        return false;
    if (variable.type->width > 1 && chance(gen, 30)) {
        variable.name = FORMAT(gen, "%s.s%d", variable.name, below(gen, variable.type->width));
        variable.type = type_named(variable.type->element);
    }
    const char *symbol = variable.type->kind != SIGNED && chance(gen, 40) ? "+=" : "=";
    const char *value = random_value(gen, variable.type, variable.uniform || chance(gen, 30));
    LINE(gen, "%s %s %s;", variable.name, symbol, value);
    return true;
}
