/* Chooses a launch and arguments, and writes the kernel around its random body. */
#include "generator/generator.h"

#include <inttypes.h>

enum { MAX_ITEMS = 700, MAX_GROUP_ITEMS = 256, SMALL_OFFSET = 9, MAX_COUNTERS = 20000 };

/* With ballast, a launch of this many work-items gets code for buffers that outgrow a core's cache. */
enum { LARGE_ITEMS = 4096 };

struct kernel {
    struct generator *gen;
    const char *parameters;
    int group_items;
    int group_count;
    struct argument value; /* These two have no name if the kernel lacks them. */
    struct array stream;
};

static void choose_sizes(struct generator *gen, struct launch *launch, bool ragged) {
    static const int first_sizes[] = {1, 2, 3, 4, 5, 7, 8, 8, 12, 16, 16, 17, 31, 32, 32, 33, 64, 64, 100, 128, 256};
    static const int other_sizes[] = {1, 1, 2, 2, 3, 4, 4, 5, 8, 16};
    for (unsigned dim = 0; dim < 3; dim++) {
        launch->local[dim] = launch->global[dim] = 1;
        if (dim >= launch->dimensions)
            continue;
        launch->local[dim] = dim ? PICK(gen, other_sizes) : PICK(gen, first_sizes);
        launch->global[dim] = launch->local[dim] * between(gen, 1, dim ? 3 : 6);
        if (ragged)
            launch->global[dim] += below(gen, (int)launch->local[dim]);
    }
}

static size_t random_offset(struct generator *gen) {
    static const size_t boundaries[] = {(size_t)1 << 31, (size_t)1 << 32};
    if (chance(gen, 75))
        return below(gen, SMALL_OFFSET + 1);
    size_t boundary = PICK(gen, boundaries);
    return boundary - between(gen, 1, 20);
}

static void choose_launch(struct kernel *kernel) {
    static const unsigned dimensions[] = {1, 1, 1, 2, 2, 3};
    struct generator *gen = kernel->gen;
    struct launch *launch = &gen->test->launch;
    bool ragged = chance(gen, 25);
    launch->dimensions = PICK(gen, dimensions);
    do
        choose_sizes(gen, launch, ragged);
    while (volume(launch->global) > MAX_ITEMS || volume(launch->local) > MAX_GROUP_ITEMS);
    if (!gen->test->has_barriers && chance(gen, 15))
        while (volume(launch->global) < LARGE_ITEMS)
            launch->global[below(gen, (int)launch->dimensions)] *= 2;
    launch->is_padded = !gen->test->has_barriers && launch->dimensions < 3 && chance(gen, 30);
    bool has_offset = chance(gen, 25);
    kernel->group_items = (int)volume(launch->local);
    kernel->group_count = 1;
    for (unsigned dim = 0; dim < launch->dimensions; dim++) {
        launch->offset[dim] = has_offset ? random_offset(gen) : 0;
        kernel->group_count *= (int)hk_div_up(launch->global[dim], launch->local[dim]);
    }
    if (!gen->sees_group && chance(gen, 50))
        launch->local[0] = launch->local[1] = launch->local[2] = 0;
    gen->test->options = ragged || chance(gen, 20) ? "-cl-std=CL3.0" : "";
}

static struct index declare_id(struct generator *gen, const char *type, const char *name, struct index id) {
    gen->id_declarations = FORMAT(gen, "%s    const %s %s = %s;\n", gen->id_declarations, type, name, id.text);
    id.text = name;
    gen->ids[gen->id_count++] = id;
    return id;
}

static struct index query(struct generator *gen, const char *function, unsigned dim, size_t low, size_t high) {
    return (struct index){FORMAT(gen, "get_%s(%u)", function, dim), (int64_t)low, (int64_t)high, false};
}

static struct index flatten(struct generator *gen, const struct index *ids, const struct index *sizes,
                            unsigned dimensions) {
    unsigned dim = HK_MIN(dimensions - 1, 2);
    struct index flat = ids[dim];
    while (dim--)
        flat = index_combine(gen, index_combine(gen, flat, '*', sizes[dim]), '+', ids[dim]);
    return flat;
}

static void move_id(struct generator *gen, int from, int to) {
    struct index moved = gen->ids[from];
    for (; from > to; from--)
        gen->ids[from] = gen->ids[from - 1];
    gen->ids[to] = moved;
}

static void declare_global_ids(struct generator *gen, const char *type) {
    static const char *const names[] = {"x", "y", "z"};
    const struct launch *launch = &gen->test->launch;
    struct index ids[3] = {0};
    struct index pitches[3] = {0};
    for (unsigned dim = 0; dim < launch->dimensions; dim++) {
        size_t size = launch->global[dim];
        size_t offset = launch->offset[dim];
        struct index id = query(gen, "global_id", dim, offset, offset + size - 1);
        if (offset > SMALL_OFFSET || (offset && dim))
            id = (struct index){FORMAT(gen, "%s - get_global_offset(%u)", id.text, dim), 0, (int64_t)size - 1, false};
        ids[dim] = declare_id(gen, type, names[dim % 3], id);
        pitches[dim] = index_constant(gen, id.high + 1);
        if (id.low == 0 && chance(gen, 60))
            pitches[dim].text = FORMAT(gen, "(%s)get_global_size(%u)", type, dim);
    }
    declare_id(gen, type, "id", flatten(gen, ids, pitches, launch->dimensions));
    move_id(gen, gen->id_count - 1, INDEX_ITEM);
    gen->line =
        launch->dimensions > 1 ? flatten(gen, ids + 1, pitches + 1, launch->dimensions - 1) : index_constant(gen, 0);
}

static void declare_group_ids(struct generator *gen, const char *type) {
    static const char *const names[] = {"lx", "ly", "lz"};
    const struct launch *launch = &gen->test->launch;
    struct index ids[3] = {0};
    struct index sizes[3] = {0};
    struct index groups[3] = {0};
    struct index counts[3] = {0};
    for (unsigned dim = 0; dim < launch->dimensions; dim++) {
        size_t size = launch->local[dim];
        size_t count = hk_div_up(launch->global[dim], size);
        ids[dim] = declare_id(gen, type, names[dim % 3], query(gen, "local_id", dim, 0, size - 1));
        sizes[dim] = query(gen, "local_size", dim, 1, size);
        groups[dim] = query(gen, "group_id", dim, 0, count - 1);
        counts[dim] = query(gen, "num_groups", dim, count, count);
    }
    declare_id(gen, type, "lid", flatten(gen, ids, sizes, launch->dimensions));
    move_id(gen, gen->id_count - 1, INDEX_LOCAL_ITEM);
    struct index group = flatten(gen, groups, counts, launch->dimensions);
    group.uniform = true;
    declare_id(gen, type, "group", group);
    declare_id(gen, type, "group_size",
               (struct index){"get_local_size(0) * get_local_size(1) * get_local_size(2)", 1,
                              (int64_t)volume(launch->local), true});
}

static void add_parameter(struct kernel *kernel, const char *qualifiers, const char *marks, struct argument argument) {
    struct generator *gen = kernel->gen;
    gen->test->arguments[gen->test->argument_count++] = argument;
    kernel->parameters = FORMAT(gen, "%s%s%s%s %s%s", kernel->parameters, *kernel->parameters ? ", " : "", qualifiers,
                                argument.type->name, marks, argument.name);
}

static void add_argument(struct kernel *kernel, const char *qualifiers, struct argument argument) {
    add_parameter(kernel, qualifiers, is_passed_by_value(&argument) ? "" : "*", argument);
}

static void add_lone_buffer(struct kernel *kernel, const struct array *array, int64_t length) {
    struct generator *gen = kernel->gen;
    add_parameter(kernel, FORMAT(gen, "%s ", array->space), chance(gen, 30) ? "*restrict " : "*",
                  (struct argument){ARGUMENT_BUFFER, array->name, array->type, length});
}

static struct index add_word(struct kernel *kernel, int64_t value) {
    const char *name = new_name(kernel->gen, "n");
    add_argument(kernel, "", (struct argument){ARGUMENT_WORD, name, type_named("int"), value});
    return (struct index){name, value, value, true};
}

static int add_mode(struct generator *gen, struct mode mode) {
    gen->modes.of[++gen->mode_count] = mode;
    return gen->mode_count;
}

/* The twin is another buffer, the same one, or its later part. The array then begins there under both names. */
static void add_twins(struct kernel *kernel, const struct array *array, int64_t length) {
    struct generator *gen = kernel->gen;
    const char *qualifiers = FORMAT(gen, "%s ", array->space);
    int skips[] = {0, 0, 1, 3, SUB_BUFFER_ALIGNMENT / type_bytes(array->type)};
    int skipped = gen->portable ? 0 : PICK(gen, skips);
    struct argument alias = {ARGUMENT_ALIAS, array->twin, array->type, skipped};
    struct argument distinct = {ARGUMENT_BUFFER, array->twin, array->type, length};
    add_argument(kernel, qualifiers, (struct argument){ARGUMENT_BUFFER, array->name, array->type, skipped + length});
    add_argument(kernel, qualifiers, chance(gen, 65) ? alias : distinct);
    if (skipped)
        LINE(gen, "    %s += %d;", array->name, skipped);
}

static struct array pass_array(struct kernel *kernel, struct array array, int64_t length) {
    struct generator *gen = kernel->gen;
    int percent = gen->test->launch.is_padded ? 10 : 30; /* Nothing is streamed if any buffers overlap. */
    array.twin = chance(gen, percent) ? FORMAT(gen, "%s_twin", array.name) : NULL;
    if (array.twin)
        add_twins(kernel, &array, length);
    else
        add_lone_buffer(kernel, &array, length);
    array.length = chance(gen, 60) ? add_word(kernel, length) : index_constant(gen, length);
    return array;
}

static void add_buffer(struct kernel *kernel, struct array array, int64_t length) {
    add_array(kernel->gen, pass_array(kernel, array, length));
}

/* Often a little short, so that the last work-items must stay away from the guard page. */
static int64_t maybe_shortened(struct generator *gen, int64_t length) {
    int cut = chance(gen, 50) ? between(gen, 1, 20) : 0;
    return length > cut ? length - cut : length;
}

static void add_input(struct kernel *kernel) {
    struct generator *gen = kernel->gen;
    int64_t items = gen->ids[INDEX_ITEM].high + 1;
    int64_t lengths[] = {items, items, items, items + 8, 2 * items, 4 * items, gen->ids[INDEX_X].high + 1, 24, 256};
    int64_t length = maybe_shortened(gen, PICK(gen, lengths));
    struct array array = {.name = new_name(gen, "in"), .space = "global const"};
    array.type = random_memory_type(gen);
    array.mode = add_mode(gen, (struct mode){.kind = MODE_READ_ONLY});
    if (length <= 256 && chance(gen, 20))
        array.space = "constant";
    else if (array.type->width == 1 && chance(gen, 4))
        length = UINT16_MAX + 1;
    add_buffer(kernel, array, length);
}

static void add_output(struct kernel *kernel) {
    struct generator *gen = kernel->gen;
    struct array array = {.name = new_name(gen, "out"), .space = chance(gen, 10) ? "global volatile" : "global"};
    array.type = random_memory_type(gen);
    array.mode = add_mode(gen, random_owned_mode(gen));
    add_buffer(kernel, array, maybe_shortened(gen, owned_length(gen, &array)));
}

/* It stays out of the scope, where it would be read. The types are wide, so that few lanes fill a cache line. */
static void add_stream(struct kernel *kernel) {
    static const char *const wide[] = {"uint", "ulong", "double", "float2", "uint4", "float4", "ushort8"};
    struct generator *gen = kernel->gen;
    struct array array = {.name = new_name(gen, "stream"), .space = "global", .type = type_named(PICK(gen, wide))};
    array.mode = add_mode(gen, chance(gen, 60) ? (struct mode){MODE_OWNED, LAYOUT_PLANES, 2} : random_owned_mode(gen));
    kernel->stream = pass_array(kernel, array, maybe_shortened(gen, owned_length(gen, &array)));
}

static void add_rows(struct kernel *kernel) {
    static const int lengths[] = {6, 12, 16, 21, 40, 64, 150};
    struct generator *gen = kernel->gen;
    struct array array = {.name = new_name(gen, "rows"), .space = "global"};
    array.type = type_named(random_type(gen)->element);
    array.mode = add_mode(gen, (struct mode){MODE_OWNED, LAYOUT_INTERLEAVED, PICK(gen, lengths)});
    add_buffer(kernel, array, maybe_shortened(gen, owned_length(gen, &array)));
}

static void add_columns(struct kernel *kernel) {
    static const char *const words[] = {"uint", "float", "ulong", "double", "uchar4", "float2", "ushort"};
    struct generator *gen = kernel->gen;
    struct array array = {.name = new_name(gen, "columns"), .space = "global", .type = type_named(PICK(gen, words))};
    array.mode = add_mode(gen, (struct mode){MODE_OWNED, LAYOUT_COLUMNS, between(gen, 1, 2)});
    add_buffer(kernel, array, owned_length(gen, &array));
}

static void add_counters(struct kernel *kernel) {
    struct generator *gen = kernel->gen;
    struct array array = {.name = new_name(gen, "counts"), .space = "global"};
    array.type = type_named(chance(gen, 60) ? "uint" : "int");
    array.mode = add_mode(gen, random_atomic_mode(gen));
    add_buffer(kernel, array, between(gen, 1, chance(gen, 50) ? 40 : MAX_COUNTERS));
}

/* Memory for a group to exchange values in: declared local, a local argument, or its part of a buffer. */
static void add_shared(struct kernel *kernel) {
    struct generator *gen = kernel->gen;
    int lengths[] = {kernel->group_items, kernel->group_items, 2 * kernel->group_items, kernel->group_items + 3, 9};
    int length = PICK(gen, lengths);
    struct array array = {.name = new_name(gen, "tile"), .space = "local", .shared = true};
    array.length = index_constant(gen, length);
    array.type = random_memory_type(gen);
    array.mode = add_mode(gen, (struct mode){.kind = MODE_ATOMIC}); /* Keeps loads away until it is filled. */
    int place = below(gen, 10);
    if (place < 5) {
        LINE(gen, "__local %s %s[%d];", array.type->name, array.name, length);
    } else if (place < 8) {
        add_argument(kernel, "local ", (struct argument){ARGUMENT_LOCAL, array.name, array.type, length});
    } else {
        array.space = "global";
        add_lone_buffer(kernel, &array, (int64_t)length * kernel->group_count);
        LINE(gen, "%s += group * %d;", array.name, length);
    }
    struct scope outer = gen->scope;
    add_index(gen, (struct index){"k", 0, length - 1, false});
    LINE(gen, "for (int k = lid; k < %d; k += group_size) %s[k] = %s;", length, array.name,
         random_value(gen, array.type, false));
    gen->scope = outer;
    add_array(gen, array);
}

static void share_memory(struct kernel *kernel) {
    struct generator *gen = kernel->gen;
    int first_mode = gen->mode_count + 1;
    for (int count = chance(gen, 25) ? 2 : 1; count > 0; count--)
        add_shared(kernel);
    struct modes filled = gen->modes;
    for (int mode = first_mode; mode <= gen->mode_count; mode++)
        filled.of[mode].kind = MODE_READ_ONLY;
    barrier_into(gen, &filled);
}

static void add_arguments(struct kernel *kernel) {
    struct generator *gen = kernel->gen;
    const struct type *word = type_named("uint");
    add_argument(kernel, "global ", (struct argument){ARGUMENT_BUFFER, "result", word, gen->ids[INDEX_ITEM].high + 1});
    add_argument(kernel, "", (struct argument){ARGUMENT_WORD, "near_wrap", word, -between(gen, 1, 40)});
    add_index(gen, add_word(kernel, below(gen, 9)));
    if (chance(gen, 50))
        add_argument(kernel, "", kernel->value = random_value_argument(gen));
    for (int count = between(gen, 1, 2); count > 0; count--)
        add_input(kernel);
    for (int count = between(gen, 1, 2); count > 0; count--)
        add_output(kernel);
    if (chance(gen, 60))
        add_rows(kernel);
    if (gen->test->launch.dimensions > 1 && chance(gen, 60))
        add_columns(kernel);
    if (chance(gen, gen->test->launch.is_padded ? 10 : 35)) /* A kernel with atomics streams nothing. */
        add_counters(kernel);
    if (gen->test->launch.is_padded)
        add_stream(kernel);
    if (gen->test->launch.is_padded || volume(gen->test->launch.global) >= LARGE_ITEMS)
        add_argument(kernel, "global ", (struct argument){ARGUMENT_BALLAST, "ballast", word, 1});
}

/* Some accesses are transformed only where every lane is active, so they come before any branch. */
static void write_opening(struct kernel *kernel) {
    struct generator *gen = kernel->gen;
    if (kernel->value.name)
        use_value_argument(gen, &kernel->value);
    /* A wide step can start again only until its first store. */
    if (gen->test->has_barriers)
        share_memory(kernel);
    else
        stencil_statement(gen);
    if (chance(gen, 40))
        pattern_statement(gen);
    column_statement(gen);
    if (kernel->stream.name)
        write_output(gen, &kernel->stream);
}

static void write_ending(struct kernel *kernel) {
    struct generator *gen = kernel->gen;
    row_walk_statement(gen);
    for (int i = 0; i < gen->scope.array_count; i++)
        if (gen->modes.of[gen->scope.arrays[i].mode].kind == MODE_ATOMIC)
            access_array(gen, &gen->scope.arrays[i]);
    if (kernel->stream.name)
        write_output(gen, &kernel->stream);
    add_line(gen, "result[id] = h;");
}

static void write_kernel_body(struct kernel *kernel, struct generator_settings settings) {
    struct generator *gen = kernel->gen;
    begin_function(gen, true, 1);
    add_arguments(kernel);
    gen->scope.depth = 1;
    if (gen->test->launch.is_padded)
        add_line(gen, "if (get_global_id(2)) return;");
    /* The second form sees the whole of a large global offset. */
    add_line(gen, chance(gen, 70) ? "uint h = 1;" : "uint h = (uint)(get_global_id(0) * 0x100000001UL >> 7);");
    int first_variable = gen->scope.variable_count;
    for (int count = between(gen, 1, HK_MIN(3, settings.size)); count > 0; count--)
        variable_statement(gen);
    write_opening(kernel);
    set_jump(gen, JUMP_RETURN, "result[id] = h; return;");
    gen->scope.jumps[JUMP_RETURN].convergent = gen->portable && gen->test->has_barriers;
    gen->scope.depth = 0;
    write_block(gen, settings.size);
    gen->scope.depth = 1;
    for (int i = first_variable; i < gen->scope.variable_count; i++)
        fold_into_checksum(gen, gen->scope.variables[i].name, gen->scope.variables[i].type);
    write_ending(kernel);
}

void generate_case(struct kernel_case *test, uint64_t seed, struct generator_settings settings) {
    static const char *const id_types[] = {"int", "int", "int", "uint", "size_t"};
    *test = (struct kernel_case){.seed = seed};
    struct generator generator = {.test = test, .random = seed, .id_declarations = "", .helpers = ""};
    struct generator *gen = &generator;
    struct kernel kernel = {.gen = gen, .parameters = ""};
    gen->portable = settings.portable;
    test->name = FORMAT(gen, "random%" PRIu64, seed);
    gen->statements_left = between(gen, (settings.size + 2) / 3, settings.size);
    gen->expression_depth = settings.size < 6 ? 1 : between(gen, 1, 2);
    gen->sees_group = chance(gen, 60);
    test->has_barriers = gen->sees_group && chance(gen, 65);
    choose_launch(&kernel);
    const char *id_type = PICK(gen, id_types);
    declare_global_ids(gen, id_type);
    if (gen->sees_group)
        declare_group_ids(gen, id_type);
    write_kernel_body(&kernel, settings);
    test->source = FORMAT(gen, "#pragma OPENCL FP_CONTRACT OFF\n\n%skernel void %s(%s) {\n%s}\n", gen->helpers,
                          test->name, kernel.parameters, gen->body);
}
