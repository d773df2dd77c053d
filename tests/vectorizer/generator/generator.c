#include "generator/generator.h"

int below(struct generator *gen, int limit) {
    return (int)(random_next(&gen->random) % limit);
}

int between(struct generator *gen, int low, int high) {
    return low + below(gen, high - low + 1);
}

bool chance(struct generator *gen, int percent) {
    return below(gen, 100) < percent;
}

const char *new_name(struct generator *gen, const char *prefix) {
    return FORMAT(gen, "%s%d", prefix, gen->names_made++);
}

void add_line(struct generator *gen, const char *text) {
    gen->body = FORMAT(gen, "%s%*s%s\n", gen->body, 4 * gen->scope.depth, "", text);
}

void open_brace(struct generator *gen, const char *guard) {
    add_line(gen, guard ? FORMAT(gen, "if (%s) {", guard) : "{");
    gen->scope.depth++;
}

void close_brace(struct generator *gen) {
    gen->scope.depth--;
    add_line(gen, "}");
}

/* A name that a full scope has no room for is declared but not used. */
void add_index(struct generator *gen, struct index index) {
    if (gen->scope.index_count < MAX_NAMES)
        gen->scope.indices[gen->scope.index_count++] = index;
}

void add_variable(struct generator *gen, struct variable variable) {
    if (gen->scope.variable_count < MAX_NAMES)
        gen->scope.variables[gen->scope.variable_count++] = variable;
}

void add_array(struct generator *gen, struct array array) {
    if (gen->scope.array_count < MAX_NAMES)
        gen->scope.arrays[gen->scope.array_count++] = array;
}

const struct type *random_type(struct generator *gen) {
    static const char *const common[] = {"uint", "int", "float"};
    if (chance(gen, 55))
        return type_named(PICK(gen, common));
    return &types[below(gen, type_count)];
}

/* A store of three components leaves the fourth undefined. */
const struct type *random_memory_type(struct generator *gen) {
    const struct type *type = random_type(gen);
    return type->width == 3 ? type_named(type->element) : type;
}

void begin_function(struct generator *gen, bool convergent, int trips) {
    gen->scope = (struct scope){.convergent = convergent, .trips = trips};
    gen->body = gen->id_declarations;
    for (int i = 0; i < gen->id_count; i++)
        add_index(gen, gen->ids[i]);
    add_variable(gen, (struct variable){"h", type_named("uint"), .uniform = false});
    add_variable(gen, (struct variable){"near_wrap", type_named("uint"), .uniform = true});
}
