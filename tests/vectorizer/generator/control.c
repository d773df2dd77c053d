/* Blocks and control flow. A construct stays convergent, and so may hold barriers, only if all its conditions are
 * uniform; the jumps out of it then have to be uniform too. */
#include "generator/generator.h"

#include <string.h>

enum { MAX_DEPTH = 5, MAX_TRIPS = 120, BLOCK_STATEMENTS = 3 };

static const struct {
    bool (*write)(struct generator *gen);
    int weight;
    bool nests;
} statements[] = {
    {assignment_statement, 22, false}, {access_statement, 20, false},  {barrier_statement, 22, false},
    {reduction_statement, 6, false},   {variable_statement, 6, false}, {index_statement, 3, false},
    {struct_statement, 2, false},      {pointer_statement, 5, false},  {private_array_statement, 4, false},
    {jump_statement, 22, false},       {if_statement, 12, true},       {range_guard_statement, 5, true},
    {loop_statement, 16, true},        {switch_statement, 3, true},    {goto_statement, 3, true},
    {call_statement, 3, true},         {fields_statement, 16, false},  {row_walk_statement, 22, false},
    {stencil_statement, 6, false},     {pattern_statement, 5, false},  {difference_statement, 3, false},
    {join_statement, 6, false},        {detour_statement, 5, false},   {twin_statement, 6, false},
    {table_statement, 6, false},       {retry_statement, 4, false},    {domain_guard_statement, 3, true},
};

static void write_statement(struct generator *gen) {
    int heaviest = 0;
    for (int i = 0; i < COUNT(statements); i++)
        heaviest = HK_MAX(heaviest, statements[i].weight);
    gen->statements_left--;
    bool may_nest = gen->scope.depth < MAX_DEPTH && gen->statements_left > 0;
    for (bool written = false; !written;) {
        int i = below(gen, COUNT(statements));
        if (below(gen, heaviest) < statements[i].weight && (may_nest || !statements[i].nests))
            written = statements[i].write(gen);
    }
}

static bool same_modes(const struct modes *first, const struct modes *second) {
    return memcmp(first, second, sizeof *first) == 0;
}

static void fold_new_names(struct generator *gen, const struct scope *outer) {
    for (int i = outer->variable_count; i < gen->scope.variable_count; i++)
        fold_into_checksum(gen, gen->scope.variables[i].name, gen->scope.variables[i].type);
    for (int i = outer->array_count; i < gen->scope.array_count; i++) {
        const struct array *array = &gen->scope.arrays[i];
        if (gen->modes.of[array->mode].kind != MODE_PRIVATE)
            continue;
        const char *index = random_index_below(gen, array->length, false).text;
        const char *element = FORMAT(gen, "%s[%s]", array->name, index);
        LINE(gen, "h = h * 33 + %s;", convert(gen, element, array->type, type_named("uint")));
    }
}

void write_block(struct generator *gen, int limit) {
    struct scope outer = gen->scope;
    struct modes modes = gen->modes;
    gen->scope.depth++;
    int written = 0;
    for (; written < limit && gen->statements_left > 0; written++)
        write_statement(gen);
    if (!written || chance(gen, 30))
        LINE(gen, "h = h * 33 + %d;", between(gen, 1, 99));
    if (!same_modes(&modes, &gen->modes))
        barrier_into(gen, &modes);
    fold_new_names(gen, &outer);
    gen->scope = outer;
}

static void write_short_block(struct generator *gen) {
    write_block(gen, between(gen, 1, BLOCK_STATEMENTS));
}

void set_jump(struct generator *gen, enum jump_kind kind, const char *text) {
    gen->scope.jumps[kind] = (struct jump){text, gen->scope.convergent, gen->modes};
}

/* Returns whether the construct that starts here has uniform conditions. Some that do are still not convergent, so
 * that they get divergent exits. */
static bool begin_construct(struct generator *gen) {
    bool wants_barriers = gen->test->has_barriers && gen->scope.convergent;
    bool uniform = chance(gen, wants_barriers ? 65 : 40);
    gen->scope.convergent &= uniform && chance(gen, wants_barriers ? 85 : 50);
    return uniform;
}

bool if_statement(struct generator *gen) {
    struct scope outer = gen->scope;
    const char *condition = random_condition(gen, begin_construct(gen));
    if (chance(gen, 15))
        condition = FORMAT(gen, "__builtin_expect(%s, %d)", condition, below(gen, 2));
    LINE(gen, "if (%s) {", condition);
    write_short_block(gen);
    if (chance(gen, 45)) {
        add_line(gen, "} else {");
        write_short_block(gen);
    }
    add_line(gen, "}");
    gen->scope = outer;
    return true;
}

/* `if (i < n)`, after which accesses through `i` need no guard of their own. */
bool range_guard_statement(struct generator *gen) {
    struct scope *scope = &gen->scope;
    struct index *index = &scope->indices[chance(gen, 70) ? INDEX_ITEM : below(gen, scope->index_count)];
    struct index limit = index_constant(gen, between(gen, (int)index->low, (int)index->high));
    if (scope->array_count && chance(gen, 70))
        limit = scope->arrays[below(gen, scope->array_count)].length;
    if (index->low < 0 || limit.low <= index->low || limit.low > index->high)
        return false;
    const struct jump *leave = &scope->jumps[JUMP_RETURN];
    if (!leave->convergent && chance(gen, 40)) {
        LINE(gen, "if (%s >= %s) { %s }", index->text, limit.text, leave->text);
        index->high = limit.low - 1;
        return true;
    }
    struct scope outer = *scope;
    LINE(gen, "if (%s < %s) {", index->text, limit.text);
    index->high = limit.low - 1;
    scope->convergent = false;
    write_block(gen, BLOCK_STATEMENTS + 1);
    add_line(gen, "}");
    *scope = outer;
    return true;
}

/* The inner shift is out of range in the work-items that stay away, and their ids may be constants. */
bool domain_guard_statement(struct generator *gen) {
    struct scope outer = gen->scope;
    struct index id = outer.indices[gen->sees_group ? INDEX_LOCAL_ITEM : INDEX_X];
    int limit = 4 << below(gen, 3);
    gen->scope.convergent = false;
    open_brace(gen, FORMAT(gen, "%s < %d", id.text, limit));
    access_statement(gen);
    LINE(gen, "if (h & 1u << %s * %d) {", id.text, 32 / limit);
    write_short_block(gen);
    add_line(gen, "}");
    close_brace(gen);
    gen->scope = outer;
    return true;
}

/* Each of these opens a loop of at most `trips` rounds, sets the bounds of its counter, and returns its last line. */
typedef const char *loop_opener(struct generator *gen, struct index *counter, int trips);

static const char *open_counted_loop(struct generator *gen, struct index *counter, int trips) {
    struct index end = index_constant(gen, trips);
    if (chance(gen, 70))
        end = random_index_below(gen, index_constant(gen, trips + 1), counter->uniform);
    const char *name = counter->text;
    if (chance(gen, 25))
        add_line(gen, chance(gen, 50) ? "#pragma unroll" : "#pragma unroll 4");
    if (chance(gen, 25))
        LINE(gen, "for (int %s = (int)%s - 1; %s >= 0; %s--) {", name, end.text, name, name);
    else
        LINE(gen, "for (%s %s = 0; %s < %s; %s++) {", chance(gen, 70) ? "int" : "uint", name, name, end.text, name);
    counter->high = trips - 1;
    return "}";
}

static const char *open_strided_loop(struct generator *gen, struct index *counter, int trips) {
    struct index start = random_index(gen, counter->uniform);
    int span = (int)(start.high - start.low) + between(gen, 1, 20);
    const char *name = counter->text;
    LINE(gen, "for (int %s = %s; %s < %d; %s += %d) {", name, start.text, name, (int)start.low + span, name,
         (span + trips - 1) / trips);
    counter->low = start.low;
    counter->high = start.low + span - 1;
    return "}";
}

/* The counter has 64 bits, of which the loop heeds 32. The checksum may see them all. */
static const char *open_long_loop(struct generator *gen, struct index *counter, int trips) {
    struct index start = random_index_below(gen, index_constant(gen, trips), counter->uniform);
    const char *name = counter->text;
    LINE(gen, "for (long %s = %s + ((long)(near_wrap & 7) << 32); (int)%s < %d - (int)(near_wrap & 1);", name,
         start.text, name, trips);
    LINE(gen, "     %s = (long)(int)%s + 1 + (near_wrap & 2)) {", name, name);
    if (chance(gen, 40))
        LINE(gen, "    h += %s >> 32;", name);
    counter->text = FORMAT(gen, "(int)%s", name);
    counter->high = trips - 1;
    return "}";
}

static const char *open_geometric_loop(struct generator *gen, struct index *counter, int trips) {
    const char *name = counter->text;
    counter->low = 1;
    counter->high = 1 << (trips - 1);
    gen->scope.convergent &= counter->uniform;
    counter->uniform = true;
    if (chance(gen, 50))
        LINE(gen, "for (int %s = %d; %s > 0; %s >>= 1) {", name, (int)counter->high, name, name);
    else
        LINE(gen, "for (int %s = 1; %s <= %d; %s *= 2) {", name, name, (int)counter->high, name);
    return "}";
}

/* The counter outlives the loop, so that work-items leave with different values of it. */
static const char *open_conditional_loop(struct generator *gen, struct index *counter, int trips) {
    const char *name = counter->text;
    const char *condition = random_condition(gen, counter->uniform);
    counter->high = trips;
    LINE(gen, "int %s = 0;", name);
    if (chance(gen, 50)) {
        add_line(gen, "do {");
        return FORMAT(gen, "} while (++%s < %d && %s); h += %s;", name, trips, condition, name);
    }
    LINE(gen, "while (%s && %s++ < %d) {", condition, name, trips);
    return FORMAT(gen, "} h += %s;", name);
}

static const char *open_pointer_loop(struct generator *gen, struct index *counter, int trips) {
    struct scope *scope = &gen->scope;
    const struct array *array = scope->array_count ? &scope->arrays[below(gen, scope->array_count)] : NULL;
    int step = between(gen, 1, 3);
    int kind = array ? gen->modes.of[array->mode].kind : MODE_OWNED;
    if (!array || array->shared || kind == MODE_OWNED || kind == MODE_ATOMIC || array->length.low <= step)
        return open_counted_loop(gen, counter, trips);
    trips = HK_MIN(trips, (int)(array->length.low - 1) / step);
    struct index start = random_index_below(gen, index_constant(gen, array->length.low + 1 - (trips * step)), false);
    struct index count = random_index_below(gen, index_constant(gen, trips + 1), counter->uniform);
    const char *pointer = new_name(gen, "p");
    LINE(gen, "for (%s %s *%s = %s + %s, *%s_end = %s + %d * %s; %s != %s_end; %s += %d) {", array->space,
         array->type->name, pointer, array->name, start.text, pointer, pointer, step, count.text, pointer, pointer,
         pointer, step);
    struct variable pointee = {FORMAT(gen, "(*%s)", pointer), array->type, .writable = kind == MODE_PRIVATE};
    scope->depth++;
    fold_into_checksum(gen, pointee.name, pointee.type);
    scope->depth--;
    add_variable(gen, pointee);
    counter->text = FORMAT(gen, "(int)(%s_end - %s)", pointer, pointer);
    counter->high = (int64_t)trips * step;
    return "}";
}

bool loop_statement(struct generator *gen) {
    static loop_opener *const openers[] = {open_counted_loop,   open_counted_loop,     open_strided_loop,
                                           open_geometric_loop, open_conditional_loop, open_conditional_loop,
                                           open_pointer_loop,   open_long_loop};
    int trips = between(gen, 2, 7);
    if (gen->scope.trips * trips > MAX_TRIPS)
        return false;
    struct scope outer = gen->scope;
    struct index counter = {.text = new_name(gen, "i")};
    counter.uniform = begin_construct(gen);
    loop_opener *opener = PICK(gen, openers);
    const char *last_line = opener(gen, &counter, trips);
    add_index(gen, counter);
    gen->scope.trips *= trips;
    set_jump(gen, JUMP_BREAK, "break;");
    set_jump(gen, JUMP_CONTINUE, "continue;");
    write_block(gen, between(gen, 1, BLOCK_STATEMENTS + 1));
    add_line(gen, last_line);
    gen->scope = outer;
    return true;
}

bool switch_statement(struct generator *gen) {
    struct scope outer = gen->scope;
    int cases = between(gen, 2, 4);
    bool uniform = begin_construct(gen);
    LINE(gen, "switch (%s) {", random_index_below(gen, index_constant(gen, cases + 2), uniform).text);
    set_jump(gen, JUMP_BREAK, "break;");
    int default_case = below(gen, cases + 1);
    for (int i = 0, label = 0; i < cases; i++, label += between(gen, 1, 2)) {
        add_line(gen, i == default_case ? "default: {" : FORMAT(gen, "case %d: {", label));
        write_block(gen, 1);
        add_line(gen, chance(gen, 70) ? "} break;" : "}");
    }
    add_line(gen, "}");
    gen->scope = outer;
    return true;
}

/* Labelled blocks that jump to each other while fuel lasts. Entering past the first makes the cycles irreducible. */
bool goto_statement(struct generator *gen) {
    int fuel = between(gen, 1, 4);
    if (gen->scope.trips * (fuel + 1) > MAX_TRIPS)
        return false;
    struct scope outer = gen->scope;
    bool uniform = begin_construct(gen);
    const char *name = new_name(gen, "fuel");
    int blocks = between(gen, 2, 3);
    gen->scope.trips *= fuel + 1;
    LINE(gen, "int %s = %d;", name, fuel);
    int entry = between(gen, 1, blocks - 1);
    LINE(gen, "if (%s) goto %s_%d;", random_condition(gen, uniform), name, entry);
    for (int i = 0; i < blocks; i++) {
        set_jump(gen, JUMP_GOTO, FORMAT(gen, "if (%s-- > 0) goto %s_%d;", name, name, below(gen, blocks + 1)));
        LINE(gen, "%s_%d: {", name, i);
        write_block(gen, between(gen, 1, 2));
        int target = i == blocks - 1 ? 0 : below(gen, blocks + 1);
        LINE(gen, "} if (%s && %s-- > 0) goto %s_%d;", random_condition(gen, uniform), name, name, target);
    }
    LINE(gen, "%s_%d: h += %s;", name, blocks, name);
    gen->scope = outer;
    return true;
}

bool jump_statement(struct generator *gen) {
    enum jump_kind kind = below(gen, JUMP_KINDS);
    const struct jump *jump = &gen->scope.jumps[kind];
    if (!jump->text || (kind == JUMP_RETURN && chance(gen, 50)))
        return false;
    if (jump->convergent && !(gen->scope.convergent && same_modes(&jump->modes, &gen->modes)))
        return false;
    LINE(gen, "if (%s) { %s }", random_condition(gen, jump->convergent || chance(gen, 20)), jump->text);
    return true;
}

struct call {
    const char *parameters;
    const char *arguments;
};

static void pass(struct generator *gen, struct call *call, const char *parameter, const char *argument) {
    call->parameters = FORMAT(gen, "%s, %s", call->parameters, parameter);
    call->arguments = FORMAT(gen, "%s, %s", call->arguments, argument);
}

/* Fills the helper's scope with some of the caller's variables, by pointer where they are writable, and arrays. */
static void pass_names(struct generator *gen, struct call *call, const struct scope *caller) {
    for (int i = 0; i < caller->variable_count; i++) {
        struct variable variable = caller->variables[i];
        if (!variable.writable || chance(gen, 50))
            continue;
        const char *name = new_name(gen, "p");
        pass(gen, call, FORMAT(gen, "private %s *%s", variable.type->name, name), FORMAT(gen, "&%s", variable.name));
        variable.name = FORMAT(gen, "(*%s)", name);
        add_variable(gen, variable);
    }
    for (int i = 0; i < caller->array_count; i++) {
        struct array array = caller->arrays[i];
        if (!array.shared && chance(gen, 40))
            continue;
        const char *name = new_name(gen, "p");
        pass(gen, call, FORMAT(gen, "%s %s *%s", array.space, array.type->name, name), array.name);
        array.name = name;
        array.twin = NULL;
        array.length = index_constant(gen, array.length.low);
        add_array(gen, array);
    }
}

bool call_statement(struct generator *gen) {
    struct scope caller = gen->scope;
    const char *caller_body = gen->body;
    const char *name = new_name(gen, FORMAT(gen, "%s_helper", gen->test->name));
    struct call call = {"uint h, uint near_wrap", "h, near_wrap"};
    begin_function(gen, caller.convergent && chance(gen, 70), caller.trips * 2);
    pass_names(gen, &call, &caller);
    set_jump(gen, JUMP_RETURN, "return h;");
    write_block(gen, BLOCK_STATEMENTS + 1);
    const char *attribute = chance(gen, 25) ? "__attribute__((noinline)) " : "";
    gen->helpers = FORMAT(gen, "%s%suint %s(%s) {\n%s    return h;\n}\n\n", gen->helpers, attribute, name,
                          call.parameters, gen->body);
    gen->body = caller_body;
    gen->scope = caller;
    for (int calls = chance(gen, 25) ? 2 : 1; calls > 0; calls--)
        LINE(gen, "h = %s(%s);", name, call.arguments);
    return true;
}
